"""Edits cases in memory, with undo and a save that loses nothing. It has no user interface."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from llmtui.cases.editing.drafts import Draft, DraftError, complaints_about, draft_of
from llmtui.cases.editing.open_file import OpenFile
from llmtui.cases.editing.open_files import OpenFiles, free_id, is_bundled
from llmtui.cases.editing.row_text import Row, named_cells, rewritten
from llmtui.cases.model import COLUMN_NAMES, Case
from llmtui.core.errors import InputError
from llmtui.core.gc_pause import collector_paused
from llmtui.core.text import plural


class Change(NamedTuple):
    """A change to one file: each `new` row takes the place of an `old` one, or rows come or go as a block."""

    file: OpenFile
    old: list[Row]
    new: list[Row]
    position: int = 0

    def reversed(self) -> "Change":
        return self._replace(old=self.new, new=self.old)


# The changes that one undo takes back.
Step = list[Change]


class CaseEditor:
    """The cases of some files, open for editing.

    A method that fails raises an InputError or an OSError, and no edit is lost.
    """

    @collector_paused()
    def __init__(
        self, paths: Sequence[Path], *, new: Path | None = None, project: Path | None = None
    ) -> None:
        """Opens files and folders. `new` is a further file that the first save creates.

        `project`, by default the current folder, is where edited bundled cases are saved.
        """
        if new is not None and os.path.lexists(new):
            raise InputError(f"{new} already exists. Open it, or choose another name.")
        self._open_files = OpenFiles(paths, new)
        self._project = project or Path.cwd()
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self.cases: list[Case] = []
        """The cases in file order. Each change makes a new list, so callers can detect one with `is`."""
        self._by_id: dict[str, Case] = {}
        self._reindex()

    @classmethod
    def create(cls, path: Path) -> "CaseEditor":
        """Create a new case file at once, and return an editor for it."""
        editor = cls([], new=path)
        editor.save()
        return editor

    @property
    def paths(self) -> list[Path]:
        """The paths to give `load_cases` or a run. They change when the cases are saved elsewhere."""
        return self._open_files.paths

    @property
    def open_files(self) -> list[OpenFile]:
        return self._open_files.files

    @property
    def files(self) -> list[Path]:
        return [file.path for file in self._open_files.files]

    @property
    def bundled(self) -> bool:
        return any(map(is_bundled, self.files))

    @property
    def own_paths(self) -> list[Path]:
        return [path for path in self.paths if not is_bundled(path)]

    @property
    def dirty(self) -> bool:
        return any(file.dirty for file in self._open_files.files)

    def get(self, case_id: str) -> Case | None:
        return self._by_id.get(case_id)

    def row(self, case_id: str) -> Row:
        file, index = self._find(case_id)
        return file.rows[index]

    def draft(self, case_id: str) -> dict[str, str]:
        """Returns the text of each column of a case, as written in its file, to fill a form."""
        return dict.fromkeys(COLUMN_NAMES, "") | named_cells(self.row(case_id))

    def blank_draft(self) -> dict[str, str]:
        return draft_of(Case(self.free_id(self.cases[-1].id if self.cases else "001"), "Bash", "command", ""))

    def spelling_of(self, label: str) -> str:
        """Returns a label in the words of the file that new cases go to."""
        return self._open_files.files[-1].base.spelling_of(label)

    def free_id(self, wanted: str) -> str:
        return free_id(wanted, self._by_id)

    def check(self, draft: Draft, editing: str | None = None) -> dict[str, str]:
        """Returns a message for each invalid column. `editing` is the id of the case being replaced."""
        messages = complaints_about(draft)
        if (name := draft.get("id", "").strip()) in self._by_id and name != editing:
            messages["id"] = f"the id {name} is taken. {self.free_id(name)} is free."
        return messages

    def add(self, draft: Draft, after: str | None = None) -> Case:
        """Add a case below the case `after`, or else at the end of the last file."""
        file, index = (
            self._find(after) if after else (self._open_files.files[-1], len(self._open_files.files[-1].rows))
        )
        return self._insert(file, index + 1, [draft])[0]

    def add_all(self, drafts: Iterable[Draft], path: Path) -> list[Case]:
        """Add cases at the end of the open file `path`, as one step of undo."""
        [file] = (file for file in self._open_files.files if file.path.resolve() == path.resolve())
        return self._insert(file, len(file.rows), drafts)

    def keep(self, case: Case) -> Case:
        """Add a case that came from elsewhere. A mutation goes below its original."""
        # The tilde is replaced, or the case would take the id that the next run gives the mutation.
        name = self.free_id(case.id.replace("~", "-") if case.mutation else case.id)
        after = case.origin if case.origin in self._by_id else None
        file = self._find(after)[0] if after else self._open_files.files[-1]
        return self.add(draft_of(case._replace(id=name, label=file.base.spelling_of(case.label))), after)

    def duplicate(self, case_id: str) -> Case:
        file, index = self._find(case_id)
        copy = rewritten(file.rows[index], {("id", 0): self.free_id(case_id)})
        self._do(Change(file, [], [copy], index + 1))
        return copy.case

    def edit(self, case_id: str, draft: Draft) -> Case:
        """Change a case. Columns that the draft leaves out stay as they are."""
        file, index = self._find(case_id)
        old = file.rows[index]
        if messages := self.check({**named_cells(old), **draft}, case_id):
            raise DraftError(messages)
        new = rewritten(old, {(name, 0): text for name, text in draft.items()})
        if new is not old:
            self._do(Change(file, [old], [new]))
        return new.case

    def relabel(self, case_id: str, label: str) -> Case:
        """Set a case's label, spelled as its file spells labels. An empty label removes it."""
        try:
            spelled = self._find(case_id)[0].base.spelling_of(label)
        except ValueError as error:
            raise DraftError({"expected_class": str(error)}) from error
        return self.edit(case_id, {"expected_class": spelled})

    @collector_paused()
    def relabelling(self, labels: Mapping[str, str]) -> Step:
        """Returns the step that gives these cases these labels. It changes nothing, so any thread may ask."""
        step = []
        for file in self._open_files.files:
            spelled = {label: file.base.spelling_of(label) for label in set(labels.values())}
            chosen = (row for row in file.rows if row.case.id in labels)
            pairs = (
                (row, rewritten(row, {("expected_class", 0): spelled[labels[row.case.id]]})) for row in chosen
            )
            if changed := [(old, new) for old, new in pairs if new is not old]:
                step.append(Change(file, [old for old, _ in changed], [new for _, new in changed]))
        return step

    def take(self, step: Step) -> None:
        """Makes the changes of `relabelling`, unless one of their cases has changed since."""
        for change in step:
            if change.file not in self.open_files or any(self.get(r.case.id) != r.case for r in change.old):
                raise InputError("The cases changed meanwhile, so none was labelled. Press the key again.")
        if step:
            self._do(*step)

    def delete(self, case_id: str) -> None:
        file, index = self._find(case_id)
        self._do(Change(file, [file.rows[index]], [], index))

    def undo(self) -> str | None:
        """Undo the last change, even a saved one. Returns the case's id, the number of cases, or None."""
        return self._replay(self._done, self._undone)

    def redo(self) -> str | None:
        return self._replay(self._undone, self._done)

    def changed_on_disk(self) -> bool:
        """True if a case file was changed, added or removed. It reads no file, so it is cheap to poll."""
        return self._open_files.changed_on_disk()

    @collector_paused()
    def refresh(self) -> list[str]:
        """Merges in what has changed on disk, and keeps unsaved edits. Returns notes for the user."""
        try:
            self._open_files.refresh()
        finally:
            self._catch_up()
        return self._take_notes()

    def also_open(self, path: Path) -> list[str]:
        """Opens one more file, unless it is among the open ones. Returns notes for the user."""
        notes = self.refresh()
        if path.resolve() not in map(Path.resolve, self.files):
            self.paths.append(path)
        return notes + self.refresh()

    def copy_bundled(self) -> list[str]:
        """Saves the bundled cases in the project, and goes on with that copy. Returns notes for the user."""
        self._open_files.leave_the_bundle(self._project)
        return self.save()

    @collector_paused()
    def save(self) -> list[str]:
        """Merges, then writes each file that has changed. Returns notes for the user."""
        try:
            self._open_files.save(self._project)
        finally:
            self._catch_up()
        return self._take_notes()

    def save_as(self, target: Path) -> list[str]:
        """Save to a new file, or a new folder for several files, and go on editing there.

        This is the way to keep the edits when `save` fails.
        """
        if os.path.lexists(target):
            raise InputError(f"{target} already exists. Choose another name.")
        self._open_files.move(self._open_files.files, target)
        return self.save()

    def _find(self, case_id: str) -> tuple[OpenFile, int]:
        if case_id not in self._by_id:
            raise InputError(f"There is no case {case_id} any more.")
        index, files = self.cases.index(self._by_id[case_id]), iter(self._open_files.files)
        while index >= len((file := next(files)).rows):
            index -= len(file.rows)
        return file, index

    def _insert(self, file: OpenFile, index: int, drafts: Iterable[Draft]) -> list[Case]:
        blank = Row(Case("", "", "", "", file=str(file.path)), "", file.base.layout)
        rows: dict[str, Row] = {}
        for draft in drafts:
            if (name := draft.get("id", "").strip()) in self._by_id or name in rows:
                raise DraftError(self.check(draft) or {"id": f"the id {name} is given twice."})
            rows[name] = rewritten(blank, {(column, 0): text for column, text in draft.items()})
        if rows:
            self._do(Change(file, [], list(rows.values()), index))
        return [row.case for row in rows.values()]

    def _do(self, *step: Change) -> None:
        for change in step:
            self._apply(change)
        self._done.append(list(step))
        self._undone.clear()

    def _replay(self, source: list[Step], target: list[Step]) -> str | None:
        if not source:
            return None
        target.append(step := [change.reversed() for change in source.pop()])
        for change in step:
            self._apply(change)
        rows = [row for change in step for row in change.new or change.old]
        return plural(len(rows), "case") if rows[1:] else rows[0].case.id

    def _apply(self, change: Change) -> None:
        rows, files = change.file.rows, self._open_files.files
        if len(change.old) == len(change.new) > 1:
            new = {row.case.id: row for row in change.new}
            change.file.rows = [new.get(row.case.id, row) for row in rows]
            self._reindex()
            return
        start = self._find(change.old[0].case.id)[1] if change.old else min(change.position, len(rows))
        change.file.rows = rows[:start] + change.new + rows[start + len(change.old) :]
        start += sum(len(file.rows) for file in files[: files.index(change.file)])
        added = [row.case for row in change.new]
        self.cases = self.cases[:start] + added + self.cases[start + len(change.old) :]
        for row in change.old:
            del self._by_id[row.case.id]
        self._by_id.update((case.id, case) for case in added)

    def _reindex(self) -> None:
        cases = [row.case for file in self._open_files.files for row in file.rows]
        if cases != self.cases:
            self.cases, self._by_id = cases, {case.id: case for case in cases}

    def _catch_up(self) -> None:
        """Re-index after a merge, and drop the undo steps that would revert someone else's change."""
        changed, files = self._open_files.changed_ids, self._open_files.files
        before = self.cases
        self._reindex()
        reindexed = self.cases is not before

        def is_stale(change: Change) -> bool:
            rows = change.old + change.new
            # Rows that were added together are undone as one block, and a merge may have separated them.
            is_block = abs(len(change.old) - len(change.new)) > 1
            scattered = is_block and reindexed and [case.id for case in before] != list(self._by_id)
            return scattered or change.file not in files or any(row.case.id in changed for row in rows)

        for steps in (self._done, self._undone):
            stale = (index for index, step in enumerate(steps) if any(map(is_stale, step)))
            del steps[: max(stale, default=-1) + 1]
        changed.clear()

    def _take_notes(self) -> list[str]:
        notes, self._open_files.notes = self._open_files.notes, []
        return notes
