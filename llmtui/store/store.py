"""The store's folder, its format, and the streams in it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core.errors import StoreError, describe
from llmtui.core.files import make_private_folder, sync_folder, write_atomic
from llmtui.core.folders import Folders
from llmtui.core.secrets import Masker
from llmtui.store.journal import Journal, write_failure
from llmtui.store.segments import FULL_JOURNAL_BYTES, journal_path, segment_numbers
from llmtui.store.table import Table
from llmtui.store.tail import Tail

if TYPE_CHECKING:
    import polars as pl

FORMAT = 1
# A store takes this format when LLM events are pruned. A reader of format 1 would count only what is left.
PRUNED_FORMAT = 2


class Store:
    """The store of one installation. Opening it creates nothing; the first write does."""

    def __init__(self, folders: Folders) -> None:
        self.folders = folders
        self.root = folders.data / "store"
        self.masker = Masker(os.environ)
        # Files that reads had to leave out, with the cause. Front ends name them.
        self.damaged: dict[Path, str] = {}
        self._has_format()

    def stream(self, table: Table, under: str = "", *, is_log: bool = False) -> Stream:
        """Returns a table's stream. `under` names a folder for rows that are read and deleted together.

        The writers of a log never use a segment's number twice, even if that segment is gone.
        """
        return Stream(self, table, self.root / under / table.name, is_log)

    def prepare(self) -> None:
        if not self._has_format():
            write_atomic(self.root / "FORMAT", f"{FORMAT}\n".encode(), private=True)

    def mark_as_pruned(self) -> None:
        write_atomic(self.root / "FORMAT", f"{PRUNED_FORMAT}\n".encode(), private=True)
        sync_folder(self.root)

    def make_folder(self, folder: Path) -> None:
        """Create a folder of the store, and the store itself if need be."""
        try:
            self.prepare()
            make_private_folder(folder)
        except OSError as error:
            raise write_failure(self.root, error) from error

    def _has_format(self) -> bool:
        path = self.root / "FORMAT"
        try:
            found = int(path.read_bytes())
        except FileNotFoundError:
            return False
        except OSError as error:
            raise StoreError(f"Cannot open the store: {describe(error)}") from error
        except ValueError as error:
            raise StoreError(
                f"{path} should hold a number. If this llmtui wrote the store, delete that file."
            ) from error
        if found > PRUNED_FORMAT:
            raise StoreError(
                f"The store in {self.root} has format {found}, and this llmtui reads up to {PRUNED_FORMAT}. "
                "Upgrade llmtui, or set LLMTUI_HOME to another folder."
            )
        return True


class Stream:
    """Rows of one table, in the order they were written."""

    def __init__(self, store: Store, table: Table, folder: Path, is_log: bool = False) -> None:
        self._is_log = is_log
        self.store = store
        self.table = table
        self.folder = folder

    def journal(self, masker: Masker | None = None) -> Journal:
        """Returns a writer for this stream. Keep it for as long as there is something to write."""
        return Journal(
            self.folder, self.table, masker or self.store.masker, self.store.make_folder, self._is_log
        )

    def tail(self, columns: Sequence[str] | None = None, where: pl.Expr | None = None) -> Tail:
        return Tail(self.folder, self.table, self.store.damaged, columns, where)

    def read(self, columns: Sequence[str] | None = None, where: pl.Expr | None = None) -> pl.DataFrame:
        rows = self.tail(columns, where).read_new()
        return self.empty(columns) if rows is None else rows

    def last(self, count: int) -> pl.DataFrame:
        """Returns the last `count` rows, and reads only the segments that hold them."""
        rows, tail = self.empty(), self.tail()
        for number in reversed(segment_numbers(self.folder)):
            if len(rows) < count and (earlier := tail.end_of(number, count - len(rows))) is not None:
                rows = earlier.vstack(rows)
        return rows.rechunk()

    def empty(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        import polars as pl

        from llmtui.store.frames import schema_of

        schema = schema_of(self.table)
        return pl.DataFrame(schema={column: schema[column] for column in columns or schema})

    def seal(self, *, finished: bool = False) -> None:
        """Turn full journals into Parquet, and the open one too if the stream is `finished`."""
        # Sealing only speeds up reads, so ignore a read-only store, a full disk or another process sealing.
        with suppress(OSError, StoreError):
            for path in self.journals(0 if finished else FULL_JOURNAL_BYTES):
                from llmtui.store.seal import seal_segment

                with suppress(FileNotFoundError):
                    seal_segment(path, self.table, self.journal())

    def journals(self, least_bytes: int) -> Iterator[Path]:
        for number in segment_numbers(self.folder):
            path = journal_path(self.folder, number)
            with suppress(FileNotFoundError):
                if path.stat().st_size >= least_bytes:
                    yield path
