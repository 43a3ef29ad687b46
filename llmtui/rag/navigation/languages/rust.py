"""Rust's rules for modules and scopes."""

from llmtui.rag.navigation.inference.flow import blocks_around
from llmtui.rag.navigation.inference.values import Hit, Mark, Module, Object, Type, is_found
from llmtui.rag.navigation.languages.base import Language
from llmtui.rag.navigation.languages.java import TYPE_LIKE
from llmtui.rag.navigation.settings import folders_above, join
from llmtui.rag.navigation.view import Binding, File, Symbol
from llmtui.rag.parsing.facts import (
    ALIAS,
    CALL,
    CLASS,
    FILE_BLOCK,
    TOP,
    TYPE,
    TYPE_NAME,
    TYPED,
    Place,
    Use,
)

_ENDINGS = (".rs", "/mod.rs", "/lib.rs", "/main.rs")
_CARGO_TARGETS = ("tests", "examples", "benches")  # Each file in them is a crate.
_STANDARD = ("std", "core", "alloc")


class Rust(Language):
    suffix = ".rs"
    folder_files = ("mod", "lib", "main")

    def find_module(self, name: str, importer: File) -> Type:
        here = self.module_of(importer.path).key
        if name == "crate":
            return (Module(self.family, self._crate_of(importer.path)),)
        if name in ("self", "super"):
            return (Module(self.family, here if name == "self" else here.rpartition("/")[0]),)
        keys = (join(folder, name.removeprefix("self/")) for folder in (here, here.rpartition("/")[0]))
        return tuple(Module(self.family, key) for key in keys if self._files(key))[:1]

    def _crate_of(self, path: str) -> str:
        for folder in folders_above(path):
            is_root = any(join(folder, name) in self.view.entries for name in ("lib.rs", "main.rs"))
            if is_root or (folder.rpartition("/")[2] in _CARGO_TARGETS and "src" not in folder.split("/")):
                return folder
        return ""

    def _files(self, key: str) -> list[File]:
        paths = ((key + ending).lstrip("/") for ending in _ENDINGS)
        return [self.view.file(path) for path in paths if path in self.view.entries]

    def exported(self, module: Module, name: str, kind: int) -> list[Hit]:
        if name == "super":
            return [Hit(Module(self.family, module.key.rpartition("/")[0]))]
        names, found = self.evaluator.names, []
        for file in self._files(module.key):
            bindings = file.bound_in(FILE_BLOCK, name)
            found += names.through(bindings, kind) or names.by_wildcard(file, FILE_BLOCK, name, kind)
        if is_found(found):
            return found
        if self._files(child := join(module.key, name)):
            return [Hit(Module(self.family, child))]
        return [Hit(Mark.OUTSIDE)] if name in _STANDARD else []

    def fits(self, binding: Binding, kind: int) -> bool:
        if kind == TYPE:
            return binding.kind in (ALIAS, CLASS, TYPE_NAME)
        return kind != CALL or binding.kind != TYPED

    def beyond_file(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        for block in blocks_around(file, place[1]):
            if found := self.evaluator.names.by_wildcard(file, block, name, kind):
                return found
        return [Hit(Mark.OUTSIDE)] if name in _STANDARD else []

    def attached(self, holder: Object, name: str) -> list[Binding]:
        owner, found = holder.shape.name, []
        for file in self.view.declaring(name):
            for binding in (one for bindings in file.bound(f"{owner}.{name}").values() for one in bindings):
                named = self.evaluator.type_of(self.evaluator.names.hits(file, owner, binding.place, TYPE))
                if any(isinstance(value, Object) and value.identity == holder.identity for value in named):
                    found.append(binding)
        return found

    def may_mean(self, use: Use, symbol: Symbol) -> bool:
        """`Vec::new` is not ours if the repository has no such type, unless it is a method of a trait."""
        before, scope = use.qualifier.rpartition(".")[2], symbol.definition.scope
        if not TYPE_LIKE.fullmatch(before):
            return super().may_mean(use, symbol)
        holder = Symbol(symbol.file, scope).definition if scope != TOP else None
        in_trait = holder is not None and (holder.kind != "impl" or bool(holder.bases))
        return in_trait or before == "Self" or bool(self.view.declaring(before))
