"""Finds the other names that a symbol goes by: in imports, in exports, and in variables that hold it."""

import re
from collections.abc import Iterator

from llmtui.rag.navigation.resolve import Resolver, symbols_in
from llmtui.rag.navigation.subject import Subject
from llmtui.rag.navigation.view import Binding, File, Symbol
from llmtui.rag.parsing.expressions import last_name
from llmtui.rag.parsing.facts import ALIAS, DEFAULT, FILE_BLOCK, IMPORT, MEMBERS, WHOLE_MODULE


def spellings_of(resolver: Resolver, subject: Subject, meant: set[Symbol]) -> dict[File, dict[str, bool]]:
    """Returns the names to look for in each file, and whether each is known to be the subject's name.

    Under any other name, only a use that resolves to the subject counts.
    """
    view = resolver.view
    spellings = {file: {subject.name: True} for file in view.mentioning(subject.name)}
    pending = [(file, subject.name) for file in spellings]
    spread = {subject.name}

    def add(files: list[File], name: str, is_proven: bool = False) -> None:
        for file in files:
            if name not in (names := spellings.setdefault(file, {})):
                pending.append((file, name))
            names[name] = is_proven or names.get(name, False)

    for file, name in pending:
        for binding in _aliases(file, name):
            is_proven = binding.kind == ALIAS and last_name(binding.value) == subject.name
            if not _leads_to(resolver, binding, meant, is_proven):
                continue
            alias = re.split("[. ]", binding.name)[-1]
            if binding.name in (DEFAULT, WHOLE_MODULE):
                add(resolver.evaluator.language(file).importers(file), DEFAULT)
                continue
            add([file], alias, is_proven and name == subject.name)
            is_public = binding.block == FILE_BLOCK or file.scopes.blocks[binding.block][1] == MEMBERS
            if is_public and alias not in spread:
                spread.add(alias)
                add(view.mentioning(alias), alias)
    return spellings


def _aliases(file: File, name: str) -> Iterator[Binding]:
    # `export { default } from "a"` passes a name on without changing it.
    for alias in {*file.aliases_of(name), *((DEFAULT, WHOLE_MODULE) if name == DEFAULT else ())}:
        for bindings in file.bound(alias).values():
            yield from bindings


def _leads_to(resolver: Resolver, binding: Binding, meant: set[Symbol], is_proven: bool) -> bool:
    """True if the binding stands for a meant symbol, or imports its name from an unknown module."""
    hits = resolver.evaluator.names.through([binding], IMPORT)
    symbols = symbols_in(hits)
    return (is_proven and not symbols) or not meant.isdisjoint((*symbols, *resolver.held_by(hits)[0]))
