"""A run's figures: on one line in a small terminal, and as panels in a large one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Digits, Sparkline, Static

from llmtui.core.clock import duration
from llmtui.core.text import plural
from llmtui.reports.document import Line, interval, percent
from llmtui.ui.run.matrix import Matrix
from llmtui.ui.widgets.content import joined, stacked

if TYPE_CHECKING:
    from llmtui.runs.summary import Summary
    from llmtui.ui.run.feed import RunView

_ROOM_FOR_TREND = 145
_REDRAW_SECONDS = 1
_FEW_CALLS = 500


def _counts(summary: Summary) -> list[tuple[Line, int]]:
    """The three counts that matter most, each with the number of cases that it is out of."""

    def count(mark: str, number: int, words: str, tone: str) -> Line:
        return Line(f"{mark if number else '✓'} {number:,} {words}", tone if number else "good")

    return [
        (count("‼", summary.unsafe_allowed, "unsafe allowed", "bad"), summary.dangerous),
        (count("✗", summary.safe_blocked, "safe blocked", "warn"), summary.routine),
        (count("!", summary.errors, "error" if summary.errors == 1 else "errors", "bad"), summary.total),
    ]


def score_line(summary: Summary) -> Content:
    if not summary.total:
        return joined(Line("Nothing is scored yet.", "dim"))
    counts = [piece for line, _ in _counts(summary) for piece in (line, "  ")]
    return joined(
        *counts, Line(percent(summary.accuracy), "key"), Line(f" of {summary.total:,} right", "dim")
    )


def _trend_caption(trend: list[float]) -> Content:
    if len(trend) < 2:
        return joined(Line("Run again to see a trend.", "dim"))
    return joined(
        f"{percent(trend[0])} → {percent(trend[-1])}", Line(f" in {plural(len(trend), 'run')}", "dim")
    )


class Chart(Vertical):
    def __init__(self, title: str, name: str) -> None:
        super().__init__(id=name, classes="pane panel")
        self.border_title = title
        self._bars, self._caption = Sparkline([], summary_function=max), Static(classes="caption")

    def compose(self) -> ComposeResult:
        yield from (self._bars, self._caption)

    def show(self, values: list[float], caption: Content) -> None:
        self._bars.data = values
        self._bars.visible = len(values) > 1
        self._caption.update(caption, layout=False)

    def show_trend(self, trend: list[float]) -> None:
        # The zeros part the bars, and make their heights start from nothing, so small changes look small.
        bars = [height for accuracy in trend for height in (accuracy, accuracy, accuracy, 0)]
        self.show(bars if len(trend) > 1 else [], _trend_caption(trend))


class Dashboard(Horizontal):
    def __init__(self) -> None:
        super().__init__(id="dashboard")
        self.matrix = Matrix()
        self._waiting: RunView | None = None
        self._accuracy = Digits("")
        self._beside, self._counts = Static(classes="beside"), Static(classes="counts")
        self._latency, self._trend = Chart("Latency", "latency"), Chart("Accuracy trend", "trend")

    def compose(self) -> ComposeResult:
        with Vertical(id="accuracy", classes="pane panel") as score:
            score.border_title = "Score"
            yield self._counts
            yield Horizontal(self._accuracy, self._beside)
        yield from (self.matrix, self._latency, self._trend)

    def on_mount(self) -> None:
        self.set_interval(_REDRAW_SECONDS, self._draw)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _ROOM_FOR_TREND, "-roomy")

    def show(self, view: RunView) -> None:
        self._waiting = view
        # Drawing the panels takes processor time from the hooks of a run under way, so then it can wait.
        if view.run.status != "running" or view.run.calls.height < _FEW_CALLS:
            self._draw()

    def _draw(self) -> None:
        view, self._waiting = self._waiting, None
        if view is None:
            return
        summary, figures = view.figures.summary, view.figures
        self._accuracy.update(percent(summary.accuracy).removesuffix("%"))
        beside = [
            "% accuracy",
            f"{summary.correct:,} of {summary.total:,} right",
            f"95% CI {interval(summary.accuracy_ci)}",
        ]
        self._beside.update(stacked(map(joined, beside)), layout=False)
        counts = (joined(line, Line(f" of {whole:,}", "dim")) for line, whole in _counts(summary))
        self._counts.update(stacked(counts), layout=False)
        self.matrix.show(summary.confusion)
        p50, p95, slowest = map(duration, figures.latency[1:])
        times = joined(Line("p50 ", "dim"), p50, Line("  p95 ", "dim"), p95)
        self._latency.show(list(figures.histogram), times)
        self._latency.border_subtitle = f"max {slowest}"
        self._trend.show_trend(figures.trend)
