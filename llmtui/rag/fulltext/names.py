"""Ranks definitions by how well their names fit the words of a query."""

from collections.abc import Container

from llmtui.rag.fulltext.terms import parts_of
from llmtui.rag.navigation.view import File, Symbol

_WEIGHT_OF_KIND = {"class": 0.15, "variable": -0.3, "value": -0.1}


def rank_names(
    files: list[File], query: str, terms: list[str], needed: int, aside: Container[str]
) -> list[Symbol]:
    """Returns, best first, the definitions with a term in their name and `needed` terms in all.

    A term counts towards `needed` if it is in the definition's name, its type or its path. Those
    in the files `aside` rank lower.
    """
    scored = []
    for file in files:
        declared = file.facts.declared.casefold()
        if not any(term in declared for term in terms):
            continue
        place = parts_of(file.path)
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
                score += 1 + 0.25 * (definition.name == query) + 0.05 * (not owner)
            elif whole == "".join(owner + parts):  # `queryset filter` for QuerySet.filter
                score += 1.5
            score += _WEIGHT_OF_KIND.get(definition.kind, 0) - 0.5 * (file.path in aside)
            score -= 0.2 * (definition.name[0] == "_" != query[0])
            scored.append((-score, file.path, number, file))
    return [Symbol(file, number) for _, _, number, file in sorted(scored)]


def _fit(term: str, parts: list[str]) -> float:
    """Score a term: 1 for a whole part, less for the start of one or for joined parts as in `queryset`."""
    if term in parts:
        return 1
    return 0.7 if any("".join(parts[start:]).startswith(term) for start in range(len(parts))) else 0
