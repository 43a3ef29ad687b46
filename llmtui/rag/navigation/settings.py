"""Reads the files that say what an import means, such as tsconfig.json and go.mod.

Nothing from them is kept in the index. A query reads them as they are, so they cannot make an index stale.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from llmtui.rag.entries import read_content
from llmtui.rag.stamps import MISSING, still_hold, take_stamps

_STRING = r'("(?:[^"\\]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


class Settings:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamps: dict[str, int] = {}
        self._texts: dict[str, str] = {}
        self._objects: dict[str, dict[str, Any]] = {}
        self.unreadable: list[str] = []
        """The files that were needed, but are not valid."""

    def are_unchanged(self) -> bool:
        """True if every file that was looked for is as it was, or is still missing."""
        return still_hold(list(self._stamps.values()), take_stamps(self._root, self._stamps))

    def text(self, path: str) -> str:
        """Returns a file's text, or "" if there is no such file."""
        if path not in self._texts:
            self._texts[path] = ""
            if "\0" not in path and self._stamp(path) != MISSING:
                real = self.real_path(path)
                self._stamp(real)
                self._texts[path] = read_content(self._root, real).text
        return self._texts[path]

    def names_in(self, folder: str) -> list[str]:
        """Returns the names in a folder of the repository."""
        if "\0" in folder or folder.startswith(("/", "..")):
            return []
        self._stamp(folder or ".")
        try:
            return os.listdir(self._root / folder)
        except OSError:
            return []

    def real_path(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(self._root / path), self._root)

    def _stamp(self, path: str) -> int:
        return self._stamps.setdefault(path, take_stamps(self._root, [path])[0])

    def json(self, path: str) -> dict[str, Any]:
        """Returns the object in a JSON file, which may have comments and trailing commas, or {}."""
        if path not in self._objects:
            text = _TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", self.text(path)))
            try:
                self._objects[path] = table(json.loads(text.strip() or "{}"))
            except (ValueError, RecursionError):
                self._objects[path] = {}
                self.unreadable.append(path)
        return self._objects[path]


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def texts(value: object) -> list[str]:
    """Returns the strings of a setting that is one string or a list of them."""
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


def join(*parts: str) -> str:
    """Joins paths within the repository, whose root is ""."""
    path = os.path.normpath(os.path.join(*parts))
    return "" if path == "." else path


def folders_above(path: str) -> Iterator[str]:
    """Yields the folders that hold `path`, from the nearest up to the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path
