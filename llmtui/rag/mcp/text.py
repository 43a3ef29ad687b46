"""An answer as the text that a model reads, in as few tokens as it takes."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from llmtui.core.text import one_line, plural
from llmtui.rag.envelope import RagResult
from llmtui.rag.navigation.items import MAX_SNIPPET_LENGTH, Item, in_tree_order
from llmtui.rag.route import Route

LEGEND = (
    "Lines are listed under their file as `line: code`, and a definition as `first-last: code`. A ? marks a "
    "line that was matched by name alone, and may belong to something else."
)
_MOST_FILES = 50


def text_of(result: RagResult[Any]) -> str:
    meta, items = result.meta, list(result.items)
    if meta.status == "ERROR":
        return f"ERROR {meta.error_code}: {meta.message}"
    if items and isinstance(items[0], Route):
        return "\n".join(line for route in items for line in _route_lines(route))
    heading = f"{meta.freshness_state}, {plural(len(items), 'item')}. {meta.message or ''}".strip()
    return "\n".join([heading, *(_tree_lines if any(item.id for item in items) else _list_lines)(items)])


def _route_lines(route: Route) -> Iterator[str]:
    yield f"{route.index}: {route.freshness_state}. {route.reason}"
    yield from (f"{change} {_safe(path)}" for path, change in islice(route.changes.items(), _MOST_FILES))
    if len(route.changes) > _MOST_FILES:
        yield f"and {len(route.changes) - _MOST_FILES:,} more"


def _list_lines(items: list[Item]) -> Iterator[str]:
    for path, in_file in groupby(items, lambda item: item.file):
        yield _safe(path)
        for item in in_file:
            last = item.definition.end_line if item.definition and item.kind == "definition" else item.line
            yield f"{item.line}{f'-{last}' if last > item.line else ''}{_code(item)}"


def _tree_lines(items: list[Item]) -> Iterator[str]:
    for item in in_tree_order(items):
        symbol = "" if item.symbol in (None, item.file) else f"{_safe(item.symbol or '')} "
        yield f"{'  ' * ((item.depth or 1) - 1)}{symbol}{_safe(item.file)}:{item.line}{_code(item)}"


def _code(item: Item) -> str:
    return f"{'?' if item.match == 'name' else ''}: {_safe(item.text.strip())}"


def _safe(text: str) -> str:
    return one_line(text, 2 * MAX_SNIPPET_LENGTH)
