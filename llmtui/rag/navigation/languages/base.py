"""What a language has to say about its names, with the answers that most languages give."""

from __future__ import annotations

from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.rag.entries import Content, Entry
from llmtui.rag.navigation.inference.values import Hit, Mark, Module, Object, Type, Variable
from llmtui.rag.navigation.settings import Settings
from llmtui.rag.navigation.view import Binding, File, Symbol, View
from llmtui.rag.parsing.facts import FILE_BLOCK, KEY, MEMBERS, VARIABLE, Place, Use

if TYPE_CHECKING:
    from llmtui.rag.navigation.inference.evaluator import Evaluator

LIBRARY = "/"  # the key of the module that stands for all of a language's libraries


class Language:
    suffix = ""
    constructor = ""
    """The name of the method that making an object calls."""
    sequence = ""
    """The class in the stubs that has the methods of a list."""
    folder_files: tuple[str, ...] = ()
    """A file with one of these names stands for its folder."""
    shares_folder = False
    """True if the files of a folder see each other's names."""
    inherits_bare_names = False
    """True if a method reaches the members of its class with no receiver."""
    first_base_wins = False
    """True if an unknown base class may hide a member of a later one."""

    def __init__(self, family: str | None, evaluator: Evaluator, settings: Settings) -> None:
        self.family = family
        self.evaluator = evaluator
        self.view = evaluator.view
        self.settings = settings

    # Modules

    def module_of(self, path: str) -> Module:
        folder, _, name = path.rpartition("/")
        stem = name.rpartition(".")[0]
        is_folder = self.shares_folder or stem in self.folder_files
        return Module(self.family, folder if is_folder else path[: len(path) - len(name)] + stem)

    def full_name(self, path: str) -> str:
        """Returns the name of a file's module, with slashes, as code elsewhere would import it."""
        return self.module_of(path).key

    def find_module(self, name: str, importer: File) -> Type:
        """Returns what an import of `name` means in a file, or nothing if that is not known."""
        return ()

    def member(self, module: Module, name: str, kind: int) -> list[Hit]:
        if module.key == LIBRARY:
            return self.in_library(name, kind) or [Hit(Mark.OUTSIDE)]
        return self.exported(module, name, kind)

    def exported(self, module: Module, name: str, kind: int) -> list[Hit]:
        return []

    def whole(self, module: Module, kind: int) -> list[Hit]:
        """Returns the one thing that a module exports as itself, if it does."""
        return []

    def importers(self, file: File) -> list[File]:
        """Returns the files that may import a file's default export."""
        return []

    def files_in(self, folder: str) -> list[File]:
        return [
            self.view.file(path) for path in self.view.folders.get(folder, ()) if path.endswith(self.suffix)
        ]

    # Scopes

    def fits(self, binding: Binding, kind: int) -> bool:
        """True if a name that is used in the way `kind` can mean the binding."""
        return True

    def visible(self, bindings: list[Binding], place: Place, form: int, is_later: bool) -> list[Binding]:
        """Returns those of one block's bindings that a bare name at `place` means.

        `form` is the kind of the block, and `is_later` tells that the name is in a function within it.
        """
        if form == MEMBERS and not self.inherits_bare_names:
            return []
        if bindings[0].block == FILE_BLOCK or all(binding.kind != VARIABLE for binding in bindings):
            return bindings
        return [binding for binding in bindings if binding.place[2] < place[2]][-1:]

    def beyond_file(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        """Returns what a bare name means if no block around it binds it."""
        return self.in_library(name, kind)

    # Members

    def attached(self, holder: Object, name: str) -> list[Binding]:
        """Returns the members that are defined outside the body of their type."""
        return []

    def as_member(self, binding: Binding, value: Type) -> Type:
        """Returns what reading a member of an object gives, if the member holds `value`."""
        return value

    def key(self, file: File, use: Use) -> list[Hit]:
        """Returns the field that a key of a literal or a keyword of a call names."""
        expected = self.evaluator.evaluate(file, use.receiver, use.place)
        # A literal that is given for a type parameter is of its own type, and not of the bound.
        known = tuple(Mark.UNKNOWN if isinstance(value, Variable) else value for value in expected)
        return self.evaluator.names.members(known, use.name, KEY)

    def may_mean(self, use: Use, symbol: Symbol) -> bool:
        """True if a use that could not be resolved could mean a definition of its name."""
        is_member = bool(symbol.definition.owner) or symbol.definition.kind == "property"
        return is_member if use.kind == KEY else use.receiver != "" or not symbol.definition.owner

    # Libraries

    def in_library(self, name: str, kind: int) -> list[Hit]:
        """Returns a name from the stubs, which tell what the common containers and helpers give back."""
        library = self._library
        bindings = library.bound_in(FILE_BLOCK, name) if library.may_hold(name) else []
        return self.evaluator.names.through(bindings, kind)

    @cached_property
    def _library(self) -> File:
        entry, text = _stubs(self.suffix)
        return _Stubs(self.view, entry, text)


class _Stubs(File):
    def __init__(self, view: View, entry: Entry, text: str) -> None:
        super().__init__(view, entry)
        self._text = text

    @property
    def lines(self) -> list[str]:
        return self._text.split("\n")


@cache
def _stubs(suffix: str) -> tuple[Entry, str]:
    text = (Path(__file__).parent / "stubs" / f"{suffix[1:]}.txt").read_text(encoding="utf-8")
    return Entry.of(f"/stubs{suffix}", 0, Content(b"", "", text)), text
