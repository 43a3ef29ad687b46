"""A case file that is open for editing: its rows now, and the version on disk that they started from."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import compress
from operator import is_not
from pathlib import Path

from llmtui.cases.editing.file_version import FileVersion
from llmtui.cases.editing.row_text import Row
from llmtui.cases.reading.csv_layout import MAX_FILE_BYTES
from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited, write_atomic

Stamp = tuple[int, ...] | None


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class OpenFile:
    def __init__(self, base: FileVersion, stamp: Stamp) -> None:
        self.base = base
        self.stamp = stamp
        """The file's stamp when it was last checked, or None if the file does not exist."""
        self.rows: list[Row] = base.rows
        """The current rows. Each change replaces the list, and never alters it in place."""
        self.is_new = stamp is None
        """True if the file is not on disk, so that it needs saving even without an edit."""

    @classmethod
    def read(cls, path: Path) -> "OpenFile":
        stamp = stamp_of(path)  # taken first, so that a write during the read shows as a change
        return cls(FileVersion.parse(read_limited(path, MAX_FILE_BYTES), path), stamp)

    @property
    def path(self) -> Path:
        return self.base.path

    @property
    def dirty(self) -> bool:
        rows, saved = self.rows, self.base.rows
        if self.is_new or len(rows) != len(saved):
            return True
        replaced = compress(range(len(rows)), map(is_not, rows, saved)) if rows is not saved else ()
        return any(rows[index].text.rstrip("\r\n") != saved[index].text.rstrip("\r\n") for index in replaced)

    def newer_version(self) -> FileVersion | None:
        """Returns the version on disk if it differs from `base`, or else None. Raises for a broken file."""
        self.stamp = stamp_of(self.path)
        self.is_new = self.stamp is None
        if self.is_new or hash(data := read_limited(self.path, MAX_FILE_BYTES)) == self.base.checksum:
            return None
        return FileVersion.parse(data, self.path)

    def write(self) -> bool:
        """Save atomically. Returns False, and writes nothing, if the file changed since the last check."""
        saved, data = self.base.holding(self.rows)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{self.path} would pass the limit of {MAX_FILE_BYTES // MB} MB. Split it.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with _locked(self.path.resolve().parent):
            if stamp_of(self.path) != self.stamp:
                return False
            write_atomic(self.path, data)
            self.stamp = stamp_of(self.path)
        self.base, self.rows, self.is_new = saved, saved.rows, False
        return True


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make llmtui processes save in turn. The lock is on the folder, since a save replaces the file."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
