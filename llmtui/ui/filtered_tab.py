"""What the Cases and the Run tab share: a list that can be narrowed, beside the selected row in full."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input

from llmtui.core.text import one_line
from llmtui.ui.jobs import Poller
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import joined, with_keys
from llmtui.ui.widgets.detail import Detail
from llmtui.ui.widgets.filter_bar import FilterBar
from llmtui.ui.widgets.table import RowTable
from llmtui.ui.workspace import Workspace


@dataclass(frozen=True)
class TextFilter:
    """Selects rows by the words that were typed. Each tab's subclass adds criteria of its own."""

    text: str = ""
    group: str | None = None


AnyFilter = TypeVar("AnyFilter", bound=TextFilter)


class FilteredTab(Tab, Generic[AnyFilter]):
    def __init__(self, workspace: Workspace, name: str, table: RowTable, row_filter: AnyFilter) -> None:
        super().__init__(workspace, name)
        self.table, self.detail, self.filter_bar = table, Detail(), FilterBar(table)
        self.row_filter = row_filter
        self.poller: Poller[Any] | None = None
        self._subtitle = ""

    def compose_list(self) -> ComposeResult:
        yield self.filter_bar
        yield Container(self.table, self.detail, classes="split")

    def enter(self) -> None:
        super().enter()
        self.poke()

    def set_filter(self, row_filter: AnyFilter) -> None:
        self.row_filter = row_filter
        self.poke()

    def poke(self) -> None:
        if self.poller:
            self.poller.poke()

    def show_title(self, title: str | Content, listed: int, total: int) -> None:
        count = f"{total:,}" if listed == total else f"{listed:,} of {total:,}"
        group = "" if self.row_filter.group is None else f" · {one_line(self.row_filter.group, 50)}"
        self.table.border_title = joined(title, group, f" · {count}")

    def on_row_table_marked(self) -> None:
        self.show_subtitle(self._subtitle)

    def show_subtitle(self, subtitle: str) -> None:
        self._subtitle = subtitle
        marked = f"{len(self.table.marked):,} marked: `s` `u` `a` label them, `Esc` unmarks"
        self.table.border_subtitle = with_keys(marked) if self.table.marked else joined(subtitle)

    def action_show_all(self) -> None:
        self.table.mark(())
        self.filter_bar.action_clear()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.row_filter.text:
            self.set_filter(replace(self.row_filter, text=event.value))

    def action_filter(self) -> None:
        self.filter_bar.open()
