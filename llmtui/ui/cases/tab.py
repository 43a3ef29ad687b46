"""The Cases tab: browse, label and edit the cases."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.model import CLASSES, Case
from llmtui.core.errors import InputError
from llmtui.ui.active_run import ActiveRun, plan_open_cases
from llmtui.ui.cases.filter import SORTS, CaseFilter
from llmtui.ui.cases.outside_editor import edit_outside
from llmtui.ui.cases.rows import case_columns, case_parts, census
from llmtui.ui.hook_tab import LABELLING_KEYS, RUNNING_KEYS, HookTab
from llmtui.ui.jobs import Poller
from llmtui.ui.keys import key
from llmtui.ui.widgets.case_form import add_case, edit_case
from llmtui.ui.widgets.content import stacked, toned, with_keys
from llmtui.ui.widgets.dialogs import Prompt
from llmtui.ui.widgets.table import RowTable
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.cases.feed import CasesFeed, CasesView


class CasesTab(HookTab[CaseFilter]):
    ABOUT = (
        "A case is one tool call and the answer that it should get. Edits count at once, in new runs and in "
        "the score of the shown one. Ctrl+S writes them to the file."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        *RUNNING_KEYS,
        key("T", "run_one", "Run just this case"),
        key("e", "edit", "Edit the case", footer="Edit"),
        key("ctrl+e", "edit_outside", "Edit the case in $EDITOR"),
        key("n", "add", "Add a case", footer="New"),
        key("C", "duplicate", "Duplicate the case"),
        key("d,delete", "delete", "Delete the case"),
        key("N", "create", "Create a case file"),
        *LABELLING_KEYS,
        key("L", "unlabelled", "Step through the unlabelled cases, or show all again", footer="Label"),
        key("S", "sort", "Sort by the next column; a click on a title does so too"),
    ]

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name, RowTable((), empty=toned("Loading…", "dim")), CaseFilter())
        self._census = Static(classes="line")
        self._feed: CasesFeed | None = None
        self._go_to: str | None = None
        self._shown_filter: CaseFilter | None = None

    def compose(self) -> ComposeResult:
        yield self._census
        yield from self.compose_list()

    def on_mount(self) -> None:
        self.poller = Poller(self, self._poll, self._show_view, 0.5, wanted=lambda: self.display)
        self.workspace.subscribe(self._on_workspace_changed)
        self._on_workspace_changed()

    @property
    def is_behind(self) -> bool:
        return self.workspace.editor is not None and (
            self.row_filter != self._shown_filter or self._go_to is not None
        )

    def _poll(self) -> CasesView | None:
        from llmtui.ui.cases.feed import CasesFeed

        self._feed = self._feed or CasesFeed(self.workspace)
        return self._feed.next_view(self.row_filter)

    def _on_workspace_changed(self) -> None:
        if self.workspace.editor is None and (problem := self.workspace.load_problem):
            advice = with_keys("`O` opens a file, and `N` creates one.")
            self.table.show((), stacked([toned(problem, "bad"), Content(), advice]))
        self.refresh_bindings()
        self.poke()

    def _show_view(self, view: CasesView) -> None:
        row_filter = view.row_filter
        self._census.update(census(self.workspace.cases_name(), view.labels), layout=False)
        self.table.columns = case_columns(view.longest_id)
        title, subtitle = "Cases", row_filter.order
        if row_filter.unlabelled_only:
            words = map(self._editor.spelling_of, CLASSES)
            title = "Not labelled: `s` {}, `u` {}, `a` {}".format(*words)
            subtitle = "= marks all calls like this one"
        self.show_title(with_keys(title), view.rows.height, view.total)
        self.show_subtitle(subtitle)
        if not view.total:
            empty = "There are no cases yet. `n` adds one, and `i` imports real calls."
        elif row_filter == CaseFilter(unlabelled_only=True):
            empty = "Every case has a label. `L` shows them all."
        else:
            empty = "No case matches. `Esc` shows all."
        cursor = view.rows["id"].index_of(self._go_to) if self._go_to else None
        if cursor is not None or not self._editor.get(self._go_to or ""):
            self._go_to = None
        if cursor is None and row_filter not in (self._shown_filter, CaseFilter()):
            cursor = 0
        self._shown_filter = row_filter
        self.table.show(view.rows, with_keys(empty), cursor=cursor)

    def set_filter(self, row_filter: CaseFilter) -> None:
        self._go_to = None
        super().set_filter(row_filter)

    @property
    def _editor(self) -> CaseEditor:
        return self.workspace.require_editor()

    @property
    def _case(self) -> Case:
        # A case that was just added is the selected one, also before the list has caught up.
        row = self.table.current
        case = self._editor.get(self._go_to or "") or (self._editor.get(row["id"]) if row else None)
        if case is None:
            raise InputError("No case is selected. Press n to add one.")
        return case

    def _changed(self, case: Case) -> None:
        """Show a case that was added or renamed, whatever the filter was."""
        if self.table.index_of(case.id) is None:
            self.action_show_all()
            self._go_to = case.id
        self.workspace.changed()

    def on_row_table_highlighted(self) -> None:
        if row := self.table.current:
            self.detail.show_parts(row["id"], case_parts(row, self._editor.get(row["id"])))
        else:
            self.detail.show("", Content())

    def on_row_table_header_clicked(self, event: RowTable.HeaderClicked) -> None:
        if event.title in SORTS:
            self.set_filter(self.row_filter.sorted_by(event.title))

    def action_edit(self) -> None:
        edit_case(self.app, self.workspace, self._case.id, self._changed)

    action_open_row = action_edit

    def action_edit_outside(self) -> None:
        edit_outside(self.app, self.workspace, self._case.id, self._changed)

    def action_add(self) -> None:
        row = self.table.current
        add_case(self.app, self.workspace, row["id"] if row else "", self._changed)

    def action_duplicate(self) -> None:
        self._changed(self._editor.duplicate(self._case.id))

    def action_delete(self) -> None:
        self._editor.delete(name := self._case.id)
        self._go_to = None
        self.table.action_move(1 if self.table.cursor + 1 < self.table.row_count else -1)
        self.workspace.changed()
        self.notify(f"Deleted {name}. z undoes it.", timeout=3)

    def labels_for_chosen(self, label: str) -> Mapping[str, str]:
        return dict.fromkeys(self.table.marked or [self._case.id], label)

    def action_label(self, label: str) -> None:
        steps_on = self.row_filter.unlabelled_only and not self.table.marked
        super().action_label(label)
        if steps_on:
            self.table.action_move(1)

    def action_run_one(self) -> None:
        workspace, editor, case = self.workspace, self._editor, self._case
        ActiveRun(workspace).start(
            self, lambda: plan_open_cases(workspace, editor, workspace.options, [case])[:1]
        )
        self.notify(f"Running {case.id}…", timeout=1)

    def action_unlabelled(self) -> None:
        self.set_filter(replace(self.row_filter, unlabelled_only=not self.row_filter.unlabelled_only))

    def action_sort(self) -> None:
        self.set_filter(self.row_filter.next_sort())

    def action_show_all(self) -> None:
        super().action_show_all()
        self.set_filter(replace(self.row_filter, text="", group=None, unlabelled_only=False))

    def action_create(self) -> None:
        def create(name: str) -> None:
            path = self.workspace.path_of(name)
            self.workbench.saving.switch_to(lambda: CaseEditor.create(path), self.action_show_all)

        Prompt("New case file", "The name of the file, such as cases.csv").ask(self.app, create)

    def show_imported(self) -> None:
        self.set_filter(CaseFilter(unlabelled_only=True))
