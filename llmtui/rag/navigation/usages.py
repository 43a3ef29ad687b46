"""Finds where a name is used."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple

from llmtui.rag.languages import TEXT
from llmtui.rag.navigation.items import Found, Item, snippet, up_to
from llmtui.rag.navigation.modules import module_of
from llmtui.rag.navigation.resolve import Resolver
from llmtui.rag.navigation.subject import Subject, caveats, subject_of
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.facts import BINDING, DEFINITION, IMPORT, KIND_NAMES, TOP, Use, uses_of

_COMMENT = re.compile(r"\s*(//|/\*|[*#]\s)")


class Site(NamedTuple):
    file: File
    use: Use
    match: str = "name"
    """How the use is tied to the subject."""


def where_used(view: View, text: str, limit: int) -> Found:
    resolver = Resolver(view)
    subject = subject_of(resolver, text)
    return up_to(limit, chain(_lines(resolver, subject), word_matches(view, subject)), caveats(view, subject))


def _lines(resolver: Resolver, subject: Subject) -> Iterator[Item]:
    """Yields one item for each line: definitions, then uses in order of path, with doubtful ones last."""
    defined = {
        (symbol.file, symbol.definition.line): symbol for symbol in reversed(_meant(resolver, subject))
    }
    yield from map(definition_item, sorted(defined.values(), key=lambda symbol: symbol.location))
    doubtful = []
    for site in sites_of(resolver, subject):
        if (site.file, site.use.line) in defined:
            continue
        if site.match != "name":
            yield use_item(site, resolver.resolve(site.file, site.use).symbols)
        elif subject.symbols is None:
            yield use_item(site, ())
        else:
            doubtful.append(site)
    yield from (use_item(site, ()) for site in doubtful)


def sites_of(resolver: Resolver, subject: Subject, kind: int | None = None) -> Iterator[Site]:
    """Yields the certain and possible uses of the subject, also under an alias, in order of path and line.

    A line counts once, by its best use: a resolved one first, then by kind. Calls from two scopes on one line
    count as two.
    """
    for file, spellings in groupby(_spellings(resolver, subject), itemgetter(0)):
        sites = [
            Site(file, use, match)
            for _, name, is_proven in spellings
            for use in uses_of(file.uses, name)
            if (use.kind != DEFINITION if kind is None else use.kind == kind)
            and (match := _match(resolver, subject, Site(file, use), is_proven))
        ]
        sites.sort(key=lambda site: (site.use.line, site.match == "name", site.use.kind))
        best: dict[tuple[int, int | None], Site] = {}
        for site in sites:
            best.setdefault((site.use.line, kind and site.use.scope), site)
        yield from best.values()


def _match(resolver: Resolver, subject: Subject, site: Site, is_proven: bool) -> str | None:
    """Returns how a use is tied to the subject, or None if it surely refers to something else."""
    file, use, _ = site
    if use.name != subject.name and (use.kind == BINDING or (is_proven and use.qualifier)):
        return None
    found = resolver.resolve(file, use)
    if is_proven and subject.symbols is None:
        return found.match if not subject.qualifier or _is_qualified(site, subject.qualifier) else None
    meant = _meant(resolver, subject)
    if any(symbol in meant for symbol in found.symbols):
        return found.match
    is_open = is_proven and use.kind != BINDING and (found.match == "name" or found.overridable)
    return "name" if is_open and any(may_mean(resolver, site, symbol) for symbol in meant) else None


def may_mean(resolver: Resolver, site: Site, symbol: Symbol) -> bool:
    """True if an unresolved use could refer to `symbol`, which has the same name."""
    family, definition = site.file.family, symbol.definition
    before = site.use.qualifier.rpartition(".")[2]
    if family != symbol.file.family or (not before and family != "java" and definition.owner):
        return False
    if family not in ("java", "rust") or not re.fullmatch(r"[A-Z]\w*[a-z]\w*", before):
        return True
    # The use is like `Vec::new` or `String.valueOf`, which is not ours if the repository does not know the
    # type. In Rust the type may still be a type parameter, or implement one of the repository's traits.
    holder = Symbol(symbol.file, definition.scope).definition if definition.scope != TOP else None
    in_trait = family == "rust" and holder is not None and (holder.kind != "impl" or bool(holder.bases))
    return in_trait or before == "Self" or bool(resolver.view.declaring(before))


def word_matches(view: View, subject: Subject) -> Iterator[Item]:
    """Yields the lines that hold the name as a whole word, in files that no grammar could read in full."""
    before = rf"{re.escape(subject.qualifier.rpartition('.')[2])}(?:\.|::?|->|/)" if subject.qualifier else ""
    pattern = re.compile(rf"(?<!\w){before}{re.escape(subject.name)}(?!\w)")
    for file in view.mentioning(subject.name):
        if file.facts.is_exact:
            continue
        understood = {use.line for use in uses_of(file.uses, subject.name)}
        for number, line in enumerate(file.lines, 1):
            is_hit = subject.name in line and number not in understood and pattern.search(line)
            if is_hit and (file.family == TEXT or not _COMMENT.match(line)):
                yield Item(file.path, number, snippet(line, subject.name), "text", subject.name, match="name")


def _spellings(resolver: Resolver, subject: Subject) -> list[tuple[File, str, bool]]:
    """Returns each file to search, the name or alias to look for in it, and whether that name is proven.

    Under a name that is not proven to mean the subject, only a use that resolves to the subject counts.
    """
    view = resolver.view
    spellings = {(file, subject.name): True for file in view.mentioning(subject.name)}
    pending = list(spellings)
    for file, name in pending:
        for alias in file.aliases_of(name):
            if alias == "default":  # the importer of a default export names only the module
                others = view.mentioning(module_of(file.path).key.rpartition("/")[2])
                found = [(other, local) for other in others for local in other.aliases_of(alias)]
            else:
                if name == subject.name and not spellings.get((file, alias)):
                    spellings[file, alias] = True
                    pending.append((file, alias))
                found = [(other, alias) for other in view.mentioning(alias)]
            new = [spelling for spelling in found if spelling not in spellings]
            spellings |= dict.fromkeys(new, False)
            pending += new
    return [(*spelling, spellings[spelling]) for spelling in sorted(spellings, key=lambda one: one[0].path)]


def _meant(resolver: Resolver, subject: Subject) -> list[Symbol]:
    return subject.symbols or ([] if subject.qualifier else resolver.definitions(subject.name))


def _is_qualified(site: Site, qualifier: str) -> bool:
    """True if a use reads as `qualifier.name`, as it is written or once its import is spelled out."""
    written = [*filter(None, site.use.qualifier.split(".")), site.use.name]
    imports = site.file.imported.get(written[0], [])
    if site.use.kind == IMPORT:
        imports = [found for found in site.file.outline.imports if found.name == site.use.name]
    paths = [written, *([*i.module.split("/"), *filter(None, [i.name]), *written[1:]] for i in imports)]
    return any(f".{'.'.join(path[:-1])}".endswith(f".{qualifier}") for path in paths)


def definition_item(symbol: Symbol) -> Item:
    file, definition = symbol.file, symbol.definition
    text = snippet(file.lines[definition.line - 1], definition.name)
    container = Symbol(file, definition.scope).title if definition.scope != TOP else definition.owner or None
    return Item(
        file.path, definition.line, text, "definition", symbol.title, container, None, symbol.location
    )


def use_item(site: Site, symbols: tuple[Symbol, ...]) -> Item:
    """Returns the item for a use. It names the definition if `symbols` holds just one."""
    file, use, match = site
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
