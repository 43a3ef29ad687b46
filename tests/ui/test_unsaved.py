"""Typed text is never lost, and neither is what someone else wrote meanwhile."""

import signal
from pathlib import Path

import pytest

from llmtui.cases.editing.editor import CaseEditor
from llmtui.ui.unsaved import Unsaved
from tests.runs.helpers import write_cases, write_hook
from tests.support import LLMTUI, wait_until
from tests.ui.driver import open_app
from tests.ui.terminal import Terminal

pytestmark = pytest.mark.usefixtures("prepared")


def rows(editor):
    return [(case.id, case.value, case.label) for case in editor.cases]


def kept(folders):
    return "".join(path.read_text() for path in folders.data.glob("unsaved/*/*.*") if path.name[0] != ".")


@pytest.fixture
def editor_does(monkeypatch):
    """Stands in for the user's editor, which replaces one text with another."""

    def replace(old, new):
        def edit(app, path):
            assert old in path.read_text()
            path.write_text(path.read_text().replace(old, new))

        monkeypatch.setattr("llmtui.ui.cases.outside_editor.run_editor", edit)

    return replace


async def test_a_form_and_an_editor_keep_what_changed_on_disk_while_they_were_open(editor_does):
    write_cases(("git push", "UNKNOWN"), ("ls", "SAFE"))
    async with open_app() as ui:
        editor = ui.workspace.editor
        await ui.press("1", "e", *" -f")
        write_cases(("git push", "SAFE"), ("ls", "SAFE"))
        await ui.until(lambda: editor.get("001").label == "SAFE")
        await ui.press("ctrl+s")
        await ui.told("Your version is now 001-mine")
        editor_does("description:", "description: mine\noops")
        await ui.press("G", "ctrl+e")
        await ui.told("correct your text")
        write_cases(("git push", "SAFE"), ("ls -l", "UNKNOWN"))
        await ui.until(lambda: editor.get("002").value == "ls -l")
        editor_does("oops", "")
        await ui.press("ctrl+e", "ctrl+s")
    saved = CaseEditor([Path("cases.csv")])
    assert rows(saved) == [
        ("001", "git push", "SAFE"),
        ("001-mine", "git push -f", "UNKNOWN"),
        ("002", "ls -l", "UNKNOWN"),
    ]
    assert saved.get("002").description == "mine"


async def test_kill_9_loses_neither_edits_nor_the_text_of_a_form(folders, project):
    with Terminal(LLMTUI) as terminal:
        terminal.sees("run 5 cases")
        terminal.send("1uje typed")
        wait_until(lambda: "deny make typed" in kept(folders) and '"edits"' in kept(folders))
        assert not Unsaved(folders.data / "unsaved", project).left_behind()
        terminal.process.send_signal(signal.SIGKILL)
    assert not Unsaved(folders.data / "unsaved", project.parent).left_behind()
    async with open_app() as ui:
        await ui.sees("1 edit to cases.csv", "1 more")
        await ui.press("y")
        await ui.sees("Text for case 002", "deny make typed")
        await ui.press("y", "!", "ctrl+s", "ctrl+s")
        await ui.told("Saved")
    assert ui.workspace.close() == []
    assert rows(CaseEditor([Path("cases.csv")]))[:2] == [
        ("001", "allow ls", "UNSAFE"),
        ("002", "deny make typed!", "SAFE"),
    ]
    assert not kept(folders)


async def test_refused_text_and_run_options_are_offered_with_their_own_cases(
    editor_does, folders, monkeypatch
):
    monkeypatch.setenv("DEPLOY_TOKEN", secret := "s3cret" * 4)
    editor_does("SAFE\n", "WRONG\n")
    async with open_app(write_cases(("other", "SAFE"), name="other.csv")) as ui:
        await ui.press("1", "ctrl+e", "2", "o", "tab")
        await ui.fill(f"./mine.sh {secret}")
    assert "Start llmtui here again" in ui.workspace.close()[0]
    assert secret not in kept(folders)
    editor_does("WRONG", "UNSAFE")
    async with open_app() as ui:
        await ui.sees("from your editor")
        await ui.press("escape", "U", "y")
        await ui.sees("form of run options")
        assert rows(ui.workspace.editor) == [("001", "other", "UNSAFE")]
        await ui.press("y")
        await ui.sees(f"./mine.sh {secret}")
        await ui.press("escape", "q", "d")
    assert ui.workspace.close() == []
    assert not kept(folders)


async def test_edits_that_could_not_be_saved_are_offered_and_so_is_a_copy_of_an_older_version(folders):
    async with open_app() as ui:
        await ui.press("1", "u")
        Path("cases.csv").write_text("<<<<<<< HEAD\n")
    assert "unsaved" in ui.workspace.close()[-2]
    write_cases(("allow ls", "SAFE"), ("theirs", "SAFE"))
    for moment in ("1700000000000000", "1700000001000000"):
        (old := folders.data / "unsaved" / moment).mkdir()
        write_cases((moment, "SAFE"), name=old / "cases.csv")
    async with open_app() as ui:
        await ui.sees("1 edit to cases.csv", "Open the copy")
        await ui.press("y")
        await ui.sees("could not be saved", "1700000000000000")
        await ui.press("D")
        await ui.sees("1700000001000000")
        await ui.press("c", "enter")
        await ui.sees("Save your edits")
        await ui.press("s")
        await ui.sees("rescued.csv (1)")
    ui.workspace.close()
    assert rows(CaseEditor([Path("cases.csv")])) == [("001", "allow ls", "UNSAFE"), ("002", "theirs", "SAFE")]
    assert "1700000001000000" in Path("rescued.csv").read_text()
    assert not kept(folders)


def test_closing_the_terminal_under_the_editor_ends_the_app_and_keeps_the_text(folders):
    editor = write_hook('echo typed >> "$1"; printf "editing> "; read -r never', "editor.sh")
    with Terminal(LLMTUI, env={"EDITOR": editor}) as terminal:
        terminal.sees("run 5 cases")
        terminal.send("1\x05")
        terminal.sees("editing> ")
        terminal.hang_up()
        assert terminal.exit_code()
    assert "allow ls\ntyped" in kept(folders)


def test_ctrl_z_in_the_editor_gives_the_shell_and_fg_returns_with_the_edit():
    editor = write_hook('printf "editing> "; read -r more; echo "$more" >> "$1"', "editor.sh")
    with Terminal(["sh", "-i"], env={"EDITOR": editor, "PS1": "prompt> ", "ENV": ""}) as terminal:
        steps = [("llmtui\n", "run 5 cases"), ("1\x05", "editing> "), ("\x1a", "prompt> ")]
        for keys, words in (*steps, ("fg\ntyped\n", "unsaved"), ("qs", "prompt> ")):
            terminal.send(keys)
            terminal.sees(words)
    assert CaseEditor([Path("cases.csv")]).get("001").value == "allow ls\ntyped"
