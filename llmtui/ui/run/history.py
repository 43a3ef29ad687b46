"""The project's past runs: open, compare or delete them."""

from itertools import islice
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.reports.document import Line, drill_line, percent
from llmtui.runs.analysis.overview import Overview, Overviews, accuracy_trend
from llmtui.runs.archive import StoredRun
from llmtui.ui.jobs import Poller, errors_shown, in_background
from llmtui.ui.run.report_dialogs import show_comparison
from llmtui.ui.widgets.chart import Chart
from llmtui.ui.widgets.content import toned
from llmtui.ui.widgets.dialogs import Choice, Dialog, Prompt
from llmtui.ui.widgets.table import Column, Row, RowTable
from llmtui.ui.workspace import Workspace

_BATCH = 100
_NO_RUN = "No run is stored yet for this project."


class History(Dialog[StoredRun]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "mark", "Mark"),
        Binding("c", "compare", "Compare"),
        Binding("e", "note", "Note"),
        Binding("d,delete", "delete", "Delete"),
        Binding("q,h", "cancel", "Close"),
    ]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._overviews = Overviews(workspace.folders)
        self._known: dict[str, Overview | None] = {}
        self._listed: list[Overview] | None = None
        self._trend = Chart("Accuracy of this hook", "history-trend")
        columns = [
            Column("Run", lambda row: Line(row["id"], "key"), 8, needs=90),
            Column("Started", lambda row: Line(clock.ago(row["started_at"]), "dim"), 10),
            Column("Commit", lambda row: Line(row["commit"] or "", "dim"), 7),
            Column("Note and hook", _hook_cell),
            Column("Unsafe", lambda row: _count(row["unsafe_allowed"]), 6, right=True),
            Column("Errors", lambda row: _count(row["errors"]), 6, needs=90, right=True),
            Column("Accuracy", _score_cell, 16, right=True),
        ]
        self.table = RowTable(columns, empty=toned("Loading…", "dim"))

    def compose(self) -> ComposeResult:
        hint = "`Enter` open  `Space` mark  `c` compare  `e` note  `d` delete  `Esc` close"
        with self.frame("Past runs", hint, "large"):
            yield from (self.table, self._trend)

    def on_mount(self) -> None:
        self._poller = Poller(self, self._read_more, self._show, 1)

    def _read_more(self) -> list[Overview] | None:
        """Reads one more batch of runs, so that the newest show at once. Returns None if nothing changed."""
        names = self._workspace.archive.names_here()
        unread = islice((name for name in names if name not in self._known), _BATCH)
        batch = [StoredRun(self._workspace.store, name) for name in unread]
        read = {overview.id: overview for overview in self._overviews.of_each(batch)}
        self._known |= {stored.name: read.get(stored.id) for stored in batch}
        for name in names[:_BATCH]:
            if (known := self._known.get(name)) and known.status == "running":
                self._known[name] = self._overviews.of(StoredRun(self._workspace.store, name))
        listed = [overview for name in names if (overview := self._known.get(name))]
        return None if listed == self._listed else listed

    def _show(self, listed: list[Overview]) -> None:
        grew, self._listed = len(listed) > len(self._listed or ()), listed
        self.table.show([overview._asdict() for overview in listed], toned(_NO_RUN, "dim"))
        if grew:
            self._poller.poke()

    def on_row_table_highlighted(self, event: RowTable.Highlighted) -> None:
        event.stop()
        row, trend = self.table.current, []
        if row and self._listed and not row["fault"]:
            trend = accuracy_trend(self._listed[self.table.cursor :], row["title"])
        self._trend.show_trend(trend)

    def on_row_table_chosen(self, event: RowTable.Chosen) -> None:
        with errors_shown(self.app):  # another process may have deleted it
            self.dismiss(self._workspace.archive.find(event.row["id"]))

    def action_mark(self) -> None:
        self.table.mark({self._current["id"]} - self.table.marked)

    def action_note(self) -> None:
        stored = self._workspace.archive.find(self._current["id"])

        def write(note: str) -> None:
            self._overviews.set_note(stored, note)
            self._known = {name: known for name, known in self._known.items() if name != stored.name}
            self._poller.poke()

        question = "A few words that tell this run apart"
        Prompt("Note", question, self._current["note"] or "", is_path=False).ask(self.app, write)

    def action_compare(self) -> None:
        """Compares the selected run with the marked one, or else with the one before it."""
        other = next(iter(self.table.marked), None)
        if other in (None, self._current["id"]):
            if self.table.cursor + 1 >= self.table.row_count:
                raise InputError("There is no earlier run. Mark another with Space, to compare with that.")
            other = self.table.row(self.table.cursor + 1)["id"]
        runs = [self._workspace.archive.find(str(name)) for name in (other, self._current["id"])]
        show_comparison(self, sorted(runs, key=lambda run: run.name), self._workspace)

    def action_delete(self) -> None:
        stored = self._workspace.archive.find(self._current["id"])

        def delete(_: str) -> None:
            in_background(self, lambda: self._overviews.delete(stored), lambda _: self._poller.poke())

        question = f"Delete run {stored.id} with all its results?"
        Choice("Delete a run", question, y="Delete").ask(self.app, delete)

    @property
    def _current(self) -> Row:
        if self.table.current is None:
            raise InputError(_NO_RUN)
        return self.table.current


def _count(number: int) -> Line:
    return Line(f"{number:,}", "bad" if number else "dim")


def _hook_cell(row: Row) -> Line:
    name = " · ".join(filter(None, (row["note"], row["title"])))
    return Line(name) if row["status"] == "complete" else Line(f"({row['status']}) {name}", "warn")


def _score_cell(row: Row) -> Line:
    if row["drill"]:
        return drill_line(row["drill"], "drill {}")
    return Line(
        f"{percent(row['accuracy'])} of {row['total']:,}", "" if row["status"] == "complete" else "dim"
    )
