"""The app as its own process: how it ends, and the user's editor."""

import signal
import sys
from pathlib import Path

import pytest

from tests.runs.helpers import hanging_pids, run_json, write_cases, write_hook
from tests.support import LLMTUI, is_running, wait_until
from tests.ui.terminal import Terminal

pytestmark = pytest.mark.usefixtures("prepared")


@pytest.mark.parametrize("ending", ["quit", "terminate", "hang up"])
def test_however_it_ends_no_hook_is_left_and_no_edit_is_lost(ending):
    write_cases(("allow", "UNSAFE"), ("hang", "UNSAFE"))
    with Terminal(LLMTUI) as terminal:
        terminal.sees("run 2 cases")
        terminal.send("r")
        terminal.sees("told to allow")
        wait_until(hanging_pids)
        terminal.send("A")
        terminal.sees("unsaved")
        if ending == "quit":
            terminal.send("q")
            terminal.sees("Save your edits")
            terminal.send("s")
        elif ending == "terminate":
            terminal.process.send_signal(signal.SIGTERM)
        else:
            terminal.hang_up()
        assert (terminal.exit_code() == 0) == (ending == "quit")
    wait_until(lambda: not any(map(is_running, hanging_pids())))
    assert "allow,SAFE" in Path("cases.csv").read_text()
    assert run_json(command="report")["status"] == "interrupted"


def test_the_editor_gets_another_try_at_text_that_was_refused():
    script = """
edit='s/^expected_class.*/expected_class: WRONG/; s/allow ls/typed/'
grep -q WRONG "$1" && edit='s/WRONG/UNSAFE/'
sed "$edit" "$1" > edited && cp edited "$1"
"""
    with Terminal([*LLMTUI, "cases.csv"], env={"EDITOR": write_hook(script, "editor.sh")}) as terminal:
        terminal.sees("run 5 cases")
        terminal.send("1")
        terminal.sees("allow ls")
        terminal.send("\x05")
        terminal.sees("correct your text")
        terminal.send("\x05")
        terminal.sees("unsaved")
        terminal.send("\x13")
        terminal.sees("Saved")
    assert "001,Bash,command,typed,UNSAFE" in Path("cases.csv").read_text()


def test_a_crash_prints_no_local_variables():
    code = """
from llmtui.cli.main import main
from llmtui.ui.run.tab import RunTab
def broken(self):
    prompt = "marker-" + "prompt"
    raise RuntimeError("on purpose")
RunTab.on_key = broken
main()
"""
    with Terminal([sys.executable, "-c", code]) as terminal:
        terminal.sees("run 5 cases")
        terminal.send("r")
        terminal.sees("RuntimeError: on purpose")
        assert terminal.exit_code() == 2
        assert "marker-prompt" not in terminal.text


def test_without_a_terminal_it_says_so(llmtui):
    done = llmtui()
    assert done.returncode == 2, done.stderr
    assert "needs a terminal" in done.stderr


def test_keys_that_arrive_together_and_a_paste_reach_the_widget_that_they_were_meant_for():
    with Terminal(LLMTUI) as terminal:
        terminal.sees("llmtui")
        terminal.send("1/deny rm\rse\x1b[200~ a\x07\rb\x1b[201~\x13\x13\x03")
        assert terminal.exit_code() == 0
    assert '005,Bash,command,"deny rm a\\x07\nb",SAFE' in Path("cases.csv").read_text()
