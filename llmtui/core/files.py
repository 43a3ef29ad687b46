"""Reads files up to a size limit, and writes them so that a crash leaves the old file or the new one."""

import fcntl
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from llmtui.core.errors import InputError, describe

MB = 1 << 20
# A staged file younger than this may belong to a write that is still under way.
ABANDONED_AFTER_SECONDS = 60


def make_private_folder(folder: Path) -> None:
    """Create a folder, and any missing parent, for this user alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def try_lock(descriptor: int, kind: int) -> bool:
    """Take an `fcntl` lock of this kind without waiting. Returns False if another lock prevents it."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def read_limited(path: Path, limit: int) -> bytes:
    """Returns the bytes of a file, or raises an InputError if it is unreadable or over `limit`."""
    try:
        with path.open("rb") as file:
            # The size check refuses a large file unread. Pipes and devices have no size, so the read is
            # bounded too.
            if os.fstat(file.fileno()).st_size <= limit and len(data := file.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise InputError(describe(error)) from error
    raise InputError(f"{path} is larger than the limit of {limit / MB:g} MB")


@contextmanager
def staged(path: Path, data: bytes, mode: int) -> Iterator[Path]:
    """Write `data` to a temporary file beside `path` and yield it. It is removed unless it is renamed."""
    sibling = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(os.open(sibling, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield sibling
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            sibling.unlink()


def write_atomic(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace a file in one step. An existing file keeps its permissions, and a link stays a link."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a device or a pipe, such as /dev/stdout, must not be replaced
        return
    path = path.resolve()
    if private:
        make_private_folder(path.parent)
    with staged(path, data, 0o600 if private or path.exists() else 0o666) as sibling:
        if path.exists() and not private:
            sibling.chmod(stat.S_IMODE(path.stat().st_mode))
        sibling.replace(path)
    _remove_abandoned(path)


def _remove_abandoned(path: Path) -> None:
    """Remove the temporary files that killed writers left beside `path`."""
    staged_name = re.compile(rf"\.{re.escape(path.name[:100])}\.[0-9a-f]{{8}}\.tmp")
    with suppress(OSError):
        for sibling in map(path.with_name, filter(staged_name.fullmatch, os.listdir(path.parent))):
            if time.time() - sibling.lstat().st_mtime > ABANDONED_AFTER_SECONDS:
                sibling.unlink()
