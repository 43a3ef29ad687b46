"""Reads the symbol that a query names."""

import re
from typing import NamedTuple

from llmtui.core.text import one_line, plural
from llmtui.rag.languages import TEXT, family_of
from llmtui.rag.navigation.inference.values import Hit, Module, Value
from llmtui.rag.navigation.resolve import Resolver, symbols_in
from llmtui.rag.navigation.settings import join
from llmtui.rag.navigation.view import File, Symbol, View
from llmtui.rag.parsing.facts import IMPORT

# A line, with a column as an editor gives it, or with a name where several definitions are there.
_LINE = re.compile(r"(\d{1,9})(?::\d+)?(?::(\S+)?)?")
_SPECIAL_METHOD = re.compile(r"__(?!init__)\w+__")  # Lineage does follow calls of a constructor.


class Subject(NamedTuple):
    """The symbol that a query asks about."""

    name: str
    symbols: list[Symbol] | None = None
    """The definitions that are meant, or None for anything with the name."""
    qualifier: str = ""
    """For a symbol with no definition in the repository, the qualifier that a use must have."""


def subject_of(resolver: Resolver, text: str) -> Subject:
    """Reads `name`, `Class.name`, `module.name`, `Type::name`, `Class#name`, `file:name` or `file:line`."""
    view = resolver.view
    text = text.removesuffix("()")
    if text.startswith(f"{view.survey.root}/"):
        text = "." + text.removeprefix(str(view.survey.root))
    files, rest = _split_path(view, text)
    if place := files and _LINE.fullmatch(rest):
        found = [
            symbol for file in files for symbol in _at_line(resolver, file, int(place[1]), place[2] or "")
        ]
        return Subject(found[0].definition.name, found) if found else Subject(text)
    *qualifiers, name = re.split(r"::|[.:/]|(?<=\w)#", rest.removeprefix("./").removeprefix("crate::"))
    if not name or not all(qualifiers[1:]):
        return Subject(text)
    if not files and not any(qualifiers):
        return Subject(name)
    symbols = _named(resolver, files, qualifiers, name)
    if f"#{name}" in rest:
        symbols = [symbol for symbol in symbols if not resolver.is_static(symbol)] or symbols
    if symbols:
        return Subject(symbols[0].definition.name, symbols)
    return Subject(name, None, ".".join(qualifiers) if qualifiers else text.removesuffix(f":{rest}"))


def _split_path(view: View, text: str) -> tuple[list[File], str]:
    """Splits `path:rest`. The path is from the root if such a file exists, and otherwise the end of one."""
    for colon in re.finditer("::?", text):
        path, rest = text[: colon.start()].replace("\\", "/"), text[colon.end() :]
        if join(path) in view.entries:
            return [view.file(join(path))], rest
        if files := [view.file(other) for other in view.entries if other.endswith(f"/{path}")]:
            return files, rest
    return [], text


def _at_line(resolver: Resolver, file: File, line: int, title: str) -> list[Symbol]:
    """Returns the definition that starts on a line, with its overloads, or else the innermost around it."""
    symbols = [symbol for named in file.defined.values() for symbol in named]
    symbols = [symbol for symbol in symbols if not title or f".{symbol.title}".endswith(f".{title}")]
    around = [one for one in symbols if one.definition.line <= line <= one.definition.end_line]
    if not around:
        return []
    found = max(around, key=lambda one: (one.definition.line, -one.number))
    alike = (one for one in file.defined[found.definition.name] if _sort_of(one) == _sort_of(found))
    if found.definition.kind == "property":
        return [found]
    return [one for one in alike if resolver.is_static(one) == resolver.is_static(found)]


def _sort_of(symbol: Symbol) -> tuple[str | None, str]:
    return symbol.title, symbol.definition.kind


def _named(resolver: Resolver, files: list[File], qualifiers: list[str], name: str) -> list[Symbol]:
    """Returns the definitions that a dotted name means, also through inheritance or a re-export.

    With `files`, the name starts in one of them.
    """
    evaluator, title = resolver.evaluator, ".".join([*qualifiers, name])
    if files:
        named = [symbol for file in files for symbol in file.defined.get(name, ())]
        found = [symbol for symbol in named if symbol.title == title]
        found = found or [symbol for symbol in named if f".{symbol.title}".endswith(f".{title}")]
    else:
        found = [symbol for symbol in resolver.definitions(name) if _has_ending(resolver, symbol, title)]
    if files and found:
        return found
    holders: list[Value] = [evaluator.language(file).module_of(file.path) for file in files if not qualifiers]
    if qualifiers:
        holders += () if files else _modules_ending(resolver, "/".join(qualifiers))
        for symbol in _named(resolver, files, qualifiers[:-1], qualifiers[-1]):
            types = (evaluator.type_of([Hit(binding)]) for binding in resolver.bindings_of(symbol))
            holders += (value for type_ in types for value in type_)
    inherited = symbols_in(evaluator.names.members(tuple(holders), name, IMPORT))
    return list(dict.fromkeys([*found, *inherited]))


def _has_ending(resolver: Resolver, symbol: Symbol, title: str) -> bool:
    path = symbol.file.path
    places = path, resolver.evaluator.language(symbol.file).full_name(path)
    return any(f".{place}.{symbol.title}".replace("/", ".").endswith(f".{title}") for place in places)


def _modules_ending(resolver: Resolver, name: str) -> set[Module]:
    last, found = name.rpartition("/")[2], set()
    for path in resolver.view.entries:
        if last in path and family_of(path) != TEXT:
            language = resolver.evaluator.languages[family_of(path)]
            if f"/{language.full_name(path)}".endswith(f"/{name}"):
                found.add(language.module_of(path))
    return found


def caveats(resolver: Resolver, subject: Subject) -> list[str]:
    """Returns notes on why an answer about the subject may be incomplete."""
    notes = []
    if subject.qualifier:
        name = one_line(subject.name)
        notes.append(
            f"No definition of {one_line(subject.qualifier)}.{name} was found, so only uses that are "
            f"written that way are listed. Ask for {name} alone to see all."
        )
    if _SPECIAL_METHOD.fullmatch(subject.name) and any(
        symbol.definition.kind == "function" for symbol in resolver.definitions(subject.name)
    ):
        notes.append(f"Python also calls {subject.name} without naming it, and those calls are not listed.")
    files = resolver.view.mentioning(subject.name)
    if rough := [file.path for file in files if file.family != TEXT and not file.facts.is_exact]:
        notes.append(
            f"{plural(len(rough), 'file')} with this name in it could not be parsed in full, such as "
            f"{one_line(rough[0])}. There, lines are matched as words too, and calls may be missed."
        )
    return notes
