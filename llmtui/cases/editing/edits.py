"""An edit that knows what it started from, so that it can be merged however late it is applied.

A form's edit waits while the form is open, and an unsaved one may wait for the next start of the app.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from llmtui.cases.editing.drafts import Draft, DraftError
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.editing.merge import cell_by_cell, conflict_note
from llmtui.cases.editing.row_text import Row, cells_of, named_cells, rewritten
from llmtui.cases.model import Case


class Edit(NamedTuple):
    before: Draft
    """The whole case when the edit began. Empty for a new case."""
    after: Draft
    """The whole case as it is wanted. Empty for a deletion."""
    file: str = ""
    below: str = ""
    """The id of the case that a new one should follow."""

    @property
    def name(self) -> str:
        return (self.before or self.after).get("id", "").strip()

    def changed(self, changes: Draft) -> "Edit":
        return self._replace(after={**self.after, **changes})


class Applied(NamedTuple):
    case: Case | None
    """The case that now holds the edit, if there is one."""
    note: str = ""
    """What was kept, if someone else changed the case meanwhile."""


def begin_edit(editor: CaseEditor, case_id: str) -> Edit:
    """Returns an edit of the case that changes nothing yet."""
    draft = editor.draft(case_id)
    return Edit(draft, draft, str(Path(editor.row(case_id).case.file).absolute()))


def complaints_against(editor: CaseEditor, edit: Edit) -> dict[str, str]:
    return editor.check(edit.after, edit.name if edit.before else None)


def apply_edit(editor: CaseEditor, edit: Edit) -> Applied:
    """Applies an edit by the rules of `merge`, keeping whatever has happened to its case since it began."""
    name, current = edit.name, editor.get(edit.name)
    if _filled(edit.before) == _filled(edit.after):
        return Applied(current)
    if current is None:
        if not edit.after:
            return Applied(None)
        note = f"Case {name} was deleted on disk and edited here. It is kept." if edit.before else ""
        return Applied(_add(editor, edit, edit.below), note)
    theirs = editor.row(name)
    if not edit.after:
        if named_cells(theirs) != _filled(edit.before):
            return Applied(current, f"Case {name} was deleted here and edited on disk. It is kept.")
        editor.delete(name)
        return Applied(None)
    if named_cells(theirs) == _filled(edit.after):
        return Applied(current)
    base, ours = _holding(theirs, edit.before or edit.after), _holding(theirs, edit.after)
    if edit.before and (joined := cell_by_cell(base, ours, theirs)):
        return Applied(editor.edit(name, dict.fromkeys(named_cells(theirs), "") | named_cells(joined)))
    copy = _add(editor, edit, name)
    return Applied(copy, conflict_note(name, copy.id))


def unsaved_edits(editor: CaseEditor) -> Iterator[Edit]:
    """Yields the edits that would turn the files, as they were last read or saved, into the open cases."""
    for file in editor.open_files:
        rows, saved, path = file.rows, file.base.rows, str(file.path.absolute())
        if rows is saved:
            continue
        left, below = {row.case.id: row for row in saved}, ""
        for row in rows:
            old = left.pop(row.case.id, None)
            if old is not row and (old is None or cells_of(old) != cells_of(row)):
                yield Edit(named_cells(old) if old else {}, named_cells(row), path, below)
            below = row.case.id
        yield from (Edit(named_cells(row), {}, path) for row in left.values())


def _filled(draft: Draft) -> dict[str, str]:
    return {column: text for column, text in draft.items() if text}


def _holding(row: Row, draft: Draft) -> Row:
    """Returns a row in the format of `row`, with the cells of `draft` and no others."""
    cells = {**dict.fromkeys(named_cells(row), ""), **draft}
    return rewritten(row, {(column, 0): text for column, text in cells.items()})


def _add(editor: CaseEditor, edit: Edit, below: str) -> Case:
    draft = dict(edit.after)
    if editor.get(name := draft.get("id", "").strip()):
        draft["id"] = editor.free_id(f"{name}-mine")
    if messages := editor.check(draft):
        raise DraftError(messages)
    if editor.get(below):
        return editor.add(draft, below)
    file = next((path for path in editor.files if str(path.absolute()) == edit.file), editor.files[-1])
    return editor.add_all([draft], file)[0]
