"""The selected result: its detail pane, and what can be done with its case."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.reports.document import Part, Verbatim
from llmtui.runs.outcomes import ERROR
from llmtui.runs.rows import ResultRow
from llmtui.ui.jobs import in_background
from llmtui.ui.run.results import result_parts
from llmtui.ui.widgets.content import parts_content
from llmtui.ui.widgets.detail import Detail
from llmtui.ui.widgets.table import Row
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.runs.planning.restoring import Restorer
    from llmtui.ui.run.feed import RunView

# The raw exchange is read from disk only for a row on which the cursor rests.
_REST_SECONDS = 0.15


class CaseActions:
    def __init__(self, owner: Widget, workspace: Workspace, detail: Detail) -> None:
        self._owner = owner
        self._workspace = workspace
        self._detail = detail
        self._selection: tuple[RunView, ResultRow] | None = None
        self._timer: Timer | None = None

    def select(self, view: RunView | None, current: Row | None, *, passing: bool) -> None:
        """Shows a row in the detail pane.

        `passing` is True while the cursor only follows a run's newest result. The raw exchange is then not
        read.
        """
        if self._timer:
            self._timer.stop()
        if view is None or current is None:
            self._selection = None
            self._detail.show("", Content())
            return
        row = cast(ResultRow, current)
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
            return [*parts, Verbatim("Reproduce", reproduction(view.run.setup, full))]

        def show(parts: list[Part]) -> None:
            self._owner.app.push_screen(Reader(row["id"], parts_content(parts, self._owner.size.width - 8)))

        in_background(self._owner, read, show)

    def copy(self) -> None:
        from llmtui.runs.calling.reproduce import reproduction
        from llmtui.ui.external import copy

        view, row = self._selected()

        def done(line: str) -> None:
            copy(self._owner.app, line)
            self._owner.notify("Copied a line that repeats this call. Enter shows it too.")

        in_background(self._owner, lambda: reproduction(view.run.setup, view.stored.in_full(row)), done)

    def edit(self) -> None:
        from llmtui.ui.widgets.case_form import edit_case

        _, row = self._selected()
        name = self._open_case(row["origin"] or row["id"]).id

        def edited(case: Case) -> None:
            self._workspace.changed()
            if not row["mutation"] and not self._was_run(case, row):
                self._owner.notify(f"{case.id} is a new call now, so its result here is old. r runs it.")

        edit_case(self._owner.app, self._workspace, name, edited)

    def accept(self) -> None:
        _, row = self._selected()
        if row["got"] == ERROR:
            raise InputError("An error is no answer, so it cannot become the label.")
        if row["mutation"]:
            raise InputError("A mutation takes its label from its original. Press n to make it a case.")
        editor, case = self._workspace.require_editor(), self._open_case(row["id"])
        if not self._was_run(case, row):
            raise InputError(f"{case.id} has been edited since this run. Run it again first.")
        if row["correct"]:
            raise InputError(f"{case.id} already accepts that answer.")
        editor.relabel(case.id, row["got"])
        self._workspace.changed()
        self._owner.notify(f"{case.id} is now {row['got']}. z undoes it, and Ctrl+S saves.", timeout=3)

    def keep(self) -> None:
        _, row = self._selected()
        editor = self._workspace.require_editor()
        case = self._restorer().whole_case(row)
        if editor.get(case.id):
            raise InputError(f"{row['id']} is one of the open cases already.")
        kept = editor.keep(case)
        self._workspace.changed()
        self._owner.notify(f"Added the case {kept.id}. Ctrl+S saves.", timeout=3)

    def _selected(self) -> tuple[RunView, ResultRow]:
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
        if (case := self._workspace.require_editor().get(self._restorer().case_text(case_id))) is None:
            raise InputError(f"{case_id} is not among the open cases. Open its file on the Cases tab.")
        return case


def _in_full(view: RunView, row: ResultRow) -> tuple[list[Part], ResultRow]:
    """Reads a result's raw exchange from the store. Returns the parts that show it, and the whole row."""
    run, full = view.run, view.stored.in_full(row)
    repeats = (
        run.calls.filter(case=row["case"]).sort("repeat")["counts_as"].to_list()
        if run.setup.repeat > 1
        else []
    )
    return list(result_parts(full, run.setup, repeats)), full
