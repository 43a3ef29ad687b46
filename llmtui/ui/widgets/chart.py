"""A small bar chart with a caption."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Sparkline, Static

from llmtui.core.text import plural
from llmtui.reports.document import Line, percent
from llmtui.ui.widgets.content import joined, toned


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
        if len(trend) < 2:
            self.show([], toned("Needs two whole runs.", "dim"))
            return
        # The zeros separate the bars and make the scale start at 0, so that small changes look small.
        bars = [height for accuracy in trend for height in (accuracy, accuracy, accuracy, 0)]
        change = f"{percent(trend[0])} → {percent(trend[-1])}"
        self.show(bars, joined(change, Line(f" in {plural(len(trend), 'run')}", "dim")))
