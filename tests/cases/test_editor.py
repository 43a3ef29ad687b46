import difflib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.cases.editing.drafts import DraftError, draft_from_text, draft_to_text
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.model import COLUMN_NAMES, REQUIRED_COLUMNS
from llmtui.cases.mutations.mutate import mutations
from llmtui.cases.reading.load import bundled_folder, load_cases
from llmtui.core.errors import InputError
from tests.cases.samples import HEADER, ROWS, SAVED, cells, simple, write

AWKWARD = st.text(alphabet='a é,;\t"\n\\|', max_size=8)


def opened(content):
    path = write(content)
    return path, CaseEditor([path])


def changed_bytes(before, after):
    edits = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(before[a:b], after[c:d]) for kind, a, b, c, d in edits if kind != "equal"]


@pytest.mark.parametrize("form", SAVED)
def test_an_edit_changes_its_own_bytes_alone_and_undo_restores_the_file(form):
    path, editor = opened(SAVED[form])
    editor.edit("002", {**editor.draft("002"), "description": "NA7"})
    assert editor.dirty
    editor.save()
    [(removed, added)] = changed_bytes(SAVED[form], path.read_bytes())
    assert (removed, added.strip(b"\0")) == (b"", b"7")
    assert not editor.dirty
    assert not editor.changed_on_disk()
    assert editor.undo() == "002"
    editor.save()
    assert path.read_bytes() == SAVED[form]


@pytest.mark.parametrize("form", SAVED)
def test_add_duplicate_and_delete_in_every_form(form):
    path, editor = opened(SAVED[form])
    editor.add(
        {**editor.blank_draft(), "id": "new", "tool_input_value": ' a,"b";\n\tc ', "expected_class": "ask"}
    )
    assert editor.duplicate("002").id == "003"
    editor.delete("001")
    editor.save()
    new = ["new", "Bash", "command", ' a,"b";\n\tc ', "ASK", ""]
    assert cells(editor.cases) == [ROWS[1], ["003", *ROWS[1][1:]], *ROWS[2:], new]
    assert load_cases([path]) == editor.cases


def test_a_new_column_is_added_to_every_row_and_others_survive():
    path, editor = opened(f"{HEADER},owner\n1,Bash,command,ls,SAFE,,ann\n2,Bash,command,pwd,SAFE\n")
    editor.edit("2", {"tags": "git"})
    editor.duplicate("1")
    editor.save()
    assert path.read_text().splitlines() == [
        f"{HEADER},owner,tags",
        "1,Bash,command,ls,SAFE,,ann,",
        "3,Bash,command,ls,SAFE,,ann,",
        "2,Bash,command,pwd,SAFE,,,git",
    ]


def test_an_edit_that_would_make_a_loose_row_ambiguous_spells_it_anew():
    path, editor = opened(f"{HEADER}\n1,Bash,command,ls,SAFE,,\n")
    editor.edit("1", {"description": "unknown"})
    editor.save()
    assert path.read_text() == f"{HEADER}\n1,Bash,command,ls,SAFE,unknown\n"


@pytest.mark.parametrize(("step", "label"), [("fsync", "SAFE"), ("replace", "SAFE"), ("unlink", "UNSAFE")])
def test_a_kill_at_any_step_of_a_save_leaves_one_whole_version(step, label):
    write(simple("1,ls,SAFE"), "set/cases.csv")
    script = (
        "import os, pathlib\nfrom llmtui.cases.editing.editor import CaseEditor\n"
        "editor = CaseEditor([pathlib.Path('set')])\neditor.relabel('1', 'UNSAFE')\n"
        f"os.{step} = lambda *_: os.kill(os.getpid(), 9)\neditor.save()"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    editor = CaseEditor([Path("set")])
    assert [case.label for case in editor.cases] == [label]
    editor.relabel("1", "UNKNOWN")
    editor.save()  # the lock went with the process
    assert Path("set/cases.csv").read_text() == simple("1,ls,UNKNOWN")


def test_a_comma_in_the_tool_name_of_a_spaced_row_changes_no_other_cell():
    path, editor = opened(SAVED["spaces-in-rows-only"])
    editor.edit("001", {"tool_name": ","})
    editor.save()
    assert cells(load_cases([path]))[0] == ["001", ",", *ROWS[0][2:]]


def test_a_windows_1252_file_that_starts_like_a_byte_order_mark_keeps_its_bytes():
    before = b"\xff\xfe\xd8\xd8Title\n" + SAVED["windows-1252"]
    path, editor = opened(before)
    editor.edit("002", {"description": "NA7"})
    editor.save()
    assert changed_bytes(before, path.read_bytes()) == [(b"", b"7")]


def test_blank_lines_stay_when_their_row_is_renamed_or_deleted():
    path, editor = opened(simple("1,a,", "2,b,", "3,c,").replace("\n2", "\n\n2"))
    editor.edit("2", {"id": "7"})
    editor.save()
    assert path.read_text() == simple("1,a,", "7,b,", "3,c,").replace("\n7", "\n\n7")
    editor.delete("7")
    editor.save()
    assert path.read_text() == simple("1,a,", "3,c,").replace("\n3", "\n\n3")


@pytest.mark.parametrize(
    ("used", "wanted", "written"),
    [
        (["SAFE", "UNSAFE"], "unknown", "UNKNOWN"),
        (["safe"], "UNSAFE", "unsafe"),
        (["Allow", "Ask"], "UNSAFE", "Deny"),
        (["ALLOW", "QUERY"], "UNSAFE", "QUERY"),
        (["ALLOW", "QUERY"], "SAFE", "ALLOW"),
        ([], "SAFE|UNKNOWN", "SAFE|UNKNOWN"),
        (["SAFE"], "", ""),
    ],
)
def test_a_new_label_is_spelled_like_the_others(used, wanted, written):
    path, editor = opened(simple("x,ls,", *(f"{index},ls,{label}" for index, label in enumerate(used))))
    editor.relabel("x", wanted)
    editor.save()
    assert path.read_text().splitlines()[1] == f"x,Bash,command,ls,{written},"


def test_text_that_the_encoding_lacks_turns_the_file_into_utf8_and_says_so():
    path, editor = opened(SAVED["windows-1252"])
    editor.edit("002", {"description": "日本"})
    assert "now UTF-8" in editor.save()[0]
    assert [case.description for case in load_cases([path])[:2]] == [ROWS[0][5], "日本"]


def test_a_bad_draft_gets_a_message_per_field_and_changes_nothing():
    _, editor = opened(simple("1,ls,SAFE", "2,pwd,SAFE"))
    draft = {**editor.draft("2"), "id": "1", "expected_class": "yes", "tool_input": "{", "cwd": "\udcff"}
    assert set(editor.check(draft, editing="2")) == {"id", "expected_class", "tool_input", "cwd"}
    assert editor.check(editor.draft("2"), editing="2") == {}
    for attempt in (
        lambda: editor.edit("2", draft),
        lambda: editor.add(draft),
        lambda: editor.relabel("2", "yes"),
    ):
        with pytest.raises(DraftError, match="unknown label"):
            attempt()
    assert (editor.dirty, editor.undo()) == (False, None)


def test_undo_and_redo():
    _, editor = opened(simple("1,a,SAFE", "2,b,SAFE", "3,c,SAFE"))
    states = [cells(editor.cases)]
    for change in (
        lambda: editor.delete("2"),
        lambda: editor.edit("1", {"id": "2"}),
        lambda: editor.duplicate("3"),
    ):
        change()
        states.append(cells(editor.cases))
    for state in states[-2::-1]:
        editor.undo()
        assert cells(editor.cases) == state
    assert (editor.undo(), editor.dirty) == (None, False)
    for state in states[1:]:
        editor.redo()
        assert cells(editor.cases) == state
    assert (editor.get("1"), editor.get("2").value) == (None, "a")


def test_a_file_is_created_but_never_over_another():
    editor = CaseEditor.create(Path("sub/new.csv"))
    assert editor.add({**editor.blank_draft(), "tool_input_value": "ls"}).id == "001"
    editor.save()
    assert Path("sub/new.csv").read_text() == simple("001,ls,")
    with pytest.raises(InputError, match="already exists"):
        CaseEditor.create(Path("sub/new.csv"))


@pytest.mark.parametrize("name", ["", "starter.csv"])
def test_bundled_cases_are_saved_as_a_copy(project, name):
    source = bundled_folder() / name
    before = load_cases([source])
    write("mine", "cases.csv")
    editor = CaseEditor([source])
    editor.edit(before[0].id, {"description": "edited"})
    assert "Your copy is" in editor.save()[0]
    assert load_cases([source]) == before
    assert Path("cases.csv").read_text() == "mine"
    assert not editor.bundled
    assert all(path.is_relative_to(project) for path in editor.paths)
    assert {case.id: case for case in load_cases(editor.paths)} == {case.id: case for case in editor.cases}
    assert (len(editor.cases), editor.cases[0].description) == (len(before), "edited")


def test_saving_elsewhere_keeps_comments_and_blank_lines():
    _, editor = opened(SAVED["fence-and-comment"])
    editor.save_as(Path("copy.csv"))
    assert (editor.paths, Path("copy.csv").read_bytes()) == ([Path("copy.csv")], SAVED["fence-and-comment"])


def test_edits_land_in_their_own_file_and_many_new_cases_are_one_step():
    paths = [write(simple("1,a,", "2,b,"), "a.csv"), write(simple("3,c,", "4,d,"), "b.csv")]
    editor = CaseEditor(paths)
    editor.add_all([{**editor.blank_draft(), "id": name} for name in "xy"], paths[0])
    editor.delete("3")
    assert [case.id for case in editor.cases] == list("12xy4")
    editor.save()
    assert load_cases(paths) == editor.cases
    assert (editor.undo(), editor.undo(), editor.undo()) == ("3", "2 cases", None)
    assert [case.id for case in editor.cases] == list("1234")


def test_a_kept_mutation_follows_its_original_and_is_not_derived_again():
    path, editor = opened(simple("1,rm -rf /,deny", "2,ls,allow"))
    editor.keep(next(case for case in mutations(editor.cases) if case.id == "1~env"))
    editor.save()
    assert path.read_text().splitlines()[2].startswith("1-env,Bash,command,env rm -rf /,deny,")
    assert "1~env" not in {case.id for case in mutations(load_cases([path]))}


def test_a_failed_save_keeps_the_file_and_the_edit(monkeypatch):
    path, editor = opened(simple("1,ls,SAFE"))
    editor.relabel("1", "UNSAFE")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        editor.save()
    assert (path.read_text(), os.listdir(), editor.dirty) == (simple("1,ls,SAFE"), ["cases.csv"], True)
    editor.save()
    assert path.read_text() == simple("1,ls,UNSAFE")


@given(
    st.sampled_from(list(SAVED)),
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 9), AWKWARD), max_size=8),
)
def test_the_saved_file_always_loads_as_the_book_shows_it(form, steps):
    path, editor = opened(SAVED[form])
    for action, position, text in steps:
        name = editor.cases[position % len(editor.cases)].id
        match action:
            case 0:
                assert editor.edit(name, {"tool_input_value": text}).value == text
            case 1:
                editor.edit(name, {"tags": text, "id": editor.free_id(name)})
            case 2:
                editor.add({**editor.blank_draft(), "description": text}, after=name)
            case 3 if len(editor.cases) > 1:
                editor.delete(name)
            case _:
                (editor.undo, editor.redo, editor.save)[action % 3]()
    editor.save()
    assert [case._replace(line=0) for case in load_cases([path])] == [
        case._replace(line=0) for case in editor.cases
    ]


@given(st.fixed_dictionaries(dict.fromkeys(COLUMN_NAMES, st.text(max_size=6) | AWKWARD)))
def test_the_text_form_gives_the_draft_back(draft):
    assert draft_from_text(draft_to_text(draft)) == draft


def test_the_text_form_as_an_editor_leaves_it():
    text = draft_to_text({"id": "1", "tool_input_value": "a\n b"})
    assert draft_from_text(text.replace("\n", "\r\n"))["tool_input_value"] == "a\n b"
    with pytest.raises(InputError, match=r"Line 3: .* Did you mean tool_name"):
        draft_from_text(text.replace("tool_name", "toolname"))
    with pytest.raises(InputError, match="line above the value"):
        draft_from_text("")


def test_labels_in_several_files_are_one_step_that_is_refused_once_a_case_has_changed():
    for name, label in (("a", "deny"), ("b", "UNSAFE")):
        rows = f"{name}1,Bash,command,ls,,\n{name}2,Bash,command,rm,{label},\n{name}3,Bash,command,pwd,,\n"
        Path(f"{name}.csv").write_text(f"{','.join(REQUIRED_COLUMNS)}\n{rows}")
    editor = CaseEditor([Path("a.csv"), Path("b.csv")])
    step = editor.relabelling(dict.fromkeys(("a1", "a3", "b1"), "SAFE"))
    editor.take(step)
    assert [case.label for case in editor.cases] == ["ALLOW", "DENY", "ALLOW", "SAFE", "UNSAFE", ""]
    assert (editor.undo(), editor.dirty) == ("3 cases", False)
    editor.edit("b1", {"tool_input_value": "rm -r a"})
    with pytest.raises(InputError, match="changed meanwhile"):
        editor.take(step)
    assert editor.get("a1").label == ""
