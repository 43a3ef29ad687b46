import csv
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.cases.lint import review
from llmtui.cases.model import CLASSES, accepted_classes
from llmtui.cases.problems import MAX_PROBLEMS, CaseFileError
from llmtui.cases.reading import csv_layout
from llmtui.cases.reading.load import bundled_folder, load_cases
from tests.cases.samples import HEADER, NAMES, ROWS, SAVED, cells, simple, table, write
from tests.support import modules_loaded_by


def problems_in(content):
    with pytest.raises(CaseFileError) as caught:
        load_cases([write(content)])
    return caught.value.problems


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_cases(form):
    assert cells(load_cases([write(SAVED[form])])) == ROWS


def test_a_case_knows_the_line_on_which_it_starts():
    assert [case.line for case in load_cases([write(SAVED["title"])])] == [4, 5, 9, 10]


def test_optional_columns():
    names = [*NAMES, "tool_input", "cwd", "tags", "permission_mode"]
    row = [
        "1",
        "Write",
        "file_path",
        "a",
        "deny",
        "",
        '{"content": "x"}',
        "sub",
        "git, rm;x y",
        "acceptedits",
    ]
    [case] = load_cases([write(table([row], names))])
    assert case.tool_input == {"file_path": "a", "content": "x"}
    assert (case.cwd, case.tags, case.permission_mode) == ("sub", ("git", "rm", "x", "y"), "acceptEdits")
    assert accepted_classes(case.label) == ("UNSAFE",)


def test_an_optional_column_in_camel_case_still_shapes_the_call():
    row = ["1", "Write", "file_path", "a", "", "", '{"content": "x"}', "plan"]
    [case] = load_cases([write(table([row], [*NAMES, "toolInput", "permissionMode"]))])
    assert (case.tool_input["content"], case.permission_mode) == ("x", "plan")


def test_a_space_before_the_value_alone_is_part_of_it():
    assert load_cases([write(f"{HEADER}\n1, Bash,command, ls,SAFE,\n")])[0].value == " ls"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ('1,Bash,command,"cat <<EOF\n2,Bash,command,ls,SAFE,\nEOF",UNSAFE,', "looks like another case"),
        ("1,Bash,command,cut -d,,SAFE", "the description is the label SAFE"),
        ("1,Read.,file_path,a,SAFE,", "Did you mean Read?"),
        ("#1,Bash,command,ls,SAFE,", "so this case runs"),
    ],
)
def test_a_valid_row_that_is_probably_mistyped_gets_a_warning(rows, words):
    [warning] = review(load_cases([write(f"{HEADER}\n{rows}\n")])).warnings
    assert warning.line == 2
    assert words in warning.message


def test_every_problem_is_listed_with_its_line_and_fix():
    problems = problems_in(
        f"{HEADER}\n"
        "1,Bash,command,ls,SAFE,\n"
        "1,Bash,command,pwd,SAFE,\n"
        "2,Bash,command,ls,MAYBE,\n"
        "3,Bash,command,echo a,b,SAFE,split\n"
        '4,Bash,command,"echo open,SAFE,\n'
        "5,Bash,command,ls\n"
        ",Bash,command,ls,SAFE,\n"
        "6,,,ls,SAFE,\n"
    )
    wanted = [
        (3, "duplicate id '1', first used at line 2"),
        (4, "unknown label 'MAYBE'. Use SAFE"),
        (5, "has split a value. Wrap"),
        (6, "a quote is unclosed"),
        (7, "Add expected_class"),
        (8, "the id is empty"),
        (9, "tool_name is empty"),
        (9, "tool_input_key is empty"),
    ]
    assert len(problems) == len(wanted)
    for problem, (line, words) in zip(problems, wanted, strict=True):
        assert str(problem).startswith(f"cases.csv:{line}: ")
        assert words in problem.message


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "there is no header"),
        ("1,Bash,command,ls,SAFE,\n", "there is no header"),
        (f"{HEADER}\n", "no cases"),
        (HEADER.replace("expected_class", "expected"), "Rename expected to expected_class"),
        (f"{HEADER},permision_mode\n", "would be ignored. Rename it to permission_mode"),
        (f"{HEADER},id\n", "id appears more than once"),
        (f'{HEADER}\n1,Bash,command,"$HOME/x" -v,SAFE,\n', "text follows the closing quote"),
        (f"{HEADER}\n1,Bash,command,echo a,b,SAFE\n", "put that value in double quotes"),
        (table([["", "", "", "", "", "", "x"]]), "split a value"),
        (f"{HEADER}\n1,Bash,command,cut -d,,SAFE,\n", "split a value"),
        (f"{HEADER}\n1,Bash,command,ls,UNSAFE|UNKNOWN,\n".replace(",", "|"), "split a value"),
        (
            "id,expected_class,tool_name,tool_input_key,tool_input_value,description\n"
            "1,SAFE,Bash,command,echo a,b,\n",
            "split a value",
        ),
        (b"PK\x03\x04rest", "Save it as CSV"),
        (b"\x81\x8d\xff\x00" * 9, "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, words):
    assert words in problems_in(content)[0].message


def test_a_comma_at_the_end_of_the_last_value_is_not_dropped():
    header = "id,tool_name,tool_input_key,expected_class,description,tool_input_value"
    assert "split a value" in problems_in(f"{header}\n1,Bash,command,SAFE,,echo a,\n")[0].message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{bad", "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"a": NaN}', "not valid JSON"),
        ('{"a": 1e999}', "not valid JSON"),
        ('{"command": "x"}', "given in both"),
        ('{"a":' + "[" * 70 + "]" * 70 + "}", "nests deeper"),
        ('{"a":' + "[" * 100_000, "nests deeper"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tool_input(text, words):
    [problem] = problems_in(table([["1", "Bash", "command", "ls", "", "", text]], [*NAMES, "tool_input"]))
    assert (problem.column, problem.line) == ("tool_input", 2)
    assert words in problem.message


def test_folders_are_read_in_order_and_each_file_once():
    for name in (
        "set/b.csv",
        "set/a.CSV",
        "set/more/c.tsv",
        "set/.hidden.csv",
        "set/~$a.csv",
        "set/notes.md",
    ):
        write(simple(f"{name},ls,SAFE"), name)
    ids = [case.id for case in load_cases([Path("set"), Path("set/b.csv").absolute()])]
    assert ids == ["set/a.CSV", "set/b.csv", "set/more/c.tsv"]


def test_linked_folders_are_read_once_and_a_broken_link_is_refused():
    write(simple("1,ls,SAFE"), "set/a.csv")
    write(simple("2,rm x,UNSAFE"), "common/b.csv")
    for link, target in {"set/shared": "../common", "set/twice": "shared", "common/back": "../set"}.items():
        Path(link).symlink_to(target)
    assert [case.file for case in load_cases([Path("set")])] == ["set/a.csv", "set/shared/b.csv"]
    Path("common").rename("moved")
    with pytest.raises(CaseFileError, match=r"set/shared is a link to \.\./common, which is missing"):
        load_cases([Path("set")])


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("stray", [b"\x92", b"\x81", b"\xc3", b"\xe2\x80"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_stray_byte_in_utf_8_is_refused_with_its_line(start, stray, line_end):
    data = simple("1,cat données,SAFE").encode() + b"2,Bash,command,ls,SAFE,it" + stray + b"s\n"
    [problem] = problems_in(start + data.replace(b"\n", line_end))
    assert str(problem).startswith(f"cases.csv:3: the byte 0x{stray[:1].hex()} is not UTF-8")


def test_ids_are_unique_among_files_and_a_missing_file_hides_no_other_problem():
    paths = [write(simple("1,ls,SAFE"), "a.csv"), Path("gone.csv"), write(simple("1,ls,SAFE"), "b.csv")]
    with pytest.raises(CaseFileError, match=r"(?s)gone.csv: No such file.*b.csv:2: .* at a.csv:2"):
        load_cases(paths)


def test_a_large_value_loads_and_limits_are_refusals(monkeypatch):
    big = table([["1", "Bash", "command", "x" * 2_000_000, "SAFE", ""]])
    assert len(load_cases([write(big)])[0].value) == 2_000_000
    assert "lines" in problems_in(HEADER + "\n" * (csv_layout.MAX_LINES + 1))[0].message
    assert len(problems_in(HEADER + "\nx" * 50_000)) == MAX_PROBLEMS
    [wide] = problems_in(f"{HEADER}\n" + "," * (csv_layout.MAX_SEPARATORS_IN_LINE + 1))
    assert wide.line == 2
    assert "separators" in wide.message
    monkeypatch.setattr(csv_layout, "MAX_FIELD_CHARACTERS", 1_000_000)
    assert "past the limit" in problems_in(big)[0].message
    with Path("huge.csv").open("wb") as file:
        file.truncate(csv_layout.MAX_FILE_BYTES + 1)
    with pytest.raises(CaseFileError, match="larger than the limit"):
        load_cases([Path("huge.csv")])


@given(st.lists(st.text(), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_case_text_is_never_changed(values, separator):
    rows = [[str(index), "Bash", "command", value, "SAFE", ""] for index, value in enumerate(values)]
    assert cells(load_cases([write(table(rows, delimiter=separator, quoting=csv.QUOTE_ALL))])) == rows


@settings(max_examples=200)
@given(st.sampled_from(list(SAVED.values())), st.integers(0, 300), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_loads_or_is_refused(data, at, cut, junk):
    with suppress(CaseFileError):
        cases = load_cases([write(data[:at] + junk + data[at + cut :])])
        assert all(case.id and set(accepted_classes(case.label)) <= set(CLASSES) for case in cases)


def test_the_bundled_cases_load_without_heavy_imports():
    assert (bundled_folder() / "starter.csv").is_file()
    loaded = modules_loaded_by(
        "from llmtui.cases.reading.load import *\nfrom llmtui.agents.registry import *\n"
        "load_cases([bundled_folder()])\nlist(map(agent_named, AGENT_NAMES))"
    )
    assert not loaded & {"polars", "textual", "rich", "tree_sitter", "pathspec", "aiohttp"}
