"""Builds the tree of a symbol's callers or callees, level by level."""

from collections import deque
from collections.abc import Iterator
from itertools import count

from llmtui.core.text import one_line
from llmtui.rag.languages import TEXT, language_of
from llmtui.rag.navigation.items import Found, Item, up_to
from llmtui.rag.navigation.resolve import Resolver
from llmtui.rag.navigation.subject import Subject, caveats, subject_of
from llmtui.rag.navigation.usages import Site, may_mean, sites_of, use_item, word_matches
from llmtui.rag.navigation.view import Symbol, View
from llmtui.rag.parsing.facts import CALL, TOP, uses_of

_CONSTRUCTORS = ("__init__", "constructor")

# A call, and the definitions that it leads to: the caller or the callees.
_Branch = tuple[Site, tuple[Symbol, ...]]


def lineage(view: View, text: str, upstream: bool, depth: int, limit: int) -> Found:
    resolver = Resolver(view)
    subject = subject_of(resolver, text)
    if subject.symbols is None and not subject.qualifier:
        subject = Subject(subject.name, resolver.definitions(subject.name) or None)
    notes, shown = caveats(view, subject), one_line(text)
    if not subject.symbols and not subject.qualifier:
        notes.append(f"No definition of {shown} was found in a parsed language.")
    elif len(titles := [*dict.fromkeys(f"{s.file.path}:{s.title}" for s in subject.symbols or ())]) > 1:
        notes.append(
            f"{shown} has {len(titles):,} definitions. To follow just one, name it as in {titles[0]}."
        )
    tree = _Tree(resolver, upstream, depth)
    found = up_to(limit, tree.grow(subject), notes)
    if tree.stopped_at_a_guess:
        found.notes.append("A match by name alone was not followed where several definitions have that name.")
    return found


class _Tree:
    """Grows a lineage breadth first. Callers matched by name alone come last, so a limit cuts them first."""

    def __init__(self, resolver: Resolver, upstream: bool, depth: int) -> None:
        self._resolver = resolver
        self._upstream = upstream
        self._depth = depth
        self._numbers = count(1)
        self._followed: set[Symbol] = set()
        # Each entry in these queues comes with the id of its parent, and its level.
        self._subjects: deque[tuple[Subject, int | None, int]] = deque()
        self._guesses: deque[tuple[_Branch, int | None, int]] = deque()
        self.stopped_at_a_guess = False

    def grow(self, top: Subject) -> Iterator[Item]:
        self._followed.update(top.symbols or ())
        self._subjects.append((top, None, 1))
        searched = []
        while self._subjects or self._guesses:
            if not self._subjects:
                yield self._add(*self._guesses.popleft())
                continue
            subject, parent, level = step = self._subjects.popleft()
            searched.append(step)
            for branch in (_callers if self._upstream else _callees)(self._resolver, subject):
                if self._upstream and branch[0].match == "name":
                    self._guesses.append((branch, parent, level))
                else:
                    yield self._add(branch, parent, level)
        for subject, parent, level in searched if self._upstream else ():
            for item in word_matches(self._resolver.view, subject):
                # Below the first level, a matching word in an unparsed language is nearly always a
                # coincidence.
                if level == 1 or language_of(item.file) != TEXT:
                    yield item._replace(symbol=item.file, id=next(self._numbers), parent=parent, depth=level)

    def _add(self, branch: _Branch, parent: int | None, level: int) -> Item:
        site, symbols = branch
        number = next(self._numbers)
        if level < self._depth and (new := [symbol for symbol in symbols if symbol not in self._followed]):
            if self._upstream and site.match == "name" and len(self._resolver.definitions(site.use.name)) > 1:
                self.stopped_at_a_guess = True
            else:
                self._followed.update(new)
                self._subjects.append((Subject(new[0].definition.name, new), number, level + 1))
        item = use_item(site, symbols)._replace(id=number, parent=parent, depth=level)
        return item._replace(symbol=site.file.path) if self._upstream and not symbols else item


def _callers(resolver: Resolver, subject: Subject) -> Iterator[_Branch]:
    seen = set()
    for called in (subject, *_constructed(subject)):
        for site in sites_of(resolver, called, CALL):
            if (place := (site.file, site.use.line, site.use.scope)) not in seen:
                seen.add(place)
                yield site, () if site.use.scope == TOP else (Symbol(site.file, site.use.scope),)


def _constructed(subject: Subject) -> Iterator[Subject]:
    """Yields the class of each constructor in `subject`, since code calls a constructor by that name."""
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
            file, use, _ = site
            if (place := (file.path, use.line, use.qualifier, use.name)) in seen:
                continue
            seen.add(place)
            match, callees, _ = resolver.resolve(file, use)
            if match == "name":
                candidates = tuple(
                    found for found in resolver.definitions(use.name) if may_mean(resolver, site, found)
                )
                match, callees = (
                    "name" if candidates else "external",
                    candidates if len(candidates) == 1 else (),
                )
            yield Site(file, use, match), callees


def _calls_in(symbol: Symbol) -> list[Site]:
    """Returns the calls in a definition, and in those nested in it, in order of line."""
    file, inside = symbol.file, {symbol.number}
    for number, definition in enumerate(file.outline.definitions):
        if definition.scope in inside:
            inside.add(number)
    names = [name for name, fields in file.uses.items() if not inside.isdisjoint(fields[2::4])]
    calls = [use for name in names for use in uses_of(file.uses, name) if use.kind == CALL]
    return [Site(file, use) for use in sorted(calls, key=lambda use: (use.line, use)) if use.scope in inside]
