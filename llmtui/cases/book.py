"""Cases that are open for editing, with undo, and a save that loses nothing. It knows no user interface."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from llmtui.cases.bulk import collector_paused
from llmtui.cases.drafts import Draft, DraftError, complaints_about, draft_of
from llmtui.cases.model import Case
from llmtui.cases.open_file import OpenFile
from llmtui.cases.row_text import Row, named_cells, rewritten
from llmtui.cases.sheet import COLUMNS
from llmtui.cases.shelf import Shelf, free_id, is_bundled
from llmtui.core.errors import InputError


class Step(NamedTuple):
    """One change: `new` takes the place of `old`, or goes in at `position` if there is no `old`."""

    file: OpenFile
    old: list[Row]
    new: list[Row]
    position: int = 0

    def reversed(self) -> "Step":
        return self._replace(old=self.new, new=self.old)


class CaseBook:
    """Every method that can fail raises an InputError or an OSError, and has then lost nothing."""

    @collector_paused()
    def __init__(
        self, paths: Sequence[Path], *, new: Path | None = None, project: Path | None = None
    ) -> None:
        """Opens files and folders. `new` is a further file that the first save creates.

        `project`, by default the current folder, is where edited bundled cases are saved.
        """
        if new is not None and os.path.lexists(new):
            raise InputError(f"{new} already exists. Open it, or choose another name.")
        self._shelf = Shelf(paths, new)
        self._project = project or Path.cwd()
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self.cases: list[Case] = []
        """In file order. A new list after each change, so that `is` tells whether there was one."""
        self._by_id: dict[str, Case] = {}
        self._reindex()

    @classmethod
    def create(cls, path: Path) -> "CaseBook":
        """A book of one new file, which is written at once."""
        book = cls([], new=path)
        book.save()
        return book

    @property
    def paths(self) -> list[Path]:
        """What to give `load_cases` or a run. It changes when the cases are saved elsewhere."""
        return self._shelf.paths

    @property
    def files(self) -> list[Path]:
        return [file.path for file in self._shelf.files]

    @property
    def bundled(self) -> bool:
        return any(map(is_bundled, self.files))

    @property
    def dirty(self) -> bool:
        return any(file.dirty for file in self._shelf.files)

    def get(self, case_id: str) -> Case | None:
        return self._by_id.get(case_id)

    def draft(self, case_id: str) -> dict[str, str]:
        """A case's columns as its file spells them, for a form."""
        file, index = self._find(case_id)
        cells = named_cells(file.rows[index])
        return {name: cells.get(name, "") for name in COLUMNS}

    def blank_draft(self) -> dict[str, str]:
        return draft_of(Case(self.free_id(self.cases[-1].id if self.cases else "001"), "Bash", "command", ""))

    def free_id(self, wanted: str) -> str:
        return free_id(wanted, self._by_id)

    def check(self, draft: Draft, editing: str | None = None) -> dict[str, str]:
        """A message for each wrong column. `editing` is the id of the case that the draft replaces."""
        messages = complaints_about(draft)
        if (name := draft.get("id", "").strip()) in self._by_id and name != editing:
            messages["id"] = f"the id {name} is taken. {self.free_id(name)} is free."
        return messages

    def add(self, draft: Draft, after: str | None = None) -> Case:
        """Below the case `after`, or at the end of the last file."""
        file, index = self._find(after) if after else (self._shelf.files[-1], len(self._shelf.files[-1].rows))
        return self._insert(file, index + 1, [draft])[0]

    def add_all(self, drafts: Iterable[Draft], path: Path) -> list[Case]:
        """At the end of one of the book's files, as one step."""
        [file] = (file for file in self._shelf.files if file.path.resolve() == path.resolve())
        return self._insert(file, len(file.rows), drafts)

    def keep(self, case: Case) -> Case:
        """Adds a case from elsewhere. A mutation goes below its original."""
        # With its tilde it would take the id that the next run gives the mutation itself.
        name = self.free_id(case.id.replace("~", "-") if case.mutation else case.id)
        after = case.origin if case.origin in self._by_id else None
        file = self._find(after)[0] if after else self._shelf.files[-1]
        return self.add(draft_of(case._replace(id=name, label=file.base.spelling_of(case.label))), after)

    def duplicate(self, case_id: str) -> Case:
        file, index = self._find(case_id)
        copy = rewritten(file.rows[index], {("id", 0): self.free_id(case_id)})
        self._do(Step(file, [], [copy], index + 1))
        return copy.case

    def edit(self, case_id: str, draft: Draft) -> Case:
        """Columns that the draft leaves out stay as they are."""
        file, index = self._find(case_id)
        old = file.rows[index]
        if messages := self.check({**named_cells(old), **draft}, case_id):
            raise DraftError(messages)
        new = rewritten(old, {(name, 0): text for name, text in draft.items()})
        if new is not old:
            self._do(Step(file, [old], [new]))
        return new.case

    def relabel(self, case_id: str, label: str) -> Case:
        """Writes the label in the file's own spelling. An empty one takes the label away."""
        try:
            spelled = self._find(case_id)[0].base.spelling_of(label)
        except ValueError as error:
            raise DraftError({"expected_class": str(error)}) from error
        return self.edit(case_id, {"expected_class": spelled})

    def delete(self, case_id: str) -> None:
        file, index = self._find(case_id)
        self._do(Step(file, [file.rows[index]], [], index))

    def undo(self) -> str | None:
        """The id of the case that changed, or None if there was nothing to undo. It works across saves."""
        return self._replay(self._done, self._undone)

    def redo(self) -> str | None:
        return self._replay(self._undone, self._done)

    def changed_on_disk(self) -> bool:
        """Cheap enough to poll: it reads no file."""
        return self._shelf.changed_on_disk()

    @collector_paused()
    def refresh(self) -> list[str]:
        """Merges in what has changed on disk, and keeps unsaved edits. Returns notes for the user."""
        try:
            self._shelf.refresh()
        finally:
            self._catch_up()
        return self._take_notes()

    @collector_paused()
    def save(self) -> list[str]:
        """Merges, then writes each file that has changed. Returns notes for the user."""
        try:
            self._shelf.save(self._project)
        finally:
            self._catch_up()
        return self._take_notes()

    def save_as(self, target: Path) -> list[str]:
        """Goes on in a new file, or a new folder if there are several: the way out when a save fails."""
        if os.path.lexists(target):
            raise InputError(f"{target} already exists. Choose another name.")
        self._shelf.move(self._shelf.files, target)
        return self.save()

    def _find(self, case_id: str) -> tuple[OpenFile, int]:
        if case_id not in self._by_id:
            raise InputError(f"There is no case {case_id} any more.")
        index, files = self.cases.index(self._by_id[case_id]), iter(self._shelf.files)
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
            self._do(Step(file, [], list(rows.values()), index))
        return [row.case for row in rows.values()]

    def _do(self, step: Step) -> None:
        self._apply(step)
        self._done.append(step)
        self._undone.clear()

    def _replay(self, source: list[Step], target: list[Step]) -> str | None:
        if not source:
            return None
        target.append(step := source.pop().reversed())
        self._apply(step)
        return (step.new or step.old)[0].case.id

    def _apply(self, step: Step) -> None:
        rows, files = step.file.rows, self._shelf.files
        start = self._find(step.old[0].case.id)[1] if step.old else min(step.position, len(rows))
        step.file.rows = rows[:start] + step.new + rows[start + len(step.old) :]
        start += sum(len(file.rows) for file in files[: files.index(step.file)])
        added = [row.case for row in step.new]
        self.cases = self.cases[:start] + added + self.cases[start + len(step.old) :]
        for row in step.old:
            del self._by_id[row.case.id]
        self._by_id.update((case.id, case) for case in added)

    def _reindex(self) -> None:
        cases = [row.case for file in self._shelf.files for row in file.rows]
        if cases != self.cases:
            self.cases, self._by_id = cases, {case.id: case for case in cases}

    def _catch_up(self) -> None:
        """An undo must never take back what someone else wrote, so history ends at such a case."""
        changed, files = self._shelf.changed_ids, self._shelf.files
        before = self.cases
        self._reindex()
        reindexed = self.cases is not before

        def is_stale(step: Step) -> bool:
            rows = step.old + step.new
            # Many rows are taken out as one block, which they may no longer be.
            is_block = max(len(step.old), len(step.new)) > 1
            scattered = is_block and reindexed and [case.id for case in before] != list(self._by_id)
            return scattered or step.file not in files or any(row.case.id in changed for row in rows)

        for steps in (self._done, self._undone):
            del steps[: max((index for index, step in enumerate(steps) if is_stale(step)), default=-1) + 1]
        changed.clear()

    def _take_notes(self) -> list[str]:
        notes, self._shelf.notes = self._shelf.notes, []
        return notes
