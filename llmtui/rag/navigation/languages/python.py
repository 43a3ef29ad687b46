"""Python's rules for modules and scopes."""

import builtins
import sys
from functools import cached_property
from os.path import commonpath

from llmtui.rag.navigation.inference.calls import Arguments
from llmtui.rag.navigation.inference.flow import last_assigned
from llmtui.rag.navigation.inference.values import (
    UNKNOWN,
    Hit,
    Mark,
    Module,
    Object,
    Role,
    Type,
    is_found,
    is_known,
    is_library,
    merged,
    without_variables,
)
from llmtui.rag.navigation.languages.base import LIBRARY, Language
from llmtui.rag.navigation.settings import folders_above, join
from llmtui.rag.navigation.view import Binding, File, Symbol
from llmtui.rag.parsing.facts import (
    CALL,
    EVERYTHING,
    FIELD,
    FILE_BLOCK,
    KEY,
    MEMBERS,
    TOP,
    TYPED,
    VARIABLE,
    Place,
    Use,
)

_END_OF_FILE = (TOP, FILE_BLOCK, sys.maxsize)
_ENDINGS = (".py", ".pyi", ".pyw", "/__init__.py", "/__init__.pyi")
_SOURCE_FOLDERS = ("src", "lib")


class Python(Language):
    suffix = ".py"
    constructor = "__init__"
    sequence = "Iterable"
    folder_files = ("__init__",)
    first_base_wins = True

    def find_module(self, name: str, importer: File) -> Type:
        folder = importer.path.rpartition("/")[0]
        if name.startswith("."):
            return (Module(self.family, join(folder, name)),)
        first, _, rest = name.partition("/")
        is_standard = first in sys.stdlib_module_names or first == "typing_extensions"
        if is_standard and not self._hides_standard(name, importer):
            return (Module(self.family, LIBRARY),)
        if first == self.view.survey.root.name and "__init__.py" in self.view.entries:
            return (Module(self.family, rest),)
        ranks = {
            base: self._rank(base, first, folder) for base in self._bases(first) if self._exists(base, name)
        }
        best = [base for base, rank in ranks.items() if rank == max(ranks.values()) and any(rank[:2])]
        return (Module(self.family, join(best[0], name)),) if len(best) == 1 else ()

    def _hides_standard(self, name: str, importer: File) -> bool:
        """True if a module beside a script, or a package above the importer, has a standard name."""
        first = name.partition("/")[0]
        for level, folder in enumerate(folders_above(importer.path)):
            key = join(folder, first)
            is_there = self._is_package(key) if level else self._paths(key) not in ([], [importer.path])
            if is_there and not self._is_package(folder) and self._exists(folder, name):
                return True
        return False

    def _rank(self, base: str, first: str, folder: str) -> tuple[bool, bool, int]:
        """Ranks a folder as the entry of `sys.path` from which a file in `folder` imports `first`."""
        above, _, last = base.rpartition("/")
        project = above if last in _SOURCE_FOLDERS else base
        is_above = f"{folder}/".startswith(f"{project}/") or not project
        paths = self._paths(join(base, first))
        is_installable = project != base or any("__init__" in path for path in paths)
        shared = commonpath([project, folder])
        return bool(paths) and (is_above or is_installable), is_above, len(shared)

    def _bases(self, first: str) -> list[str]:
        """Returns the folders that hold a module or a folder of this name, and are no packages themselves."""
        return [base for base in self._holders.get(first, ()) if not base or not self._is_package(base)]

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        holders: dict[str, set[str]] = {}
        modules = (path.rpartition(".")[0] for path in self.view.entries if path.endswith(_ENDINGS))
        for path in (*self.view.folders, *modules):
            base, _, name = path.rpartition("/")
            holders.setdefault(name, set()).add(base)
        return holders

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self.view.entries and folder.rpartition("/")[2] != "src"

    def _paths(self, key: str) -> list[str]:
        return [path for ending in _ENDINGS if (path := (key + ending).lstrip("/")) in self.view.entries]

    def _exists(self, base: str, name: str) -> bool:
        return bool(self._paths(key := join(base, name))) or key in self.view.folders

    def exported(self, module: Module, name: str, kind: int) -> list[Hit]:
        names, found = self.evaluator.names, []
        for file in map(self.view.file, self._paths(module.key)):
            if file.may_hold(name) and (bindings := file.bound_in(FILE_BLOCK, name)):
                found += names.through(last_assigned(bindings, _END_OF_FILE), kind)
            elif file.declares(EVERYTHING):
                found += names.by_wildcard(file, FILE_BLOCK, name, kind)
        if not is_found(found) and self._exists(module.key, name):
            return [Hit(Module(self.family, join(module.key, name)))]
        return found

    def visible(self, bindings: list[Binding], place: Place, form: int, is_later: bool) -> list[Binding]:
        if form == MEMBERS:
            in_body = [binding for binding in bindings if binding.kind != FIELD]
            return [] if is_later else last_assigned(in_body, place)
        if is_later and bindings[0].block == FILE_BLOCK:
            place = _END_OF_FILE
        elif is_later:
            return [binding for binding in bindings if binding.kind == TYPED] or bindings
        return last_assigned(bindings, place) or bindings

    def beyond_file(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        if found := self.evaluator.names.by_wildcard(file, FILE_BLOCK, name, kind):
            return found
        return self.member(Module(self.family, LIBRARY), name, kind) if hasattr(builtins, name) else []

    def as_member(self, binding: Binding, value: Type) -> Type:
        """A descriptor in the body of a class gives what its `__get__` does."""
        if binding.kind not in (VARIABLE, TYPED):
            return value
        return merged(self._described(one) if isinstance(one, Object) else (one,) for one in value)

    def _described(self, value: Object) -> Type:
        if value.role is Role.CLASS or is_library(value.file):
            return (value,)
        getters = self.evaluator.member((value,), "__get__", CALL)
        if not is_known(getters):
            return (value,)
        # Of the overloads of `__get__`, the one for access on the class gives the descriptor itself.
        results = merged(self.evaluator.calls.result((getter,), Arguments()) for getter in getters)
        is_itself = self.evaluator.classes.as_ancestor
        return (
            tuple(one for one in results if not (isinstance(one, Object) and is_itself(value, one)))
            or UNKNOWN
        )

    def key(self, file: File, use: Use) -> list[Hit]:
        """A keyword names a field only where a class has no `__init__`, as with a dataclass."""
        evaluator, found = self.evaluator, []
        for callee in without_variables(evaluator.evaluate(file, use.receiver, use.place, CALL)):
            if callee is Mark.UNKNOWN:
                found.append(Hit(callee))
            elif isinstance(callee, Object) and not is_found(
                evaluator.names.members((callee,), "__init__", CALL)
            ):
                hits = evaluator.names.members((callee,), use.name, KEY)
                found += (
                    hit
                    for hit in hits
                    if isinstance(hit.target, Binding) and hit.target.kind in (TYPED, VARIABLE)
                )
        return found

    def may_mean(self, use: Use, symbol: Symbol) -> bool:
        return super().may_mean(use, symbol) and (use.kind != KEY or symbol.is_variable)
