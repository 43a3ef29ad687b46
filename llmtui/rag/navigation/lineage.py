"""Callers and callees, level by level."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from llmtui.rag.navigation.items import Found, Item, cut_note
from llmtui.rag.navigation.resolve import Resolver
from llmtui.rag.navigation.usages import (
    Site,
    Subject,
    match_of,
    may_mean,
    sites_of,
    subject_of,
    use_item,
    word_matches,
)
from llmtui.rag.navigation.view import Symbol, View
from llmtui.rag.parsing.facts import CALL, TOP, uses_of

_CONSTRUCTORS = ("__init__", "constructor")

# A call, and the definitions whose own calls belong under it.
_Branch = tuple[Item, tuple[Symbol, ...]]


def lineage(view: View, text: str, upstream: bool, depth: int, limit: int) -> Found:
    resolver = Resolver(view)
    subject = subject_of(resolver, text)
    if subject.symbols is None and not subject.qualifier:
        subject = Subject(subject.name, resolver.definitions(subject.name) or None)
    items = list(islice(_grow(resolver, subject, upstream, depth), limit + 1 if limit else None))
    notes = []
    if not subject.symbols:
        notes.append(f"No definition of {text} was found in a parsed language.")
    elif len(titles := {(symbol.file, symbol.title) for symbol in subject.symbols}) > 1:
        example = f"{subject.symbols[0].file.path}:{subject.symbols[0].title}"
        notes.append(f"{text} has {len(titles):,} definitions. To follow just one, name it as in {example}.")
    if limit and len(items) > limit:
        items.pop()
        notes.append(cut_note(limit))
    return Found(items, " ".join(notes))


def _grow(resolver: Resolver, subject: Subject, upstream: bool, depth: int) -> Iterator[Item]:
    """Breadth first, so that a limit cuts the far levels. A definition is followed only once."""
    followed = set(subject.symbols or ())
    pending: deque[tuple[Subject, int | None, int]] = deque([(subject, None, 1)])
    number = 0
    while pending:
        subject, parent, level = pending.popleft()
        for item, symbols in (_callers if upstream else _callees)(resolver, subject):
            number += 1
            yield item._replace(id=number, parent=parent, depth=level)
            if level < depth and (new := [symbol for symbol in symbols if symbol not in followed]):
                followed.update(new)
                pending.append((Subject(new[0].definition.name, new), number, level + 1))


def _callers(resolver: Resolver, subject: Subject) -> Iterator[_Branch]:
    calls: dict[tuple[str, int, int], tuple[Site, str | None]] = {}
    for called in (subject, *_constructed(subject)):
        for site in sites_of(resolver, called, CALL):
            place, match = (site.file.path, site.use.line, site.use.scope), match_of(resolver, called, site)
            if place not in calls or calls[place][1] == "name":
                calls[place] = site, match
    for place in sorted(calls, key=lambda place: (calls[place][1] == "name", place)):
        site, match = calls[place]
        callers = () if site.use.scope == TOP else (Symbol(site.file, site.use.scope),)
        item = use_item(site, match, callers)
        yield (item if callers else item._replace(symbol=site.file.path)), callers
    for item in word_matches(resolver.view, subject):
        yield item._replace(symbol=item.file), ()


def _constructed(subject: Subject) -> Iterator[Subject]:
    """A constructor is called by the name of its class."""
    for symbol in subject.symbols or ():
        definition = symbol.definition
        if (
            definition.name in (*_CONSTRUCTORS, definition.owner)
            and definition.owner
            and definition.scope != TOP
        ):
            yield Subject(definition.owner, [Symbol(symbol.file, definition.scope)])


def _callees(resolver: Resolver, subject: Subject) -> Iterator[_Branch]:
    seen: set[tuple[str, int, str, str]] = set()
    for symbol in subject.symbols or ():
        for site in _calls_in(symbol):
            file, use = site
            if (place := (file.path, use.line, use.qualifier, use.name)) in seen:
                continue
            seen.add(place)
            match, callees, _ = resolver.resolve(file, use)
            if match == "name":
                candidates = tuple(found for found in resolver.definitions(use.name) if may_mean(site, found))
                match, callees = (
                    "name" if candidates else "external",
                    candidates if len(candidates) == 1 else (),
                )
            yield use_item(site, match, callees), callees


def _calls_in(symbol: Symbol) -> list[Site]:
    """The calls in a definition, and in those nested in it, in order of line."""
    file, inside = symbol.file, {symbol.number}
    for number, definition in enumerate(file.outline.definitions):
        if definition.scope in inside:
            inside.add(number)
    names = [name for name, fields in file.uses.items() if not inside.isdisjoint(fields[2::4])]
    calls = [use for name in names for use in uses_of(file.uses, name) if use.kind == CALL]
    return [Site(file, use) for use in sorted(calls, key=lambda use: (use.line, use)) if use.scope in inside]
