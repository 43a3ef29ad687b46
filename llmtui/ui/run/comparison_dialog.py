"""Two runs compared: every call whose answer or score changed, the riskiest first."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import polars as pl
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from llmtui.reports.comparison import (
    Compared,
    all_changes,
    change_entry,
    change_text,
    conclusion_lines,
    movement_mark,
)
from llmtui.reports.document import Line
from llmtui.runs.analysis.changes import KINDS, LOOSENING, changed_answer
from llmtui.runs.records import Setup
from llmtui.ui.run.report_dialogs import export_report, show_parts
from llmtui.ui.widgets.cells import CALL_COLUMN
from llmtui.ui.widgets.content import parts_content, stacked, toned
from llmtui.ui.widgets.dialogs import Dialog
from llmtui.ui.widgets.table import Column, Row, RowTable
from llmtui.ui.workspace import Workspace


class Changes(NamedTuple):
    compared: Compared
    conclusion: list[Line]
    rows: pl.DataFrame


def changes_of(compared: Compared) -> Changes:
    """Works out what the dialog shows. Not for the app's thread."""
    comparison = compared.comparison
    rows = all_changes(comparison).sort(
        "change", pl.col("movement").ne_missing("regressed"), nulls_last=True, maintain_order=True
    )
    return Changes(compared, conclusion_lines(compared.before.run, compared.after.run, comparison), rows)


class ComparisonDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("v", "report", "View"),
        Binding("E", "export", "Export"),
        Binding("q,c", "cancel", "Close"),
    ]

    def __init__(self, changes: Changes, workspace: Workspace) -> None:
        super().__init__()
        self._changes, self._workspace = changes, workspace
        columns = [
            Column("Change", _kind_cell, 20, needs=100),
            Column("Before → after", _change_cell, 20),
            CALL_COLUMN,
            Column("Seen", lambda row: Line(f"{row['seen']:,}", "dim"), 5, right=True),
            Column("Score", lambda row: movement_mark(row) if row["movement"] else "", 11),
        ]
        self.table = RowTable(columns, empty=toned("No call changed.", "dim"))
        self._selected = Static(classes="selected")

    def compose(self) -> ComposeResult:
        with self.frame("Comparison", "`v` view as text  `E` export  `Esc` close", "large"):
            yield Static(stacked(toned(*line) for line in self._opening()), classes="question")
            yield from (self.table, self._selected)

    def _opening(self) -> Iterator[Line]:
        compared = self._changes.compared
        yield Line(" → ".join(_name(side.run.setup) for side in (compared.before, compared.after)), "dim")
        yield from self._changes.conclusion

    def on_mount(self) -> None:
        self.table.show(self._changes.rows)

    def on_row_table_highlighted(self, event: RowTable.Highlighted) -> None:
        event.stop()
        if row := self.table.current:
            self._selected.update(parts_content([change_entry(row)], self.size.width), layout=False)

    def on_row_table_chosen(self, event: RowTable.Chosen) -> None:
        show_parts(self, event.row["id"], lambda: [change_entry(event.row)])

    def action_report(self) -> None:
        show_parts(self, "Comparison", self._changes.compared.parts)

    def action_export(self) -> None:
        export_report(self, self._changes.compared, self._workspace)


def _kind_cell(row: Row) -> Line:
    return Line(KINDS.get(row["change"], "Scored differently"), "warn" if row["change"] in LOOSENING else "")


def _change_cell(row: Row) -> Line:
    before, after = (changed_answer(row, side)["effect"] for side in ("_before", ""))
    text = f"{before} → {after}" if before and after and before != after else change_text(row)
    return Line(text, _kind_cell(row).tone)


def _name(setup: Setup) -> str:
    return f"{setup.title} ({', '.join(filter(None, (setup.id, setup.note)))})"
