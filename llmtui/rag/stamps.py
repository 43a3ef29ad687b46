"""A stamp is one number that changes whenever a file or folder does."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

MISSING = 0
# The stamp of a path that changed so recently that a second change could fall in the same tick of the file
# system's clock. It never counts as unchanged.
UNSETTLED = 1

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 20
_COARSE_TICK = 3 * _SECOND  # for a file system that keeps whole seconds, or even pairs of them


def take_stamps(
    root: Path, paths: Iterable[str], read_at: int | None = None, *, follow_links: bool = False
) -> list[int]:
    """Returns the stamps of paths under `root`.

    `read_at` is when the caller began to read them, by default now. A path that changed around then or later
    is UNSETTLED.
    """
    moment = read_at or time.time_ns()
    fine, coarse = moment - _FINE_TICK, moment - _COARSE_TICK
    folder, look = os.open(root, os.O_RDONLY | os.O_DIRECTORY), os.stat if follow_links else os.lstat
    stamps = []
    try:
        for path in paths:
            try:
                found = look(path, dir_fd=folder)
            except OSError:
                stamps.append(MISSING)
                continue
            # The ctime cannot be set by hand, so an edit that keeps size and mtime still shows.
            changed = found.st_ctime_ns
            if changed > coarse and (changed > fine or changed % _SECOND == 0):
                stamps.append(UNSETTLED)
            else:
                stamps.append(hash((changed, found.st_mtime_ns, found.st_size, found.st_ino)))
    finally:
        os.close(folder)
    return stamps


def still_hold(before: list[int], now: list[int]) -> bool:
    return before == now and UNSETTLED not in now
