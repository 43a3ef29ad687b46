"""The Run tab: start a run, watch its results arrive, and find out why a case failed."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.runs.archive import StoredRun
from llmtui.ui.filtered_tab import FilteredTab
from llmtui.ui.jobs import Poller
from llmtui.ui.keys import key
from llmtui.ui.run import status
from llmtui.ui.run.case_actions import CaseActions
from llmtui.ui.run.dashboard import Dashboard
from llmtui.ui.run.filter import ResultFilter
from llmtui.ui.run.launcher import Launcher
from llmtui.ui.run.matrix import Matrix
from llmtui.ui.run.results import result_columns
from llmtui.ui.run.score import score_line
from llmtui.ui.run.shown_run import ShownRun
from llmtui.ui.widgets.content import joined, toned, with_keys
from llmtui.ui.widgets.link import Link
from llmtui.ui.widgets.table import RowTable
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunFeed, RunView

_USUAL_SECONDS = 0.5
_SHORT_RUN_SECONDS = 0.25
_SHORT_RUN = 1_000


class RunTab(FilteredTab[ResultFilter]):
    ABOUT = (
        "Sends each case to a hook as the agent would, and scores what the agent would do with the answer. "
        "≈ marks a case whose repeats disagree."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("r", "run", "Run the cases", footer="Run"),
        key("x", "stop", "Stop the run", footer="Stop"),
        key("o", "options", "Choose the hook, the model and the options", footer="Options"),
        key("F", "run_failures", "Run the failed cases again"),
        key("R", "resume", "Go on with an interrupted run"),
        key("w", "watch", "Watch: run again whenever the hook or a case file changes"),
        key("f", "failures", "Show only failures, most dangerous first, or all again", footer="Failures"),
        key("slash", "filter", "Filter the results"),
        key("m", "matrix", "Go to the confusion matrix, whose cells open their cases"),
        key("escape", "show_all", "Show all results again"),
        key("plus", "enlarge", "Show the selected result on the whole screen"),
        key("e", "edit", "Edit the selected case", footer="Edit"),
        key("a", "accept", "Accept the hook's answer as the label", footer="Accept"),
        key("n", "keep", "Keep the selected mutation as a new case"),
        key("y", "copy", "Copy a shell line that repeats the selected call"),
        key("v", "report", "View the whole report"),
        key("c", "compare", "Compare with the run before, or those started with it"),
        key("h", "history", "Open, compare or delete past runs"),
        key("E", "export", "Export the report as text, Markdown, CSV, JSON or JUnit"),
    ]

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name, RowTable((), empty=status.welcome(workspace)), ResultFilter())
        self.view: RunView | None = None
        self.shown = ShownRun(workspace)
        self.dashboard = Dashboard()
        self.launcher = Launcher(self, workspace, self.shown.choose)
        self.selected = CaseActions(self, workspace, self.detail)
        self._next_line = Static(status.next_run_line(workspace, watching=False), classes="line")
        self._progress_line, self._to_report = Static(classes="line"), Link(with_keys("`v` report"), "report")
        self._score_line = Static(classes="line", id="score-line")
        self._feed: RunFeed | None = None
        self._follows_newest = True

    def compose(self) -> ComposeResult:
        yield self._next_line
        # Link to the report, since a finding can be longer than the line and the report has it in full.
        yield Horizontal(self._progress_line, self._to_report, classes="bar")
        yield self._score_line
        yield from self.compose_list()

    def on_mount(self) -> None:
        self.workspace.subscribe(self._on_workspace_changed)
        self.call_after_refresh(self._start_polling)
        self._show_view(None)
        self._show_progress()

    @property
    def is_behind(self) -> bool:
        return self.view is not None and self.view.row_filter != self.row_filter

    def _start_polling(self) -> None:
        def wanted() -> bool:
            return self.display or self.launcher.watching  # watching needs the last run's failures

        self.poller = Poller(self, self._poll, self._on_polled, _USUAL_SECONDS, wanted)

    def _poll(self) -> RunView | bool | None:
        """Returns a new view, False if the run is gone, True if only the progress may differ, or None."""
        if (stored := self.shown.current(busy=self.launcher.busy)) is None:
            return False if self.view else None
        if self._feed is None:
            from llmtui.ui.run.feed import RunFeed

            self._feed = RunFeed(self.workspace)
        return self._feed.next_view(stored, self.row_filter) or self.launcher.busy or None

    def _on_polled(self, news: RunView | bool) -> None:
        if news is not True:
            self._show_view(news or None)
        self._show_progress()

    def _on_workspace_changed(self) -> None:
        self._next_line.update(
            status.next_run_line(self.workspace, watching=self.launcher.watching), layout=False
        )
        if self.view is None:
            self._show_view(None)
        self._show_progress()
        self.refresh_bindings()
        self.poke()

    def _show_progress(self) -> None:
        running = self.launcher.busy or (self.view is not None and self.view.run.running)
        self._progress_line.update(status.progress_line(self.view, self.launcher.active_run), layout=False)
        self._to_report.display = self.view is not None and not running
        if self.poller:
            # Drawing takes processor time from the hooks, which adds up in a long run.
            is_short = self.view is None or self.view.run.setup.planned_calls <= _SHORT_RUN
            self.poller.seconds = _SHORT_RUN_SECONDS if running and is_short else _USUAL_SECONDS

    def _show_view(self, view: RunView | None) -> None:
        before, self.view = self.view, view
        self.set_class(view is None, "-blank")
        if view is None:
            self.table.border_title = self.table.border_subtitle = ""
            self.table.show((), status.welcome(self.workspace))
            return
        if not self.dashboard.is_mounted and not self.dashboard.is_attached:
            self.mount(self.dashboard, after=self._score_line)
        run, rows = view.run, view.rows
        if before is None or before.stored.id != view.stored.id:
            self._follows_newest = True
            self.table.columns = result_columns(view.longest_id)
        if before is None or before.run is not run:
            self._score_line.update(score_line(view), layout=False)
            self.dashboard.show(view)
        self.show_title(view.row_filter.title, rows.height, run.verdicts.height)
        self.table.border_subtitle = joined(f"run {run.setup.id} · {clock.local(run.setup.started_at)}")
        followed = self._follows_newest
        self.table.show(rows, self._nothing_listed(view), cursor=self._cursor_for(view, before))
        if followed and not self._follows_newest:
            self.selected.select(view, self.table.current, passing=False)

    def _cursor_for(self, view: RunView, before: RunView | None) -> int | None:
        """Returns the row to put the cursor on, or None to leave it.

        Until the user moves it, the cursor follows the newest result, and ends on the most dangerous one.
        """
        if before and before.row_filter != view.row_filter and view.row_filter != ResultFilter():
            return 0
        if not self._follows_newest or view.rows.is_empty():
            return None
        if view.run.status == "running":
            return 0 if view.row_filter.failures_only else view.rows.height - 1
        self._follows_newest = False
        return view.rows["severity"].arg_max()

    def _nothing_listed(self, view: RunView) -> Content:
        if view.run.verdicts.is_empty():
            return toned(
                "Waiting for the first answer…" if view.run.running else "This run has no results.", "dim"
            )
        if view.row_filter == ResultFilter(failures_only=True):
            return with_keys("No case failed. `f` shows all results.")
        return with_keys("No result matches. `Esc` shows all.")

    def _current_view(self) -> RunView:
        if self.view is None:
            raise InputError("There is no run yet. Press r to start one.")
        return self.view

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"run": not self.launcher.busy, "stop": self.launcher.busy}.get(action, True)

    def on_row_table_highlighted(self, event: RowTable.Highlighted) -> None:
        if event.by_user:
            self._follows_newest = False
        self.selected.select(self.view, self.table.current, passing=self._follows_newest)

    def on_matrix_opened(self, event: Matrix.Opened) -> None:
        self.set_filter(replace(self.row_filter, cell=event.cell, failures_only=False))
        self.remove_class("-matrix")
        self.screen.set_focus(self.table)

    def action_run(self) -> None:
        self.launcher.run()

    def action_stop(self) -> None:
        self.launcher.stop()

    def action_options(self) -> None:
        from llmtui.ui.run.options_form import OptionsForm

        OptionsForm(self.workspace).ask(self.app, self.launcher.run_with)

    def action_run_failures(self) -> None:
        self.launcher.run_failures(self._current_view().run)

    def action_resume(self) -> None:
        self.launcher.resume(self._current_view().run)

    def action_watch(self) -> None:
        self.launcher.toggle_watch()

    def action_failures(self) -> None:
        self.set_filter(replace(self.row_filter, failures_only=not self.row_filter.failures_only, cell=None))

    def action_matrix(self) -> None:
        self._current_view()
        entering = not self.dashboard.matrix.has_focus
        self.set_class(entering, "-matrix")
        self.screen.set_focus(self.dashboard.matrix if entering else self.table)

    def action_show_all(self) -> None:
        self.remove_class("-matrix")
        self.filter_bar.action_clear()
        self.set_filter(ResultFilter())

    def action_enlarge(self) -> None:
        self.selected.enlarge()

    action_open_row = action_enlarge

    def action_edit(self) -> None:
        self.selected.edit()

    def action_accept(self) -> None:
        self.selected.accept()

    def action_keep(self) -> None:
        self.selected.keep()

    def action_copy(self) -> None:
        self.selected.copy()

    def action_report(self) -> None:
        from llmtui.ui.run.report_dialogs import show_report

        show_report(self, self._current_view().result)

    def action_compare(self) -> None:
        from llmtui.ui.run.report_dialogs import show_comparison

        show_comparison(self, self.launcher.runs_to_compare(self._current_view().stored))

    def action_history(self) -> None:
        from llmtui.ui.run.history import History

        def open_run(stored: StoredRun) -> None:
            self.shown.choose(stored, pinned=[stored.folder.name] != self.workspace.archive.names_here()[:1])
            self.action_show_all()

        History(self.workspace).ask(self.app, open_run)

    def action_export(self) -> None:
        from llmtui.ui.run.report_dialogs import export_report

        export_report(self, self._current_view().result, self.workspace)
