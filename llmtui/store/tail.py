"""The read side: a position in a stream, from which only what is new is read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from llmtui.core.errors import describe
from llmtui.core.text import one_line, plural
from llmtui.store.segments import journal_path, sealed_path, segment_numbers
from llmtui.store.table import Table

if TYPE_CHECKING:
    import polars as pl


class Tail:
    """Reads a stream in the order it was written. For one thread at a time."""

    def __init__(
        self,
        folder: Path,
        table: Table,
        damaged: dict[Path, str],
        columns: Sequence[str] | None = None,
        where: pl.Expr | None = None,
    ) -> None:
        self._folder = folder
        self._table = table
        self._damaged = damaged
        self._columns = list(columns or table.columns)
        self._where = where
        self._number = 0
        # Held open, so that its last lines can still be read after another process has sealed it.
        self._journal: BinaryIO | None = None

    def __del__(self) -> None:
        self._close()

    def read_new(
        self, shrink: Callable[[pl.DataFrame], pl.DataFrame] = lambda rows: rows
    ) -> pl.DataFrame | None:
        """Returns the rows written since the last call, or None. Polars is loaded only if there are some.

        `shrink` is applied to each segment's rows in turn, so that all are never in memory at full size.
        """
        parts = list(map(shrink, self.parts()))
        if not parts:
            return None
        import polars as pl

        return pl.concat(parts)

    def parts(self) -> Iterator[pl.DataFrame]:
        """Yields the rows written since the last call, a segment at a time."""
        return (part for piece in self._pieces() if (part := self._frame(*piece)) is not None)

    def skip_to(self, number: int) -> None:
        """Pass over the segments before this one."""
        self._close()
        self._number = number - 1

    def skip_to_end(self) -> None:
        """Pass over all that has been written so far."""
        if (numbers := self._newer_numbers()) and self._move_to(numbers[-1]):
            list(self._new_lines())

    def end_of(self, number: int, count: int) -> pl.DataFrame | None:
        """Move to a segment and return its last `count` rows, or None if it has none that can be read."""
        if not self._move_to(number):
            rows = self._frame(sealed_path(self._folder, number), None)
            return None if rows is None else rows.tail(count)
        for path, lines in self._new_lines():
            return self._frame(path, b"\n".join(lines.rsplit(b"\n", count + 1)[-count - 1 :]))
        return None

    def _pieces(self) -> Iterator[tuple[Path, bytes | None]]:
        # List the segments before reading: once a newer segment exists, the open one is complete.
        newer = self._newer_numbers()
        yield from self._new_lines()
        for number in newer:
            if self._move_to(number):
                yield from self._new_lines()
            else:
                yield sealed_path(self._folder, number), None

    def _newer_numbers(self) -> list[int]:
        try:
            return [number for number in segment_numbers(self._folder) if number > self._number]
        except OSError as error:
            self._damaged[self._folder] = error.strerror or describe(error)
            return []

    def _move_to(self, number: int) -> bool:
        """Move to a segment. Returns True if it is still a journal, and False if it has been sealed."""
        self._close()
        self._number = number
        path = journal_path(self._folder, number)
        try:
            self._journal = path.open("rb")
        except FileNotFoundError:
            return False
        except OSError as error:
            self._damaged[path] = error.strerror or describe(error)
        return True

    def _new_lines(self) -> Iterator[tuple[Path, bytes]]:
        if self._journal and (data := self._journal.read()):
            whole = data.rfind(b"\n") + 1
            self._journal.seek(whole - len(data), os.SEEK_CUR)
            if whole:
                yield journal_path(self._folder, self._number), data[:whole]

    def _frame(self, path: Path, lines: bytes | None) -> pl.DataFrame | None:
        from llmtui.store import frames

        try:
            if lines is None:
                with path.open("rb") as file:
                    return self._chosen(frames.scan_sealed(file, self._table))
            parsed, bad = frames.parse_journal(lines, self._table)
            if bad:
                self._damaged[path] = f"{plural(len(bad), 'unreadable line')} left out"
            return self._chosen(parsed.lazy())
        except frames.UNREADABLE as error:
            if self._folder.exists():  # otherwise it was deleted on purpose, a moment ago
                self._damaged[path] = f"left out: {one_line(describe(error), 100)}"
            return None

    def _chosen(self, rows: pl.LazyFrame) -> pl.DataFrame:
        return (rows if self._where is None else rows.filter(self._where)).select(self._columns).collect()

    def _close(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None
