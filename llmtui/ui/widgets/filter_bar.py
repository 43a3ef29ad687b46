"""The line in which a filter is typed. It takes room only while it has focus or text."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from llmtui.ui.widgets.table import RowTable


class FilterBar(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "clear", "Clear"),
        Binding("enter,down", "to_table", "To the list"),
    ]

    def __init__(self, table: RowTable) -> None:
        super().__init__(placeholder="Filter: all words must match; !word leaves rows out", compact=True)
        self.cursor_blink = False
        self.display = False
        self._table = table

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self)

    def action_clear(self) -> None:
        self.value = ""
        self.action_to_table()

    def action_to_table(self) -> None:
        self.screen.set_focus(self._table)
        self.display = bool(self.value)
