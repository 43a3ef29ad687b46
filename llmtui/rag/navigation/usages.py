"""Finds where a name is used."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from llmtui.rag.languages import TEXT
from llmtui.rag.navigation.inference.values import Module
from llmtui.rag.navigation.items import Found, Item, LazyItems, snippet
from llmtui.rag.navigation.languages.base import LIBRARY
from llmtui.rag.navigation.resolve import Resolver
from llmtui.rag.navigation.spellings import spellings_of
from llmtui.rag.navigation.subject import Subject, caveats, subject_of
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.expressions import MEMBER, MODULE, dotted, has_tag
from llmtui.rag.parsing.facts import (
    ALIAS,
    BARE,
    BINDING,
    DEFINITION,
    KEY,
    KIND_NAMES,
    MENTION,
    REFERENCE,
    TOP,
    Use,
    uses_of,
)

_COMMENT = re.compile(r"\s*(//|/\*|[*#]\s)")

# A use, and whether its spelling is known to be a name of the subject.
_Candidate = tuple[Use, bool]


class Site(NamedTuple):
    file: File
    use: Use
    match: str = "name"
    """How the use is tied to the subject."""
    is_indirect: bool = False
    """True if the use is of a variable that holds the subject."""


def where_used(view: View, text: str) -> Found:
    resolver = Resolver.of(view)

    def find() -> Found:
        subject = subject_of(resolver, text)
        items = LazyItems([*_lines(resolver, subject), *word_matches(view, subject)])
        return Found(items, caveats(resolver, subject))

    return resolver.answer(("where-used", text), find)


def _lines(resolver: Resolver, subject: Subject) -> Iterator[Callable[[], Item]]:
    """Yields a maker of each line's item: definitions, then uses in order of path, doubtful ones last."""
    symbols = _meant(resolver, subject)
    meant = set(symbols)
    defined = {(symbol.file, symbol.definition.line): symbol for symbol in reversed(symbols)}
    for symbol in sorted(defined.values(), key=lambda symbol: symbol.location):
        yield partial(definition_item, symbol)

    def best(file: File, uses: list[_Candidate]) -> Site | None:
        """A variable that holds the subject is not the subject, so a use of it is not tied."""
        site = next(iter(_sites(resolver, subject, meant, file, uses)), None)
        return site._replace(match="name") if site and site.is_indirect else site

    def item(file: File, uses: list[_Candidate]) -> Item:
        site = best(file, uses)
        assert site
        return use_item(site, () if site.match == "name" else resolver.resolve(file, site.use).symbols)

    is_bare, doubtful = subject.symbols is None and not subject.qualifier, []
    for file, candidates in _candidates(resolver, subject, meant):
        by_line = defaultdict(list)
        for use, is_proven in candidates:
            if use.kind != DEFINITION and (file, use.line) not in defined:
                by_line[use.line].append((use, is_proven))
        for _, uses in sorted(by_line.items()):
            # A bare name is listed whatever it means, so it is resolved only on the page that shows it.
            if is_bare and any(use.name == subject.name and use.kind != MENTION for use, _ in uses):
                yield partial(item, file, uses)
            elif (site := best(file, uses)) and site.match == "name" and subject.symbols:
                doubtful.append(partial(item, file, uses))
            elif site:
                yield partial(item, file, uses)
    yield from doubtful


def sites_of(resolver: Resolver, subject: Subject, kinds: tuple[int, ...]) -> Iterator[Site]:
    """Yields the certain and possible uses of the subject, also under an alias, in order of path and line."""
    meant = set(_meant(resolver, subject))
    for file, candidates in _candidates(resolver, subject, meant):
        yield from _sites(resolver, subject, meant, file, [one for one in candidates if one[0].kind in kinds])


def _candidates(
    resolver: Resolver, subject: Subject, meant: set[Symbol]
) -> Iterator[tuple[File, list[_Candidate]]]:
    spellings = spellings_of(resolver, subject, meant)
    for file in sorted(spellings, key=lambda file: file.path):
        names = spellings[file].items()
        yield file, [(use, is_proven) for name, is_proven in names for use in uses_of(file.uses, name)]


def _sites(
    resolver: Resolver, subject: Subject, meant: set[Symbol], file: File, uses: list[_Candidate]
) -> list[Site]:
    """On each line, the best use comes first: a resolved one, then by kind."""
    sites = (_site(resolver, subject, meant, Site(file, use), is_proven) for use, is_proven in uses)
    return sorted(
        filter(None, sites), key=lambda s: (s.use.line, s.match == "name", s.is_indirect, s.use.kind)
    )


def _site(
    resolver: Resolver, subject: Subject, meant: set[Symbol], site: Site, is_proven: bool
) -> Site | None:
    """Returns the site with how it is tied to the subject, or None if it surely refers to something else."""
    file, use = site.file, site.use
    if use.name != subject.name and (use.kind in (BINDING, KEY) or (is_proven and use.receiver != BARE)):
        is_proven = False
    found = resolver.resolve(file, use)
    match = "name" if use.kind == MENTION else found.match
    if not meant.isdisjoint(found.symbols):
        return Site(file, use, match)
    if not meant.isdisjoint(found.held):
        return Site(file, use, match, is_indirect=True)
    if not is_proven or (use.kind == MENTION and _is_about_another_module(resolver, site)):
        return None
    if subject.symbols is None:
        is_wanted = not subject.qualifier or _is_qualified(resolver, site, subject.qualifier)
        return Site(file, use, match if found.symbols or not found.held else "name") if is_wanted else None
    return site if any(resolver.may_mean(file, use, symbol) for symbol in meant) else None


def _is_about_another_module(resolver: Resolver, site: Site) -> bool:
    """True if a dotted string, as in `patch("a.Job.run")`, starts with none of the repository's modules."""
    if not has_tag(site.use.receiver, MODULE):
        return False
    first = site.use.qualifier.partition(".")[0]
    modules = resolver.evaluator.language(site.file).find_module(first, site.file)
    return not any(isinstance(module, Module) and module.key != LIBRARY for module in modules)


def word_matches(view: View, subject: Subject) -> Iterator[Item]:
    """Yields the lines that hold the name as a whole word, in files that no grammar could read in full."""
    holder = subject.qualifier.rpartition(".")[2]
    files = [file for file in view.mentioning(subject.name) if not file.facts.is_exact]
    # Where an unparsed language may define the member, any object of that language may be of the type.
    suffixes = {
        file.path.rpartition(".")[2] for file in files if file.family == TEXT and file.may_hold(holder)
    }
    bare = re.compile(rf"(?<!\w){re.escape(subject.name)}(?!\w)")
    qualified = re.compile(rf"(?<!\w){re.escape(holder)}(?:\.|::?|->|/){re.escape(subject.name)}(?!\w)")
    for file in files:
        pattern = qualified if holder and file.path.rpartition(".")[2] not in suffixes else bare
        understood = {use.line for use in uses_of(file.uses, subject.name)}
        for number, line in file.lines_holding(subject.name):
            is_hit = number not in understood and pattern.search(line)
            if is_hit and (file.family == TEXT or not _COMMENT.match(line)):
                yield Item(file.path, number, snippet(line, subject.name), "text", subject.name, match="name")


def _meant(resolver: Resolver, subject: Subject) -> list[Symbol]:
    return subject.symbols or ([] if subject.qualifier else resolver.definitions(subject.name))


def _is_qualified(resolver: Resolver, site: Site, qualifier: str) -> bool:
    """True if a use reads as `qualifier.name`, as it is written or once its import is spelled out."""
    file, use = site.file, site.use
    written = dotted(use.name if use.receiver == BARE else (MEMBER, use.receiver, use.name))
    first, dot, rest = written.partition(".")
    bindings = resolver.evaluator.names.in_scope(file, first, use.place, REFERENCE)
    paths = [written, *(dotted(binding.value) + dot + rest for binding in bindings if binding.kind == ALIAS)]
    return use.kind != KEY and any(f".{path.rpartition('.')[0]}".endswith(f".{qualifier}") for path in paths)


def definition_item(symbol: Symbol) -> Item:
    file, definition = symbol.file, symbol.definition
    text = snippet(file.lines[definition.line - 1], definition.name)
    container = Symbol(file, definition.scope).title if definition.scope != TOP else definition.owner or None
    return Item(
        file.path, definition.line, text, "definition", symbol.title, container, None, symbol.location
    )


def use_item(site: Site, symbols: tuple[Symbol, ...]) -> Item:
    """Returns the item for a use. It names the definition if `symbols` holds just one, or its overloads."""
    file, use, match, _ = site
    only = symbols[-1] if len({(symbol.file, symbol.title) for symbol in symbols}) == 1 else None
    return Item(
        file=file.path,
        line=use.line,
        text=snippet(file.lines[use.line - 1], use.name),
        kind=KIND_NAMES[use.kind],
        symbol=only.title if only else use.name,
        container=Symbol(file, use.scope).title,
        match=match,
        definition=only.location if only else None,
    )
