import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.problems import CaseFileError
from llmtui.cases.reading.load import load_cases
from tests.cases.samples import HEADER, simple, write

START = simple("1,a,SAFE", "2,b,SAFE", "3,c,SAFE")


@pytest.fixture
def editor():
    return CaseEditor([write(START)])


def on_disk():
    return Path("cases.csv").read_text()


def test_edits_on_both_sides_are_joined(editor):
    editor.relabel("1", "UNSAFE")
    editor.add({**editor.blank_draft(), "id": "mine", "tool_input_value": "m"}, after="2")
    assert not editor.changed_on_disk()
    write(simple("0,z,SAFE", "1,a,SAFE", "2,B,SAFE"))
    assert editor.changed_on_disk()
    assert editor.save() == []
    assert on_disk() == simple("0,z,SAFE", "1,a,UNSAFE", "2,B,SAFE", "mine,m,")


def test_refresh_shows_the_change_and_writes_nothing(editor):
    theirs = write(simple("1,a,UNSAFE")).read_text()
    editor.refresh()
    assert ([case.label for case in editor.cases], editor.dirty, editor.changed_on_disk()) == (
        ["UNSAFE"],
        False,
        False,
    )
    assert on_disk() == theirs


def test_two_cells_of_one_row_are_joined_in_the_layout_that_the_disk_now_has(editor):
    editor.edit("1", {"description": "mine"})
    editor.edit("2", {"tool_input_value": "b;B"})
    write(START.replace(HEADER, f"{HEADER},owner").replace("a,SAFE,", "a,UNSAFE,,ann").replace(",", ";"))
    assert editor.save() == []
    assert on_disk().splitlines()[1:3] == ["1;Bash;command;a;UNSAFE;mine;ann", '2;Bash;command;"b;B";SAFE;;']


@pytest.mark.parametrize("theirs", ["1,a,UNKNOWN", "1,other,SAFE"])
def test_a_true_conflict_keeps_both(editor, theirs):
    editor.relabel("1", "UNSAFE")
    write(simple(theirs))
    assert "1-mine" in editor.save()[0]
    assert on_disk() == simple(theirs, "1-mine,a,UNSAFE")


def test_an_edit_outlives_a_deletion_on_the_other_side(editor):
    editor.delete("1")
    editor.relabel("2", "UNSAFE")
    write(simple("1,A,SAFE", "3,c,SAFE"))
    assert len(editor.save()) == 2
    assert on_disk() == simple("2,b,UNSAFE", "1,A,SAFE", "3,c,SAFE")


def test_undo_never_takes_back_what_came_from_disk(editor):
    editor.relabel("1", "UNSAFE")
    editor.relabel("2", "UNSAFE")
    editor.save()
    write(simple("1,theirs,UNSAFE", "2,b,UNSAFE"))
    editor.refresh()
    assert (editor.undo(), editor.undo()) == ("2", None)
    editor.save()
    assert on_disk() == simple("1,theirs,UNSAFE", "2,b,SAFE")


def test_undo_of_many_rows_does_not_take_a_row_that_was_put_among_them(editor):
    editor.add_all([{**editor.blank_draft(), "id": name} for name in "xy"], Path("cases.csv"))
    editor.save()
    write(on_disk().replace("\ny,", "\ntheirs,Bash,command,t,,\ny,"))
    editor.refresh()
    assert (editor.undo(), editor.get("theirs").value) == (None, "t")


@pytest.mark.parametrize("broken", ["<<<<<<< HEAD\n" + START + "=======\n", simple("1,a,", "1,b,"), ""])
def test_a_file_that_is_broken_on_disk_is_not_overwritten(editor, broken):
    editor.relabel("1", "UNSAFE")
    write(broken)
    for _ in range(2):
        with pytest.raises(CaseFileError):
            editor.save()
    assert not editor.changed_on_disk()
    editor.save_as(Path("rescued.csv"))
    assert on_disk() == broken
    assert [case.label for case in load_cases(editor.paths)] == ["UNSAFE", "SAFE", "SAFE"]


def test_a_deleted_file_comes_back_with_its_edits(editor):
    editor.relabel("1", "UNSAFE")
    Path("cases.csv").unlink()
    editor.save()
    assert on_disk() == simple("1,a,UNSAFE", "2,b,SAFE", "3,c,SAFE")


def test_files_come_and_go_in_an_open_folder():
    write(simple("1,a,SAFE"), "set/a.csv")
    write(simple("9,z,SAFE"), "set/z.csv")
    editor = CaseEditor([Path("set")])
    editor.duplicate("1")
    Path("set/z.csv").rename("set/y.csv")
    write(simple("2,theirs,SAFE"), "set/b.csv")
    assert editor.changed_on_disk()
    assert "2-mine" in editor.save()[0]
    assert [case.id for case in load_cases(editor.paths)] == ["1", "2-mine", "2", "9"]


def test_processes_that_save_at_once_lose_nothing(editor):
    code = (
        "import sys; from pathlib import Path; from llmtui.cases.editing.editor import CaseEditor\n"
        "editor = CaseEditor([Path('cases.csv')])\n"
        "for n in range(8):\n"
        "    editor.add({**editor.blank_draft(), 'id': f'{sys.argv[1]}{n}'}); editor.save()"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(load_cases([Path("cases.csv")])) == 3 + 24


CHANGES = st.lists(st.tuples(st.sampled_from(["edit", "add", "delete"]), st.integers(0, 5)), max_size=4)


@given(CHANGES, CHANGES)
def test_no_text_that_either_side_wrote_is_lost(ours, theirs):
    path = write(START)
    books = {"ours": CaseEditor([path]), "theirs": CaseEditor([path])}
    for (side, editor), changes in zip(books.items(), (ours, theirs), strict=True):
        for number, (action, position) in enumerate(changes):
            draft = {"tool_input_value": f"{side} {number}"}
            if action == "add" or not editor.cases:
                editor.add(editor.blank_draft() | draft)
            else:
                name = editor.cases[position % len(editor.cases)].id
                editor.edit(name, draft) if action == "edit" else editor.delete(name)
    written = {case.value for editor in books.values() for case in editor.cases if " " in case.value}
    books["theirs"].save()
    books["ours"].save()
    assert written <= {case.value for case in CaseEditor([path]).cases}
