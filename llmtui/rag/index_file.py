"""llmtui's own index on disk: one SQLite file that is built aside, swapped in whole and never altered.

SQLite does not notice a changed byte inside a value, so every row carries a checksum.
"""

import fcntl
import hashlib
import json
import marshal
import os
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from llmtui.core.errors import InputError, LlmtuiError, describe
from llmtui.core.files import make_private_folder, try_lock
from llmtui.rag.entries import Entry
from llmtui.rag.listing import Listing
from llmtui.rag.status import IndexStatus

SCHEMA_VERSION = "1"

_TABLES = """
    PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE about (extractor TEXT, status TEXT, listing BLOB, checksum INTEGER);
    CREATE TABLE files (entries BLOB, checksum INTEGER);
"""
_ENTRIES_PER_ROW = 128
_ROOT_FILE = "root"  # holds the path of the repository


class Index(NamedTuple):
    status: IndexStatus
    listing: Listing
    entries: dict[str, Entry]


@cache
def extractor_version() -> str:
    """Returns a version that changes with the grammars and with the code that turns a file into an entry."""
    here = Path(__file__).parent
    code = [here / f"{name}.py" for name in ("entries", "ignoring", "index_file", "languages", "listing")]
    code += sorted((here / "parsing").rglob("*.py"))
    # The names of the installed distributions hold their versions, and importlib.metadata is slow to load.
    spec = find_spec("tree_sitter")
    beside = os.listdir(Path(spec.origin).parent.parent) if spec and spec.origin else []
    grammars = sorted(name for name in beside if name.startswith("tree_sitter") and name.endswith("-info"))
    checksum = zlib.crc32(b"".join(path.read_bytes() for path in code))
    return f"{checksum:08x} {sys.implementation.cache_tag} {' '.join(grammars)}"


class IndexFile:
    def __init__(self, cache_folder: Path, root: Path) -> None:
        self.folder = cache_folder / "rag" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        self.path = self.folder / "index.sqlite"
        self._lock = self.folder / "building.lock"
        self._root = root

    def identity(self) -> tuple[int, ...] | None:
        """Returns a value that changes when another index is swapped in, or None if there is no index."""
        try:
            found = self.path.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_ctime_ns

    def load(self) -> Index:
        """Returns the whole index, or raises an InputError that says why it cannot be used."""
        if self.identity() is None:
            raise InputError("There is no index yet")
        try:
            with closing(
                sqlite3.connect(f"{self.path.absolute().as_uri()}?immutable=1", uri=True)
            ) as database:
                [(extractor, status, listing, checksum)] = database.execute("SELECT * FROM about")
                if extractor != extractor_version():
                    raise InputError("The index was built by another version of llmtui or its grammars")
                _verified(status.encode() + listing, checksum)
                rows = database.execute("SELECT * FROM files")
                found = (Entry.from_fields(one) for row in rows for one in marshal.loads(_verified(*row)))
                entries = {entry.path: entry for entry in found}
                return Index(
                    IndexStatus.from_dict(json.loads(status)), Listing(*marshal.loads(listing)), entries
                )
        except (sqlite3.Error, ValueError, TypeError, AttributeError, EOFError, MemoryError) as error:
            raise InputError(f"The index in {self.path} is damaged ({describe(error)})") from error

    def save(self, index: Index) -> None:
        """Replace the index in one step. Call it only inside `building`."""
        aside = self.path.with_suffix(".new")
        status, listing = json.dumps(index.status.to_dict()), marshal.dumps(tuple(index.listing))
        try:
            aside.unlink(missing_ok=True)  # left by a build that was killed
            aside.touch(0o600)
            with closing(sqlite3.connect(aside)) as database:
                database.executescript(_TABLES)
                about = (extractor_version(), status, listing, zlib.crc32(status.encode() + listing))
                database.execute("INSERT INTO about VALUES (?, ?, ?, ?)", about)
                database.executemany("INSERT INTO files VALUES (?, ?)", _rows(list(index.entries.values())))
                database.commit()
            (self.folder / _ROOT_FILE).write_bytes(os.fsencode(self._root))
            aside.replace(self.path)
        except (OSError, sqlite3.Error) as error:
            raise self._failure(error) from error
        finally:
            with suppress(OSError):
                aside.unlink()

    @contextmanager
    def building(self, wait: Callable[[], None]) -> Iterator[None]:
        """Hold the build lock, calling `wait` while another build has it. The lock ends with its process."""
        try:
            make_private_folder(self.folder)
            descriptor = os.open(self._lock, os.O_WRONLY | os.O_CREAT, 0o600)
        except OSError as error:
            raise self._failure(error) from error
        with open(descriptor, "wb"):
            while not try_lock(descriptor, fcntl.LOCK_EX):
                wait()
            yield

    def drop_orphans(self) -> None:
        """Delete the other indexes in the cache whose repositories are gone."""
        import shutil  # slow to load, and no query needs it

        for root_file in self.folder.parent.glob(f"*/{_ROOT_FILE}"):
            with suppress(OSError):
                # The file is empty while another build is writing it.
                if (root := root_file.read_bytes()) and not os.path.isdir(root):
                    shutil.rmtree(root_file.parent)

    def is_being_built(self) -> bool:
        with suppress(OSError), self._lock.open("rb") as file:
            return not try_lock(file.fileno(), fcntl.LOCK_SH)
        return False

    def _failure(self, error: Exception) -> LlmtuiError:
        return LlmtuiError(f"Cannot write the index in {self.folder}: {describe(error)}")


def _rows(entries: list[Entry]) -> Iterator[tuple[bytes, int]]:
    for start in range(0, len(entries), _ENTRIES_PER_ROW):
        data = marshal.dumps([entry.fields() for entry in entries[start : start + _ENTRIES_PER_ROW]])
        yield data, zlib.crc32(data)


def _verified(data: bytes, checksum: int) -> bytes:
    if zlib.crc32(data) != checksum:
        raise ValueError("a checksum does not match")
    return data
