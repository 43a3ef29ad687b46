"""The FTS5 table of a repository's passages. It is worked on in memory, and kept in a file beside the index.

The table records each file's hash. So it needs no index to vouch for it: a search replaces the files that
differ, and then ranks exactly as a table that was built anew would.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from llmtui.core.errors import LlmtuiError, describe
from llmtui.rag.entries import Entry
from llmtui.rag.fulltext.passages import FilePassages, unpack
from llmtui.rag.index_file import extractor_version

FILE_NAME = "passages.sqlite"

# FTS5 keeps no text here, and needs the text back to delete a row. `packed` has it, compressed.
# The body comes first, since a term takes two bytes more in any other column.
_TABLES = """
    PRAGMA page_size = 16384;
    CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB, digest BLOB, is_generated INTEGER, length INTEGER);
    CREATE TABLE packed (id INTEGER PRIMARY KEY, passages BLOB);
    CREATE VIRTUAL TABLE passages
        USING fts5(body, name, place, documentation, content='', tokenize='porter ascii');
"""
_COLUMNS = "rowid, body, name, place, documentation"
_LINE_BITS = 23  # a passage's rowid is its file's id, then its line
# The file's header has a field for applications, which holds a checksum of the rest of the file.
_CHECKSUM, _HEADER_BYTES = slice(60, 64), 100


class Held(NamedTuple):
    id: int
    digest: bytes
    is_generated: bool
    length: int


class PassageTable:
    """For one thread at a time. A file that is missing, damaged or of another version gives an empty one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._is_saved = self._load()
        if not self._is_saved:
            self._database.executescript(_TABLES)
        rows = self._database.execute("SELECT * FROM files")
        self.files = {os.fsdecode(path): Held(number, *about) for number, path, *about in rows}

    def __del__(self) -> None:
        self._database.close()

    def keep_only(self, entries: Mapping[str, Entry]) -> None:
        """Drop each file that is not among `entries` with the same content."""
        for path, held in list(self.files.items()):
            if path not in entries or entries[path].digest != held.digest:
                self._drop(path)

    def add(self, file: FilePassages) -> None:
        run = self._database.execute
        about = (file.digest, file.is_generated, file.length)
        number = (
            run("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (os.fsencode(file.path), *about)).lastrowid
            or 0
        )
        run("INSERT INTO packed VALUES (?, ?)", (number, file.packed))
        self._database.executemany(
            f"INSERT INTO passages ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)", _rows(number, file.packed)
        )
        self.files[file.path], self._is_saved = Held(number, *about), False

    def scores(self, term: str, weights: tuple[float, ...]) -> Iterator[tuple[int, int, float]]:
        """Yields the file's id, the line and the BM25 score of each passage that holds a term's stem."""
        self._database.commit()
        return self._database.execute(
            f"SELECT rowid >> {_LINE_BITS}, rowid % {1 << _LINE_BITS}, -bm25(passages, ?, ?, ?, ?) "
            "FROM passages WHERE passages MATCH ?",
            (*weights, f'"{term}"'),  # a term has only letters or digits
        )

    def save(self) -> None:
        """Replace the file in one step. Call it only while holding the build lock."""
        if self._is_saved:
            return
        aside = self.path.with_suffix(".new")
        try:
            self._database.commit()
            aside.unlink(missing_ok=True)  # left by a build that was killed
            aside.touch(0o600)
            with closing(sqlite3.connect(aside)) as file:
                file.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
                self._database.backup(file)
            with aside.open("r+b") as written:
                checksum = _checksum(written.read())
                written.seek(_CHECKSUM.start)
                written.write(checksum)
            aside.replace(self.path)
        except (OSError, sqlite3.Error) as error:
            raise LlmtuiError(f"Cannot write the index in {self.path.parent}: {describe(error)}") from error
        finally:
            with suppress(OSError):
                aside.unlink()

    def _load(self) -> bool:
        with suppress(OSError, sqlite3.Error):
            data = self.path.read_bytes()
            if data[_CHECKSUM] == _checksum(data):
                address = f"{self.path.absolute().as_uri()}?immutable=1"
                with closing(sqlite3.connect(address, uri=True)) as file:
                    file.backup(self._database)
                return True
        return False

    def _drop(self, path: str) -> None:
        run, number = self._database.execute, self.files.pop(path).id
        [(packed,)] = run("SELECT passages FROM packed WHERE id = ?", (number,))
        self._database.executemany(
            f"INSERT INTO passages (passages, {_COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?)",
            _rows(number, packed),
        )
        run("DELETE FROM packed WHERE id = ?", (number,))
        run("DELETE FROM files WHERE id = ?", (number,))
        self._is_saved = False


def _rows(number: int, packed: bytes) -> list[tuple[int, str, str, str, str]]:
    first = number << _LINE_BITS
    return [(first + line, body, name, place, about) for line, body, name, place, about in unpack(packed)]


def _checksum(data: bytes) -> bytes:
    """Returns a checksum that also changes with the code that makes passages."""
    header = data[: _CHECKSUM.start] + data[_CHECKSUM.stop : _HEADER_BYTES]
    return zlib.crc32(memoryview(data)[_HEADER_BYTES:], zlib.crc32(header, _version())).to_bytes(4)


@cache
def _version() -> int:
    code = (Path(__file__).with_name(f"{name}.py") for name in ("passages", "standing", "table", "terms"))
    return zlib.crc32(extractor_version().encode() + b"".join(path.read_bytes() for path in code))
