"""Go's rules for packages and scopes."""

import re
from functools import cached_property

from llmtui.rag.navigation.inference.values import OUTSIDE, Hit, Module, Object, Type, is_library
from llmtui.rag.navigation.languages.base import Language
from llmtui.rag.navigation.settings import folders_above, join
from llmtui.rag.navigation.view import Binding, File, Symbol
from llmtui.rag.parsing.facts import ALIAS, FILE_BLOCK, KEY, PACKAGE, REFERENCE, UNNAMED_IMPORT, Place, Use

_MODULE_LINE = re.compile(r'^\s*module\s+(?:\(\s*)?["`]?([^\s"`]+)', re.MULTILINE)
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")


class Go(Language):
    suffix = ".go"
    sequence = "Map"
    shares_folder = True

    def _module_name(self, folder: str) -> str:
        found = _MODULE_LINE.search(self.settings.text(join(folder, "go.mod")))
        return found[1] if found else ""

    def _own_module(self, path: str) -> str | None:
        """Returns the folder of the nearest go.mod above a file."""
        return next((folder for folder in folders_above(path) if self._module_name(folder)), None)

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """The name and the folder of each module in the repository, longest name first."""
        files = {path.rpartition("/")[0]: path for path in self.view.entries if path.endswith(".go")}
        folders = {folder for path in files.values() if (folder := self._own_module(path)) is not None}
        return sorted(((self._module_name(f), f) for f in folders), key=lambda pair: (-len(pair[0]), pair[1]))

    def full_name(self, path: str) -> str:
        folder, package = self._own_module(path), self.module_of(path).key
        if folder is None:
            return package
        return join(
            _MAJOR_VERSION.sub("", self._module_name(folder)), package.removeprefix(folder).lstrip("/")
        )

    def find_module(self, name: str, importer: File) -> Type:
        own = self._own_module(importer.path)
        if own is None:  # With no go.mod to say, the longest folder that the name ends with is meant.
            parts = name.split("/")
            endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
            found = next((folder for folder in endings if self.files_in(folder)), None)
            if "." not in parts[0]:  # `net/http` is far more likely to be the standard library's
                return () if found else OUTSIDE
            return (Module(self.family, found),) if found else ()
        for modules in ([(self._module_name(own), own)], self._modules):
            for prefix, folder in modules:
                package = join(folder, "." + name.removeprefix(prefix))
                if f"{name}/".startswith(f"{prefix}/") and self.files_in(package):
                    return (Module(self.family, package),)
        vendored = join(own, "vendor", name)
        return (Module(self.family, vendored),) if self.files_in(vendored) else OUTSIDE

    def exported(self, module: Module, name: str, kind: int) -> list[Hit]:
        bindings = self._in_folder(module.key, name)
        return [Hit(binding) for binding in bindings if not _package_of(binding.file).endswith("_test")]

    def _in_folder(self, folder: str, name: str) -> list[Binding]:
        words = name.split(".")
        files = (file for file in self.files_in(folder) if all(map(file.may_hold, words)))
        found = (one for file in files if file.declares(words[-1]) for one in file.bound_in(FILE_BLOCK, name))
        return [binding for binding in found if binding.kind != ALIAS]

    def _in_package(self, file: File, name: str) -> list[Binding]:
        bindings = self._in_folder(file.path.rpartition("/")[0], name)
        return [binding for binding in bindings if _package_of(binding.file) == _package_of(file)]

    def beyond_file(self, file: File, name: str, place: Place, kind: int) -> list[Hit]:
        names, imports = self.evaluator.names, file.bound_in(FILE_BLOCK, UNNAMED_IMPORT)
        usual = [one for one in imports if _MAJOR_VERSION.sub("", one.value[1]).rpartition("/")[2] == name]
        if usual and self._package_name(usual[0]) in (name, None):
            return names.through(usual[:1], kind)
        found = self._in_package(file, name) or [one for one in imports if self._package_name(one) == name]
        return names.through(found, kind) or names.by_wildcard(file, FILE_BLOCK, name, kind)

    def _package_name(self, imported: Binding) -> str | None:
        """Returns the name in the clause of an imported package, or None if it is not the repository's."""
        for module in self.evaluator.evaluate(imported.file, imported.value, imported.place):
            names = map(_package_of, self.files_in(module.key) if isinstance(module, Module) else ())
            return next((name for name in names if name != "main" and not name.endswith("_test")), None)
        return None

    def attached(self, holder: Object, name: str) -> list[Binding]:
        is_named = holder.shape.name and not is_library(holder.file)
        return self._in_package(holder.file, f"{holder.shape.name}.{name}") if is_named else []

    def key(self, file: File, use: Use) -> list[Hit]:
        """The key of a map or a slice is an ordinary name."""
        for made in self.evaluator.evaluate(file, use.receiver, use.place):
            bases = self.evaluator.classes.ancestry(made) if isinstance(made, Object) else ()
            is_struct = isinstance(made, Object) and made.file.bound_in(made.block, use.name)
            if not is_struct and any(isinstance(base, Object) and is_library(base.file) for base in bases):
                return self.evaluator.names.hits(file, use.name, use.place, REFERENCE)
        return super().key(file, use)

    def may_mean(self, use: Use, symbol: Symbol) -> bool:
        return symbol.is_variable if use.kind == KEY else super().may_mean(use, symbol)


def _package_of(file: File) -> str:
    return next((str(clause.value) for clause in file.bound_in(FILE_BLOCK, PACKAGE)), "")
