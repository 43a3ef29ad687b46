"""Observes a real agent, and shows how it differs from the observations that are kept."""

import argparse

from conformance.observations import changes, keep, kept, observe, suites_of
from conformance.packages import PACKAGES

parser = argparse.ArgumentParser(prog="python -m conformance", description=__doc__)
parser.add_argument("agent", choices=PACKAGES)
parser.add_argument("suites", nargs="*", help="By default all of the agent's.")
parser.add_argument("--version", help="By default the one that llmtui follows.")
parser.add_argument("--keep", action="store_true", help="Replace the kept observations with these.")
asked = parser.parse_intermixed_args()

for suite in asked.suites or suites_of(asked.agent):
    seen = observe(asked.agent, suite, asked.version)
    changed = list(changes(kept(asked.agent, suite), seen))
    print(f"{asked.agent} {suite}: {len(seen):,} probes, {len(changed):,} changes", *changed, sep="\n  ")
    if asked.keep:
        keep(asked.agent, suite, seen)
