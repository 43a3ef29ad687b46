"""The panels of the Counters tab."""

from collections.abc import Mapping, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Digits, Sparkline, Static

from llmtui.core.check_status import FAILING, NOT_TESTED, PASSING
from llmtui.core.text import one_line
from llmtui.gate.switch import SwitchState
from llmtui.reports.document import Line
from llmtui.ui.widgets.content import joined, stacked, toned, with_keys
from llmtui.ui.widgets.link import Link

VERDICTS = {
    PASSING: Line("✓ PASSING", "good"),
    FAILING: Line("‼ FAILING", "bad"),
    NOT_TESTED: Line("? NOT TESTED", "warn"),
}


class SwitchPanel(Vertical):
    def __init__(self) -> None:
        super().__init__(id="switch-panel", classes="pane panel")
        self.border_title = "Switch"
        self._calls, self._kill, self._source = Link("", "switch"), Link("", "kill"), Static()

    def compose(self) -> ComposeResult:
        yield from (self._calls, self._kill, self._source)

    def show(self, state: SwitchState) -> None:
        calls = Line("● on", "good") if state.enabled else Line("○ off", "warn")
        kill = Line("■ active", "bad") if state.killed else Line("not active", "dim")
        source = "" if state.enabled else f"By {state.source.replace('`', '')}"
        self._calls.update(joined(with_keys("`l` LLM calls    "), calls), layout=False)
        self._kill.update(joined(with_keys("`K` Kill switch  "), kill), layout=False)
        self._source.update(joined(Line(source, "dim")), layout=False)


class Tile(Vertical):
    """A panel with one counter, a remark about it, and a sparkline of it over time."""

    def __init__(self, title: str, name: str) -> None:
        super().__init__(id=name, classes="pane panel")
        self.border_title = title
        self._digits, self._count, self._remark = Digits("0"), Static(classes="count"), Static()
        self._course, self._extra = Sparkline([], summary_function=max), Static()

    def compose(self) -> ComposeResult:
        yield from (self._digits, self._count, self._remark, self._course, self._extra)

    def show(self, count: int, remark: Line, below: Sequence[int] | Line) -> None:
        self.set_class(remark.tone == "bad", "-bad")
        self._digits.update(f"{count:,}")
        self._count.update(toned(f"{count:,}", "bad" if remark.tone == "bad" else "strong"), layout=False)
        self._remark.update(joined(remark), layout=False)
        self._extra.display, self._course.display = isinstance(below, Line), not isinstance(below, Line)
        if isinstance(below, Line):
            self._extra.update(joined(below), layout=False)
        else:
            self._course.data = below
            self._course.visible = any(below)


class Bars(Widget):
    """A bar chart of counts by name, in the order given."""

    def __init__(self, title: str, colour: str) -> None:
        super().__init__(classes="pane panel")
        self.border_title = title
        self._colour = colour
        self._counts: Mapping[str, int] = {}

    def show(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self.refresh()

    def render(self) -> Content:
        if not self._counts:
            return toned("None", "dim")
        width, height = self.size
        shown = list(self._counts.items())
        if len(shown) > height:
            rest = shown[max(height - 1, 0) :]
            shown = [*shown[: -len(rest)], (f"{len(rest):,} others", sum(count for _, count in rest))]
        most = max(count for _, count in shown)
        digits = len(f"{most:,}")
        names = max(4, min(max(len(name) for name, _ in shown), width - digits - 5))
        room = max(1, width - names - digits - 2)
        return stacked(
            Content.assemble(
                f"{one_line(name, names):{names}} {count:{digits},} ",
                ("■" * max(1, room * count // most), self._colour),
            )
            for name, count in shown
        )
