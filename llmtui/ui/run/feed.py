"""Works out, off the app's thread, what the Run tab shows."""

from itertools import islice
from typing import NamedTuple

import polars as pl

from llmtui.reports.document import Line
from llmtui.runs.analysis.baseline import kept_baseline
from llmtui.runs.analysis.breakdowns import FAILED, most_dangerous_first
from llmtui.runs.analysis.drill import Drill, drill_of
from llmtui.runs.analysis.overview import Overview, Overviews, accuracy_trend, overview_of
from llmtui.runs.archive import StoredRun
from llmtui.runs.result import RunResult
from llmtui.runs.scoring import LABELLED, ORIGINAL, LiveRun, ScoredRun
from llmtui.runs.summary import Latency, Summary, latency_histogram, latency_of
from llmtui.ui.run.filter import ResultFilter
from llmtui.ui.search import longest_id, matching
from llmtui.ui.workspace import Workspace

_SEARCHED = (
    "id",
    "tool_name",
    "value",
    "further_input",
    "reason",
    "error",
    "description",
    "tags",
    "outcome",
    "effect",
    "because_name",
)
_HISTOGRAM_BINS = 24
_TREND_RUNS = 24


class Figures(NamedTuple):
    summary: Summary
    drill: Drill | None
    latency: Latency
    histogram: list[int]
    trend: list[float]
    findings: list[Line]
    warnings: list[str]
    breaches: list[str]


class RunView(NamedTuple):
    stored: StoredRun
    result: RunResult
    row_filter: ResultFilter
    rows: pl.DataFrame
    figures: Figures
    longest_id: int
    share: tuple[int, int] | None
    """The number of cases in the run and the number of open cases, if the run has only some of them."""

    @property
    def run(self) -> ScoredRun:
        return self.result.run


class RunFeed:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._live: LiveRun | None = None
        self._labels: pl.DataFrame | None = None
        self._view: RunView | None = None
        self._earlier: list[Overview] = []

    def next_view(self, stored: StoredRun, row_filter: ResultFilter) -> RunView | None:
        """Returns the view to show, or None if nothing has changed since the last one."""
        if self._live is None or self._live.stored.id != stored.id:
            # Free the last run before the next one is read.
            self._live = self._view = self._workspace.shown_run = None
            self._live, self._earlier = LiveRun(stored), self._runs_before(stored)
        grew, labels, view = self._live.refresh(), self._workspace.cases_frame(), self._view
        if view and not grew and labels is self._labels:
            if row_filter == view.row_filter:
                return None
            result, run, figures = view.result, view.run, view.figures
        else:
            run = self._live.scored if labels is None else self._live.scored.relabelled(labels)
            if view and run is view.run:
                result, figures = view.result, view.figures
            else:
                result = RunResult(run, None if run.status == "running" else kept_baseline(stored))
                figures = self._figures(result)
        share = view.share if view and labels is self._labels else _share(run, labels)
        id_length = view.longest_id if view else longest_id(run.cases)
        self._labels, self._workspace.shown_run = labels, run
        self._view = RunView(
            stored, result, row_filter, _filtered(row_filter, run.verdicts), figures, id_length, share
        )
        return self._view

    def _figures(self, result: RunResult) -> Figures:
        from llmtui.reports.headlines import headlines
        from llmtui.runs.analysis.warnings import warnings_for

        run = result.run
        # The trend is of scores as they were run, whatever the labels say now.
        as_run = overview_of(run.original or run)
        size = run.cases.select(ORIGINAL.sum()).item()
        trend = [] if as_run.fault else accuracy_trend([as_run, *self._earlier], as_run.title, size)
        return Figures(
            run.summary,
            drill_of(run),
            latency_of(run.calls),
            latency_histogram(run.calls, _HISTOGRAM_BINS),
            trend,
            headlines(run),
            [*run.setup.problems, *warnings_for(run)],
            result.breaches,
        )

    def _runs_before(self, stored: StoredRun) -> list[Overview]:
        older = self._workspace.archive.runs_before(stored)
        return list(Overviews(self._workspace.folders).of_each(islice(older, _TREND_RUNS)))


def _share(run: ScoredRun, open_cases: pl.DataFrame | None) -> tuple[int, int] | None:
    ids = run.cases.select(pl.col("id").filter(ORIGINAL))["id"]
    if open_cases is None or len(ids) >= open_cases.height or not ids.is_in(open_cases["id"].implode()).all():
        return None
    return len(ids), open_cases.height


def _filtered(row_filter: ResultFilter, verdicts: pl.DataFrame) -> pl.DataFrame:
    if row_filter.cell:
        expected, got = row_filter.cell
        verdicts = verdicts.filter(ORIGINAL, LABELLED, counts_under=expected, got=got)
    if row_filter.failures_only:
        verdicts = most_dangerous_first(verdicts.filter(FAILED | pl.col("unstable")))
    return matching(verdicts, _SEARCHED, row_filter.text)
