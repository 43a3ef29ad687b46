"""The line in which a filter is typed. It takes room only while it has focus or text."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from llmtui.ui.widgets.content import toned
from llmtui.ui.widgets.form import text_field
from llmtui.ui.widgets.table import RowTable


class FilterBar(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "clear", "Clear"),
        Binding("down", "to_table", "To the list"),
    ]

    def __init__(self, table: RowTable) -> None:
        super().__init__(classes="bar")
        self._words = text_field("filter", "", "all words must match; !word leaves rows out")
        self.display = False
        self._table = table

    def compose(self) -> ComposeResult:
        yield from (Static(toned("Filter", "key")), self._words)

    def on_input_submitted(self) -> None:
        self.action_to_table()

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self._words)

    def action_clear(self) -> None:
        self._words.value = ""
        self.action_to_table()

    def action_to_table(self) -> None:
        self.screen.set_focus(self._table)
        self.display = bool(self._words.value)
