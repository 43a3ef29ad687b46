"""Java's rules for packages and scopes."""

import re

from llmtui.rag.navigation.inference.values import Hit, Module, Type
from llmtui.rag.navigation.languages.base import LIBRARY, Language
from llmtui.rag.navigation.view import Binding, File, Symbol
from llmtui.rag.parsing.facts import ALIAS, CALL, CLASS, FILE_BLOCK, FUNCTION, TYPE, TYPE_NAME, Place, Use

TYPE_LIKE = re.compile(r"[A-Z]\w*[a-z]\w*")


class Java(Language):
    suffix = ".java"
    sequence = "List"
    shares_folder = True
    inherits_bare_names = True

    def find_module(self, name: str, importer: File) -> Type:
        if name.partition("/")[0] in ("java", "javax"):
            return (Module(self.family, LIBRARY),)
        return tuple(Module(self.family, f) for f in self.view.folders if f"/{f}".endswith(f"/{name}"))

    def exported(self, module: Module, name: str, kind: int) -> list[Hit]:
        files = (file for file in self.files_in(module.key) if file.may_hold(name) and file.declares(name))
        return [Hit(one) for file in files for one in file.bound_in(FILE_BLOCK, name) if one.kind != ALIAS]

    def fits(self, binding: Binding, kind: int) -> bool:
        if binding.kind in (ALIAS, CLASS, TYPE_NAME):
            return True
        return kind != TYPE and (binding.kind == FUNCTION) == (kind == CALL)

    def beyond_file(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        beside = self.exported(self.module_of(file.path), name, kind)
        return beside or self.evaluator.names.by_wildcard(file, FILE_BLOCK, name, kind)

    def may_mean(self, use: Use, symbol: Symbol) -> bool:
        """`String.valueOf` is not ours if the repository has no such type."""
        before = use.qualifier.rpartition(".")[2]
        return not TYPE_LIKE.fullmatch(before) or bool(self.view.declaring(before))
