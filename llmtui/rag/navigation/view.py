"""The files as a query sees them: from the index if they are unchanged, and otherwise read live."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from llmtui.rag.entries import Entry, read_content, words_in
from llmtui.rag.languages import family_of
from llmtui.rag.navigation.items import Location
from llmtui.rag.parsing.expressions import Expression
from llmtui.rag.parsing.facts import (
    NO_DEFINITION,
    TOP,
    Definition,
    Facts,
    Outline,
    Place,
    Scopes,
    Use,
    Uses,
    unpack_names,
    unpack_outline,
    uses_of,
)
from llmtui.rag.stamps import UNSETTLED
from llmtui.rag.survey import Survey

# Most queries look up a few words, and a deep lineage thousands. Building a table from each word to its files
# costs about this many scans, so it is built only after that many.
_SCANS_PER_INVERSION = 100


class Moved(Exception):
    """A file has changed since its entry was made, so the query has to start again."""


class Symbol(NamedTuple):
    """A definition, by its file and its position among that file's definitions."""

    file: "File"
    number: int

    @property
    def definition(self) -> Definition:
        return self.file.outline.definitions[self.number]

    @property
    def location(self) -> Location:
        return Location(self.file.path, self.definition.line, self.definition.end_line)

    @property
    def is_variable(self) -> bool:
        return self.definition.kind in ("variable", "value")

    def enclosing(self) -> Iterator["Symbol"]:
        """Yields this symbol, then each definition around it."""
        number = self.number
        while number != TOP:
            yield Symbol(self.file, number)
            number = self.file.outline.definitions[number].scope

    @property
    def title(self) -> str | None:
        """The qualified name, such as `Class.method`, or None for the top level of a file."""
        chain = [symbol.definition for symbol in self.enclosing()]
        if not chain:
            return None
        return ".".join(filter(None, [chain[-1].owner, *(link.name for link in reversed(chain))]))


class Binding:
    """One statement's giving of a value to a name. There is one object for each, so identity is equality."""

    __slots__ = ("block", "file", "kind", "name", "number", "place", "source", "value")

    def __init__(
        self,
        file: "File",
        name: Any,
        block: int,
        place: Place,
        kind: int,
        value: Expression,
        number: int,
        source: Expression,
    ) -> None:
        self.file, self.name, self.block, self.place = file, name, block, place
        self.kind, self.value, self.number, self.source = kind, value, number, source

    @property
    def symbol(self) -> Symbol | None:
        return None if self.number == NO_DEFINITION else Symbol(self.file, self.number)


class File:
    """One source file, whose facts are unpacked or parsed when they are first needed."""

    def __init__(self, view: "View", entry: Entry) -> None:
        self._view = view
        self._entry = entry
        self.path = entry.path
        self.family = family_of(entry.path)
        self._bound: dict[Any, dict[int, list[Binding]]] = {}

    @cached_property
    def outline(self) -> Outline:
        return unpack_outline(self.facts.outline)

    @cached_property
    def _names(self) -> tuple[Uses, Scopes]:
        return unpack_names(self.facts.names)

    @cached_property
    def uses(self) -> Uses:
        return self._names[0]

    @cached_property
    def uses_by_scope(self) -> dict[int, list[Use]]:
        by_scope = defaultdict(list)
        for use in (use for name in self.uses for use in uses_of(self.uses, name)):
            by_scope[use.scope].append(use)
        return dict(by_scope)

    @cached_property
    def defined(self) -> dict[str, list[Symbol]]:
        by_name = defaultdict(list)
        for number, definition in enumerate(self.outline.definitions):
            if definition.kind != "impl":
                by_name[definition.name].append(Symbol(self, number))
        return dict(by_name)

    @cached_property
    def scopes(self) -> Scopes:
        return self._names[1]

    def bound(self, name: Any) -> dict[int, list[Binding]]:
        """Returns the bindings of a name in each block, in the order in which they were made."""
        if name not in self._bound:
            by_block: dict[int, list[Binding]] = {}
            for record in self.scopes.bindings.get(name, ()):
                by_block.setdefault(record[0], []).append(Binding(self, name, *record))
            self._bound[name] = by_block
        return self._bound[name]

    def bound_in(self, block: int, name: Any) -> list[Binding]:
        return self.bound(name).get(block, []) if name in self.scopes.bindings else []

    def may_hold(self, name: str) -> bool:
        """False if the file surely lacks a name. It parses and unpacks nothing."""
        return f" {name} " in self._entry.words or not name.isidentifier()

    @property
    def lines(self) -> list[str]:
        return self._view.lines(self._entry)

    @cached_property
    def _text(self) -> str:
        return "\n".join(self.lines)

    def lines_holding(self, word: str) -> Iterator[tuple[int, str]]:
        """Yields the number and the text of each line with `word` in it. A lineage asks for many words."""
        text, number, start = self._text, 1, 0
        while (found := text.find(word, start)) >= 0:
            number += text.count("\n", start, found)
            end = text.find("\n", found) % (len(text) + 1)
            yield number, text[text.rfind("\n", 0, found) + 1 : end]
            number, start = number + 1, end + 1

    @cached_property
    def facts(self) -> Facts:
        if self._entry.needs_parsing:
            self._entry.parse("\n".join(self.lines))
        return self._entry.facts

    def declares(self, name: str) -> bool:
        """True if the file defines the name, inherits from it, or has it in an alias."""
        return f" {name} " in self.facts.declared

    def aliases_of(self, name: str) -> list[str]:
        """Returns the other names that the file binds to `name`."""
        return self.outline.aliases.get(name, []) if self.declares(name) else []


class View:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.entries = {path: survey.entry(path, stamp) for path, stamp in survey.files.items()}
        self.moved: list[str] = []
        self.texts: dict[str, list[str]] = {}
        """The lines of each file that the current query has read."""
        self.resolver: Any = None
        """What earlier queries have worked out, for as long as it holds."""
        self._files: dict[str, File] = {}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._scanned: dict[str, list[str]] = {}

    @property
    def skipped(self) -> list[str]:
        return [entry.skipped for entry in self.entries.values() if entry.skipped]

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The files directly in each folder that has source files in it or below it."""
        folders: dict[str, list[str]] = {"": []}
        for path in self.entries:
            folder = above = path.rpartition("/")[0]
            while above not in folders:
                folders[above] = []
                above = above.rpartition("/")[0]
            folders[folder].append(path)
        return folders

    def begin_query(self) -> None:
        self.texts.clear()
        self._scanned.clear()

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(self, self.entries[path])
        return self._files[path]

    def mentioning(self, name: str) -> list[File]:
        """Returns the files, in order of path, that could hold `name` as a whole word."""
        holders = [self._holding(word) for word in words_in(name)] or [list(self.entries)]
        return [self.file(path) for path in min(holders, key=len)]

    def declaring(self, name: str) -> list[File]:
        return [file for file in self.mentioning(name) if file.declares(name)]

    def lines(self, entry: Entry) -> list[str]:
        """Returns the lines of a file. If it no longer matches its entry, updates that and raises Moved."""
        path = entry.path
        if path not in self.texts:
            content = read_content(self.survey.root, path)
            self.texts[path] = content.text.split("\n")
            if content.digest != entry.digest:
                self.entries[path] = Entry.of(path, UNSETTLED, content)
                self._files.pop(path, None)
                self.resolver = None
                self._by_word.clear()
                self._scanned.clear()
                self.moved.append(path)
                raise Moved
        return self.texts[path]

    def _holding(self, word: str) -> list[str]:
        if word not in self._scanned and len(self._scanned) < _SCANS_PER_INVERSION and not self._by_word:
            needle = f" {word} "
            self._scanned[word] = [path for path, entry in self.entries.items() if needle in entry.words]
        if word in self._scanned:
            return self._scanned[word]
        if not self._by_word:
            for path, entry in self.entries.items():
                for held in entry.words.split():
                    self._by_word[held].append(path)
        return self._by_word.get(word, [])
