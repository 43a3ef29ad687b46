"""The items that a query returns."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from llmtui.core.text import storable

MAX_SNIPPET_LENGTH = 500


class Location(NamedTuple):
    path: str
    """The path, relative to the repository."""
    start_line: int
    end_line: int
    """Both line numbers are 1-based and inclusive."""

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "path": storable(self.path)}


class Item(NamedTuple):
    """One line of one file. In a lineage it is the line of a call."""

    file: str
    line: int
    text: str
    """The line as it is on disk, or the part around the match if it is very long. Not safe to print."""
    kind: str
    """One of definition, call, import, reference and text."""
    symbol: str | None = None
    """What is defined or used here. In a lineage, the label of the node: the caller or the callee."""
    container: str | None = None
    """The function or class that the line is in."""
    match: str | None = None
    """How the use was tied to a definition: by scope, import, type or name alone; external if none fits."""
    definition: Location | None = None
    """The location of the whole definition of `symbol`, if it has just one."""
    id: int | None = None
    parent: int | None = None
    """In a lineage, the `id` of an earlier item, or None directly under the symbol that was asked about."""
    depth: int | None = None

    def to_dict(self) -> dict[str, Any]:
        location = Location(self.file, self.line, self.line).to_dict()
        tree = {"id": self.id, "parent": self.parent, "depth": self.depth} if self.id else {}
        return {
            "file": location["path"],
            "snippet": {"text": self.text, "location": location},
            "kind": self.kind,
            "symbol": self.symbol,
            "container": self.container,
            "match": self.match,
            "definition": self.definition and self.definition.to_dict(),
            **tree,
        }


class Found(NamedTuple):
    items: Sequence[Item]
    notes: list[str]


class LazyItems(Sequence[Item]):
    """Items that are made only when they are read, so that one page of a long list costs little."""

    def __init__(self, makers: Iterable[Item | Callable[[], Item]]) -> None:
        self._items = list(makers)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return [self[one] for one in range(len(self))[position]]
        if callable(make := self._items[position]):
            self._items[position] = make()
        return self._items[position]


def snippet(line: str, word: str) -> str:
    start = max(0, line.find(word) - MAX_SNIPPET_LENGTH // 4) if len(line) > MAX_SNIPPET_LENGTH else 0
    return line[start : start + MAX_SNIPPET_LENGTH]


def in_tree_order(items: list[Item]) -> list[Item]:
    """Returns a lineage's items with each one's descendants straight after it, for drawing as a tree."""
    trails: dict[int | None, tuple[int, ...]] = {}
    for position, item in enumerate(items):
        # On a later page, the parent may be missing.
        trails[item.id] = (*trails.get(item.parent, ()), position)
    return sorted(items, key=lambda item: trails[item.id])
