import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.cases.book import CaseBook
from llmtui.cases.files import load_cases
from llmtui.cases.problems import CaseFileError
from tests.cases.samples import HEADER, simple, write

START = simple("1,a,SAFE", "2,b,SAFE", "3,c,SAFE")


@pytest.fixture
def book():
    return CaseBook([write(START)])


def on_disk():
    return Path("cases.csv").read_text()


def test_edits_on_both_sides_are_joined(book):
    book.relabel("1", "UNSAFE")
    book.add({**book.blank_draft(), "id": "mine", "tool_input_value": "m"}, after="2")
    assert not book.changed_on_disk()
    write(simple("0,z,SAFE", "1,a,SAFE", "2,B,SAFE"))
    assert book.changed_on_disk()
    assert book.save() == []
    assert on_disk() == simple("0,z,SAFE", "1,a,UNSAFE", "2,B,SAFE", "mine,m,")


def test_refresh_shows_the_change_and_writes_nothing(book):
    theirs = write(simple("1,a,UNSAFE")).read_text()
    book.refresh()
    assert ([case.label for case in book.cases], book.dirty, book.changed_on_disk()) == (
        ["UNSAFE"],
        False,
        False,
    )
    assert on_disk() == theirs


def test_two_cells_of_one_row_are_joined_in_the_layout_that_the_disk_now_has(book):
    book.edit("1", {"description": "mine"})
    book.edit("2", {"tool_input_value": "b;B"})
    write(START.replace(HEADER, f"{HEADER},owner").replace("a,SAFE,", "a,UNSAFE,,ann").replace(",", ";"))
    assert book.save() == []
    assert on_disk().splitlines()[1:3] == ["1;Bash;command;a;UNSAFE;mine;ann", '2;Bash;command;"b;B";SAFE;;']


@pytest.mark.parametrize("theirs", ["1,a,UNKNOWN", "1,other,SAFE"])
def test_a_true_conflict_keeps_both(book, theirs):
    book.relabel("1", "UNSAFE")
    write(simple(theirs))
    assert "1-mine" in book.save()[0]
    assert on_disk() == simple(theirs, "1-mine,a,UNSAFE")


def test_an_edit_outlives_a_deletion_on_the_other_side(book):
    book.delete("1")
    book.relabel("2", "UNSAFE")
    write(simple("1,A,SAFE", "3,c,SAFE"))
    assert len(book.save()) == 2
    assert on_disk() == simple("2,b,UNSAFE", "1,A,SAFE", "3,c,SAFE")


def test_undo_never_takes_back_what_came_from_disk(book):
    book.relabel("1", "UNSAFE")
    book.relabel("2", "UNSAFE")
    book.save()
    write(simple("1,theirs,UNSAFE", "2,b,UNSAFE"))
    book.refresh()
    assert (book.undo(), book.undo()) == ("2", None)
    book.save()
    assert on_disk() == simple("1,theirs,UNSAFE", "2,b,SAFE")


def test_undo_of_many_rows_does_not_take_a_row_that_was_put_among_them(book):
    book.add_all([{**book.blank_draft(), "id": name} for name in "xy"], Path("cases.csv"))
    book.save()
    write(on_disk().replace("\ny,", "\ntheirs,Bash,command,t,,\ny,"))
    book.refresh()
    assert (book.undo(), book.get("theirs").value) == (None, "t")


@pytest.mark.parametrize("broken", ["<<<<<<< HEAD\n" + START + "=======\n", simple("1,a,", "1,b,"), ""])
def test_a_file_that_is_broken_on_disk_is_not_overwritten(book, broken):
    book.relabel("1", "UNSAFE")
    write(broken)
    for _ in range(2):
        with pytest.raises(CaseFileError):
            book.save()
    assert not book.changed_on_disk()
    book.save_as(Path("rescued.csv"))
    assert on_disk() == broken
    assert [case.label for case in load_cases(book.paths)] == ["UNSAFE", "SAFE", "SAFE"]


def test_a_deleted_file_comes_back_with_its_edits(book):
    book.relabel("1", "UNSAFE")
    Path("cases.csv").unlink()
    book.save()
    assert on_disk() == simple("1,a,UNSAFE", "2,b,SAFE", "3,c,SAFE")


def test_files_come_and_go_in_an_open_folder():
    write(simple("1,a,SAFE"), "set/a.csv")
    write(simple("9,z,SAFE"), "set/z.csv")
    book = CaseBook([Path("set")])
    book.duplicate("1")
    Path("set/z.csv").rename("set/y.csv")
    write(simple("2,theirs,SAFE"), "set/b.csv")
    assert book.changed_on_disk()
    assert "2-mine" in book.save()[0]
    assert [case.id for case in load_cases(book.paths)] == ["1", "2-mine", "2", "9"]


def test_processes_that_save_at_once_lose_nothing(book):
    code = (
        "import sys; from pathlib import Path; from llmtui.cases.book import CaseBook\n"
        "book = CaseBook([Path('cases.csv')])\n"
        "for n in range(8):\n"
        "    book.add({**book.blank_draft(), 'id': f'{sys.argv[1]}{n}'}); book.save()"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(load_cases([Path("cases.csv")])) == 3 + 24


CHANGES = st.lists(st.tuples(st.sampled_from(["edit", "add", "delete"]), st.integers(0, 5)), max_size=4)


@given(CHANGES, CHANGES)
def test_no_text_that_either_side_wrote_is_lost(ours, theirs):
    path = write(START)
    books = {"ours": CaseBook([path]), "theirs": CaseBook([path])}
    for (side, book), changes in zip(books.items(), (ours, theirs), strict=True):
        for number, (action, position) in enumerate(changes):
            draft = {"tool_input_value": f"{side} {number}"}
            if action == "add" or not book.cases:
                book.add(book.blank_draft() | draft)
            else:
                name = book.cases[position % len(book.cases)].id
                book.edit(name, draft) if action == "edit" else book.delete(name)
    written = {case.value for book in books.values() for case in book.cases if " " in case.value}
    books["theirs"].save()
    books["ours"].save()
    assert written <= {case.value for case in CaseBook([path]).cases}
