"""Works out, off the app's thread, what the Run tab shows."""

from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import polars as pl

from llmtui.core.errors import StoreError
from llmtui.reports.document import Line
from llmtui.reports.figures import Figure, worst_first
from llmtui.runs.analysis.baseline import kept_baseline
from llmtui.runs.analysis.drill import Drill, drill_of
from llmtui.runs.analysis.overview import Overview, Overviews, accuracy_trend, overview_of
from llmtui.runs.analysis.since_last import SinceLast, last_run_like, since_last
from llmtui.runs.analysis.traffic import Traffic, traffic_of
from llmtui.runs.archive import StoredRun
from llmtui.runs.result import RunResult
from llmtui.runs.scoring import ORIGINAL, LiveRun, ScoredRun, score
from llmtui.runs.summary import Latency, Summary, latency_histogram, latency_of
from llmtui.ui.run.filter import ResultFilter
from llmtui.ui.run.rows import listed_rows
from llmtui.ui.search import longest_id
from llmtui.ui.workspace import Workspace

_HISTOGRAM_BINS = 24
_TREND_RUNS = 24
# Reading a second run that is larger than this would delay the first, and double the memory.
_MOST_COMPARED = 200_000


class Figures(NamedTuple):
    summary: Summary
    worst_first: list[Figure]
    drill: Drill | None
    latency: Latency
    histogram: list[int]
    trend: list[float]
    findings: list[Line]
    warnings: list[str]
    breaches: list[str]
    traffic: Traffic
    since_last: SinceLast | None
    is_mostly_unlabelled: bool


class RunView(NamedTuple):
    source: StoredRun | RunResult
    """A run in the store, or one that was read from a JSON report."""
    result: RunResult
    row_filter: ResultFilter
    rows: pl.DataFrame
    figures: Figures
    longest_id: int
    share: tuple[int, int] | None = None
    """The number of cases in the run and the number of open cases, if the run has only some of them."""
    new_cases: int = 0
    """How many open cases were added since this run of all cases."""

    @property
    def run(self) -> ScoredRun:
        return self.result.run

    @property
    def stored(self) -> StoredRun | None:
        return self.source if isinstance(self.source, StoredRun) else None


class RunFeed:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._live: LiveRun | None = None
        self._labels: pl.DataFrame | None = None
        self._view: RunView | None = None
        self._earlier: list[Overview] = []
        self._last_like_it: ScoredRun | None = None

    def next_view(self, source: StoredRun | RunResult, row_filter: ResultFilter) -> RunView | None:
        """Returns the view to show, or None if nothing has changed since the last one."""
        if isinstance(source, StoredRun):
            return self._view_of_stored(source, row_filter)
        if (view := self._view) and view.source is source:
            if view.row_filter == row_filter:
                return None
            figures = view.figures
        else:
            self._live, self._earlier, self._last_like_it = None, [], None
            figures = self._figures(None, source)
        # A report is shown as it was written, whatever labels the open cases have.
        rows, id_length = listed_rows(row_filter, source.run), longest_id(source.run.cases)
        self._view, self._workspace.shown_run = (
            RunView(source, source, row_filter, rows, figures, id_length),
            None,
        )
        return self._view

    def _view_of_stored(self, stored: StoredRun, row_filter: ResultFilter) -> RunView | None:
        if self._live is None or self._live.stored.id != stored.id:
            # Free the last run before the next one is read.
            self._live = self._view = self._last_like_it = self._workspace.shown_run = None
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
                figures = self._figures(stored, result)
        share, new = (
            (view.share, view.new_cases) if view and labels is self._labels else _coverage(run, labels)
        )
        id_length = view.longest_id if view else longest_id(run.cases)
        self._labels, self._workspace.shown_run = labels, run
        self._view = RunView(
            stored, result, row_filter, listed_rows(row_filter, run), figures, id_length, share, new
        )
        return self._view

    def _figures(self, stored: StoredRun | None, result: RunResult) -> Figures:
        from llmtui.reports.headlines import headlines
        from llmtui.runs.analysis.warnings import warnings_for

        run = result.run
        # The trend is of scores as they were run, whatever the labels say now.
        as_run = overview_of(run.original or run)
        trend = [] if as_run.fault else accuracy_trend([as_run, *self._earlier], as_run.title)
        traffic = traffic_of(run)
        return Figures(
            run.summary,
            worst_first(run),
            drill_of(run),
            latency_of(run.calls),
            latency_histogram(run.calls, _HISTOGRAM_BINS),
            trend,
            [*_money(run), *headlines(run)],
            [*run.setup.problems, *warnings_for(run)],
            result.breaches,
            traffic,
            self._since_last(stored, run, traffic) if stored else None,
            2 * run.summary.total < run.verdicts.select(ORIGINAL.sum()).item(),
        )

    def _since_last(self, stored: StoredRun, run: ScoredRun, traffic: Traffic) -> SinceLast | None:
        if run.status != "complete" or not self._earlier or run.setup.planned_calls > _MOST_COMPARED:
            return None
        if self._last_like_it is None:
            if (last := last_run_like(run.setup, self._workspace.archive.runs_before(stored))) is None:
                return None
            with suppress(StoreError):
                self._last_like_it = score(last)
        if self._last_like_it is None:
            return None
        # Both are judged by the same labels, so that a case that was relabelled is still compared.
        return since_last(self._last_like_it.relabelled(run.cases), run, traffic)

    def _runs_before(self, stored: StoredRun) -> list[Overview]:
        older = self._workspace.archive.runs_before(stored)
        return list(Overviews(self._workspace.folders).of_each(islice(older, _TREND_RUNS)))


def _money(run: ScoredRun) -> list[Line]:
    if run.status == "running" or not run.calls["llm_calls"].sum():
        return []
    from llmtui.gate.cost.wording import brief_cost
    from llmtui.runs.analysis.cost import cost_of

    return [Line(f"cost {brief_cost(bill)}")] if (bill := cost_of(run)).by_model else []


def _coverage(run: ScoredRun, open_cases: pl.DataFrame | None) -> tuple[tuple[int, int] | None, int]:
    """Returns a view's `share` and `new_cases`."""
    ids = run.cases.select(pl.col("id").filter(ORIGINAL))["id"]
    if open_cases is None or len(ids) >= open_cases.height or not ids.is_in(open_cases["id"].implode()).all():
        return None, 0
    is_whole = not (run.setup.selection or any("left out" in note for note in run.setup.notes))
    return (len(ids), open_cases.height), open_cases.height - len(ids) if is_whole else 0
