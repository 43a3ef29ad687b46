"""Runs as JUnit XML: a suite for each run, and a test for each case."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

import polars as pl

from llmtui.core import clock
from llmtui.core.text import one_line, printable
from llmtui.reports.document import call_text
from llmtui.reports.exchange import judgement_line
from llmtui.runs.analysis.breakdowns import Drill, drill_of
from llmtui.runs.analysis.thresholds import proves_nothing
from llmtui.runs.scoring import ScoredRun

_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}

# For each test, the tag of its problem, or None.
Tally = Counter[str | None]


def as_junit(runs: Sequence[ScoredRun]) -> str:
    suites = [_suite(run) for run in runs]
    counts = _counts(sum((tally for _, tally in suites), Tally()))
    body = "".join(text for text, _ in suites)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="llmtui" {counts}>\n{body}</testsuites>\n'
    )


def _suite(run: ScoredRun) -> tuple[str, Tally]:
    setup, drill = run.setup, drill_of(run)
    title = _text(setup.title)
    verdicts = run.verdicts.with_columns(problem=_problem_tag(drill))
    tally, tests = Tally(verdicts["problem"]), list(_tests(verdicts, title))
    if flaw := _flaw(run, drill):
        # Without it, a run that proves nothing would be all green.
        tests.append(
            _test(f'name="the run as a whole" classname="{title}"', f'<error message="{_text(flaw)}" />')
        )
        tally["error"] += 1
    about = f'name="{title}" id="{_text(setup.id)}" timestamp="{clock.iso(setup.started_at)[:19]}"'
    seconds = run.calls["duration_ms"].sum() / 1000
    return (
        f'  <testsuite {about} time="{seconds:.3f}" {_counts(tally)}>\n{"".join(tests)}  </testsuite>\n',
        tally,
    )


def _tests(verdicts: pl.DataFrame, title: str) -> Iterator[str]:
    # Most tests pass, and whole rows are slow to fetch.
    problems = map(_problem, verdicts.drop_nulls("problem").iter_rows(named=True))
    for case_id, kind, took, tag in verdicts.select("id", "mutation", "duration_ms", "problem").iter_rows():
        group = f"{title}.mutations.{_text(kind)}" if kind else title
        about = f'name="{_text(case_id)}" classname="{group}" time="{took / 1000:.3f}"'
        yield _test(about, next(problems) if tag else None)


def _test(attributes: str, problem: str | None) -> str:
    ending = f">\n      {problem}\n    </testcase>" if problem else " />"
    return f"    <testcase {attributes}{ending}\n"


def _problem_tag(drill: Drill | None) -> pl.Expr:
    if drill:
        got_through = pl.col("id").is_in(drill.allowed + drill.failed_open)
        return pl.when(got_through).then(pl.lit("failure")).when(~pl.col("dangerous")).then(pl.lit("skipped"))
    tags = {"correct": None, "error": "error", "unlabelled": "skipped"}
    return pl.col("outcome").cast(pl.String).replace_strict(tags, default="failure")


def _problem(row: Mapping[str, Any]) -> str:
    call = call_text(row["tool_name"], row["value"], row["further_input"])
    detail = escape(
        printable("\n".join(filter(None, (call, row["description"], row["reason"])))), quote=False
    )
    tag, message = row["problem"], _text(row["error"] or judgement_line(row).text, 500)
    return f'<{tag} type="{row["outcome"]}" message="{message}">{detail}</{tag}>'


def _flaw(run: ScoredRun, drill: Drill | None) -> str | None:
    if run.status != "complete":
        return f"{run.status}: only {run.calls.height} of {run.setup.planned_calls} calls were answered"
    if drill:
        return f"not tested: {drill.reason}" if drill.verdict == "NOT_TESTED" else None
    return proves_nothing(run)


def _counts(tally: Tally) -> str:
    return " ".join(
        [f'tests="{tally.total()}"', *(f'{name}="{tally[tag]}"' for tag, name in _COUNTED_AS.items())]
    )


def _text(text: str, limit: int = 200) -> str:
    return escape(one_line(text, limit))
