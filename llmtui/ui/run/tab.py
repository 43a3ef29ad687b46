"""The Run tab: start a run, watch its results arrive, and find out why a case failed or prompts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from llmtui.core.errors import InputError
from llmtui.runs.archive import StoredRun
from llmtui.ui.hook_tab import LABELLING_KEYS, RUNNING_KEYS, HookTab
from llmtui.ui.jobs import Poller
from llmtui.ui.keys import key
from llmtui.ui.run import hints
from llmtui.ui.run.case_actions import CaseActions
from llmtui.ui.run.filter import ResultFilter
from llmtui.ui.run.header import RunHeader
from llmtui.ui.run.launcher import Launcher
from llmtui.ui.run.listing import list_subtitle, list_title, nothing_listed
from llmtui.ui.run.matrix import Matrix
from llmtui.ui.run.results import CAUSE_COLUMNS, result_columns
from llmtui.ui.run.rules_pane import RulesPane
from llmtui.ui.run.shown_run import ShownRun
from llmtui.ui.run.welcome import listed_commands, welcome
from llmtui.ui.widgets.table import RowTable
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunFeed, RunView

_USUAL_SECONDS = 0.5
_SHORT_RUN_SECONDS = 0.25
_SHORT_RUN = 1_000


class RunTab(HookTab[ResultFilter]):
    ABOUT = (
        "Puts each case to your rules and hooks as the agent would, and scores what the agent would then do. "
        "≈ marks a case whose repeats disagree, and ? an effect that is not certain."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        *RUNNING_KEYS,
        key("F", "run_failures", "Run the failed cases again"),
        key("R", "resume", "Go on with an interrupted run"),
        key("exclamation_mark", "apply_hint", "Apply the hint, and run again"),
        key("f", "failures", "Show only failures, most dangerous first, or all again", footer="Failures"),
        key("p", "prompts", "Show the prompts by cause, and rules that spare them", footer="Prompts"),
        key("m", "matrix", "Go to the confusion matrix, whose cells open their cases"),
        key("y", "copy", "Copy the suggested rules, or a shell line that repeats the call"),
        key("v", "report", "View the whole report"),
        key("c", "compare", "Compare with the run before, or those started with it"),
        key("h", "history", "Open, compare or delete past runs"),
        key("E", "export", "Export the report as a web page, or in another format", footer="Export"),
        key("e", "edit", "Edit the case"),
        key("n", "add", "Add a case: keep the selected mutation"),
        key("A", "accept", "Accept the answer as the label"),
        *LABELLING_KEYS,
    ]

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name, RowTable(()), ResultFilter())
        self.view: RunView | None = None
        self.shown = ShownRun(workspace)
        self.launcher = Launcher(self, self.shown.choose)
        self.header = RunHeader(workspace, self.launcher)
        self.selected = CaseActions(self, self.detail, self.table)
        self.rules = RulesPane(self, self.detail)
        self._welcome = welcome(workspace)
        self._feed: RunFeed | None = None
        self._follows_newest = True

    def compose(self) -> ComposeResult:
        yield self.header
        yield from self.compose_list()

    def on_mount(self) -> None:
        self.workspace.subscribe(self._on_workspace_changed)
        self.call_after_refresh(self._start_polling)
        self._show_view(None)
        self._show_header()

    @property
    def is_behind(self) -> bool:
        return self.view is not None and self.view.row_filter != self.row_filter

    def _start_polling(self) -> None:
        def wanted() -> bool:
            return self.display or self.launcher.watching  # watching needs the last run's failures

        self.poller = Poller(self, self._poll, self._on_polled, _USUAL_SECONDS, wanted)

    def _poll(self) -> RunView | bool | None:
        """Returns a new view, False if the run is gone, True if only the progress may differ, or None."""
        if (source := self.shown.current(busy=self.launcher.busy)) is None:
            return False if self.view else None
        if self._feed is None:
            from llmtui.ui.run.feed import RunFeed

            self._feed = RunFeed(self.workspace)
        return self._feed.next_view(source, self.row_filter) or self.launcher.busy or None

    def _on_polled(self, news: RunView | bool) -> None:
        if news is not True:
            self._show_view(news or None)
        self._show_header()

    def _on_workspace_changed(self) -> None:
        if self.view is None:
            self._show_view(None)
        self._show_header()
        self.refresh_bindings()
        self.poke()

    def _show_header(self) -> None:
        self.header.show(self.view)
        if self.poller:
            running = self.launcher.busy or (self.view is not None and self.view.run.running)
            # Drawing takes processor time from the hooks, which adds up in a long run.
            is_short = self.view is None or self.view.run.setup.planned_calls <= _SHORT_RUN
            self.poller.seconds = _SHORT_RUN_SECONDS if running and is_short else _USUAL_SECONDS

    def _show_view(self, view: RunView | None) -> None:
        before, self.view = self.view, view
        self.set_class(view is None, "-blank")
        if view is None or (before and before.row_filter.by_cause != view.row_filter.by_cause):
            self.table.mark(())
        if view is None:
            self.table.border_title = self.table.border_subtitle = ""
            self._welcome = welcome(self.workspace)
            self.table.show((), self._welcome)
            return
        run, rows, by_cause = view.run, view.rows, view.row_filter.by_cause
        if before is None or before.run.setup.id != run.setup.id:
            self._follows_newest = True
        self.set_class(by_cause, "-prompts")
        self.table.columns = CAUSE_COLUMNS if by_cause else result_columns(view.longest_id, run.setup)
        self.show_title(list_title(view), rows.height, rows.height if by_cause else run.verdicts.height)
        self.show_subtitle(list_subtitle(view))
        followed = self._follows_newest
        self.table.show(rows, nothing_listed(view), cursor=self._cursor_for(view, before))
        if by_cause or (followed and not self._follows_newest):
            self._select()
        self.rules.show(view)

    def _cursor_for(self, view: RunView, before: RunView | None) -> int | None:
        """Returns the row to put the cursor on, or None to leave it.

        Until the user moves it, the cursor follows the newest result, and ends on the most dangerous one.
        """
        if before and before.row_filter != view.row_filter and view.row_filter != ResultFilter():
            return 0
        if not self._follows_newest or view.rows.is_empty() or view.row_filter.by_cause:
            return None
        if view.run.status == "running":
            return 0 if view.row_filter.failures_only else view.rows.height - 1
        self._follows_newest = False
        return view.rows["severity"].arg_max()

    def _current_view(self) -> RunView:
        if self.view is None:
            raise InputError("There is no run yet. Press r to start one.")
        return self.view

    def _select(self) -> None:
        self.selected.select(self.view, passing=self._follows_newest)

    def on_row_table_highlighted(self, event: RowTable.Highlighted) -> None:
        if event.by_user:
            self._follows_newest = False
        self._select()

    def on_row_table_empty_shown(self, event: RowTable.EmptyShown) -> None:
        if event.text is self._welcome and len(self.app.screen_stack) == 1:
            self.workspace.approvals.note_shown(listed_commands(self.workspace), event.time)

    def on_resize(self) -> None:
        if self.view:
            self.call_after_refresh(self.rules.show, self.view)

    def on_matrix_opened(self, event: Matrix.Opened) -> None:
        self.set_filter(ResultFilter(self.row_filter.text, cell=event.cell))
        self.remove_class("-matrix")
        self.screen.set_focus(self.table)

    def labels_for_chosen(self, label: str) -> Mapping[str, str]:
        return dict.fromkeys(self.selected.answers(), label)

    def action_run_failures(self) -> None:
        self.launcher.run_failures(self._current_view().run)

    def action_resume(self) -> None:
        if (view := self._current_view()).stored is None:
            raise InputError("A report cannot go on here. Press r to start a run.")
        self.launcher.resume(view.run)

    def action_apply_hint(self) -> None:
        if (hint := hints.hint_for(self._current_view(), self.workspace)) is None:
            raise InputError("This run has no hint to apply.")
        self.launcher.run_with(hints.applied(hint, self.workspace.options))

    def action_failures(self) -> None:
        self.set_filter(ResultFilter(self.row_filter.text, failures_only=not self.row_filter.failures_only))

    def action_prompts(self) -> None:
        view, entering = self._current_view(), not self.row_filter.by_cause
        self.action_show_all()
        self.set_filter(ResultFilter(by_cause=entering))
        if entering:
            self.rules.search(view)

    def action_matrix(self) -> None:
        self._current_view()
        matrix = self.header.dashboard.matrix
        self.set_class(entering := not matrix.has_focus, "-matrix")
        self.screen.set_focus(matrix if entering else self.table)

    def action_show_all(self) -> None:
        super().action_show_all()
        self.remove_class("-matrix")
        self.set_filter(ResultFilter())

    def action_open_row(self) -> None:
        if self.row_filter.by_cause and (row := self.table.current):
            self.action_show_all()
            self.set_filter(ResultFilter(cause=row["id"]))
        else:
            self.selected.enlarge()

    def action_mark_group(self) -> None:
        if not self.row_filter.by_cause:  # a cause is a group already
            super().action_mark_group()

    def action_edit(self) -> None:
        self.selected.edit()

    def action_accept(self) -> None:
        self.relabel(self.selected.accepted())

    def action_add(self) -> None:
        self.selected.keep()

    def action_copy(self) -> None:
        if self.row_filter.by_cause:
            self.rules.copy(self._current_view())
        else:
            self.selected.copy()

    def action_report(self) -> None:
        from llmtui.ui.run.report_dialogs import show_report

        show_report(self, self._current_view().result)

    def action_compare(self) -> None:
        from llmtui.ui.run.report_dialogs import show_comparison

        show_comparison(self, self.launcher.runs_to_compare(self._current_view().source), self.workspace)

    def action_history(self) -> None:
        from llmtui.ui.run.history import History

        def open_run(stored: StoredRun) -> None:
            self.shown.choose(stored, pinned=[stored.folder.name] != self.workspace.archive.names_here()[:1])
            self.action_show_all()

        History(self.workspace).ask(self.app, open_run)

    def action_export(self) -> None:
        from llmtui.ui.run.report_dialogs import export_report

        export_report(self, self._current_view().result, self.workspace)
