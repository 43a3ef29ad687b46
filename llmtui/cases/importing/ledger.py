"""Remembers which logged calls each case file has counted, so that no import counts one twice.

It holds only hashes. It is kept with the installation, since the logs are this machine's too.
"""

import fcntl
import os
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from llmtui.cases.importing.call_counts import digest
from llmtui.core.files import make_private_folder, write_atomic

_HAS_ADDED = digest("a case was added")


class Ledger:
    """The calls that imports counted for one case file, and the cases that they added to it."""

    def __init__(self, folder: Path, case_file: Path, ids: Iterable[str]) -> None:
        """`ids` are those of the cases that the file holds now."""
        self._path = folder / f"{digest(os.path.realpath(case_file)):016x}"
        kept = array("Q")
        with suppress(FileNotFoundError, ValueError):
            kept.frombytes(self._path.read_bytes() if case_file.exists() else b"")
        self._marks, self._saved = set(kept), len(kept)
        # A file that has none of its imported cases left was started anew.
        if _HAS_ADDED in self._marks and not any(digest(f"id {name}") in self._marks for name in ids):
            self._marks, self._saved = set(), 0

    def knows(self, identity: str) -> bool:
        return digest(identity) in self._marks

    def new_among(self, sightings: Iterable[int]) -> list[int]:
        return [sighting for sighting in sightings if sighting not in self._marks]

    def note(self, identity: str, sightings: Iterable[int], added_as: str = "") -> None:
        self._marks.update(sightings, [digest(identity)])
        if added_as:
            self._marks.update([_HAS_ADDED, digest(f"id {added_as}")])

    def save(self) -> None:
        if len(self._marks) != self._saved:
            write_atomic(self._path, array("Q", self._marks).tobytes(), private=True)


@contextmanager
def ledgers_locked(folder: Path) -> Iterator[None]:
    """Makes imports take turns, or two of them would each count the same calls."""
    make_private_folder(folder)
    with (folder / "lock").open("a") as lock:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
