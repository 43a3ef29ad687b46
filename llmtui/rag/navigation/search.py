"""Ranked search. The query is only ever words or a literal, never a pattern."""

import re
from collections.abc import Iterator

from llmtui.rag.navigation.items import Found, Item, snippet, up_to
from llmtui.rag.navigation.usages import definition_item
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.facts import KIND_NAMES, uses_of

_PART = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_ASIDE = re.compile(r"(^|[/_.])(tests?|specs?|vendor|examples?|docs?|dist|min)[/_.]", re.IGNORECASE)
_WEIGHT_OF_KIND = {"class": 0.15, "variable": -0.3, "value": -0.1}


def parts_of(text: str) -> list[str]:
    """Returns the lower-case parts of a name: `parseHTTPHeader_v2` gives parse, http, header, v and 2."""
    return [part.casefold() for part in _PART.findall(text)]


def search(view: View, query: str, limit: int) -> Found:
    terms = list(dict.fromkeys(parts_of(query)))
    held = {}
    for path, entry in view.entries.items():
        words = f"{entry.words}{path}".casefold()
        held[path] = sum(term in words for term in terms)

    def holding(count: int) -> list[File]:
        files = [view.file(path) for path in held if held[path] >= count]
        return sorted(files, key=lambda file: bool(_ASIDE.search(file.path)))

    notes: list[str] = []

    def items() -> Iterator[Item]:
        files = holding(len(terms))
        symbols = _ranked(files, query, terms, len(terms))
        yield from map(definition_item, symbols)
        found = set()
        for item in _lines(files, query, terms, symbols):
            found.add((item.file, item.line))
            yield item
        # Add partial matches if nothing was found, or if the query is plain words, which are seldom all in
        # one name.
        if not symbols and len(terms) > 1 and (not found or re.fullmatch(r"\w+( \w+)+", query)):
            half = (len(terms) + 1) // 2
            near = _ranked(holding(half), query, terms, half)
            if symbols := [one for one in near if (one.file.path, one.definition.line) not in found]:
                notes.append("No definition matches every word, so those listed match some.")
            yield from map(definition_item, symbols)

    return up_to(limit, items(), notes)


def _ranked(files: list[File], query: str, terms: list[str], needed: int) -> list[Symbol]:
    """Returns, best first, the definitions with a term in their name and `needed` terms in all.

    A term counts towards `needed` if it is in the definition's name, its type or its path.
    """
    scored = []
    for file in files:
        declared = file.facts.declared.casefold()
        if not any(term in declared for term in terms):
            continue
        place, is_aside = parts_of(file.path), bool(_ASIDE.search(file.path))
        for number, definition in enumerate(file.outline.definitions):
            folded = definition.name.casefold()
            if definition.kind == "impl" or not any(term in folded for term in terms):
                continue
            parts, owner = parts_of(definition.name), parts_of(definition.owner)
            in_name = [_fit(term, parts) for term in terms]
            fits = [
                fit or _fit(term, owner) / 2 or _fit(term, place) / 4
                for term, fit in zip(terms, in_name, strict=True)
            ]
            if not any(in_name) or sum(map(bool, fits)) < needed:
                continue
            score = sum(fits) / len(terms) + sum(in_name) / max(len(parts), len(terms))
            whole = "".join(terms)
            if whole == "".join(parts):
                score += 1 + 0.25 * (definition.name == query)
            elif whole == "".join(owner + parts):  # `queryset filter` for QuerySet.filter
                score += 1.5
            score += _WEIGHT_OF_KIND.get(definition.kind, 0) - 0.5 * is_aside
            score -= 0.2 * (definition.name[0] == "_" != query[0])
            scored.append((-score, file.path, number, file))
    return [Symbol(file, number) for _, _, number, file in sorted(scored)]


def _fit(term: str, parts: list[str]) -> float:
    """Score a term: 1 for a whole part, less for the start of one or for joined parts as in `queryset`."""
    if term in parts:
        return 1
    return 0.7 if any("".join(parts[start:]).startswith(term) for start in range(len(parts))) else 0


def _lines(files: list[File], query: str, terms: list[str], shown: list[Symbol]) -> Iterator[Item]:
    """Yields the lines that hold the query as it was typed, then the lines that hold all its words."""
    seen = {(symbol.file.path, symbol.definition.line) for symbol in shown}
    literal, later = query.casefold(), []
    longest = max(terms, key=len, default=literal)
    for file in files:
        for number, line in enumerate(file.lines, 1):
            folded = line.casefold()
            if longest not in folded or (file.path, number) in seen:
                continue
            if literal in folded:
                yield _line_item(file, number, query, longest)
            elif terms and all(term in folded for term in terms):
                later.append((file, number))
    for file, number in later:
        yield _line_item(file, number, query, longest)


def _line_item(file: File, number: int, query: str, term: str) -> Item:
    """Returns the item for a matching line. Its kind is `text` unless the term is in an identifier."""
    line = file.lines[number - 1]
    text = snippet(line, query if query in line else term)
    names = sorted({word for word in re.findall(r"\w+", text) if term in word.casefold()})
    uses = [use for name in names for use in uses_of(file.uses, name) if use.line == number]
    if not uses:
        return Item(file.path, number, text, "text")
    use = min(uses, key=lambda use: use.kind)
    return Item(file.path, number, text, KIND_NAMES[use.kind], use.name, Symbol(file, use.scope).title)
