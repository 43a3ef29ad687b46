"""What llmtui has to know of a tool in order to judge its index."""

import hashlib
import re
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable
from io import BufferedReader
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.core.text import one_line
from llmtui.rag.listing import MAX_PATHS
from llmtui.rag.others.scope import Scope
from llmtui.rag.status import IndexState


class Record(NamedTuple):
    """What an index says of itself."""

    hashes: dict[str, str]
    """The hash of each file, by its path in the repository."""
    state: IndexState = "fresh"
    problem: str | None = None
    commit: str | None = None
    mode: str = ""
    """A setting of the last build on which `Tool.scopes` depends."""


class Tool(ABC):
    name: str
    title: str

    @abstractmethod
    def database(self, root: Path) -> Path | None:
        """Returns the tool's index of this repository, if there is one."""

    @abstractmethod
    def read(self, database: sqlite3.Connection, root: Path) -> Record:
        """May raise an sqlite3.Error or a ValueError."""

    @abstractmethod
    def scopes(self, root: Path, record: Record) -> list[Scope]:
        """Returns the rules for the files that the tool would index now. Bad settings raise InputError."""

    def hash(self, path: str, file: BufferedReader) -> str:
        """Returns what `Record.hashes` would hold for the file."""
        return hashlib.file_digest(file, "sha256").hexdigest()


def hashes_in(rows: Iterable[Any]) -> dict[str, str]:
    """Returns rows of path and hash as a table, after checking that each path stays inside the repository."""
    hashes = dict(islice(rows, MAX_PATHS + 1))
    if len(hashes) > MAX_PATHS:
        raise ValueError(f"it lists more than {MAX_PATHS:,} files")
    for path, digest in hashes.items():
        if not isinstance(path, str) or re.search(r"^/|^$|\0|(^|/)\.\.(/|$)", path):
            raise ValueError(f"it lists {one_line(repr(path), 80)}, which is not a path in the repository")
        if not isinstance(digest, str) or not digest:
            raise ValueError(f"it has no hash for {one_line(path)}")
    return hashes


def ending_in(suffixes: Iterable[str]) -> str:
    """Returns a pattern for the paths with one of these suffixes, in any letter case."""
    return rf"[^/]\.(?i:{'|'.join(map(re.escape, suffixes))})$"


def texts_in(settings: object, key: str) -> tuple[str, ...]:
    """Returns a setting that is a list of texts. Like the tools, it passes over what has another type."""
    value = settings.get(key) if isinstance(settings, dict) else None
    return tuple(text for text in value if isinstance(text, str)) if isinstance(value, list) else ()
