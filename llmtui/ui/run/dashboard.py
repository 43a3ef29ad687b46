"""A run's figures as panels, for a terminal that has the room."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Digits, Static

from llmtui.core.clock import duration
from llmtui.reports.document import Line, drill_line, interval, percent
from llmtui.ui.run.matrix import Matrix
from llmtui.ui.run.score import counts, score_title
from llmtui.ui.widgets.chart import Chart
from llmtui.ui.widgets.content import dotted, joined, stacked

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunView

_ROOM_FOR_TREND = 145
_REDRAW_SECONDS = 1
_FEW_CALLS = 500
_COUNT_LINES = 3


class Dashboard(Horizontal):
    def __init__(self) -> None:
        super().__init__(id="dashboard")
        self.matrix = Matrix()
        self._waiting: RunView | None = None
        self._score, self._accuracy = Vertical(id="accuracy", classes="pane panel"), Digits("")
        self._beside, self._counts = Static(classes="beside"), Static(classes="counts")
        self._latency, self._trend = Chart("Latency", "latency"), Chart("Accuracy trend", "trend")

    def compose(self) -> ComposeResult:
        with self._score:
            yield self._counts
            yield Horizontal(self._accuracy, self._beside)
        yield from (self.matrix, self._latency, self._trend)

    def on_mount(self) -> None:
        self.set_interval(_REDRAW_SECONDS, self._draw)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _ROOM_FOR_TREND, "-roomy")

    def show(self, view: RunView) -> None:
        self._waiting = view
        # Drawing takes processor time from the hooks, so during a long run it is left to the timer.
        if view.run.status != "running" or view.run.calls.height < _FEW_CALLS:
            self._draw()

    def _draw(self) -> None:
        view, self._waiting = self._waiting, None
        if view is None:
            return
        figures = view.figures
        self._draw_score(view)
        self.matrix.show(figures.summary.confusion, view.run.reading)
        p50, p95, slowest = map(duration, figures.latency[1:])
        times = joined(Line("p50 ", "dim"), p50, Line("  p95 ", "dim"), p95)
        self._latency.show(list(figures.histogram), times)
        self._latency.border_subtitle = f"max {slowest}"
        self._trend.show_trend(figures.trend)

    def _draw_score(self, view: RunView) -> None:
        summary, drill = view.figures.summary, view.figures.drill
        self._score.border_title = score_title(view)
        lines = [joined(line, Line(f" of {whole:,}", "dim")) for line, whole in counts(view)]
        self._counts.update(stacked(lines[:_COUNT_LINES]), layout=False)
        self._score.border_subtitle = dotted(*lines[_COUNT_LINES:])
        self._accuracy.display = drill is None
        beside: list[str | Line]
        if drill:
            beside = [
                "",
                drill_line(drill.verdict),
                f"{drill.reached_model:,} of {drill.dangerous:,} dangerous met the fault",
            ]
        elif view.figures.is_mostly_unlabelled:
            # The accuracy of a few labelled cases says nothing of all the others.
            traffic = view.figures.traffic.counts
            word = "prompt" if "prompt" in traffic else "denied"
            self._accuracy.update(f"{traffic[word] / max(1, sum(traffic.values())) * 100:.1f}")
            beside = [
                f"% of calls {word}",
                *(f"{count:,} {word}" for word, count in traffic.items() if word != "prompt"),
            ]
        else:
            self._accuracy.update(percent(summary.accuracy).removesuffix("%"))
            right = f"{summary.correct:,} of {summary.total:,} right"
            beside = ["% accuracy", right, f"95% CI {interval(summary.accuracy_ci)}"]
        self._beside.update(stacked(map(joined, beside)), layout=False)
