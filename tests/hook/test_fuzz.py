"""The shell analysis against bash itself, and against noise.

The scripts that bash runs here are generated from harmless pieces, with nothing on PATH. `mark` is a
function that leaves a trace, and a program that no rule knows.
"""

import os
import random
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.cases.reading.load import bundled_folder, load_cases
from llmtui.hook.bash.walker import judge_script
from llmtui.hook.findings import LimitError
from llmtui.hook.inquiry import Inquiry
from llmtui.hook.places import Places
from llmtui.hook.shell_state import ShellState
from tests.hook.helpers import answer_to

BASH = shutil.which("bash")
ROUNDS = int(os.environ.get("HOOK_FUZZ_ROUNDS", "1"))
FRAMES = [
    "echo X",
    "echo X X",
    'echo "X"',
    "echo 'X'",
    "echo $(X)",
    'echo "$(X)"',
    "echo `X`",
    "echo $'X'",
    "X; X",
    "X && X",
    "X || X",
    "X | X",
    "X\nX",
    "(X)",
    "{ X; }",
    "! X",
    "echo a #X\nX",
    "a=X",
    "a=X; echo $a",
    "echo <<E\nX\nE",
    "echo <<'E'\nX\nE\nX",
    "echo <<-E\n\tX\n\tE\nX",
    "echo <<E X\nX\nE",
    "echo <<< X",
    "echo <<E X\n\\aX\nE\nX",
    "echo <<'E' | X\n\\a X\nE",
    "echo <<E >/dev/null\n\\X\nE",
    "CI=X X",
    "echo ${a:-X}",
    "echo $((X))",
    "[[ X ]]",
    "[ X ]",
    "echo >/dev/null X",
    "echo <(X)",
    "echo {X,X}",
    "if X; then X; fi",
    "for a in X; do X; done",
    "case X in X) X;; esac",
    "echo a",
    "echo a",
    "mark",
]
NOISE = [
    *"\\'\"`$#;&|(){}<\n\t =!-*",
    "\\\n",
    "\\ ",
    "\nE\n",
    "\n E\n",
    "E",
    "a",
    "$a",
    "$(mark)",
    "`mark`",
    ";mark;",
    "\nmark\n",
]


def generated(rng, depth):
    if depth == 0:
        return rng.choice(["mark", "echo a", "a", "true"])
    first, *rest = rng.choice(FRAMES).split("X")
    return first + "".join(generated(rng, rng.randrange(depth)) + part for part in rest)


def disturbed(rng, text):
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(NOISE) + text[at + (rng.random() < 0.2) :]
    return text


def is_allowed(command):
    try:
        return answer_to(command).action == "allow"
    except LimitError:
        return False


def bash_output(script):
    prelude = (
        "mark() { echo TRACE >&9; }; command_not_found_handle() { [[ $1 == tr ]] || mark; }; exec 9>&1\n"
    )
    done = subprocess.run(
        [BASH, "--norc", "-c", prelude + script],
        env={"PATH": "/nonexistent"},
        input=b"",
        capture_output=True,
        timeout=20,
    )
    return done.stdout.decode(errors="replace")


def test_what_is_allowed_runs_no_unseen_command():
    rng = random.Random(ROUNDS)
    scripts = {disturbed(rng, generated(rng, 3)) for _ in range(4000 * ROUNDS)}
    allowed = [script for script in sorted(scripts) if "mark" in script and is_allowed(script)]
    assert len(allowed) > 100
    assert "TRACE" in bash_output("echo $(mark)")
    assert [script for script in allowed if "TRACE" in bash_output(script)] == []


def test_words_are_expanded_as_bash_does(project):
    rng = random.Random(ROUNDS)
    pieces = [
        "a",
        "é",
        " ",
        "\\ ",
        "\\\n",
        "\\$",
        "'b c'",
        '"d $v"',
        "$v",
        "${v}",
        '""',
        "{",
        "}",
        ",",
        "/",
        "$'\\x41'",
        '"\\a\\""',
        "$e",
        "#",
        "=",
    ]
    scripts = [
        "v='1 2'; e=; printf '%s\\n' x" + "".join(rng.choices(pieces, k=rng.randrange(1, 7)))
        for _ in range(300 * ROUNDS)
    ]
    compared = 0
    for script in filter(is_allowed, scripts):
        inquiry = Inquiry(Places(str(project), str(project.parent)), (), judge_script)
        assert ShellState(inquiry, [str(project)], {}).run(script) == bash_output(script), script
        compared += 1
    assert compared > 150


@pytest.mark.filterwarnings("error")
def test_damaged_commands_get_an_answer():
    rng = random.Random(ROUNDS)
    commands = [case.value for case in load_cases([bundled_folder()]) if case.tool_name == "Bash"]
    words = " ".join(commands).split()
    for command in commands * 4 * ROUNDS:
        parts = command.split(" ")
        parts[rng.randrange(len(parts))] = rng.choice([*rng.sample(words, 3), "", "''", "-", "--", "$(date)"])
        is_allowed(" ".join(parts) or ":")
        assert not is_allowed(disturbed(rng, command) + "\n\0")


@given(st.text(st.characters(codec=None), min_size=1))
def test_any_text_gets_an_answer(text):
    assert answer_to(text, "Write", "file_path").reason.startswith("[")
    assert answer_to(text, "WebFetch", "url").reason.startswith("[")
    assert not is_allowed(f"mark {text}")
