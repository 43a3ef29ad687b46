"""Saving, undo and redo of the open cases, which work from every tab."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from textual.app import App

from llmtui.core.errors import LlmtuiError, describe
from llmtui.ui.jobs import Poller, in_background
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.cases.editing.editor import CaseEditor

_KEEP_SECONDS = 0.2


class Saving:
    def __init__(self, app: App[Any], workspace: Workspace) -> None:
        self._app = app
        self._workspace = workspace
        self._disk_problem = ""

    @property
    def unsaved(self) -> bool:
        return self._workspace.editor is not None and self._workspace.editor.dirty

    def follow_disk(self) -> None:
        def has_changed() -> bool:
            return self._workspace.editor is not None and self._workspace.editor.changed_on_disk()

        Poller(self._app, lambda: has_changed() or None, lambda _: self._merge(), 0.5)

    def keep_unsaved(self) -> None:
        """From now on, unsaved work is on disk a moment after each change."""
        workspace = self._workspace
        Poller(
            self._app,
            workspace.keep_unsaved,
            lambda _: None,
            _KEEP_SECONDS,
            lambda: workspace.has_work_to_keep,
        )

    def switch_to(self, read: Callable[[], CaseEditor], then: Callable[[], object]) -> None:
        """Replaces the open cases with those that `read` returns, on another thread."""
        from llmtui.ui.widgets.dialogs import after_dialogs

        def use(editor: CaseEditor) -> None:
            self._workspace.editor, self._workspace.load_problem = editor, None
            self._workspace.changed()
            then()

        def opened(editor: CaseEditor) -> None:
            # While a large file is read, edits can be made, and a form can be opened on the old cases.
            after_dialogs(self._app, lambda: self.before_leaving(lambda: use(editor)))

        in_background(self._app, read, opened)

    def save(self, then: Callable[[], object] | None = None) -> None:
        editor = self._workspace.require_editor()
        self._write(editor.save, then)

    def undo(self) -> None:
        self._replayed(self._workspace.require_editor().undo(), "Undid", "undo")

    def redo(self) -> None:
        self._replayed(self._workspace.require_editor().redo(), "Redid", "redo")

    def before_leaving(self, leave: Callable[[], object]) -> None:
        """Calls `leave` once the user has saved or discarded any unsaved edits."""
        from llmtui.ui.widgets.dialogs import Choice

        def decided(choice: str) -> None:
            if choice == "s":
                self.save(leave)
            else:
                self._workspace.discarded = self._workspace.require_editor().cases
                leave()

        if self.unsaved:
            question = Choice("Unsaved edits", "Save your edits to the cases?", s="Save", d="Discard")
            question.ask(self._app, decided)
        else:
            leave()

    def _write(self, write: Callable[[], list[str]], then: Callable[[], object] | None) -> None:
        from llmtui.ui.widgets.dialogs import Prompt

        editor = self._workspace.require_editor()

        def elsewhere(name: str) -> None:
            self._write(lambda: editor.save_as(self._workspace.path_of(name)), then)

        try:
            notes = write() if editor.dirty else ["There is nothing to save."]
        except (LlmtuiError, OSError) as error:
            Prompt("Save elsewhere", f"{describe(error)}\nYour edits are still here.").ask(
                self._app, elsewhere
            )
            return
        finally:
            self._workspace.changed()
        self._app.notify("\n".join(notes) or f"Saved {self._workspace.cases_name()}")
        if then:
            then()

    def _merge(self) -> None:
        try:
            notes, problem = self._workspace.require_editor().refresh(), ""
        except (LlmtuiError, OSError) as error:
            notes, problem = [], describe(error)
        if notes or (problem and problem != self._disk_problem):
            self._app.notify(problem or "\n".join(notes), title="Changed on disk", severity="warning")
        self._disk_problem = problem
        self._workspace.changed()

    def _replayed(self, case_id: str | None, did: str, verb: str) -> None:
        self._app.notify(
            f"{did} a change to {case_id}." if case_id else f"There is nothing to {verb}.", timeout=2
        )
        self._workspace.changed()
