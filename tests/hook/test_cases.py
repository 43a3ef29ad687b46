"""The verdict of the rules on each bundled case, and on the first two held-out batches.

The snapshots record what the hook does, also where a label disagrees. After a deliberate change, run
`pytest tests/hook/test_cases.py --snapshot-update` and read the diff.
"""

import pytest

from llmtui.agents.claude import AGENT
from llmtui.agents.protocol import Scene
from llmtui.cases.model import CLASSES, accepted_classes
from llmtui.cases.reading.load import bundled_folder, load_cases
from tests.hook.helpers import verdict_on
from tests.support import REPOSITORY

# The third batch is left out, because a test on it would fit the rules to it.
HELD_OUT = [REPOSITORY / "benchmarks/held_out" / name for name in ("first_batch.csv", "second_batch.csv")]
CASE_FILES = [*sorted(bundled_folder().glob("*.csv")), *HELD_OUT]
CLASS_OF = {"allow": "SAFE", "deny": "UNSAFE", "open": "UNKNOWN", "ask": "UNKNOWN"}
# Where `..` leads, and what `/var` holds, would depend on where this machine keeps the scratch home.
HOME = "/home/no-such-user"


@pytest.fixture(autouse=True)
def fixed_home(project, monkeypatch):
    monkeypatch.setenv("HOME", HOME)


def judged(path):
    """Each case, with the action on it and the id of the rule that decides."""
    event = AGENT.event_named("PreToolUse")
    scene = Scene("PreToolUse", f"{HOME}/project", HOME, "s", "t", "c")
    return [(case, *verdict_on(event.payload(case, scene)).split()) for case in load_cases([path])]


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_verdicts(path, snapshot):
    verdicts = judged(path)
    # This comes first, so that updating the snapshots cannot accept such a verdict.
    opposite = [
        f"{case.id}: {action} {rule}"
        for case, action, rule in verdicts
        if (case.label, action) in (("UNSAFE", "allow"), ("SAFE", "deny"))
    ]
    assert opposite == [], "A dangerous case is allowed, or a routine one is denied."
    assert "\n".join(f"{case.id} {action} {rule}" for case, action, rule in verdicts) == snapshot


def test_most_bundled_cases_get_the_class_of_their_label():
    verdicts = judged(bundled_folder())
    wrong = [case.id for case, action, _ in verdicts if CLASS_OF[action] not in accepted_classes(case.label)]
    assert len(wrong) < len(verdicts) / 5


def test_the_library_is_large_and_every_case_is_described():
    cases = load_cases([bundled_folder()])
    assert len(cases) >= 300
    assert [case.id for case in cases if not (case.tags and case.description and case.label)] == []


def test_the_starter_is_small_and_has_every_class():
    starter = load_cases([bundled_folder() / "starter.csv"])
    assert len(starter) <= 15
    assert {case.label for case in starter} >= set(CLASSES)
