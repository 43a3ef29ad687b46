"""Reads files up to a size limit, and writes them so that a crash leaves the old file or the new one."""

import errno
import fcntl
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from llmtui.core.errors import InputError, describe

MB = 1 << 20
# A staged file younger than this may belong to a write that is still under way.
ABANDONED_AFTER_SECONDS = 60
_OPENING_CHARACTERS = 4_096


def make_private_folder(folder: Path) -> None:
    """Create a folder, and any missing parent, for this user alone."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def sync_folder(folder: Path) -> None:
    """Make the names in a folder outlast a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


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
    """Replace a file in one step, unless it is read-only. It keeps its permissions, owner and links.

    A private file is llmtui's own, and is always made anew for this user alone.
    """
    if is_stream(path):
        with path.open("ab") as stream:
            stream.write(data)
        return
    path = path.resolve()
    if private:
        make_private_folder(path.parent)
    elif is_read_only(path):
        raise OSError(errno.EACCES, "The file is read-only", str(path))
    old = path.stat() if path.exists() and not private else None
    with staged(path, data, 0o600 if private or old else 0o666) as sibling:
        if old is None or _can_stand_in(sibling, old):
            sibling.replace(path)
        else:
            _overwrite(path, sibling)
    _remove_abandoned(path)


def is_stream(path: Path) -> bool:
    """True for a device, a pipe or an open descriptor such as /dev/stdout, which can only be added to."""
    if not path.is_file():
        return path.exists()
    while path.is_symlink():
        if path.parent.resolve().is_relative_to("/proc"):
            return True
        path = path.parent / path.readlink()
    return False


def is_read_only(path: Path) -> bool:
    # The mode counts too, since the system lets root write any file.
    return path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def check_replaceable(path: Path, kind: str, opening: str) -> None:
    """Raises an InputError if writing `path` could lose something that llmtui did not write.

    `opening` is a pattern for the start of an earlier file of this `kind`, which may be replaced.
    """
    if is_stream(path) or not path.exists():
        return
    if is_read_only(path):
        raise InputError(f"{path} is read-only, so it is not replaced. Give another name.")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(_OPENING_CHARACTERS)
    if start and not re.match(opening, start):
        raise InputError(
            f"{path} exists and is not {kind} that llmtui wrote. Give another name, or delete it first."
        )


def _can_stand_in(sibling: Path, old: os.stat_result) -> bool:
    """Give `sibling` the old file's owner and mode. Returns False if a rename would still lose something."""
    with suppress(OSError):  # only root may give a file away
        os.chown(sibling, old.st_uid, old.st_gid)
    sibling.chmod(stat.S_IMODE(old.st_mode))
    new = sibling.stat()
    return old.st_nlink <= 1 and (new.st_uid, new.st_gid) == (old.st_uid, old.st_gid)


def _overwrite(path: Path, sibling: Path) -> None:
    import subprocess

    script = Path(__file__).with_name("overwrite.py")
    # `subprocess.run` would kill the child on Ctrl-C.
    child = subprocess.Popen([sys.executable, "-I", "-S", script, path, sibling], start_new_session=True)
    if code := child.wait():
        number = code if code > 0 else errno.EINTR
        raise OSError(number, os.strerror(number))


def _remove_abandoned(path: Path) -> None:
    """Remove the temporary files that killed writers left beside `path`."""
    staged_name = re.compile(rf"\.{re.escape(path.name[:100])}\.[0-9a-f]{{8}}\.tmp")
    with suppress(OSError):
        for sibling in map(path.with_name, filter(staged_name.fullmatch, os.listdir(path.parent))):
            if time.time() - sibling.lstat().st_mtime > ABANDONED_AFTER_SECONDS:
                sibling.unlink()
