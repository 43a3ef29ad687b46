"""The files that a case editor has open: merges what others wrote to them, saves them and copies them."""

import os
import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from llmtui.cases.editing.file_version import FileVersion
from llmtui.cases.editing.merge import merge
from llmtui.cases.editing.open_file import OpenFile, stamp_of
from llmtui.cases.editing.row_text import rewritten
from llmtui.cases.problems import CaseFileError, Problem
from llmtui.cases.reading.load import bundled_folder, duplicate_ids, find_files, problems_of
from llmtui.core.errors import InputError

MAX_SAVE_ATTEMPTS = 20


def free_id(wanted: str, taken: Container[str]) -> str:
    """Returns `wanted` if it is free, or else the next free id: 007 gives 008, and rm gives rm-2."""
    if wanted not in taken:
        return wanted
    found = re.fullmatch(r"(?s)(.*?)([0-9]{1,18})", wanted)
    stem, digits = found.groups() if found else (f"{wanted}-", "1")
    candidates = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return next(name for name in candidates if name not in taken)


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(bundled_folder())


class OpenFiles:
    def __init__(self, paths: Sequence[Path], new: Path | None) -> None:
        self.paths = list(paths)
        self.files: list[OpenFile] = []
        self.notes: list[str] = []
        """Messages for the user. Whoever reads them empties the list."""
        self.changed_ids: set[str] = set()
        """The ids of the cases that others have changed. Whoever reads them empties the set."""
        problems: list[Problem] = []
        self._listed = find_files(paths)
        for path in self._listed:
            try:
                self.files.append(OpenFile.read(path))
            except InputError as error:
                problems += problems_of(error, path)
        if problems := problems + duplicate_ids([row.case for file in self.files for row in file.rows]):
            raise CaseFileError(problems)
        if new is not None:
            self.files.append(OpenFile(FileVersion.empty(new), None))
            self.paths += [] if any(path.is_dir() and new.parent == path for path in paths) else [new]

    def changed_on_disk(self) -> bool:
        return any(stamp_of(file.path) != file.stamp for file in self.files) or self._list() != self._listed

    def refresh(self) -> None:
        """Merge in what others have written. If that cannot be read, raise and change no row."""
        self._listed = self._list()
        known = {file.path.resolve() for file in self.files}
        for file in self.files:
            file.stamp = stamp_of(file.path)  # so that a broken file is reported once, not at every poll
        added = [OpenFile.read(path) for path in self._listed if path.resolve() not in known]
        newer = {file: version for file in self.files if (version := file.newer_version())}
        # A file that was removed from disk is closed, unless it has edits or is the only one.
        files = [
            file
            for file in self.files + added
            if not (file.is_new and file.rows and file.rows is file.base.rows)
        ]
        if not newer and files in ([], self.files):
            return
        on_disk = [row.case for file in files if not file.is_new for row in newer.get(file, file.base).rows]
        if problems := duplicate_ids(on_disk):
            raise CaseFileError(problems)
        self.changed_ids.update(row.case.id for file in self.files if file not in files for row in file.rows)
        self.files = files
        owners = {case.id: case.file for case in on_disk}
        taken = {*owners, *(row.case.id for file in files for row in file.rows)}
        for file in files:
            self._merge(file, newer.get(file), owners, taken)

    def save(self, project: Path) -> None:
        if any(file.dirty and is_bundled(file.path) for file in self.files) and not is_bundled(project):
            self.leave_the_bundle(project)
        for _ in range(MAX_SAVE_ATTEMPTS):
            self.refresh()
            if all(self._write(file) for file in self.files if file.dirty):
                return
        raise InputError("Another program keeps changing the case file. Nothing is lost: save again.")

    def move(self, files: Sequence[OpenFile], target: Path) -> None:
        """Set where the files will be saved: as `target`, or inside it if there are several."""
        root = os.path.commonpath([file.path.resolve() for file in files])
        for file in files:
            file.base = replace(file.base, path=target / file.path.resolve().relative_to(root))
            # Copy the rows, or `refresh` would take this for an unedited file that someone removed.
            file.rows, file.stamp, file.is_new = list(file.rows), None, True
        self.paths = [target, *(file.path for file in self.files if file not in files)]

    def _list(self) -> list[Path]:
        with suppress(InputError, OSError):
            return find_files([path for path in self.paths if path.exists()])
        return []

    def _merge(
        self, file: OpenFile, newer: FileVersion | None, owners: dict[str, str], taken: set[str]
    ) -> None:
        def claim(wanted: str) -> str:
            taken.add(name := free_id(wanted, taken))
            return name

        if newer is not None:
            merged = merge(file.base.rows, file.rows, newer.rows, claim)
            file.base, file.rows = newer, newer.rows if merged.rows == newer.rows else merged.rows
            self.notes += merged.notes
            self.changed_ids |= merged.changed_on_disk
        # An id that we gave a new case may since have been used in another file.
        held = {row.case.id for other in self.files if other is not file for row in other.rows}
        for index, row in enumerate(file.rows):
            if (name := row.case.id) in held and owners.get(name) != str(file.path):
                renamed = rewritten(row, {("id", 0): claim(f"{name}-mine")})
                file.rows = [*file.rows[:index], renamed, *file.rows[index + 1 :]]
                self.notes.append(f"Another file now has a case {name}. Yours is now {renamed.case.id}.")
                self.changed_ids.add(name)

    def _write(self, file: OpenFile) -> bool:
        encoding = file.base.encoding
        if not file.write():
            return False
        if file.base.encoding != encoding:
            self.notes.append(f"{file.path} is now UTF-8, since Windows-1252 could not hold the new text.")
        self._listed = self._list()
        return True

    def leave_the_bundle(self, project: Path) -> None:
        files = [file for file in self.files if is_bundled(file.path)]
        suffix = files[0].path.suffix if len(files) == 1 else ""
        names = (project / f"cases{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
        self.move(files, target := next(name for name in names if not os.path.lexists(name)))
        self.notes.append(f"The bundled cases stay as they are. Your copy is {target}.")
