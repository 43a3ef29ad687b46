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
from llmtui.reports.document import percent
from llmtui.reports.formats import EXTENSIONS, export, render
from llmtui.runs.archive import Archive
from llmtui.runs.baseline import load_baseline
from llmtui.runs.compare import compare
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


def awkward_run(text):
    case = Case(text, text, "command", text, "SAFE", text)
    return scored_run((case, "deny"), ("UNSAFE", "allow"), results={"reason": text}, hook=text)


@pytest.mark.parametrize("output_format", EXTENSIONS)
def test_each_format_is_pinned(output_format, snapshot):
    assert render(output_format, [scored_run(*ROWS, results={"reason": "because"})]) == snapshot


@pytest.mark.parametrize("output_format", EXTENSIONS)
def test_a_run_with_no_results_is_shown_as_interrupted(output_format):
    report = render(output_format, [scored_run(case_count=2)])
    assert report.count("\n") == 1 if output_format == "csv" else "interrupted" in report.lower()


@settings(max_examples=30)
@given(awkward_text)
def test_outside_text_stays_text_in_every_format(text):
    runs = [awkward_run(text)] * 2
    reports = {name: render(name, runs) for name in EXTENSIONS}
    assert not set("\x1b\0\r") & set("".join(reports.values()))
    assert json.loads(reports["json"])["runs"][0]["results"][0]["tool_input"] == {"command": text}
    assert len(ElementTree.fromstring(reports["junit"]).findall("*/testcase/failure")) == 4
    rows = list(csv.reader(io.StringIO(reports["csv"])))
    assert len(rows) == 5
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)

    def structure(markdown):
        tokens = MarkdownIt("gfm-like").parse(markdown)
        inline = {child.type for token in tokens for child in token.children or ()}
        return [token.type for token in tokens], inline - {"code_inline"}

    assert structure(reports["md"]) == structure(render("md", [awkward_run("plain")] * 2))


def test_junit_counts_failures_errors_and_unlabelled_cases():
    root = ElementTree.fromstring(render("junit", [scored_run(*ROWS)]))
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "2", "1", "1"]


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
