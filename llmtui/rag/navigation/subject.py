"""Reads the symbol that a query names."""

import re
from typing import NamedTuple

from llmtui.core.text import one_line, plural
from llmtui.rag.languages import TEXT
from llmtui.rag.navigation.resolve import Resolver, Target
from llmtui.rag.navigation.view import Symbol, View


class Subject(NamedTuple):
    """The symbol that a query asks about."""

    name: str
    symbols: list[Symbol] | None = None
    """The definitions that are meant, or None for anything with the name."""
    qualifier: str = ""
    """For a symbol with no definition in the repository, the qualifier that a use must have."""


def subject_of(resolver: Resolver, text: str) -> Subject:
    """Reads `name`, `Class.name`, `module.name`, `Type::name`, `Class#name` or `path/file.py:name`."""
    text = text.removesuffix("()").removeprefix(f"{resolver.view.survey.root}/").removeprefix("./")
    *qualifiers, name = re.split(r"::|[.:/]|(?<=\w)#", text.removeprefix("crate::"))
    if not name or not all(qualifiers[1:]):
        return Subject(text)
    if not any(qualifiers):
        return Subject(name)
    symbols = _named(resolver, qualifiers, name)
    return Subject(name, symbols) if symbols else Subject(name, None, ".".join(qualifiers))


def _named(resolver: Resolver, qualifiers: list[str], name: str) -> list[Symbol]:
    """Returns the definitions that a dotted name means, also through inheritance or a re-export."""
    ending = ".".join(["", *qualifiers, name])
    found: list[Target] = [
        symbol
        for symbol in resolver.definitions(name)
        if any(
            f".{place}.{symbol.title}".replace("/", ".").endswith(ending)
            for place in (symbol.file.path, resolver.modules.full_name(symbol.file.path))
        )
    ]
    if qualifiers and resolver.definitions(name):
        modules = resolver.modules.ending_with("/".join(qualifiers))
        holders: list[Target] = [*modules, *_named(resolver, qualifiers[:-1], qualifiers[-1])]
        found += (member for holder in holders for member in resolver.member(holder, name))
    return list(dict.fromkeys(one for one in found if isinstance(one, Symbol)))


def caveats(view: View, subject: Subject) -> list[str]:
    """Returns notes on why an answer about the subject may be incomplete."""
    notes = []
    if subject.qualifier:
        name = one_line(subject.name)
        notes.append(
            f"No definition of {one_line(subject.qualifier)}.{name} was found, so only uses that are "
            f"written that way are listed. Ask for {name} alone to see all."
        )
    files = view.mentioning(subject.name)
    if rough := [file.path for file in files if file.family != TEXT and not file.facts.is_exact]:
        notes.append(
            f"{plural(len(rough), 'file')} with this name in it could not be parsed in full, such as "
            f"{one_line(rough[0])}. There, lines are matched as words too, and calls may be missed."
        )
    return notes
