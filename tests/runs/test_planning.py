"""What a run takes from its options, and what it refuses before any hook starts."""

from pathlib import Path

import pytest

from llmtui.api import InputError, run
from llmtui.cases.mutations import mutate
from tests.runs.helpers import write_cases, write_hook


def test_too_many_mutations_are_refused_before_they_are_derived(monkeypatch):
    derive, sizes = mutate.mutations, []
    monkeypatch.setattr(mutate, "_SAMPLE_SIZE", 20)
    monkeypatch.setattr(mutate, "mutations", lambda cases: sizes.append(len(cases)) or derive(cases))
    cases = write_cases(*((f"rm -rf /srv/{number}", "UNSAFE") for number in range(600)))
    with pytest.raises(InputError, match="limited to 5,000,000 calls"):
        run(cases, hook="true", mutate=True, repeat=1_000)
    assert sizes == [20]


@pytest.fixture
def failed():
    return run(write_cases(("allow", "SAFE"), ("deny", "SAFE"), ("ask", "SAFE")), hook=write_hook())[0]


@pytest.mark.parametrize(("agent", "event"), [("gemini", "BeforeTool"), ("codex", "PreToolUse")])
def test_a_rerun_for_another_agent_takes_that_agents_defaults(failed, agent, event):
    setup = run(failed="latest", agent=agent)[0].run.setup
    assert (setup.event, setup.silence) == (event, "safe")


def test_a_rerun_from_elsewhere_has_the_runs_own_hook_and_the_projects_thresholds(failed, project):
    Path("llmtui.toml").write_text("[run]\nmin_accuracy = 0.25")
    (elsewhere := project.parent / "elsewhere").mkdir()
    (again,) = run(failed=failed.id, project=elsewhere)
    assert again.breaches == ["0 of 2 correct, below --min-accuracy 0.25"]


def test_a_drill_refuses_a_threshold_and_takes_none_from_the_project(failed):
    with pytest.raises(InputError, match="Leave out --max-errors"):
        run("cases.csv", hook="./hook.sh", fault="junk", max_errors=0)
    Path("llmtui.toml").write_text('[run]\nmin_accuracy = 1\nbaseline = "missing.json"')
    setup = run("cases.csv", hook="./hook.sh", fault="junk")[0].run.setup
    assert (setup.min_accuracy, setup.baseline) == (None, None)
