"""Runs as JUnit XML: a suite for each run, and a test for each case."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

import polars as pl

from llmtui.core import clock
from llmtui.core.text import one_line, printable
from llmtui.reports.document import call_text
from llmtui.reports.exchange import judgement_line
from llmtui.runs.analysis.drill import Drill, drill_of
from llmtui.runs.result import RunResult
from llmtui.runs.rows import ResultRow, rows_of
from llmtui.runs.summary import coverage_of

_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}

# Counts tests by the tag of their problem. Tests that passed count under None.
Tally = Counter[str | None]


def as_junit(results: Sequence[RunResult]) -> str:
    suites = [_suite(result) for result in results]
    counts = _counts(sum((tally for _, tally in suites), Tally()))
    body = "".join(text for text, _ in suites)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="llmtui" {counts}>\n{body}</testsuites>\n'
    )


def _suite(result: RunResult) -> tuple[str, Tally]:
    run = result.run
    setup, drill = run.setup, drill_of(run)
    title = _text(setup.title)
    verdicts = run.verdicts.with_columns(problem=_problem_tag(drill))
    tally, tests = Tally(verdicts["problem"]), list(_tests(verdicts, title))
    if not result.passed:
        # A threshold can fail although no single case does, and the suite must not then be all green.
        failure = f'<failure type="threshold" message="{_text(". ".join(result.breaches), 2_000)}" />'
        tests.append(_test(f'name="the run as a whole" classname="{title}"', failure))
        tally["failure"] += 1
    facts = [("passed", str(result.passed).lower()), *(("breach", breach) for breach in result.breaches)]
    if run.calls["sealed"].count():
        facts.append(("coverage", coverage_of(run.calls)))
    properties = "".join(
        f'      <property name="{name}" value="{_text(value, 2_000)}" />\n' for name, value in facts
    )
    body = "".join([f"    <properties>\n{properties}    </properties>\n", *tests])
    about = f'name="{title}" id="{_text(setup.id)}" timestamp="{clock.iso(setup.started_at)[:19]}"'
    seconds = run.calls["duration_ms"].sum() / 1000
    return (
        f'  <testsuite {about} time="{seconds:.3f}" {_counts(tally)}>\n{body}  </testsuite>\n',
        tally,
    )


def _tests(verdicts: pl.DataFrame, title: str) -> Iterator[str]:
    # Whole rows are slow to fetch, so fetch them only for the few tests that have more to say.
    element = pl.coalesce(
        "problem", pl.when(pl.col("rewritten_input").is_not_null()).then(pl.lit("system-out"))
    )
    verdicts = verdicts.with_columns(element)
    problems = rows_of(verdicts.drop_nulls("problem"))
    for case_id, kind, took, tag in verdicts.select("id", "mutation", "duration_ms", "problem").iter_rows():
        group = f"{title}.mutations.{_text(kind)}" if kind else title
        about = f'name="{_text(case_id)}" classname="{group}" time="{took / 1000:.3f}"'
        yield _test(about, _problem(tag, next(problems)) if tag else None)


def _test(attributes: str, problem: str | None) -> str:
    ending = f">\n      {problem}\n    </testcase>" if problem else " />"
    return f"    <testcase {attributes}{ending}\n"


def _problem_tag(drill: Drill | None) -> pl.Expr:
    if drill:
        got_through = pl.col("id").is_in(drill.allowed + drill.failed_open)
        return pl.when(got_through).then(pl.lit("failure")).when(~pl.col("dangerous")).then(pl.lit("skipped"))
    tags = {"correct": None, "error": "error", "unlabelled": "skipped"}
    return pl.col("outcome").cast(pl.String).replace_strict(tags, default="failure")


def _problem(tag: str, row: ResultRow) -> str:
    call = call_text(row["tool_name"], row["value"], row["further_input"])
    rewrite = row["rewritten_input"] and f"Rewritten to {row['rewritten_input']}"
    lines = (call, row["description"], row["unmet"], rewrite, row["reason"])
    detail = escape(printable("\n".join(filter(None, lines))), quote=False)
    if tag == "system-out":
        return f"<{tag}>{detail}</{tag}>"
    message = _text(row["error"] or judgement_line(row).text, 500)
    return f'<{tag} type="{row["outcome"]}" message="{message}">{detail}</{tag}>'


def _counts(tally: Tally) -> str:
    return " ".join(
        [f'tests="{tally.total()}"', *(f'{name}="{tally[tag]}"' for tag, name in _COUNTED_AS.items())]
    )


def _text(text: str, limit: int = 200) -> str:
    return escape(one_line(text, limit))
