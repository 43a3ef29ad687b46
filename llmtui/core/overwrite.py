"""Puts new content into an existing file, which so keeps its hard links and its owner.

`files.write_atomic` runs this as a script in a session of its own, so that it finishes if llmtui is killed.
"""

import os
import sys


def overwrite(path: str, staged: str) -> None:
    """Copy `staged` into `path`. Meanwhile `staged` takes that name, so the name is never half written."""
    with open(staged, "rb") as file:
        data = memoryview(file.read())
    descriptor, aside = os.open(path, os.O_WRONLY), f"{staged}.old"
    os.link(path, aside)
    try:
        os.replace(staged, path)
    except OSError:
        os.unlink(aside)
        raise
    try:
        _fill(descriptor, data)
    finally:
        os.replace(aside, path)


def _fill(descriptor: int, data: memoryview) -> None:
    # The part past the old end goes first, so that a full disk shows before an old byte has changed.
    size = os.fstat(descriptor).st_size
    try:
        _write(descriptor, data, size, len(data))
    except OSError:
        os.ftruncate(descriptor, size)
        raise
    _write(descriptor, data, 0, min(size, len(data)))
    os.ftruncate(descriptor, len(data))
    os.fsync(descriptor)


def _write(descriptor: int, data: memoryview, start: int, end: int) -> None:
    while start < end:
        start += os.pwrite(descriptor, data[start:end], start)
    os.fsync(descriptor)


if __name__ == "__main__":
    try:
        overwrite(*sys.argv[1:])
    except OSError as error:
        sys.exit(error.errno)
