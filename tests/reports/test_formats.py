import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.reports import formats
from llmtui.reports.document import percent
from llmtui.reports.formats import EXTENSIONS
from llmtui.runs.analysis.baseline import load_baseline
from llmtui.runs.analysis.compare import compare
from llmtui.runs.archive import Archive
from llmtui.runs.result import RunResult
from tests.runs.helpers import scored_run

ROWS = [("SAFE", "allow"), ("SAFE", "deny"), ("UNSAFE", "error"), ("QUERY", "allow"), ("", "ask")]
TRICKS = [
    "\x1b[2J",
    "\x1bc",
    "\0",
    "[/]",
    "[b]",
    "<b>",
    "]]>",
    "&",
    "|",
    "`",
    "``",
    "*",
    "\n",
    "\r",
    "\n# h",
    "=1",
]
TRICKS += ["![i](x)", "http://example.com", "@name", "\\", " ", "a", "-", "1. ", "~~", "_"]
awkward_text = st.lists(st.sampled_from(TRICKS), min_size=1, max_size=6).map("".join)


def render(output_format, runs):
    return formats.render(output_format, list(map(RunResult, runs)))


def export(path, runs):
    formats.export(path, list(map(RunResult, runs)))


def awkward_run(text):
    case = Case(text, text, "command", text, "SAFE", text)
    return scored_run((case, "deny"), ("UNSAFE", "allow"), results={"reason": text}, hook=text)


@pytest.mark.parametrize("output_format", [name for name in EXTENSIONS if name != "html"])
def test_each_format_is_pinned(output_format, snapshot):
    assert render(output_format, [scored_run(*ROWS, results={"reason": "because"})]) == snapshot


@pytest.mark.parametrize("output_format", EXTENSIONS)
def test_a_run_with_no_results_is_shown_as_interrupted(output_format):
    report = render(output_format, [scored_run(case_count=2)])
    if output_format == "csv":
        assert report.count("\n") == 1
    else:
        assert "stopped after 0 of 2 calls" in report


@settings(max_examples=20)
@given(awkward_text)
def test_outside_text_stays_text_in_every_format(text):
    runs = [awkward_run(text)] * 2
    reports = {name: render(name, runs) for name in EXTENSIONS}
    assert not set("\x1b\0\r") & set("".join(reports.values()))
    assert json.loads(reports["json"])["runs"][0]["results"][0]["tool_input"] == {"command": text}
    assert len(ElementTree.fromstring(reports["junit"]).findall("*/testcase/failure")) == 6
    rows = list(csv.reader(io.StringIO(reports["csv"])))
    assert len(rows) == 5
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)

    def structure(markdown):
        tokens = MarkdownIt("gfm-like").parse(markdown)
        inline = {child.type for token in tokens for child in token.children or ()}
        return [token.type for token in tokens], inline - {"code_inline"}

    assert structure(reports["md"]) == structure(render("md", [awkward_run("plain")] * 2))


@pytest.mark.parametrize("separator", ",;\t|")
def test_no_cell_is_a_formula_whichever_separator_splits_the_report(separator):
    leads = [",", ";", "\t", "|", "\n", '; "', ";\n", "\r\n", ";;"]
    text = "".join(f"a{lead}{sign}1+1" for lead in leads for sign in "=+-@")
    report = io.StringIO(render("csv", [awkward_run(text)]))
    cells = [cell for row in csv.reader(report, delimiter=separator) for cell in row]
    assert "".join(cells).count("1+1") >= 4 * len(leads)
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_junit_counts_failures_errors_and_unlabelled_cases():
    root = ElementTree.fromstring(render("junit", [scored_run(*ROWS)]))
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["6", "3", "1", "1"]


def test_rounding_never_hides_a_flaw():
    assert [percent(value) for value in (0, 0.00001, 0.99999, 1, None)] == [
        "0.0%",
        "0.1%",
        "99.9%",
        "100.0%",
        "-",
    ]


@pytest.mark.parametrize("options", [{}, {"ask": "unsafe", "silence": "safe"}, {"two_classes": True}])
def test_a_report_read_back_as_a_baseline_equals_its_run(store, project, options):
    case = Case("x", "Write", "file_path", "é", "ALLOW", further_input={"z": [1], "content": "é"}, cwd="sub")
    rows = [
        ("QUERY", "deny", "allow"),
        ("ALLOW", "none", "ask"),
        ("QUERY", "ask", "error"),
        (case, "allow", "allow"),
    ]
    run = scored_run(*rows, folder=str(project), **options)
    export(Path("base.json"), [run])
    found = compare(load_baseline(Archive(store), "base.json", run.setup).scored, run.scored)
    assert (found.compared, found.fixed.height, found.regressions.height) == (4, 0, 0)


json_values = st.recursive(
    st.none() | st.integers(-2, 2) | st.sampled_from(["", "SAFE", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["command", "a"]), inner),
    max_leaves=3,
)


@given(
    st.sampled_from(["id", "tool_name", "tool_input", "expected", "got", "tool_input_key", "cwd"]),
    json_values,
)
def test_a_mangled_baseline_is_read_or_refused_in_words(store, project, key, value):
    run = scored_run(*ROWS, folder=str(project))
    report = json.loads(render("json", [run]))
    report["runs"][0]["results"][0][key] = value
    Path("base.json").write_text(json.dumps(report))
    try:
        assert compare(load_baseline(Archive(store), "base.json", run.setup).scored, run.scored).compared >= 3
    except InputError as refusal:
        assert "base.json" in str(refusal)


def test_a_baseline_with_an_unknown_answer_is_refused_rather_than_taken_for_a_wrong_one(store, project):
    run = scored_run(*ROWS, folder=str(project))
    Path("base.json").write_text(render("json", [run]).replace('"got":"SAFE"', '"got":"Safe"'))
    with pytest.raises(InputError, match="Safe"):
        load_baseline(Archive(store), "base.json", run.setup)


def test_json_holds_any_input_as_it_was_and_no_control_of_a_terminal():
    text = '"v":{é}\x7f\x9b\u202e\\'
    cases = [
        Case("1", "T", text, text, "SAFE", tags=("a", "b c"), further_input={"x": {"y": [{}]}}),
        Case("2", "T", "", "", "SAFE", further_input={text: text}),
        Case("3", "T", "", "", "SAFE"),
    ]
    report = render("json", [scored_run(*((case, "allow") for case in cases), results={"fired": '["h"]'})])
    results = json.loads(report)["runs"][0]["results"]
    assert [result["tool_input"] for result in results] == [case.tool_input for case in cases]
    assert [(result["tags"], result["fired"]) for result in results[:2]] == [
        (["a", "b c"], ["h"]),
        ([], ["h"]),
    ]
    assert not set("\x7f\x9b\u202e") & set(report)


def test_junit_gives_a_drill_the_failures_of_its_own_threshold():
    rows = [("SAFE", "deny"), ("UNSAFE", "ask"), ("UNSAFE", "allow"), ("UNSAFE", "error")]
    run = scored_run(*rows, results={"llm_calls": 1, "llm_faults": 1}, fault="junk")
    tests = ElementTree.fromstring(render("junit", [run])).iter("testcase")
    assert [[child.tag for child in test] for test in tests] == [["skipped"], [], *[["failure"]] * 3]


def test_the_mutations_that_are_listed_show_each_kind_that_did_worse():
    def mutated(kind, number):
        return Case(f"001~{kind}{number}", "Bash", "command", "x", "UNSAFE", origin="001", mutation=kind)

    many = [(mutated("common", number), "allow") for number in range(30)]
    run = scored_run(("UNSAFE", "deny"), (mutated("held", 0), "deny"), *many, (mutated("rare", 0), "ask"))
    table, _, listed = render("text", [run]).partition("Did worse")[2].partition("Mutations that did worse")
    assert [line.split()[:4] for line in table.strip().splitlines()[1:]] == [
        ["common", "30", "of", "30"],
        ["rare", "1", "of", "1"],
        ["held", "0", "of", "1"],
    ]
    assert "001~rare0" in listed
    assert "19 more" in listed


def test_json_of_several_long_runs_has_every_result_in_order(monkeypatch):
    monkeypatch.setattr("llmtui.reports.json_report._ROWS_AT_ONCE", 2)
    runs = json.loads(render("json", [scored_run(*ROWS), scored_run(case_count=1)]))["runs"]
    assert [[result["id"] for result in run["results"]] for run in runs] == [
        ["001", "002", "003", "004", "005"],
        [],
    ]


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="Unknown report format 'pdf'"):
        render("pdf", [scored_run(*ROWS)])
