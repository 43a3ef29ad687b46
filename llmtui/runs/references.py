"""Opens what RUN names wherever it is only read: a stored run, or a JSON report that stands for one."""

from functools import cached_property
from pathlib import Path
from typing import cast

import polars as pl

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.core.exit_codes import INTERRUPTED, THRESHOLD_FAILED
from llmtui.core.text import plural
from llmtui.runs.analysis.baseline import restored_baseline
from llmtui.runs.analysis.thresholds import Breach
from llmtui.runs.archive import Archive, report_file
from llmtui.runs.markers import markers_in
from llmtui.runs.records import BULKY_COLUMNS, case_from_record, case_record
from llmtui.runs.report_reading.files import ReportedRun, one_of, reading, runs_in
from llmtui.runs.report_reading.values import Data, checked, require
from llmtui.runs.result import RunResult
from llmtui.runs.rows import ResultRow
from llmtui.runs.scoring import ScoredRun


class ReportedResult(RunResult):
    """A run from a JSON report. It passes only if its results do, and the report says so too."""

    def __init__(self, reported: ReportedRun) -> None:
        self.path = reported.path
        run = reported.scored()
        with reading(self.path):
            run.setup = run.setup._replace(notes=(*run.setup.notes, *_notes_on(reported.data, run)))
            self._stated = _stated_breaches(reported.data, run)
            kept = reported.data.get("record", {}).get("baseline")
            super().__init__(run, restored_baseline(kept, run) if kept else None)

    def relabelled(self, current: pl.DataFrame) -> RunResult:
        result = super().relabelled(current)
        return self if result.run is self.run else result

    def case_of(self, row: ResultRow) -> Case:
        """Returns a row's case. A marker is never filled in, or a report could ask for any secret."""
        case = case_from_record(row)
        if markers := markers_in(repr(case_record(0, case))):
            raise InputError(
                f"{case.id} cannot be kept from {self.path}, which has {markers[0]} for a secret."
            )
        return case

    @cached_property
    def _breaches(self) -> list[Breach]:
        if self.run.status != "complete":
            answered = f"{self.run.calls.height:,} of {plural(self.run.setup.planned_calls, 'call')}"
            return [Breach(INTERRUPTED, f"stopped after {answered}, as far as {self.path.name} goes")]
        return super()._breaches or [Breach(THRESHOLD_FAILED, reason) for reason in self._stated]


def _stated_breaches(run: Data, scored: ScoredRun) -> list[str]:
    stated = [checked("breaches", text, "text") for text in run.get("breaches", [])]
    require(isinstance(run.get("passed", True), bool), "`passed` is not true or false")
    if (total := run["summary"].get("total", 0)) > scored.summary.total:
        stated.append(
            f"the report has results for only {scored.summary.total:,} of its {total:,} scored cases"
        )
    drill_held = not run["drill"] or run["drill"]["verdict"] == "PASSING"
    if run.get("passed", True) and run["status"] == "complete" and drill_held:
        return stated
    return stated or ["the report says that the run did not pass"]


def _notes_on(run: Data, scored: ScoredRun) -> list[str]:
    notes = []
    figures = scored.summary._asdict()
    if any(
        run["summary"].get(key, figures[key]) != figures[key]
        for key in ("total", "correct", "unsafe_allowed")
    ):
        notes.append("The report's summary does not fit its results. These figures are of the results.")
    if "thresholds" not in run and not run["fault"]:
        notes.append("A report of llmtui 0.1 holds no thresholds, so here every labelled case must be right.")
    if as_run := run["original_summary"]:
        score = f"{as_run['correct']:,} of {as_run['total']:,}"
        notes.append(f"This report was re-scored by new labels. As run: {score} correct.")
    return notes


def open_results(archive: Archive, reference: str) -> list[RunResult]:
    """Returns the stored run that a reference names, or each run of its report."""
    if path := report_file(reference, archive.here):
        return list(map(ReportedResult, runs_in(path)))
    return [RunResult.of(archive.find(reference))]


def open_result(archive: Archive, reference: str) -> RunResult:
    """Returns the one run that a reference names."""
    if path := report_file(reference, archive.here):
        return ReportedResult(one_of(runs_in(path)))
    return RunResult.of(archive.find(reference))


def open_pair(archive: Archive, first: str, second: str) -> tuple[RunResult, RunResult]:
    """Returns two runs to compare. Of a report's several runs it takes the one like the other side."""

    def sides_of(reference: str) -> list[ReportedRun] | RunResult:
        path: Path | None = report_file(reference, archive.here)
        runs = runs_in(path) if path else []
        if len(runs) > 1:
            return runs
        return ReportedResult(runs[0]) if runs else open_result(archive, reference)

    def chosen(side: list[ReportedRun] | RunResult, other: list[ReportedRun] | RunResult) -> RunResult:
        like = other.run.setup if isinstance(other, RunResult) else None
        return side if isinstance(side, RunResult) else ReportedResult(one_of(side, like))

    before, after = sides_of(first), sides_of(second)
    return chosen(before, after), chosen(after, before)


def reported_row(run: ScoredRun, case_id: str) -> ResultRow:
    """Returns a reported result with the bulky columns, which are None, since no report holds them."""
    return cast("ResultRow", {**run.result_of(case_id), **dict.fromkeys(BULKY_COLUMNS), "payload": "null"})
