"""The command palette: each action of the shown tab and of the app, on one line with its key.

Textual's own palette fills its list in the background, so a quick Enter runs what an older query matched.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.fuzzy import Matcher
from textual.widgets import Input

from llmtui.reports.document import Line
from llmtui.ui.keys import explained, key_names
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import toned
from llmtui.ui.widgets.dialogs import Dialog
from llmtui.ui.widgets.form import text_field
from llmtui.ui.widgets.table import Column, Row, RowTable


class Palette(Dialog[Row]):
    """Returns one of its rows, each of which has `keys` and a `meaning`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
    ]

    def __init__(self, title: str, rows: Sequence[Row], titles: tuple[str, str] = ("Key", "Action")) -> None:
        super().__init__()
        self._heading, self._rows = title, rows
        columns = [
            Column(titles[0], lambda row: Line(row["keys"], "key"), 10 if titles[0] else 1, right=True),
            Column(titles[1], lambda row: row["meaning"]),
        ]
        self.table = RowTable(columns, "meaning", toned("Nothing matches.", "dim"))
        self.table.can_focus = False

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "`↑` `↓` choose  `Enter` do it  `Esc` close", "large"):
            yield from (text_field("search", "", "type to search"), self.table)

    def on_mount(self) -> None:
        self.table.show(self._rows)

    def on_input_changed(self, event: Input.Changed) -> None:
        rows, words = self._rows, event.value.strip()
        if words:
            match = Matcher(words).match
            rows = [row for row in rows if match(row["meaning"])]
            rows.sort(key=lambda row: (words.lower() not in row["meaning"].lower(), -match(row["meaning"])))
        self.table.show(rows, cursor=0)

    def on_input_submitted(self) -> None:
        self.table.action_choose()

    def on_row_table_chosen(self, event: RowTable.Chosen) -> None:
        self.dismiss(event.row)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_cancel()

    def action_move(self, rows: int) -> None:
        self.table.action_move(rows)

    def action_page(self, pages: int) -> None:
        self.table.action_page(pages)


def show_actions(app: App[Any], tab: Tab) -> None:
    Palette("Actions", list(_actions(app, tab))).ask(app, lambda row: app.call_next(row["perform"]))


def _actions(app: App[Any], tab: Tab) -> Iterator[Row]:
    for owner in (tab, app):
        for binding in explained(owner.BINDINGS):
            perform = partial(app.run_action, binding.action, owner)
            yield {"keys": key_names(binding), "meaning": binding.tooltip, "perform": perform}
    meaning = "Choose another theme, from all of Textual's"
    yield {"keys": "", "meaning": meaning, "perform": partial(_show_themes, app)}


def _show_themes(app: App[Any]) -> None:
    rows = [{"keys": "", "meaning": name} for name in sorted(app.available_themes)]
    Palette("Themes", rows, ("", "Theme")).ask(app, lambda row: setattr(app, "theme", row["meaning"]))
