"""llmtui and the real Claude Code, given the same generated rules and calls."""

import os

import pytest

from conformance.claude import generator
from conformance.claude.prediction import compared
from conformance.claude.session import effects_of_each
from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox

pytestmark = [pytest.mark.agents, pytest.mark.timeout(3_600)]


def test_effects_agree_and_none_claims_more_protection():
    first, last = map(int, os.environ.get("SEEDS", "400-409").split("-"))
    trials = [generator.trial(seed, 150) for seed in range(first, last + 1)]
    real = in_sandbox(installed("claude", pinned_version("claude")), effects_of_each, trials)
    calls = [call for trial, seen in zip(trials, real, strict=True) for call in compared(trial, seen)]
    differing = [call for call in calls if not call.agrees]
    print(f"{len(calls) - len(differing):,} of {len(calls):,} agree", *differing, sep="\n")
    assert [call for call in differing if call.overstates] == []
    assert len(differing) <= 0.03 * len(calls)
