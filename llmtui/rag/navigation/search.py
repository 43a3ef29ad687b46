"""Ranked search. The query is only ever words or a literal, never a pattern."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.text import one_line
from llmtui.rag.fulltext.names import rank_names
from llmtui.rag.fulltext.standing import is_aside, is_generated
from llmtui.rag.fulltext.terms import parts_of, terms_of
from llmtui.rag.navigation.advice import why_no_match
from llmtui.rag.navigation.items import Found, Item, snippet
from llmtui.rag.navigation.paging import Page, Selection
from llmtui.rag.navigation.usages import definition_item
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.facts import KIND_NAMES, uses_of

if TYPE_CHECKING:
    from llmtui.rag.fulltext.table import PassageTable

_CODE_SIGNS = re.compile(r"[{}\[\]=<>;]|\w\(")
_PHRASE = 3  # this many words, found just as they were typed, are no accident
_FEW_LINES = 3
_STEM = 4  # letters that are taken for a word's stem, when picking the line to show


class _Hit(NamedTuple):
    """A place that fits. Only those on the page that was asked for become items, which takes longer."""

    path: str
    line: int
    symbol: Symbol | None = None
    is_passage: bool = False


def search(view: View, query: str, selection: Selection, table: Callable[[], "PassageTable"]) -> Page:
    found = _Search(view, query, selection.keeps_path, table)
    first: dict[tuple[str, int], _Hit] = {}
    for hit in found.hits():
        first.setdefault(hit[:2], hit)
    hits = list(first.values())
    if not hits:
        found.notes.append(why_no_match(view, query, selection))
    if selection.kinds or selection.matches:
        return selection.page(Found([found.item(hit) for hit in hits], found.notes))
    items = [found.item(hit) for hit in selection.window(hits)]
    return Page(items, [*found.notes, selection.position(len(hits))], len(hits))


class _Search:
    def __init__(
        self, view: View, query: str, is_wanted: Callable[[str], bool], table: Callable[[], "PassageTable"]
    ) -> None:
        self._view = view
        self._query = query
        self._is_wanted = is_wanted
        self._table = table
        self._terms = list(dict.fromkeys(parts_of(query)))
        self._aside: set[str] = set()
        self.notes: list[str] = []

    def hits(self) -> list[_Hit]:
        """Returns all that fits, best first. A place may come more than once."""
        query, terms, words = self._query, self._terms, len(self._query.split())
        files = self._holding(len(terms))
        names = self._names(files, len(terms))
        literal, scattered = self._lines(files)
        exact = [*self._named_files(), *names, *literal, *scattered]
        if words == 1 and len(terms) > 1 and not exact:
            half = (len(terms) + 1) // 2
            if near := self._names(self._holding(half), half):
                self.notes.append("No definition matches every word, so those listed match some.")
            return near
        if exact and (words == 1 or _CODE_SIGNS.search(query)):
            return exact
        # Plain words. What holds them all goes before the ranked passages only where that is telling.
        lead = [hit for hit in names if hit.path not in self._aside or _is_named(hit, terms)]
        lead += literal if words >= _PHRASE else []
        lines = [hit for hit in (*literal, *scattered) if hit.path not in self._aside]
        lead += lines if len(lines) <= _FEW_LINES else []
        return [*lead, *self._passages(), *exact]

    def item(self, hit: _Hit) -> Item:
        if hit.symbol:
            return definition_item(hit.symbol)
        file = self._view.file(hit.path)
        return self._passage_item(file, hit.line) if hit.is_passage else self._line_item(file, hit.line)

    def _holding(self, count: int) -> list[File]:
        """Returns the files that hold `count` of the terms, with the project's own code first."""
        files = []
        for path, entry in self._view.entries.items():
            words = f"{entry.words}{path}".casefold()
            if sum(term in words for term in self._terms) >= count and self._is_wanted(path):
                files.append(file := self._view.file(path))
                if is_aside(path) or is_generated(file.lines):
                    self._aside.add(path)
        return sorted(files, key=lambda file: file.path in self._aside)

    def _names(self, files: list[File], needed: int) -> list[_Hit]:
        symbols = rank_names(files, self._query, self._terms, needed, self._aside)
        return [_Hit(symbol.file.path, symbol.definition.line, symbol) for symbol in symbols]

    def _named_files(self) -> Iterator[_Hit]:
        ending = f"/{self._query.removeprefix('./')}"
        paths = [path for path in self._view.entries if f"/{path}".endswith(ending) and self._is_wanted(path)]
        return (_Hit(path, 1) for path in sorted(paths, key=is_aside))

    def _lines(self, files: list[File]) -> tuple[list[_Hit], list[_Hit]]:
        """Returns the lines that hold the query as it was typed, and the others that hold all its words."""
        typed, terms = self._query.casefold(), self._terms
        longest = max(terms, key=len, default=typed)
        literal, scattered = [], []
        for file in files:
            for number, line in enumerate(file.lines, 1):
                if longest not in (folded := line.casefold()):
                    continue
                if typed in folded:
                    literal.append(_Hit(file.path, number))
                elif terms and all(term in folded for term in terms):
                    scattered.append(_Hit(file.path, number))
        return literal, scattered

    def _passages(self) -> list[_Hit]:
        from llmtui.rag.fulltext.ranking import rank

        if not terms_of(self._query):
            return []
        places, absent = rank(self._table(), self._query, self._is_wanted)
        if places and absent:
            typed = {word.strip(",.?!'\"") for word in self._query.casefold().split()}
            # A part of a longer word is not named: it may be a part of a secret.
            lacking = one_line(", ".join(term for term in absent if term in typed), 80) or "every word"
            self.notes.append(f"No source file holds {lacking}, so those listed match some of the words.")
        return [_Hit(path, line, None, True) for path, line in places]

    def _passage_item(self, file: File, start: int) -> Item:
        """Returns the definition that a passage is, or else its line with the most words of the query."""
        from llmtui.rag.fulltext.passages import WINDOW_LINES

        definitions = list(enumerate(file.outline.definitions))
        if here := [number for number, one in definitions if one.line == start and one.kind != "impl"]:
            symbol = Symbol(file, here[-1])
            if not symbol.is_variable or symbol.definition.end_line > start:
                return definition_item(symbol)
        stems = [term[:_STEM] for term in terms_of(self._query)]
        later = [one.line for _, one in definitions if one.line > start and one.kind in ("function", "class")]
        numbers = range(start, min(start + WINDOW_LINES, len(file.lines) + 1, *later))
        best = max(numbers, key=lambda n: sum(stem in file.lines[n - 1].casefold() for stem in stems))
        return self._line_item(file, best)

    def _line_item(self, file: File, number: int) -> Item:
        """Returns the item for a line. Its kind is `text` unless the longest term is in an identifier."""
        line = file.lines[number - 1]
        term = max(self._terms, key=len, default=self._query.casefold())
        text = snippet(line, self._query if self._query in line else term)
        names = sorted({word for word in re.findall(r"\w+", text) if term in word.casefold()})
        uses = [use for name in names for use in uses_of(file.uses, name) if use.line == number]
        if not uses:
            return Item(file.path, number, text, "text")
        use = min(uses, key=lambda use: use.kind)
        return Item(file.path, number, text, KIND_NAMES[use.kind], use.name, Symbol(file, use.scope).title)


def _is_named(hit: _Hit, terms: list[str]) -> bool:
    return hit.symbol is not None and parts_of(hit.symbol.definition.name) == terms
