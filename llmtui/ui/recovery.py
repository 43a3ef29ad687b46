"""Offers the work that was left unsaved in this project, one piece at a time."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.cases.editing.drafts import VALUE
from llmtui.cases.editing.edits import Edit, apply_edit
from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.core.text import one_line, plural
from llmtui.ui.unsaved import Piece
from llmtui.ui.widgets.dialogs import Choice, Prompt, after_dialogs

if TYPE_CHECKING:
    from llmtui.ui.app import Workbench


class Recovery:
    def __init__(self, app: Workbench) -> None:
        self._app = app
        self._workspace = app.workspace
        self._unsaved = app.workspace.unsaved

    def offer(self, passed: frozenset[Path] = frozenset()) -> bool:
        """Offers the first piece whose folder is not in `passed`. Returns False if there is none."""
        pieces = [piece for piece in self._unsaved.left_behind() if piece.folder not in passed]
        if not pieces:
            return False
        piece = pieces[0]

        def offer_next() -> None:
            after_dialogs(self._app, lambda: self.offer(passed | {piece.folder}))

        def decided(answer: str) -> None:
            if answer == "D":
                self._unsaved.claim(piece)
                piece.drop()
            if answer == "y":
                self._with_its_cases(piece, lambda: self._restore(piece), offer_next)
            elif answer == "c":
                self._take_copy(piece, offer_next)
            else:
                offer_next()

        # Keys that were typed ahead land here, so the one that loses work is a capital that no tab uses.
        answers = {"y": "Restore"} if piece.kind != "copy" else {}
        answers |= {"c": "Open the copy"} if piece.copy.exists() else {}
        title = "Unsaved work" + (f" · {len(pieces) - 1:,} more after this" if pieces[1:] else "")
        Choice(title, self._describe(piece), **answers, l="Later", D="Discard").ask(self._app, decided)
        return True

    def _describe(self, piece: Piece) -> str:
        about, name_of = piece.about, self._workspace.name_of
        cases = ", ".join(name_of(Path(path)) for path in about.get("paths", ()))
        match piece.kind:
            case "edits":
                names = [Edit(*edit).name for edit in about["edits"]]
                what, sample = f"{plural(len(names), 'edit')} to {cases}", ", ".join(names)
            case "form" | "editor":
                edit, typed = Edit(*about["edit"]), about.get("typed", {})
                case = f"case {edit.name}" if edit.before else "a new case"
                what = f"Text for {case} of {cases}, from {'its form' if typed else 'your editor'}"
                sample = typed.get(VALUE) or " · ".join(typed.values()) or name_of(piece.text_file)
            case "options":
                what, sample = "Text in the form of run options", " · ".join(about["typed"].values())
            case _:
                what = "A copy of cases with edits that could not be saved, perhaps of another project"
                sample = name_of(piece.copy)
        when = f"It is from {clock.local(piece.began)}. Later, U offers it again."
        return f"{what}:\n\n{one_line(sample, 130)}\n\n{when}"

    def _with_its_cases(
        self, piece: Piece, restore: Callable[[], object], then: Callable[[], object]
    ) -> None:
        """Calls `restore` once the piece's cases are open. If their files are gone, any open cases do."""

        def ready() -> None:
            restore()
            then()

        editor = self._workspace.editor
        paths = [path for path in map(Path, piece.about["paths"]) if path.exists()]
        if not paths or (editor and paths == [path.absolute() for path in editor.paths]):
            ready()
        else:
            self._app.saving.switch_to(lambda: self._workspace.read_cases(paths), ready)

    def _restore(self, piece: Piece) -> None:
        from llmtui.ui.cases.outside_editor import resume_outside
        from llmtui.ui.run.options_form import OptionsForm
        from llmtui.ui.run.tab import RunTab
        from llmtui.ui.widgets.case_form import CaseForm

        app, workspace = self._app, self._workspace
        workspace.require_editor()
        self._unsaved.claim(piece)
        if piece.kind == "edits":
            self._restore_edits(piece)
        elif piece.kind == "form":
            app.push_screen(CaseForm(workspace, piece, lambda _: workspace.changed()))
        elif piece.kind == "editor":
            resume_outside(app, workspace, piece, lambda _: workspace.changed())
        elif isinstance(tab := app.tabs["run"], RunTab):
            OptionsForm(workspace, piece).ask(app, tab.launcher.run_with)

    def _restore_edits(self, piece: Piece) -> None:
        editor, edits = self._workspace.require_editor(), piece.about["edits"]
        try:
            notes = [note for edit in edits if (note := apply_edit(editor, Edit(*edit)).note)]
        except InputError:
            self._unsaved.leave(piece)
            raise
        finally:
            self._workspace.changed()
        piece.drop()
        done = f"Restored {plural(len(edits), 'edit')}. Ctrl+S saves."
        self._app.notify("\n".join([done, *notes]), severity="warning" if notes else "information")

    def _take_copy(self, piece: Piece, then: Callable[[], object]) -> None:
        workspace = self._workspace

        def named(name: str) -> None:
            if os.path.lexists(target := workspace.path_of(name)):
                ask(f"{name} already exists. Choose another name.")
                return
            self._unsaved.claim(piece)
            try:
                shutil.move(piece.copy, target)
            except OSError:
                self._unsaved.leave(piece)
                raise
            piece.drop()
            self._app.notify(f"The copy is now {workspace.name_of(target)}.")
            self._app.saving.switch_to(lambda: workspace.read_cases([target]), then)

        def ask(question: str) -> None:
            name = "rescued" if piece.copy.is_dir() else "rescued.csv"
            Prompt("Open the copy", question, name).ask(self._app, named)

        ask("The name that it gets in this project")
