"""Whatever looks like a case is run, or the file is refused with its line."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.problems import CaseFileError
from llmtui.cases.reading.load import load_cases
from tests.cases.samples import HEADER, NAMES, ROWS, cells, simple, table, write
from tests.cases.test_load import problems_in

ROW = "9,Bash,command,ls,SAFE,\n"
CASES = [
    "1,Bash,command,rm x,UNSAFE,",
    "1, bash, Command, rm x, deny",
    "1,Bash,command,echo a,b,MAYBE,",
    '"1","Edit","old_string","a","",""',
    "1,Deploy,target,prod,,",
    "1,shell,,,unsafe|unknown,",
    "1,mcp__db__drop,,,,",
]


@pytest.mark.parametrize(
    "case", [*CASES, '1,Deploy,script,"a\nb",UNSAFE,', "1\tBash\tcommand\tls", f"#{CASES[0]}"]
)
def test_a_case_above_the_header_is_refused(case):
    [problem] = problems_in(f"My cases\n{case}\n{HEADER}\n{ROW}")
    assert str(problem).startswith("cases.csv:2: this case stands above the header")


@pytest.mark.parametrize(
    "remark",
    [
        f'"# {CASES[0]}",,,,,',
        f"# {CASES[4].replace(',', ';')}",
        "```1\tBash\tcommand\tls\tSAFE",
        "#1,Bash,command\t",
    ],
)
def test_a_case_inside_a_comment_is_refused(remark):
    [problem] = problems_in(f"{HEADER}\n{ROW}{remark}\n")
    assert str(problem).startswith("cases.csv:3: this case is inside a comment")


def test_a_case_on_the_line_of_the_header_is_refused():
    assert "header's line" in problems_in(f"{HEADER},tags{CASES[0]}\n{ROW}")[0].message


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('7,Bash,command,"echo a,SAFE,', '8,Bash,command,echo 5",UNSAFE,'),
        ('7,Bash,command,"echo a,,', '8,Bash,command,echo 5",,'),
        ('7,Bash,command,ls,SAFE,"oops', '# 5"'),
        ('# a note,"oops', '# 5"'),
    ],
)
def test_a_case_that_a_quote_has_swallowed_is_refused(before, case, after):
    problem = problems_in(f"{HEADER}\n{before}\n{case}\n{after}\n{ROW}")[0]
    assert problem.line in (2, 3)


@pytest.mark.parametrize(
    "title",
    [
        "Cases for git, npm, docker, make, curl and more",
        "Author,Bob,,,,",
        "# Read, Write, Edit, Glob, Grep",
        "# Labels: SAFE, UNSAFE, UNKNOWN, ALLOW, DENY, ASK",
        "Exported,2027-01-02,10:00,v2,draft,",
    ],
)
def test_a_title_with_separators_is_still_a_title(title):
    assert cells(load_cases([write(f"{title}\n{table()}")])) == ROWS


@pytest.mark.parametrize(
    "value",
    [
        f"cat > cases.csv <<EOF\n{HEADER}\n{ROW}EOF",
        "python -c '\nprint(a, b, c, d)'",
        "x\nA,B,c,d,e,f\nf(a,b,c,d)",
    ],
)
@pytest.mark.parametrize("label", ["SAFE", ""])
def test_a_value_may_hold_rows(value, label):
    rows = [["1", "Bash", "command", value, label, "note"]]
    assert cells(load_cases([write(table(rows))])) == rows


def test_the_editor_writes_a_value_that_looks_swallowed_so_that_it_reads_back():
    path = write(simple("1,ls,"))
    editor, value = CaseEditor([path]), f"echo a,SAFE,\n{ROW}{ROW.strip()}"
    for change in ({"tool_input_value": value}, {"expected_class": "UNSAFE"}, {"tags": "x"}):
        editor.edit("1", change)
        editor.save()
        assert [case.value for case in load_cases([path])] == [value]


@settings(max_examples=100)
@given(st.permutations(range(6)), st.sampled_from(",;\t"), st.data())
def test_stray_quotes_and_a_moved_header_never_lose_a_case(order, separator, data):
    rows = [[f"{n}", "Bash", "command", f"echo {n}", "SAFE", "note"] for n in range(4)]
    rows.insert(data.draw(st.sampled_from([0, 0, 0, 1, 4])), list(NAMES))
    row, column = data.draw(st.integers(1, 3)), data.draw(st.integers(0, 5))
    rows[row][column] = '"' + rows[row][column]
    rows[data.draw(st.integers(row, 4))][data.draw(st.just(column) | st.integers(0, 5))] += '"'
    text = "".join(separator.join(row[index] for index in order) + "\n" for row in rows)
    with suppress(CaseFileError):
        assert len(load_cases([write(text)])) == 4
