"""Works out, off the app's thread, what the Run tab shows."""

from itertools import islice
from typing import NamedTuple

import polars as pl

from llmtui.reports.document import Line
from llmtui.runs.archive import StoredRun
from llmtui.runs.findings import FAILED, most_dangerous_first
from llmtui.runs.overview import Overviews, accuracy_trend
from llmtui.runs.scoring import LABELLED, ORIGINAL, LiveRun, ScoredRun
from llmtui.runs.summary import Latency, Summary, latency_histogram, latency_of
from llmtui.ui.run.lens import Lens
from llmtui.ui.search import matching
from llmtui.ui.workspace import Workspace

_SEARCHED = ("id", "tool_name", "value", "further_input", "reason", "error", "description", "tags", "outcome")
_HISTOGRAM_BINS = 24
_TREND_RUNS = 24


class Figures(NamedTuple):
    summary: Summary
    latency: Latency
    histogram: list[int]
    trend: list[float]
    findings: list[Line]
    warnings: list[str]


class RunView(NamedTuple):
    stored: StoredRun
    run: ScoredRun
    lens: Lens
    rows: pl.DataFrame
    figures: Figures


class RunFeed:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._live: LiveRun | None = None
        self._labels: pl.DataFrame | None = None
        self._view: RunView | None = None
        self._earlier: list[float] = []

    def next_view(self, stored: StoredRun, lens: Lens) -> RunView | None:
        """None if nothing has changed since the last view."""
        if self._live is None or self._live.stored.id != stored.id:
            self._live = self._view = self._workspace.shown_run = None  # freed before the next is read
            self._live, self._earlier = LiveRun(stored), self._earlier_accuracy(stored)
        grew, labels, view = self._live.refresh(), self._workspace.cases_frame(), self._view
        if view and not grew and labels is self._labels:
            if lens == view.lens:
                return None
            run, figures = view.run, view.figures
        else:
            run = self._live.scored if labels is None else self._live.scored.relabelled(labels)
            figures = view.figures if view and run is view.run else self._figures(run)
        self._labels, self._workspace.shown_run = labels, run
        self._view = RunView(stored, run, lens, _through(lens, run.verdicts), figures)
        return self._view

    def _figures(self, run: ScoredRun) -> Figures:
        from llmtui.reports.headlines import headlines
        from llmtui.runs.advice import warnings_for

        # The trend is of scores as they were run, whatever the labels say now.
        as_run = (run.original or run).summary.accuracy
        trend = [*self._earlier, *([] if as_run is None else [as_run])]
        histogram = latency_histogram(run.calls, _HISTOGRAM_BINS)
        return Figures(
            run.summary, latency_of(run.calls), histogram, trend, headlines(run), warnings_for(run)
        )

    def _earlier_accuracy(self, stored: StoredRun) -> list[float]:
        older = (run for run in self._workspace.archive.runs() if run.folder.name < stored.folder.name)
        overviews = filter(None, map(Overviews(self._workspace.folders).of, islice(older, _TREND_RUNS)))
        return accuracy_trend(
            list(overviews), stored.setup.title, stored.cases.read(["mutation"]).filter(ORIGINAL).height
        )


def _through(lens: Lens, verdicts: pl.DataFrame) -> pl.DataFrame:
    if lens.cell:
        expected, got = lens.cell
        verdicts = verdicts.filter(ORIGINAL, LABELLED, counts_under=expected, got=got)
    if lens.failures_only:
        verdicts = most_dangerous_first(verdicts.filter(FAILED | pl.col("unstable")))
    return matching(verdicts, _SEARCHED, lens.text)
