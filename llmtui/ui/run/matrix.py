"""The confusion matrix, as a heat map whose cells open their cases."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from llmtui.cases.model import CLASSES
from llmtui.runs.outcomes import ERROR, Reading
from llmtui.ui.widgets.content import stacked, toned, with_keys

_CELL = 9
_MARGIN = 9
_HEADER_LINES = 2


class Matrix(Widget, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1, 0)", show=False),
        Binding("down,j", "move(1, 0)", show=False),
        Binding("left,h", "move(0, -1)", show=False),
        Binding("right,l", "move(0, 1)", show=False),
        Binding("enter", "open", show=False),
    ]

    class Opened(Message):
        def __init__(self, cell: tuple[str, str]) -> None:
            super().__init__()
            self.cell = cell

    def __init__(self) -> None:
        super().__init__(classes="pane panel")
        self.border_title = "Confusion"
        self.confusion = {name: dict.fromkeys((*CLASSES, ERROR), 0) for name in CLASSES}
        self._reading = Reading()
        self._place = (0, 0)

    def show(self, confusion: dict[str, dict[str, int]], reading: Reading) -> None:
        self.confusion, self._reading = confusion, reading
        self.action_move(0, 0)

    def render(self) -> Content:
        header = "".join(self._reading.word(name).center(_CELL) for name in (*self.confusion, ERROR))
        lines = [
            toned(f"{'':{_MARGIN}}{'got'.center(len(header))}", "dim"),
            toned(f"{'expected':{_MARGIN}}{header}", "dim"),
        ]
        for row, (expected, answers) in enumerate(self.confusion.items()):
            cells = (self._cell(row, column, list(answers.values())) for column in range(len(answers)))
            lines.append(Content.assemble(toned(f"{self._reading.word(expected):{_MARGIN}}", "dim"), *cells))
        hint = "`Enter` opens a cell's cases" if self.has_focus else "`m` or a click opens a cell"
        return stacked([*lines, with_keys(hint).stylize_before("dim")])

    def _cell(self, row: int, column: int, counts: list[int]) -> Content:
        count = counts[column]
        text = f"{count:,}" if count < 100_000 else f"{count // 1000}k"
        selected = self.has_focus and (row, column) == self._place
        text = f"[{text.center(_CELL - 2)}]" if selected else text.center(_CELL)
        if not count:
            return Content.styled(text, f"{'bold' if selected else '$foreground 45%'} on $surface")
        is_grave = column == len(counts) - 1 or (row, column) == (1, 0)
        colour = "$success" if row == column else "$error" if is_grave else "$warning"
        return Content.styled(text, f"bold on {colour} {22 + 30 * count // sum(counts)}%")

    def action_move(self, down: int, right: int) -> None:
        row, column = self._place
        rows = len(self.confusion)
        self._place = (max(0, min(row + down, rows - 1)), max(0, min(column + right, rows)))
        self.refresh()

    def action_open(self) -> None:
        names = [*self.confusion, ERROR]
        self.post_message(self.Opened((names[self._place[0]], names[self._place[1]])))

    def on_click(self, event: events.Click) -> None:
        if place := event.get_content_offset(self):
            row, column = place.y - _HEADER_LINES, (place.x - _MARGIN) // _CELL
            if 0 <= row < len(self.confusion) and 0 <= column <= len(self.confusion):
                self._place = (row, column)
                self.action_open()
