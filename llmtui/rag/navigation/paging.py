"""Narrows a query's items, and takes one page of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, TypedDict, TypeVar

from llmtui.core.text import one_line, plural, suggestion
from llmtui.rag.envelope import RagError
from llmtui.rag.navigation.items import Found, Item

DEFAULT_LIMIT = 50
MATCHES = ("scope", "import", "type", "name", "external")
RESOLVED = "resolved"  # stands for the first three
KINDS = ("definition", "call", "import", "reference", "text")
MAX_PATTERN_LENGTH = 1_000

Names = str | Sequence[str]
T = TypeVar("T")


class Options(TypedDict, total=False):
    """What every query takes. Several values of one filter keep the items that fit any of them."""

    limit: int
    """The most items: 50 by default, and 0 for all."""
    offset: int
    """How many items to pass over first."""
    path: Names
    """A file, folder or glob. With `!` before it, it is left out."""
    match: Names
    kind: Names


class Page(NamedTuple):
    items: list[Item]
    notes: list[str]
    total: int


@dataclass(frozen=True)
class Selection:
    """Which of a query's items are wanted. An empty filter keeps all, and so does a `limit` of 0."""

    limit: int = DEFAULT_LIMIT
    offset: int = 0
    paths: tuple[str, ...] = ()
    matches: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        root: Path,
        limit: int = DEFAULT_LIMIT,
        offset: int = 0,
        path: Names = (),
        match: Names = (),
        kind: Names = (),
    ) -> "Selection":
        """Checks the options as a user gave them, and raises a RagError that names a bad one."""
        if limit < 0 or offset < 0:
            raise RagError("INVALID_QUERY", "Give a limit and an offset of 0 or more.")
        matches = _chosen("match", match, (*MATCHES, RESOLVED))
        paths = tuple(_pattern(root, text) for text in _listed(path) if text.strip())
        matches += MATCHES[:3] if RESOLVED in matches else ()
        return cls(limit, offset, paths, matches, _chosen("kind", kind, KINDS))

    def keeps_path(self, path: str) -> bool:
        if not self.paths:
            return True
        wanted = [_fits(path, pattern) for pattern in self.paths if pattern[0] != "!"]
        is_unwanted = any(_fits(path, pattern[1:]) for pattern in self.paths if pattern[0] == "!")
        return (any(wanted) or not wanted) and not is_unwanted

    def keeps(self, item: Item) -> bool:
        """True if the item passes each filter. A definition has no match, and counts as resolved."""
        is_matched = (
            item.match in self.matches
            if item.match
            else item.kind == "definition" and RESOLVED in self.matches
        )
        is_of_kind = not self.kinds or item.kind in self.kinds
        return (is_matched or not self.matches) and is_of_kind and self.keeps_path(item.file)

    def page(self, found: Found) -> Page:
        """Returns a page of all that a query found. In a lineage, a kept item keeps those that lead to it."""
        kept, notes = self._kept(found.items), found.notes
        if found.items and not kept:
            notes = [*notes, f"The filters left out all of the {plural(len(found.items), 'item')} found."]
        return Page(self.window(kept), [*notes, self.position(len(kept))], len(kept))

    def _kept(self, items: Sequence[Item]) -> Sequence[Item]:
        if not (self.paths or self.matches or self.kinds):
            return items
        by_id = {item.id: item for item in items if item.id}
        leading: set[int] = set()
        for item in filter(self.keeps, by_id.values()):
            while item.parent and item.parent not in leading:
                leading.add(item.parent)
                item = by_id[item.parent]
        return [item for item in items if item.id in leading or self.keeps(item)]

    def window(self, everything: Sequence[T]) -> list[T]:
        return list(everything[self.offset : self.offset + self.limit if self.limit else None])

    def position(self, total: int) -> str:
        """Returns a sentence on where the page lies among `total` items, or "" if it holds them all."""
        end = min(self.offset + self.limit, total) if self.limit else total
        if self.offset >= total > 0:
            return f"The offset is past the end of the list, which has {plural(total, 'item')}."
        shown = f"{self.offset + 1:,} to {end:,} of {total:,}"
        if end < total:
            return f"The list was cut by the limit: {shown}. Offset {end} gives the next."
        return f"These are items {shown}." if self.offset and total else ""


def _listed(names: Names) -> Iterable[str]:
    return [names] if isinstance(names, str) else names


def _chosen(option: str, given: Names, choices: tuple[str, ...]) -> tuple[str, ...]:
    chosen = tuple(word for text in _listed(given) for word in text.lower().replace(",", " ").split())
    for word in chosen:
        if word not in choices:
            advice = suggestion(word, list(choices))
            raise RagError("INVALID_QUERY", f"There is no {option} {one_line(word, 40)!r}. {advice}")
    return chosen


def _pattern(root: Path, text: str) -> str:
    """Returns a path filter relative to the repository, however it was typed."""
    sign, path = ("!", text.strip()[1:]) if text.strip()[0] == "!" else ("", text.strip())
    path = re.sub(r"^\./", "/", f"{path}/".replace("\\", "/"))
    path = (path[len(str(root)) :] if path.startswith(f"{root}/") else path).rstrip("/")
    if len(path) > MAX_PATTERN_LENGTH or ".." in path.split("/"):
        rule = f"A path lies inside the repository, and has at most {MAX_PATTERN_LENGTH:,} characters."
        raise RagError("INVALID_QUERY", rule)
    return sign + (path or "*")


def _fits(path: str, pattern: str) -> bool:
    """A pattern names a file or folder at any depth, or from the top if it starts with a slash."""
    start = pattern if pattern[0] == "/" else f"*/{pattern}"
    glob = f"{start}/*".replace("[", "[[]")  # web frameworks put brackets in file names
    return any(fnmatchcase(f"/{path}/", one) for one in (glob, glob.replace("/**/", "/")))
