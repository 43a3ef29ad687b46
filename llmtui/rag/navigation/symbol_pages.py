"""Turns all that where-used or lineage finds into one page, with the notes that go with it."""

from collections.abc import Callable

from llmtui.core.text import one_line
from llmtui.rag.envelope import RagError
from llmtui.rag.navigation.items import Found
from llmtui.rag.navigation.paging import Page, Selection
from llmtui.rag.navigation.view import View

MAX_DEPTH = 20
DIRECTIONS = ("upstream", "downstream")


def uses_page(text: str, view: View, selection: Selection) -> Page:
    from llmtui.rag.navigation.usages import where_used

    return _advised(view, text, None, selection, lambda symbol: where_used(view, symbol))


def lineage_page(text: str, direction: str, depth: int, view: View, selection: Selection) -> Page:
    from llmtui.rag.navigation.lineage import lineage

    if direction not in DIRECTIONS or not 1 <= depth <= MAX_DEPTH:
        raise RagError("INVALID_QUERY", f"Give upstream or downstream, and a depth of 1 to {MAX_DEPTH}.")
    upstream = direction == "upstream"
    return _advised(view, text, direction, selection, lambda symbol: lineage(view, symbol, upstream, depth))


def _advised(
    view: View, text: str, direction: str | None, selection: Selection, find: Callable[[str], Found]
) -> Page:
    from llmtui.rag.navigation.advice import NotASymbol, symbol_for, unread_holders, why_no_use

    try:
        symbol = symbol_for(view, text)
    except NotASymbol as advice:
        return Page([], [str(advice)], 0)
    items, notes = find(symbol)
    notes = [*notes, *(unread_holders(view, symbol) if direction != "downstream" else ())]
    page = selection.page(Found(items, notes if items else [*notes, why_no_use(view, symbol, direction)]))
    # Settings are read as uses are resolved, which may be as late as when the page is made.
    for path in view.resolver.settings.unreadable[:1]:
        page.notes.insert(0, f"{one_line(path)} is not valid JSON, so imports that it maps are not followed.")
    return page
