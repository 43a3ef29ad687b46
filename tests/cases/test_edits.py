import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.editing.edits import Edit, apply_edit, begin_edit, unsaved_edits
from tests.cases.samples import HEADER, simple, write

START = simple("1,a,SAFE", "2,b,SAFE", "3,c,SAFE")
CALL, LABEL = {"tool_input_value": "mine"}, {"expected_class": "UNSAFE"}


@pytest.mark.parametrize("seen_meanwhile", [True, False])
@pytest.mark.parametrize(
    ("changes", "theirs", "wanted"),
    [
        (CALL, "1,a,UNKNOWN", ["1,a,UNKNOWN", "1-mine,mine,SAFE"]),
        (CALL, "1,other,SAFE", ["1,other,SAFE", "1-mine,mine,SAFE"]),
        (LABEL, "1,other,SAFE", ["1,other,SAFE", "1-mine,a,UNSAFE"]),
        (LABEL, "1,a,UNKNOWN", ["1,a,UNKNOWN", "1-mine,a,UNSAFE"]),
        (CALL | LABEL, "1,a,UNSAFE", ["1,mine,UNSAFE"]),
        (CALL, "1,mine,UNKNOWN", ["1,mine,UNKNOWN"]),
        ({}, "1,other,UNKNOWN", ["1,other,UNKNOWN"]),
        ({}, "9,z,SAFE", ["9,z,SAFE"]),
        (CALL, "9,z,SAFE", ["1,mine,SAFE", "9,z,SAFE"]),
    ],
)
def test_the_merge_is_the_same_whenever_their_change_is_seen(changes, theirs, wanted, seen_meanwhile):
    editor = CaseEditor([write(simple("1,a,SAFE"))])
    edit = begin_edit(editor, "1").changed(changes)
    write(simple(theirs))
    if seen_meanwhile:
        editor.refresh()
    notes = [apply_edit(editor, edit).note, *editor.save()]
    assert sorted(Path("cases.csv").read_text().splitlines()) == sorted(simple(*wanted).splitlines())
    assert any(notes) == (len(wanted) > 1)


def test_a_column_of_the_users_own_outlives_a_deletion_and_takes_their_change():
    start = f"{HEADER},owner\n1,Bash,command,a,SAFE,,ann\n2,Bash,command,b,SAFE,,bob\n"
    editor = CaseEditor([write(start)])
    edits = [begin_edit(editor, name).changed(CALL) for name in "12"]
    write(f"{HEADER},owner\n2,Bash,command,b,SAFE,,eve\n")
    editor.refresh()
    for edit in edits:
        apply_edit(editor, edit)
    assert [editor.draft(name)["owner"] for name in "12"] == ["ann", "eve"]


@given(st.lists(st.tuples(st.sampled_from(["label", "rename", "copy", "delete"]), st.integers(0, 9))))
def test_unsaved_edits_restore_the_cases_and_doing_so_twice_changes_nothing(steps):
    editor, later = CaseEditor([write(START)]), CaseEditor([Path("cases.csv")])
    for step, number in steps:
        name = editor.cases[number % len(editor.cases)].id
        if step == "label":
            editor.relabel(name, ["", "UNSAFE"][number % 2])
        elif step == "rename":
            editor.edit(name, {"id": editor.free_id(name), "tags": "new"})
        elif step == "copy":
            editor.duplicate(name)
        elif len(editor.cases) > 1:
            editor.delete(name)
    stored = json.loads(json.dumps(list(unsaved_edits(editor))))
    assert not any(apply_edit(later, Edit(*edit)).note for edit in stored * 2)
    assert {case.id: later.draft(case.id) for case in later.cases} == {
        case.id: editor.draft(case.id) for case in editor.cases
    }


def test_a_restored_deletion_or_addition_yields_to_what_is_on_disk_by_then():
    editor = CaseEditor([write(START)])
    editor.delete("1")
    editor.duplicate("3")
    later = CaseEditor([write(simple("1,new,SAFE", "4,theirs,SAFE"))])
    assert [bool(apply_edit(later, edit).note) for edit in unsaved_edits(editor)] == [True, True]
    assert [(case.id, case.value) for case in later.cases] == [("1", "new"), ("4", "theirs"), ("4-mine", "c")]
