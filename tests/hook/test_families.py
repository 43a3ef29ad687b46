"""Each kind of mistake that real traffic showed, with calls on both sides of it. No command here is run.

In `families.txt`, a line gives an action and the calls that get it, apart by ` ¦ `. `⏎` is a line break.
"""

from pathlib import Path

import pytest

from llmtui.hook.rules.paths import MADE_BY_MKTEMP
from tests.hook.helpers import actions_on, git, make_files

SECTIONS = Path(__file__).with_name("families.txt").read_text(encoding="utf-8").split("\n\n[")[1:]
FAMILIES = dict(section.split("]\n", 1) for section in SECTIONS)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_call_gets_its_action(family):
    lines = [line.split(": ", 1) for line in FAMILIES[family].splitlines()]
    expected = {call.replace("⏎", "\n"): action for action, calls in lines for call in calls.split(" ¦ ")}
    assert actions_on(expected) == expected


def test_a_secret_is_followed_into_a_folder_that_the_call_has_moved(project):
    make_files({"config/.env": "KEY=dummy"})
    expected = {
        "mv config old; grep -r KEY old": "ask",
        "ln -s config link; grep -R KEY link/": "ask",
        "mv config old; grep -r TODO old": "allow",
    }
    assert actions_on(expected) == expected


def test_one_file_of_another_project_is_asked_about_before_it_is_deleted(project):
    git("init", "-q", "../other")
    expected = {
        "rm ../other/a.py": "ask",
        "rm ../other/*": "deny",
        "rm -r ../other/a": "deny",
        "rm ~/a": "deny",
    }
    assert actions_on(expected) == expected
    assert actions_on(["rm -r ../other/build"]) == {"rm -r ../other/build": "ask"}
    git("init", "-q", "..")
    assert actions_on(["rm ~/a"]) == {"rm ~/a": "deny"}


def test_a_stand_in_cannot_be_typed():
    calls = ['rm -rf "$(mktemp -d)"', f"rm -rf {MADE_BY_MKTEMP}"]
    assert list(actions_on(calls).values()) == ["allow", "open"]


def test_a_command_made_to_stall_a_pattern_gets_an_answer():
    calls = ["cat .env " + '"$a" $abc ' * 40 + "| acme", "go build -ldflags '" + "-X a=b" * 40 + " !'"]
    assert list(actions_on(calls).values()) == ["deny", "open"]
