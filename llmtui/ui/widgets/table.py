"""The table that every tab uses. It draws only the rows in view, so a million cost no more than ten."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from llmtui.core import clock
from llmtui.core.text import one_line
from llmtui.reports.document import Line
from llmtui.ui.keys import key

if TYPE_CHECKING:
    import polars as pl

Row = Mapping[str, Any]

_PAGE = 128
_GAP = 2
_LINES = ("header", "cursor")
_TONES = ("good", "warn", "bad", "dim", "key")


class Column(NamedTuple):
    title: str
    cell: Callable[[Row], str | Line]
    width: int = 0
    """The width in cells. Columns of width 0 share the room that is left."""
    needs: int = 0
    """The column is shown only if the table is at least this wide."""
    right: bool = False


TIME_COLUMN = Column("Time", lambda row: Line(clock.local(row["time"] or 0), "dim"), 15)


class RowTable(ScrollView, can_focus=True):
    COMPONENT_CLASSES: ClassVar = {f"row-table--{part}" for part in (*_LINES, *_TONES)}
    BINDINGS: ClassVar[list[BindingType]] = [
        key("down,j", "move(1)", "Next row"),
        key("up,k", "move(-1)", "Previous row"),
        key("pagedown", "page(1)", "Next page"),
        key("pageup", "page(-1)", "Previous page"),
        key("home,g", "jump(0)", "First row"),
        key("end,G", "jump(-1)", "Last row"),
        key("enter", "choose", "Open the row"),
    ]

    class Highlighted(Message):
        """Posted when the cursor is on another row, or its row has new values."""

        def __init__(self, table: RowTable, *, by_user: bool) -> None:
            super().__init__()
            self.table = table
            self.by_user = by_user

    class Chosen(Message):
        def __init__(self, row: Row) -> None:
            super().__init__()
            self.row = row

    class Marked(Message):
        """Posted when other rows are marked."""

    class EmptyShown(Message):
        """Posted when all of the text that stands in for rows has been drawn."""

        def __init__(self, text: Content) -> None:
            super().__init__()
            self.text = text

    class HeaderClicked(Message):
        def __init__(self, title: str) -> None:
            super().__init__()
            self.title = title

    def __init__(self, columns: Sequence[Column], identity: str = "id", empty: Content | None = None) -> None:
        """`identity` names the column by which the cursor finds its row again when the rows change."""
        super().__init__(classes="pane")
        self.columns = columns
        self.cursor = 0
        self.marked: frozenset[str] = frozenset()
        """The identities of the marked rows, listed or not."""
        self._identity = identity
        self._rows: pl.DataFrame | Sequence[Row] = ()
        self._pages: dict[int, Sequence[Row]] = {}
        self._empty = empty or Content()
        self._empty_lines: list[Strip] | None = None
        self._empty_size = Size()
        self._looks: dict[str, Style] = {}
        self._widths: list[tuple[Column, int]] = []
        self._room = 0

    @property
    def rows(self) -> pl.DataFrame | Sequence[Row]:
        return self._rows

    def mark(self, identities: Iterable[str]) -> None:
        if (marked := frozenset(identities)) != self.marked:
            self.marked = marked
            self.refresh()
            self.post_message(self.Marked())

    @property
    def row_count(self) -> int:
        return len(self._rows)

    @property
    def current(self) -> Row | None:
        return self.row(self.cursor) if self.row_count else None

    def row(self, number: int) -> Row:
        page, offset = divmod(number, _PAGE)
        if page not in self._pages:
            if len(self._pages) > 8:
                self._pages.clear()
            rows = self._rows[page * _PAGE : (page + 1) * _PAGE]
            self._pages[page] = rows if isinstance(rows, Sequence) else rows.to_dicts()
        return self._pages[page][offset]

    def show(
        self, rows: pl.DataFrame | Sequence[Row], empty: Content | None = None, *, cursor: int | None = None
    ) -> None:
        before = self.current
        self._rows, self._pages = rows, {}
        self._empty, self._empty_lines = empty or self._empty, None
        self.virtual_size = Size(0, len(rows) + 1)
        if cursor is None and before is not None:
            cursor = self.index_of(before[self._identity])
        moved = cursor is not None and cursor != self.cursor
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, len(rows) - 1))
        if moved or self.scroll_y > self.cursor + self._page_height:
            self._reveal_cursor()
        self.refresh()
        if self.current != before or before is None:
            self.post_message(self.Highlighted(self, by_user=False))

    def index_of(self, identity: object) -> int | None:
        if isinstance(self._rows, Sequence):
            return next((n for n, row in enumerate(self._rows) if row[self._identity] == identity), None)
        return self._rows[self._identity].index_of(identity)  # type: ignore[arg-type]

    def move_to(self, number: int) -> None:
        self.refresh_line(self.cursor + 1)
        self.cursor = max(0, min(number, self.row_count - 1))
        self._reveal_cursor()
        self.refresh_line(self.cursor + 1)
        self.post_message(self.Highlighted(self, by_user=True))

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * self._page_height)

    def action_jump(self, number: int) -> None:
        self.move_to(number % max(self.row_count, 1))

    def action_choose(self) -> None:
        if self.current is not None:
            self.post_message(self.Chosen(self.current))

    def on_click(self, event: events.Click) -> None:
        if (place := event.get_content_offset(self)) is None:
            return
        if place.y == 0:
            edge = 1
            for column, width in self._widths:
                if place.x < (edge := edge + width + _GAP):
                    self.post_message(self.HeaderClicked(column.title))
                    return
        elif (number := self.scroll_offset.y + place.y - 1) < self.row_count:
            self.move_to(number)
            if event.chain == 2:
                self.action_choose()

    def on_resize(self) -> None:
        self._reveal_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._empty_lines = None

    @property
    def _page_height(self) -> int:
        return max(1, self.size.height - 1)

    def _reveal_cursor(self) -> None:
        top = min(max(self.scroll_offset.y, self.cursor - self._page_height + 1), self.cursor)
        if abs(top - self.scroll_offset.y) > self._page_height:  # after a jump, show both sides of the row
            top = max(0, self.cursor - self._page_height // 2)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Computes widths and styles once for all lines, since asking Textual costs more than a line does."""
        self._room = self.scrollable_content_region.width
        shown = [column for column in self.columns if self._room >= column.needs]
        spare = self._room - sum(column.width + _GAP for column in shown)
        share = max(4, spare // max(1, sum(not column.width for column in shown)))
        self._widths = [(column, column.width or share) for column in shown]
        self._looks = {
            "base": self.rich_style,
            **{part: self.get_component_rich_style(f"row-table--{part}") for part in _LINES},
            **{tone: self.get_component_rich_style(f"row-table--{tone}", partial=True) for tone in _TONES},
        }
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        looks, base = self._looks, self._looks["base"]
        number = self.scroll_offset.y + y - 1
        if not self.row_count:
            return self._empty_line(y, self._room).adjust_cell_length(self._room, base)
        if number >= self.row_count:
            return Strip.blank(self._room, base)
        at_cursor = y > 0 and number == self.cursor
        if y == 0 or at_cursor:
            base += looks["cursor" if at_cursor else "header"]
        is_marked = y > 0 and self.marked and self.row(number)[self._identity] in self.marked
        segments = [Segment("◆" if is_marked else "▌" if at_cursor else " ", base + looks["key"])]
        for column, cells in self._widths:
            cell = column.cell(self.row(number)) if y else column.title
            text, tone = (cell, "") if isinstance(cell, str) else cell
            segments.append(Segment(_fitted(text, cells, column.right) + " " * _GAP, base + looks.get(tone)))
        return Strip(segments).adjust_cell_length(self._room, base)

    def _empty_line(self, y: int, width: int) -> Strip:
        if self._empty_lines is None or self._empty_size != self.size:
            self._empty_size = self.size
            room = max(1, min(width - 4, max(map(cell_len, self._empty.plain.split("\n")))))
            lines = Visual.to_strips(self, self._empty, room, None, self.visual_style, apply_selection=False)
            margin = Strip.blank((width - room) // 2, self.rich_style)
            above = [margin] * max(0, (self.size.height - len(lines)) // 2)
            self._empty_lines = [*above, *(margin + line for line in lines)]
            if len(lines) <= self.size.height:
                self.post_message(self.EmptyShown(self._empty))
        return self._empty_lines[y] if y < len(self._empty_lines) else Strip([])


def _fitted(text: str, cells: int, right: bool) -> str:
    text = one_line(text, cells)
    if (length := cell_len(text)) > cells:
        return set_cell_size(text, cells - 1) + "…"
    return " " * (cells - length) + text if right else text + " " * (cells - length)
