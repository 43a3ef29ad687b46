"""Reads another tool's SQLite file, without creating, locking or changing anything beside it.

Even in read-only mode, SQLite writes a `-shm` file next to a database that has a write-ahead log. So a file
that is whole is opened as immutable, and one with a log or a journal is read from a copy.
"""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

from llmtui.core.errors import InputError, describe
from llmtui.core.files import MB

MAX_COPY_BYTES = 4_000 * MB
MAX_SECONDS = 20

_ATTEMPTS = 3
_STEPS_BETWEEN_CHECKS = 100_000

T = TypeVar("T")


def parts_of_database(path: Path) -> list[str]:
    """Returns the files that can hold a database's content, whether or not they exist."""
    real = os.path.realpath(path)
    return [real, f"{real}-wal", f"{real}-journal"]


def written_at(path: Path) -> float:
    """Returns when a database was last written to, in seconds since the epoch."""
    return max((modified for _, modified, _ in _states(path).values()), default=0) / 1e9


def read_database(path: Path, read: Callable[[sqlite3.Connection], T], *, with_log: bool = True) -> T:
    """Returns what `read` makes of the database at one moment, or raises an InputError that says why not."""
    for _ in range(_ATTEMPTS):
        before = _states(path)
        try:
            if not os.path.isfile(path):
                raise ValueError("it is not a file")
            found = _read(path, before if with_log else {}, read)
            if _states(path) == before:
                return found
        except (sqlite3.Error, OSError, ValueError, OverflowError) as error:
            if _states(path) == before:
                raise InputError(describe(error)) from error
    raise InputError("it is being written")


def _states(path: Path) -> dict[str, tuple[int, int, int]]:
    """Returns the size, mtime and inode of each part that holds anything."""
    states = {}
    for part in parts_of_database(path):
        try:
            found = os.stat(part)
        except OSError:
            continue
        if found.st_size:
            states[part] = found.st_size, found.st_mtime_ns, found.st_ino
    return states


def _read(path: Path, parts: dict[str, tuple[int, int, int]], read: Callable[[sqlite3.Connection], T]) -> T:
    with ExitStack() as stack:
        address = f"{path.absolute().as_uri()}?immutable=1"
        if len(parts) > 1:
            import shutil
            import tempfile

            if sum(size for size, *_ in parts.values()) > MAX_COPY_BYTES:
                raise ValueError("it is open in another program, and too large to copy")
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="llmtui-"))
            copies = [shutil.copyfile(part, Path(folder, os.path.basename(part))) for part in parts]
            address = copies[0].as_uri()
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        database.text_factory = os.fsdecode
        # The file may have come with a repository, and a view in it can run for ever.
        deadline = time.monotonic() + MAX_SECONDS
        database.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
        return read(database)
