"""Editing a case in the user's own editor."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from llmtui.cases.editing.drafts import DraftError, draft_from_text, draft_to_text
from llmtui.cases.editing.edits import Edit, begin_edit, complaints_against
from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.core.files import write_atomic
from llmtui.core.text import decode
from llmtui.ui.external import run_editor
from llmtui.ui.unsaved import Piece
from llmtui.ui.widgets.case_form import apply_typed
from llmtui.ui.workspace import Workspace


def edit_outside(app: App[Any], workspace: Workspace, name: str, then: Callable[[Case], object]) -> None:
    """Opens the case in the editor, or else the text that an earlier try at this case has left."""
    editor, unsaved = workspace.require_editor(), workspace.unsaved
    edit = begin_edit(editor, name)
    for piece in unsaved.left_behind():
        if (
            piece.kind == "editor"
            and (old := Edit(*piece.about["edit"])).name == name
            and old.file == edit.file
        ):
            unsaved.claim(piece)
            break
    else:
        unsaved.hold(piece := unsaved.new("editor", editor.paths, edit=edit))
    resume_outside(app, workspace, piece, then)


def resume_outside(app: App[Any], workspace: Workspace, piece: Piece, then: Callable[[Case], object]) -> None:
    edit = Edit(*piece.about["edit"])
    untouched = draft_to_text(edit.after).encode()
    workspace.keep_unsaved()
    if not piece.text_file.exists():
        write_atomic(piece.text_file, untouched, private=True)
    try:
        run_editor(app, piece.text_file)
        edit = edit.changed(draft_from_text(decode(piece.text_file.read_bytes(), piece.text_file).text))
        if messages := complaints_against(workspace.require_editor(), edit):
            raise DraftError(messages)
        apply_typed(app, workspace, edit, then)
    except (InputError, OSError) as error:
        # An editor that loses its terminal leaves what was not saved in a file of its own, beside ours.
        written = piece.folder.glob(f"*{piece.text_file.name}*")
        if all(path == piece.text_file and path.read_bytes() == untouched for path in written):
            piece.drop()
            raise
        workspace.unsaved.leave(piece)
        raise InputError(f"{error}\nPress Ctrl+E to correct your text, or U to discard it.") from error
    piece.drop()
