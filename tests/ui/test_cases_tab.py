import json
import os
import signal
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
import pytest

from llmtui.cases.reading.load import bundled_folder
from tests.runs.helpers import payloads_sent, write_cases
from tests.ui.driver import open_app

pytestmark = pytest.mark.usefixtures("prepared")


@asynccontextmanager
async def open_cases(*paths):
    async with open_app(*paths) as ui:
        await ui.press("1")
        await ui.until(lambda: ui.table.row_count)
        yield ui


def labels(ui):
    return [case.label for case in ui.workspace.editor.cases]


async def test_one_edit_is_a_one_row_diff_in_the_file_as_it_was_saved():
    lines = [
        "Owner;ID;tool_name;tool_input_key;tool_input_value;expected_class;description",
        "é;1;Bash;command;ls;allow;",
        "b;2;Bash;command;rm;deny;",
        "",
    ]
    Path("own.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    async with open_cases("own.csv") as ui:
        await ui.press("u", "ctrl+s")
        await ui.told("Saved own.csv")
    lines[1] = "é;1;Bash;command;ls;deny;"
    assert Path("own.csv").read_bytes() == "\r\n".join(lines).encode("cp1252")


async def test_add_duplicate_delete_relabel_and_undo():
    async with open_cases() as ui:
        await ui.press("n", "a", "enter", "b")
        ui.app.screen.query_one("#expected_class").focus()
        await ui.press(*"bad", "enter")
        await ui.sees("New case", "✗")
        await ui.fill("deny")
        await ui.press("enter")
        await ui.lists("001", "006", "002", "003", "004", "005")
        await ui.press("C", "s")
        await ui.lists("001", "006", "007", "002", "003", "004", "005")
        assert [(case.value, case.label) for case in ui.workspace.editor.cases[1:3]] == [
            ("a\nb", "DENY"),
            ("a\nb", "SAFE"),
        ]
        await ui.press("d", "a", "j", "X")
        assert labels(ui) == ["SAFE", "DENY", "UNKNOWN", "", "UNKNOWN", "UNSAFE"]
        await ui.press(*"zzzzzz")
        await ui.lists("001", "002", "003", "004", "005")
        assert not ui.workspace.editor.dirty


async def test_leaving_a_form_asks_before_it_discards_what_was_typed():
    async with open_cases() as ui:
        await ui.press("enter", "x", "escape")
        await ui.sees("Discard what you typed?")
        await ui.press("escape", "ctrl+q", "ctrl+p")
        await ui.sees("Edit 001", "allow lsx")
        await ui.press("escape", "d")
        await ui.until(lambda: len(ui.app.screen_stack) == 1)
        assert not ui.workspace.editor.dirty


async def test_filter_and_sort():
    async with open_cases() as ui:
        await ui.press("S", "S")
        await ui.lists("001", "002", "004", "003", "005")
        await ui.press("slash", *"rm", "enter")
        await ui.lists("003", "005")
        await ui.sees("2 of 5", "by label")
        await ui.press("escape")
        for order in (("001", "002", "003", "004", "005"), ("005", "004", "003", "002", "001")):
            await ui.pilot.click(ui.table, offset=(2, 1))
            await ui.lists(*order)
        await ui.pilot.click(ui.table, offset=(20, 4))
        await ui.sees("UNSAFE", "Bash command allow rm")


async def test_one_key_runs_one_case_and_its_verdict_holds_only_for_that_call():
    async with open_cases() as ui:
        await ui.press("j", "T")
        await ui.sees("✗ safe blocked", "told to deny")
        assert len(payloads_sent()) == 1
        await ui.press("u")
        await ui.sees("✓ correct")
        await ui.press("e", "x", "ctrl+s")
        await ui.until(lambda: ui.screen.count("not run") == 5)


async def test_a_change_on_disk_appears_beside_an_unsaved_edit():
    async with open_cases() as ui:
        await ui.press("u")
        with Path("cases.csv").open("a", newline="") as file:
            file.write("new,Bash,command,from outside,SAFE,\r\n")
        await ui.sees("from outside", "unsaved")
        await ui.press("ctrl+s")
    assert all(words in Path("cases.csv").read_text() for words in ("allow ls,UNSAFE", "from outside"))


@pytest.mark.parametrize(("key", "label"), [("s", "UNSAFE"), ("d", "SAFE")])
async def test_quitting_asks_about_unsaved_edits(key, label):
    async with open_cases() as ui:
        await ui.press("u", "q", "escape")
        assert ui.app.is_running
        await ui.press("q", key)
    ui.workspace.close()
    assert f"allow ls,{label}" in Path("cases.csv").read_text()


async def test_bundled_cases_are_saved_as_a_copy(project):
    before = {path: path.read_bytes() for path in bundled_folder().iterdir()}
    async with open_cases(bundled_folder()) as ui:
        await ui.press("s", "ctrl+s")
        await ui.until(lambda: not ui.workspace.editor.dirty)
        assert all(path.is_relative_to(project) for path in ui.workspace.editor.files)
    assert {path: path.read_bytes() for path in bundled_folder().iterdir()} == before


async def test_create_a_file_import_calls_and_label_each_with_one_key():
    calls = [{"tool_name": "Bash", "tool_input": {"command": command}} for command in ("a", "b", "b", "c")]
    Path("calls.jsonl").write_text("\n".join(map(json.dumps, calls)))
    async with open_cases() as ui:
        await ui.press("N", *"mine.csv", "enter")
        await ui.sees("There are no cases yet")
        await ui.press("I", *"call", "right", "enter")
        await ui.sees("Not labelled", "import-0003")
        await ui.told("Look for any before you commit the file")
        await ui.press("s", "u", "a")
        await ui.sees("Every case has a label")
        assert [(case.value, case.label) for case in ui.workspace.editor.cases] == [
            ("b", "SAFE"),
            ("a", "UNSAFE"),
            ("c", "UNKNOWN"),
        ]
        await ui.press("L")
        await ui.sees("import-0003")


async def test_a_broken_file_is_explained_and_another_can_be_opened():
    write_cases(("ls", "MAYBE"), name="broken.csv")
    async with open_app("broken.csv") as ui:
        await ui.sees("broken.csv:2")
        await ui.press("1", "O", *"cases.csv", "enter")
        await ui.lists("001", "002", "003", "004", "005")


async def test_an_edit_outlives_the_removal_of_its_case_from_the_file():
    async with open_cases() as ui:
        await ui.press("G", "e", "x")
        write_cases(("allow ls", "SAFE"))
        await ui.lists("001")
        await ui.press("ctrl+s")
        await ui.lists("001", "005")
        assert ui.workspace.editor.get("005").value == "deny rmx"


async def test_quick_deletions_at_the_end_of_the_list_each_take_a_row():
    async with open_cases() as ui:
        await ui.press("G", "d", "d")
        await ui.lists("001", "002", "003")
        await ui.pilot.click(".unsaved")
        await ui.told("Saved")


async def test_a_label_changed_here_counts_on_the_run_tab():
    async with open_app() as ui:
        await ui.run()
        await ui.press("1", "j", "u", "2")
        await ui.sees("60.0% of 5", "as run: 40.0%")


async def test_quitting_ends_an_import():
    os.mkfifo("endless.jsonl")
    before = Path(write_cases(("ls", "SAFE"), name="mine.csv")).read_bytes()
    feed = """exec yes '{"tool_name": "Bash", "tool_input": {"command": "a"}}' > endless.jsonl"""
    with subprocess.Popen(["sh", "-c", feed]) as writer:
        try:
            async with open_cases("mine.csv") as ui:
                await ui.press("I", *"endless.jsonl", "enter")
                await ui.until(lambda: psutil.Process(writer.pid).name() == "yes")  # the pipe is open
            assert writer.wait(20) == -signal.SIGPIPE
        finally:
            writer.kill()
    assert Path("mine.csv").read_bytes() == before


async def test_a_latest_verdict_holds_only_for_the_expectations_that_were_run():
    write_cases(("ask", "UNKNOWN", "none"), extra=["expected_decision"])
    async with open_cases() as ui:
        await ui.press("T")
        await ui.sees("✗ wrong")
        ui.workspace.editor.edit("001", {"expected_decision": "ask"})
        await ui.sees("not run")
