"""The rules of JavaScript and TypeScript for modules and scopes."""

import re
from functools import cached_property

from llmtui.rag.navigation.inference.values import OUTSIDE, Hit, Mark, Module, Object, Type
from llmtui.rag.navigation.languages.base import LIBRARY, Language
from llmtui.rag.navigation.languages.javascript.specifiers import Specifiers, without_suffix
from llmtui.rag.navigation.view import Binding, File
from llmtui.rag.parsing.facts import (
    ALIAS,
    CLASS,
    DEFAULT,
    EVERYTHING,
    EXPORT,
    EXPORTS_BLOCK,
    FILE_BLOCK,
    GLOBAL,
    IMPORT,
    MEMBERS,
    TYPE,
    TYPE_NAME,
    WHOLE_MODULE,
    Place,
)

_NODE_MODULE = re.compile(
    r"node:.*|(assert|child_process|crypto|events|fs|https?|os|path|stream|url|util)(/.*)?"
)
_BUILT_IN = re.compile(r"\w*(Array|Set|Map|Iterable|Iterator|Generator)|Promise(Like)?|Record|Object|WeakRef")
_NAMESPACES = ("console", "JSON", "Math", "Reflect")
_STUBBED = ("react", "preact/hooks", "preact/compat")


class JavaScript(Language):
    suffix = ".ts"
    constructor = "constructor"
    sequence = "Array"

    @cached_property
    def _specifiers(self) -> Specifiers:
        return Specifiers(self.view, self.settings)

    def module_of(self, path: str) -> Module:
        """A module's key is the path of its file, since several files may differ in their suffix alone."""
        return Module(self.family, path)

    def full_name(self, path: str) -> str:
        return f"/{without_suffix(path)}".removesuffix("/index")[1:]

    def find_module(self, name: str, importer: File) -> Type:
        if paths := self._specifiers.files(name, importer.path):
            return tuple(map(self.module_of, paths))
        if name in _STUBBED:
            return (Module(self.family, LIBRARY),)
        return OUTSIDE if _NODE_MODULE.fullmatch(name) else ()

    def member(self, module: Module, name: str, kind: int) -> list[Hit]:
        return (
            [Hit(module)] if (module.key, name) == (LIBRARY, DEFAULT) else super().member(module, name, kind)
        )

    def exported(self, module: Module, name: str, kind: int) -> list[Hit]:
        file, names = self.view.file(module.key), self.evaluator.names
        if name == DEFAULT:
            found = names.through(file.bound_in(EXPORTS_BLOCK, name), kind)
            return found or [*self.whole(module, kind), Hit(module)]
        if not file.may_hold(name) and not file.declares(EVERYTHING):
            return []
        found = names.through(file.bound_in(EXPORTS_BLOCK, name), kind)
        found = found or names.by_wildcard(file, EXPORTS_BLOCK, name, kind)
        whole = self.evaluator.type_of(self.whole(module, kind)) if not found else ()
        return found or names.members(tuple(one for one in whole if not isinstance(one, Module)), name, kind)

    def whole(self, module: Module, kind: int) -> list[Hit]:
        if module.key == LIBRARY:
            return []
        return self.evaluator.names.through(
            self.view.file(module.key).bound_in(EXPORTS_BLOCK, WHOLE_MODULE), kind
        )

    def importers(self, file: File) -> list[File]:
        found = [
            other for word in self._specifiers.words_for(file.path) for other in self.view.mentioning(word)
        ]
        folder, _, name = file.path.rpartition("/")
        if without_suffix(name) == "index":  # `import a from ".."` names nothing
            found += (self.view.file(path) for path in self.view.entries if path.startswith(folder))
        return [other for other in found if other.family == self.family]

    def fits(self, binding: Binding, kind: int) -> bool:
        if kind in (IMPORT, EXPORT) or binding.kind in (ALIAS, CLASS):
            return True
        return (binding.kind == TYPE_NAME) == (kind == TYPE)

    def visible(self, bindings: list[Binding], place: Place, form: int, is_later: bool) -> list[Binding]:
        return [] if form == MEMBERS else bindings

    def beyond_file(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        """A global is declared in `declare global`, or in a declaration file that is no module."""
        if name in _NAMESPACES:
            return [Hit(Mark.OUTSIDE)]
        if name == "React":
            return [Hit(Module(self.family, LIBRARY))]
        if _BUILT_IN.fullmatch(name) and (found := self.in_library(name, kind)):
            return found
        if name not in self._globals:
            files = [other for other in self._global_files if other.may_hold(name) and other.declares(name)]
            self._globals[name] = [binding for other in files for binding in _globals_in(other, name)]
        project = self._specifiers.project_of(file.path)
        seen = [one for one in self._globals[name] if not project or project.includes(one.file.path)]
        hits = self.evaluator.names.through(seen, kind)
        return [hit for hit in hits if isinstance(hit.target, Binding) and self.fits(hit.target, kind)]

    @cached_property
    def _globals(self) -> dict[str, list[Binding]]:
        return {}

    @cached_property
    def _global_files(self) -> list[File]:
        declaring = [file for file in self.view.mentioning("declare") if file.may_hold("global")]
        ambient = [self.view.file(path) for path in self.view.entries if path.endswith(".d.ts")]
        return list(dict.fromkeys(file for file in declaring + ambient if file.family == self.family))

    def attached(self, holder: Object, name: str) -> list[Binding]:
        return holder.file.bound_in(FILE_BLOCK, f"{holder.shape.name}.{name}")


def _globals_in(file: File, name: str) -> list[Binding]:
    if found := file.bound_in(FILE_BLOCK, GLOBAL + name):
        return found
    records = (record for records in file.scopes.bindings.values() for record in records)
    is_module = any(
        block == EXPORTS_BLOCK or (block, kind) == (FILE_BLOCK, ALIAS) for block, _, kind, *_ in records
    )
    return [] if is_module or not file.path.endswith(".d.ts") else file.bound_in(FILE_BLOCK, name)
