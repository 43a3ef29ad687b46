"""Builds the tree of a symbol's callers or callees, level by level."""

from collections import deque
from collections.abc import Iterator
from itertools import count

from llmtui.core.text import one_line
from llmtui.rag.languages import TEXT, language_of
from llmtui.rag.navigation.inference.values import Hit
from llmtui.rag.navigation.items import Found, Item
from llmtui.rag.navigation.resolve import Resolver, symbols_in
from llmtui.rag.navigation.spellings import spellings_of
from llmtui.rag.navigation.subject import Subject, caveats, subject_of
from llmtui.rag.navigation.usages import Site, sites_of, use_item, word_matches
from llmtui.rag.navigation.view import Symbol, View
from llmtui.rag.parsing.expressions import CALL_OF, has_tag
from llmtui.rag.parsing.facts import CALL, REFERENCE, TOP

# A call, and the definitions that it leads to: the caller or the callees.
_Branch = tuple[Site, tuple[Symbol, ...]]


def lineage(view: View, text: str, upstream: bool, depth: int) -> Found:
    resolver = Resolver.of(view)
    return resolver.answer(("lineage", text, upstream, depth), lambda: _find(resolver, text, upstream, depth))


def _find(resolver: Resolver, text: str, upstream: bool, depth: int) -> Found:
    subject = subject_of(resolver, text)
    if subject.symbols is None and not subject.qualifier:
        subject = Subject(subject.name, resolver.definitions(subject.name) or None)
    notes, shown = [], one_line(text)
    if not subject.symbols and not subject.qualifier:
        notes.append(f"No definition of {shown} was found in a parsed language.")
    elif len(titles := [*dict.fromkeys(f"{s.file.path}:{s.title}" for s in subject.symbols or ())]) > 1:
        notes.append(
            f"{shown} has {len(titles):,} definitions. To follow just one, name it as in {titles[0]}."
        )
    tree = _Tree(resolver, upstream, depth)
    items = list(tree.grow(subject))
    if tree.stopped_at_a_guess:
        notes.append("A match by name alone was not followed where several definitions have that name.")
    return Found(items, caveats(resolver, subject) + notes)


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
    for called in (subject, *_constructed(resolver, subject)):
        functions = [symbol for symbol in called.symbols or () if _is_function(symbol)]
        # Reading a property calls it, so even a doubtful read counts.
        bindings = (binding for symbol in functions for binding in resolver.bindings_of(symbol))
        is_property = any(has_tag(binding.value, CALL_OF) for binding in bindings)
        for site in sites_of(resolver, called, (CALL, REFERENCE) if functions else (CALL,)):
            place = site.file, site.use.line, site.use.scope
            is_passed = site.match != "name" and _passed(resolver, site)
            if place not in seen and (site.use.kind == CALL or is_passed or is_property):
                seen.add(place)
                yield site, () if site.use.scope == TOP else (Symbol(site.file, site.use.scope),)


def _is_function(symbol: Symbol) -> bool:
    return symbol.definition.kind in ("function", "property")


def _passed(resolver: Resolver, site: Site) -> tuple[Symbol, ...]:
    """Returns the functions that a reference reads or passes on."""
    found = resolver.resolve(site.file, site.use)
    return tuple(filter(_is_function, (*found.symbols, *found.held)))


def _constructed(resolver: Resolver, subject: Subject) -> Iterator[Subject]:
    """Yields each class whose constructor is in `subject`, since code calls a constructor by that name."""
    evaluator = resolver.evaluator
    for symbol in subject.symbols or ():
        definition = symbol.definition
        is_constructor = definition.name in (evaluator.language(symbol.file).constructor, definition.owner)
        if not is_constructor or not definition.owner or definition.scope == TOP:
            continue
        classes = [Symbol(symbol.file, definition.scope)]
        for parent in classes:
            yield Subject(parent.definition.name, [parent])
            for child in _naming_as_base(resolver, parent):
                made = evaluator.type_of([Hit(binding) for binding in resolver.bindings_of(child)])
                inherited = symbols_in(evaluator.names.members(made, definition.name, CALL))
                if symbol in inherited and child not in classes:
                    classes.append(child)


def _naming_as_base(resolver: Resolver, parent: Symbol) -> Iterator[Symbol]:
    name = parent.definition.name
    for file, spellings in spellings_of(resolver, Subject(name, [parent]), {parent}).items():
        for number, definition in enumerate(file.outline.definitions):
            if any(base in spellings for base in definition.bases):
                yield Symbol(file, number)


def _callees(resolver: Resolver, subject: Subject) -> Iterator[_Branch]:
    seen: set[tuple[str, int, str, str]] = set()
    for symbol in subject.symbols or ():
        for site in _uses_in(symbol):
            file, use = site.file, site.use
            place = file.path, use.line, use.qualifier, use.name
            if place in seen or (use.kind != CALL and not _passed(resolver, site)):
                continue
            seen.add(place)
            found = resolver.resolve(file, use)
            match, callees = found.match, found.symbols
            if found.held and all(one.definition.kind == "variable" for one in callees):
                callees = found.held[:1]  # A variable has no body to go on with, but what it holds has.
            if match == "name":
                fitting = tuple(s for s in resolver.definitions(use.name) if resolver.may_mean(file, use, s))
                match, callees = "name" if fitting else "external", fitting if len(fitting) == 1 else ()
            yield Site(file, use, match), callees


def _uses_in(symbol: Symbol) -> list[Site]:
    """Returns the calls and references in a definition, and in those nested in it, in order of line."""
    file, inside = symbol.file, {symbol.number}
    for number, definition in enumerate(file.outline.definitions):
        if definition.scope in inside:
            inside.add(number)
    uses = (use for scope in inside for use in file.uses_by_scope.get(scope, ()))
    found = [use for use in uses if use.kind in (CALL, REFERENCE)]
    return [Site(file, use) for use in sorted(found, key=lambda use: (use.line, use.kind, use.name))]
