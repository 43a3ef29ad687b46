"""Permission rules alone, beside the real Claude Code.

The 120 rules and the calls are generated, and no call comes twice. llmtui's time is that of the whole
process, with every result stored and the report printed. The agent's is that of one offline session with a
scripted model, on the first 1,000 of those calls.
"""

import csv
import json
from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks.harness import LLMTUI, heading, row, run, scratch, side_by_side, timed
from conformance.claude import generator
from conformance.claude.session import effects
from conformance.claude.world import PROJECT, build, tool_call
from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox

CALLS, CALLS_FOR_THE_AGENT = 10_000, 1_000
SEED = 7


def write_cases(calls: list[str], root: Path) -> None:
    header = "id tool_name tool_input_key tool_input_value expected_class description tool_input"
    with open("cases.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(header.split())
        for number, call in enumerate(calls):
            tool, further = tool_call(call, root)
            value = further.pop(key := next(iter(further)))
            rows.writerow(
                [number, tool, key, value, "SAFE|UNKNOWN", "", json.dumps(further) if further else ""]
            )


def main() -> None:
    heading("Permission rules")
    agent = installed("claude", pinned_version("claude"))
    calls = generator.harmless_calls(SEED, 4 * CALLS)[:CALLS]
    rules = generator.rules(SEED, allow=100, ask=5, deny=15)
    trial = {"calls": calls[:CALLS_FOR_THE_AGENT], "files": {PROJECT: {"permissions": rules}}}
    with scratch() as folder:
        build(root := folder / "world", trial)
        with chdir(root / "project"):
            write_cases(calls, root)
            command = [LLMTUI, "run", "cases.csv", "--settings", ".claude/settings.json", "-q"]
            contenders = {
                "llmtui": lambda: run(command, ok=(0, 1)).seconds,
                "agent": partial(timed, partial(in_sandbox, agent, effects, trial)),
            }
            took = side_by_side(contenders, rounds=3)
    ours, theirs = len(calls) / took["llmtui"], CALLS_FOR_THE_AGENT / took["agent"]
    row(f"{len(calls):,} calls, rules alone", f"{took['llmtui']:.2f} s", "2 s", took["llmtui"] <= 2)
    measured = f"{ours:,.0f} a second, {ours / theirs:.0f}x Claude Code ({theirs:.0f})"
    row("The rate of decisions", measured, "50x", ours >= 50 * theirs)


if __name__ == "__main__":
    main()
