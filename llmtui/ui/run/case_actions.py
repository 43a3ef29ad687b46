"""The selected result: its detail pane, and what can be done with its case."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from textual.content import Content
from textual.timer import Timer

from llmtui.cases.model import Case, accepted_classes
from llmtui.core.errors import InputError
from llmtui.reports.document import Part, Verbatim
from llmtui.runs.outcomes import ERROR
from llmtui.runs.rows import ResultRow
from llmtui.ui.jobs import in_background
from llmtui.ui.run.results import result_parts
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.content import parts_content
from llmtui.ui.widgets.detail import Detail
from llmtui.ui.widgets.table import Row, RowTable

if TYPE_CHECKING:
    from llmtui.runs.planning.restoring import Restorer
    from llmtui.ui.run.feed import RunView

# The raw exchange is read from disk only for a row on which the cursor rests.
_REST_SECONDS = 0.15


class CaseActions:
    def __init__(self, owner: Tab, detail: Detail, table: RowTable) -> None:
        self._owner, self._workspace = owner, owner.workspace
        self._detail, self._table = detail, table
        self._view: RunView | None = None
        self._selection: tuple[RunView, ResultRow] | None = None
        self._timer: Timer | None = None

    def select(self, view: RunView | None, *, passing: bool) -> None:
        """Shows the current row in the detail pane.

        `passing` is True while the cursor only follows a run's newest result. The raw exchange is then not
        read.
        """
        if self._timer:
            self._timer.stop()
        self._view, self._selection = view, None
        if view and view.row_filter.by_cause:
            return
        if view is None or self._table.current is None:
            self._detail.show("", Content())
            return
        row = cast(ResultRow, self._table.current)
        self._selection = selection = (view, row)
        self._detail.show_parts(row["id"], result_parts(row, view.run.setup))
        if passing:
            return

        def show(parts: list[Part]) -> None:
            if self._selection is selection:
                self._detail.show_parts(row["id"], parts)

        self._timer = self._owner.set_timer(
            _REST_SECONDS, lambda: in_background(self._owner, lambda: _in_full(view, row)[0], show)
        )

    def enlarge(self) -> None:
        from llmtui.runs.calling.reproduce import reproduction
        from llmtui.ui.widgets.dialogs import Reader

        view, row = self._selected()

        def read() -> list[Part]:
            parts, full = _in_full(view, row)
            return (
                [*parts, Verbatim("Reproduce", reproduction(view.run.setup, full))] if view.stored else parts
            )

        def show(parts: list[Part]) -> None:
            self._owner.app.push_screen(Reader(row["id"], parts_content(parts, self._owner.size.width - 8)))

        in_background(self._owner, read, show)

    def copy(self) -> None:
        from llmtui.runs.calling.reproduce import reproduction
        from llmtui.ui.external import copy

        view, row = self._selected()
        if (stored := view.stored) is None:
            raise InputError("No shell line is made from a report, which anyone may have written.")

        def done(line: str) -> None:
            copy(self._owner.app, line)
            self._owner.notify("Copied a line that repeats this call. Enter shows it too.")

        in_background(self._owner, lambda: reproduction(view.run.setup, stored.in_full(row)), done)

    def edit(self) -> None:
        from llmtui.ui.widgets.case_form import edit_case

        _, row = self._selected()
        name = self._open_case(row["origin"] or row["id"]).id

        def edited(case: Case) -> None:
            self._workspace.changed()
            if not row["mutation"] and not self._was_run(case, row):
                self._owner.notify(f"{case.id} is a new call now, so its result here is old. r runs it.")

        edit_case(self._owner.app, self._workspace, name, edited)

    def answers(self) -> dict[str, str]:
        """Returns the class that each open case got, for the marked rows or else the current one."""
        if not self._table.marked and not (self._view and self._view.row_filter.by_cause):
            _, row = self._selected()
            if row["mutation"]:
                raise InputError("A mutation takes its label from its original. Press n to make it a case.")
            if not self._was_run(case := self._open_case(row["id"]), row):
                raise InputError(f"{case.id} has been edited since this run. Run it again first.")
            return {case.id: row["got"]}
        from llmtui.ui.run.rows import open_cases_among

        assert self._view
        chosen = self._table.marked or {row["id"] for row in [self._table.current] if row}
        answers, left_out = open_cases_among(self._view.run, self._view.row_filter, chosen, self._workspace)
        if left_out:
            what = "are mutations, or are not among the open cases as they were run"
            self._owner.notify(f"{left_out:,} of these {what}. They get no label.", severity="warning")
        return answers

    def accepted(self) -> dict[str, str]:
        """Returns the label that would make each chosen case correct."""
        answers, editor = self.answers(), self._workspace.require_editor()
        if ERROR in answers.values():
            raise InputError("An error is no answer, so it cannot become the label.")
        labels = {
            name: got
            for name, got in answers.items()
            if (case := editor.get(name))
            and not set(accepted_classes(got)) <= set(accepted_classes(case.label))
        }
        if len(answers) == 1 and not labels:
            raise InputError(f"{next(iter(answers))} already accepts that answer.")
        return labels

    def keep(self) -> None:
        from llmtui.runs.references import ReportedResult

        (view, row), editor = self._selected(), self._workspace.require_editor()
        report = view.source if isinstance(view.source, ReportedResult) else None
        case = report.case_of(row) if report else self._restorer().whole_case(row)
        if editor.get(case.id):
            raise InputError(f"{row['id']} is one of the open cases already.")
        kept = editor.keep(case)
        self._workspace.changed()
        self._owner.notify(f"Added the case {kept.id}. Ctrl+S saves.", timeout=3)

    def _selected(self) -> tuple[RunView, ResultRow]:
        if self._view and self._view.row_filter.by_cause:
            raise InputError("This is a cause, not one call. Press Enter to list its calls.")
        if self._selection is None:
            raise InputError("No result is selected. Press r to start a run.")
        return self._selection

    def _restorer(self) -> Restorer:
        from llmtui.runs.planning.restoring import Restorer

        return Restorer(self._selected()[0].run.setup, self._workspace.store, self._workspace.options.hook)

    def _was_run(self, case: Case, row: Row) -> bool:
        """True if the result is an answer to the call that the case holds now."""
        from llmtui.runs.markers import same_call
        from llmtui.runs.scoring import calls_frame

        now = calls_frame([case], self._workspace.store.masker).row(0, named=True)
        return same_call(now, row)

    def _open_case(self, case_id: str) -> Case:
        name = self._restorer().case_text(case_id) if self._selected()[0].stored else case_id
        if (case := self._workspace.require_editor().get(name)) is None:
            raise InputError(f"{case_id} is not among the open cases. Press O to open its file.")
        return case


def _in_full(view: RunView, row: ResultRow) -> tuple[list[Part], ResultRow]:
    """Reads a result's raw exchange from the store. Returns the parts that show it, and the whole row."""
    run, full = view.run, view.stored.in_full(row) if view.stored else row
    repeats = (
        run.calls.filter(case=row["case"]).sort("repeat")["counts_as"].to_list()
        if run.setup.repeat > 1
        else []
    )
    return list(result_parts(full, run.setup, repeats)), full
