"""Finds the files behind the name of a module."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from llmtui.rag.entries import read_content
from llmtui.rag.languages import family_of

# A file with one of these names stands for its folder.
_FOLDER_FILES = {"python": ("__init__",), "javascript": ("index",), "rust": ("mod", "lib", "main")}
# In these languages the files of a folder share one namespace.
PACKAGE_LANGUAGES = ("go", "java")
_CARGO_TARGETS = ("tests", "examples", "benches")  # each file in them is a crate
_GO_STANDARD = """
    archive bufio bytes cmp compress container context crypto database embed encoding errors flag fmt go hash
    html image io iter log maps math mime net os path reflect regexp runtime slices sort strconv strings sync
    syscall testing text time unicode unsafe
"""
_STANDARD = {
    "go": set(_GO_STANDARD.split()),
    "python": sys.stdlib_module_names,
    "javascript": {"assert", "child_process", "crypto", "fs", "http", "https", "os", "path", "url", "util"},
    "rust": {"std", "core", "alloc"},
    "java": {"java", "javax"},
}


class Module(NamedTuple):
    family: str | None
    key: str
    """The module's path from the root of the repository, with no suffix."""

    def child(self, name: str) -> "Module":
        return Module(self.family, posixpath.join(self.key, name))


def module_of(path: str) -> Module:
    family = family_of(path)
    folder, _, name = path.rpartition("/")
    stem = _without_suffix(name) if family == "javascript" else name.rpartition(".")[0]
    if family in PACKAGE_LANGUAGES or stem in _FOLDER_FILES.get(family or "", ()):
        return Module(family, folder)
    return Module(family, f"{folder}/{stem}" if folder else stem)


def _without_suffix(name: str) -> str:
    return re.sub(r"(\.d)?\.[cm]?[jt]sx?$", "", name)


class Modules:
    def __init__(self, root: Path, paths: Collection[str]) -> None:
        self._root = root
        self._paths = paths
        self._by_last_part: dict[str, list[str]] = defaultdict(list)
        # Group the paths only roughly here. `module_of` is worked out for the few that a query asks about.
        for path in paths:
            folder, _, name = path.rpartition("/")
            self._by_last_part[name.partition(".")[0]].append(path)
            self._by_last_part[folder.rpartition("/")[2].partition(".")[0]].append(path)
        self._ending_in: dict[str, dict[Module, list[str]]] = {}
        self._go_modules: dict[str, list[tuple[str, str]]] = {}

    def files(self, module: Module) -> list[str]:
        return self._named(module.key).get(module, [])

    def ending_with(self, name: str) -> list[Module]:
        return [module for module in self._named(name) if f"/{module.key}".endswith(f"/{name}")]

    def full_name(self, path: str) -> str:
        """Returns the full name of a file's module, as code elsewhere would import it."""
        family, key = module_of(path)
        for folder, name in self._go_modules_around(key) if family == "go" else ():
            return re.sub(r"/v\d+$", "", name) + f"/{key}".removeprefix(f"/{folder}" * bool(folder)).rstrip(
                "/"
            )
        return key

    def find(self, name: str, importer: str) -> list[Module]:
        """Returns the modules of the repository that `name` can mean in the file `importer`."""
        here = module_of(importer)
        if here.family == "javascript":
            name = _without_suffix(name).removesuffix("/index")
        if name.startswith("."):
            return self._exactly(here, posixpath.dirname(importer), name)
        if here.family == "rust":
            first, _, rest = name.partition("/")
            if first in ("self", "super"):
                return self._exactly(
                    here, here.key, re.sub(r"\bsuper\b", "..", re.sub(r"^self\b", ".", name))
                )
            if first == "crate":
                return self._exactly(here, self._crate_of(importer), rest)
            return self._exactly(here, here.key, name)
        for folder, prefix in self._go_modules_around(here.key) if here.family == "go" else ():
            if f"{name}/".startswith(f"{prefix}/"):
                return self._exactly(here, folder, "." + name.removeprefix(prefix))
        found = [module for module in self._named(name) if self._answers_to(module, name, here, importer)]
        return [max(found, key=lambda module: len(module.key))] if found and here.family == "go" else found

    def _answers_to(self, module: Module, name: str, here: Module, importer: str) -> bool:
        if module.family != here.family or here.family == "javascript":
            return False  # only a bundler's settings could say what a bare name means
        if here.family == "go":
            return name.endswith(f"/{module.key}") and not is_standard(name, "go")
        if not f"/{module.key}".endswith(f"/{name}"):
            return False
        base = module.key.removesuffix(name)
        if here.family == "python":
            # A folder inside a package is not on `sys.path`, and only a module beside the importer can shadow
            # the standard library.
            nearby = base == importer[: importer.rfind("/") + 1]
            return f"{base}__init__.py" not in self._paths and (nearby or not is_standard(name, "python"))
        return True

    def _exactly(self, here: Module, base: str, name: str) -> list[Module]:
        key = posixpath.normpath(posixpath.join(base, name))
        module = Module(here.family, "" if key == "." else key)
        # A Python package needs no file of its own.
        return [module] if here.family == "python" or self.files(module) else []

    def _go_modules_around(self, folder: str) -> list[tuple[str, str]]:
        """Returns the folder and name of each enclosing go.mod, nearest first. Each query rereads them."""
        if folder not in self._go_modules:
            text = read_content(self._root, posixpath.join(folder, "go.mod")).text
            own = [(folder, name) for name in re.findall(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)]
            self._go_modules[folder] = own + (
                self._go_modules_around(posixpath.dirname(folder)) if folder else []
            )
        return self._go_modules[folder]

    def _crate_of(self, path: str) -> str:
        while path := posixpath.dirname(path):
            if f"{path}/lib.rs" in self._paths or f"{path}/main.rs" in self._paths:
                break
            if posixpath.basename(path) in _CARGO_TARGETS and "src" not in path.split("/"):
                break
        return path

    def _named(self, key: str) -> dict[Module, list[str]]:
        last = key.rpartition("/")[2].partition(".")[0]
        if last not in self._ending_in:
            modules = self._ending_in[last] = defaultdict(list)
            for path in dict.fromkeys(self._by_last_part.get(last, ())):
                modules[module_of(path)].append(path)
        return self._ending_in[last]


def is_standard(name: str, family: str | None) -> bool:
    """True if a module is in the language's standard library, and so surely not the repository's."""
    first = name.partition("/")[0]
    return first.startswith("node:") or first in _STANDARD.get(family or "", ())
