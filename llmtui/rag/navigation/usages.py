"""Where a name is used."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llmtui.rag.navigation.items import Found, Item, cut_note, snippet
from llmtui.rag.navigation.modules import module_of
from llmtui.rag.navigation.resolve import Resolver, aliases_of
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.facts import BINDING, DEFINITION, IMPORT, KIND_NAMES, TOP, Use, uses_of


class Subject(NamedTuple):
    """What a query is about."""

    name: str
    symbols: list[Symbol] | None = None
    """The definitions that are meant, or None for anything with the name."""
    qualifier: str = ""
    """What must stand before the name, where it is defined outside the repository."""


class Site(NamedTuple):
    file: File
    use: Use


def subject_of(resolver: Resolver, text: str) -> Subject:
    """Reads `name`, `Class.name`, `module.name`, `Type::name` or `path/file.py:name`."""
    text = text.removesuffix("()")
    *qualifiers, name = re.split(r"::|[.:/]", text)
    if not name or not qualifiers or not all(qualifiers):
        return Subject(text)
    ending = "." + ".".join([*qualifiers, name])
    symbols = [
        symbol
        for symbol in resolver.definitions(name)
        if any(
            f".{place}.{symbol.title}".replace("/", ".").endswith(ending)
            for place in (symbol.file.path, module_of(symbol.file.path).key)
        )
    ]
    return Subject(name, symbols) if symbols else Subject(name, None, ".".join(qualifiers))


def where_used(view: View, text: str, limit: int) -> Found:
    resolver = Resolver(view)
    subject = subject_of(resolver, text)
    # One item for a line, of the most telling kind on it.
    lines: dict[tuple[str, int], Site] = {}
    for site in sites_of(resolver, subject):
        kept = lines.setdefault((site.file.path, site.use.line), site)
        if site.use.kind < kept.use.kind:
            lines[site.file.path, site.use.line] = site

    def order(site: Site) -> tuple[bool, bool, str, int]:
        is_doubtful = subject.symbols is not None and match_of(resolver, subject, site) == "name"
        return site.use.kind != DEFINITION, is_doubtful, site.file.path, site.use.line

    sites = sorted(lines.values(), key=order)
    items = [_item(resolver, subject, site) for site in sites[: limit or None]]
    words = list(word_matches(view, subject))
    total = len(sites) + len(words)
    items = (items + words)[: limit or None]
    return Found(items, cut_note(len(items), total) if total > len(items) else "")


def sites_of(resolver: Resolver, subject: Subject, kind: int | None = None) -> Iterator[Site]:
    """The uses that are, or may be, of the subject. They include uses under another name."""
    for file, name, is_proven in _spellings(resolver, subject):
        for use in uses_of(file.uses, name):
            if kind not in (None, use.kind):
                continue
            if name != subject.name and (use.kind in (DEFINITION, BINDING) or (is_proven and use.qualifier)):
                continue
            site = Site(file, use)
            if not is_proven:
                if set(resolver.resolve(*site).symbols) & set(_meant(resolver, subject)):
                    yield site
            elif subject.qualifier:
                if _is_qualified(site, subject.qualifier):
                    yield site
            elif subject.symbols is None or match_of(resolver, subject, site):
                yield site


def match_of(resolver: Resolver, subject: Subject, site: Site) -> str | None:
    """How a use is tied to the subject, or None if it is surely of something else."""
    file, use = site
    if use.kind == DEFINITION:
        return "scope" if subject.symbols is None or _defined_at(site) in subject.symbols else None
    found = resolver.resolve(file, use)
    if subject.symbols is None:
        return found.match
    if any(symbol in subject.symbols for symbol in found.symbols):
        return found.match
    if found.match != "name" and not found.overridable:
        return None
    return "name" if use.kind != BINDING and any(may_mean(site, s) for s in subject.symbols) else None


def may_mean(site: Site, symbol: Symbol) -> bool:
    """Whether a use that could not be resolved could be of a definition with its name."""
    bare = not site.use.qualifier and site.file.family != "java"
    return site.file.family == symbol.file.family and not (bare and symbol.definition.owner)


def word_matches(view: View, subject: Subject) -> Iterator[Item]:
    """The lines that hold the name as a whole word, in languages that have no grammar here."""
    before = rf"{re.escape(subject.qualifier.rpartition('.')[2])}(?:\.|::?|->|/)" if subject.qualifier else ""
    pattern = re.compile(rf"(?<!\w){before}{re.escape(subject.name)}(?!\w)")
    for file in view.mentioning(subject.name):
        for number, line in enumerate(() if file.is_parsed else file.lines, 1):
            if subject.name in line and pattern.search(line):
                yield Item(file.path, number, snippet(line, subject.name), "text", subject.name, match="name")


def _spellings(resolver: Resolver, subject: Subject) -> list[tuple[File, str, bool]]:
    """Each file and name to look under. If not proven, only a use that resolves to the subject counts."""
    view = resolver.view
    spellings = {(file, subject.name): True for file in view.mentioning(subject.name)}
    pending = list(spellings)
    for file, name in pending:
        for alias in aliases_of(file, name):
            if alias == "default":  # a file that imports this names the module, and not what it exports
                others = view.mentioning(module_of(file.path).key.rpartition("/")[2])
                found = [(other, local) for other in others for local in aliases_of(other, alias)]
            else:
                if name == subject.name and not spellings.get((file, alias)):
                    spellings[file, alias] = True
                    pending.append((file, alias))
                found = [(other, alias) for other in view.mentioning(alias)]
            new = [spelling for spelling in found if spelling not in spellings]
            spellings |= dict.fromkeys(new, False)
            pending += new
    return [(file, name, is_proven) for (file, name), is_proven in spellings.items()]


def _meant(resolver: Resolver, subject: Subject) -> list[Symbol]:
    return subject.symbols or ([] if subject.qualifier else resolver.definitions(subject.name))


def _is_qualified(site: Site, qualifier: str) -> bool:
    """Whether a use reads as `qualifier.name`, as it is written or once its import is spelled out."""
    written = [*filter(None, site.use.qualifier.split(".")), site.use.name]
    imports = site.file.imported.get(written[0], [])
    if site.use.kind == IMPORT:
        imports = [found for found in site.file.outline.imports if found.name == site.use.name]
    paths = [written, *([*i.module.split("/"), *filter(None, [i.name]), *written[1:]] for i in imports)]
    return any(f".{'.'.join(path[:-1])}".endswith(f".{qualifier}") for path in paths)


def _defined_at(site: Site) -> Symbol | None:
    named = site.file.defined.get(site.use.name, [])
    return next((symbol for symbol in named if symbol.definition.line == site.use.line), None)


def definition_item(symbol: Symbol) -> Item:
    file, definition = symbol.file, symbol.definition
    text = snippet(file.lines[definition.line - 1], definition.name)
    container = Symbol(file, definition.scope).title if definition.scope != TOP else definition.owner or None
    return Item(
        file.path, definition.line, text, "definition", symbol.title, container, None, symbol.location
    )


def use_item(site: Site, match: str | None, symbols: tuple[Symbol, ...]) -> Item:
    """The item for a use, which names its definition if `symbols` holds just one."""
    file, use = site
    only = symbols[0] if len(symbols) == 1 else None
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


def _item(resolver: Resolver, subject: Subject, site: Site) -> Item:
    if site.use.kind == DEFINITION and (symbol := _defined_at(site)):
        return definition_item(symbol)
    match = match_of(resolver, subject, site)
    return use_item(site, match, () if match == "name" else resolver.resolve(*site).symbols)
