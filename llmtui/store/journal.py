"""The write side: one JSON line per record, from any number of threads and processes."""

import fcntl
import json
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from llmtui.core.errors import StoreError, describe
from llmtui.core.files import try_lock
from llmtui.core.secrets import Masker
from llmtui.store.segments import FULL_JOURNAL_BYTES, journal_path, last_begun, note_begun, segment_numbers
from llmtui.store.table import Table

Record = Mapping[str, object]

# A writer needs the lock for microseconds. One that keeps it this long has been suspended.
MAX_LOCK_SECONDS = 5.0
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.00005, 0.002

_encode = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), allow_nan=False, check_circular=False
).encode


def write_failure(folder: Path, error: OSError) -> StoreError:
    fix = "Make room or allow writing there, or set LLMTUI_HOME to another folder."
    if isinstance(error, TimeoutError):
        fix = "If one is suspended, as by Ctrl-Z, resume or end it."
    return StoreError(f"Cannot write to the store in {folder}: {error.strerror or describe(error)}. {fix}")


def _close_all(descriptors: list[int]) -> None:
    while descriptors:
        os.close(descriptors.pop())


class Journal:
    """Appends to a stream. `with journal:` shuts out every other writer, for a check followed by a write."""

    def __init__(
        self, folder: Path, table: Table, masker: Masker, make: Callable[[Path], None], is_log: bool
    ) -> None:
        self.when_full: Callable[[], None] = lambda: None  # called by the writer that fills a journal
        self._is_log = is_log
        self._folder = folder
        masks = {"text": masker.mask, "json": masker.mask_json}
        self._masks = {column: masks.get(kind) for column, kind in table.columns.items()}
        self._make_folder = make
        self._descriptors: list[int] = []  # the folder, which carries the lock, and then the open journal
        weakref.finalize(self, _close_all, self._descriptors)
        self._start_afresh()

    def _start_afresh(self) -> None:
        _close_all(self._descriptors)
        self._owner = os.getpid()
        self._thread_lock = threading.RLock()
        self._depth = 0
        self._end = 0
        self._deadline: float | None = None

    def __enter__(self) -> "Journal":
        if self._owner != os.getpid():
            self._start_afresh()  # a forked child would otherwise share its parent's lock
        self._thread_lock.acquire()
        try:
            if self._depth == 0:
                self._lock_folder()
        except BaseException:
            self._thread_lock.release()
            raise
        self._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0 and self._descriptors:
            fcntl.flock(self._descriptors[0], fcntl.LOCK_UN)
        self._thread_lock.release()

    def append(self, *records: Record) -> None:
        """Write records, or raise StoreError. A column that a record leaves out is null."""
        self.extend(records)

    def extend(self, records: Iterable[Record]) -> None:
        # Replace lone surrogates, since one would make its whole line unreadable.
        lines = "".join(map(self._line, records)).encode(errors="replace")
        with self:
            try:
                journal, size = self._open_journal()
                # If a writer was killed mid-line, start a new line so that the next record stays readable.
                if size and size != self._end and os.pread(journal, 1, size - 1) != b"\n":
                    lines = b"\n" + lines
                written = 0
                while written < len(lines):
                    written += os.write(journal, lines[written:])
                self._end = size + written
            except OSError as error:
                raise write_failure(self._folder, error) from error
        if size + written >= FULL_JOURNAL_BYTES:
            self.when_full()

    def _line(self, record: Record) -> str:
        kept = {
            column: mask(value) if (mask := self._masks[column]) and isinstance(value, str) else value
            for column, value in record.items()
            if value is not None
        }
        return _encode(kept) + "\n"

    def _lock_folder(self) -> None:
        try:
            if not self._descriptors:
                self._make_folder(self._folder)
                self._descriptors.append(os.open(self._folder, os.O_RDONLY))
            pause = _SHORTEST_PAUSE
            while not try_lock(self._descriptors[0], fcntl.LOCK_EX):
                self._wait(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            self._deadline = None
        except OSError as error:
            raise write_failure(self._folder, error) from error

    def _wait(self, pause: float) -> None:
        # The deadline is kept until the lock is taken, so that after one timeout later writes fail at once.
        self._deadline = self._deadline or time.monotonic() + MAX_LOCK_SECONDS
        time.sleep(pause)
        if time.monotonic() > self._deadline:
            raise TimeoutError("another process keeps it locked")

    def _open_journal(self) -> tuple[int, int]:
        if len(self._descriptors) == 2:
            status = os.fstat(self._descriptors[1])
            if status.st_nlink and status.st_size < FULL_JOURNAL_BYTES:
                return self._descriptors[1], status.st_size
            os.close(self._descriptors.pop())
        if not self._folder.is_dir() or not os.path.samestat(
            self._folder.stat(), os.fstat(self._descriptors[0])
        ):
            _close_all(self._descriptors)  # the folder was removed or replaced while this writer had it open
            self._lock_folder()
        number = max([*segment_numbers(self._folder), last_begun(self._folder) if self._is_log else 0])
        last = journal_path(self._folder, number)
        if not last.exists() or last.stat().st_size >= FULL_JOURNAL_BYTES:
            number += 1
        journal = os.open(journal_path(self._folder, number), os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        self._descriptors.append(journal)
        if self._is_log:
            note_begun(self._folder, number)
        self._end = 0
        return journal, os.fstat(journal).st_size
