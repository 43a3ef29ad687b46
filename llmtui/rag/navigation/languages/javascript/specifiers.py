"""Finds the source file that the specifier of an import names."""

import re
from collections.abc import Iterator

from llmtui.rag.navigation.languages.javascript.packages import Packages, mapped
from llmtui.rag.navigation.languages.javascript.tsconfig import Project, Projects, split_package
from llmtui.rag.navigation.settings import Settings, join, table, texts
from llmtui.rag.navigation.view import View

_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts")
# The folders that a build writes, as in `dist/esm/`. Their sources are usually in `src/`.
_BUILT = re.compile(r"^((_?(dist|build|out|lib|esm?|cjs|dts|umd|modern|legacy)([-_.]\w+)?|types)/)")


def without_suffix(path: str) -> str:
    return _SUFFIX.sub("", path)


class Specifiers:
    def __init__(self, view: View, settings: Settings) -> None:
        self._view = view
        self._packages = Packages(view, settings)
        self._projects = Projects(settings, self._packages.folder_of)
        self._governing: dict[str, Project | None] = {}

    def files(self, specifier: str, importer: str) -> list[str]:
        """Returns the file that a specifier names, with the file of its declarations if it has one."""
        return next(filter(None, map(self._files_at, self._candidates(specifier, importer))), [])

    def project_of(self, path: str) -> Project | None:
        if path not in self._governing:
            self._governing[path] = self._projects.governing(path)
        return self._governing[path]

    def _candidates(self, specifier: str, importer: str) -> Iterator[str]:
        if specifier.startswith("."):
            path = join(importer.rpartition("/")[0], specifier)
            yield f"{path}/" if specifier.rpartition("/")[2] in ("", ".", "..") else path
            yield from self._in_package(path, "") if path in self._view.folders else ()
            return
        if project := self.project_of(importer):
            for path in project.candidates(specifier):
                yield path
                yield from self._in_package(path, "") if path in self._view.folders else ()
        if specifier.startswith("#"):
            for folder in list(self._packages.around(importer))[:1]:
                imports = table(self._packages.manifest(folder).get("imports"))
                yield from self._sources(folder, mapped(imports, specifier), specifier[1:])
        name, subpath = split_package(specifier)
        if (own := self._packages.folder_of(name, importer)) is not None:
            yield from self._in_package(own, subpath)

    def _in_package(self, folder: str, subpath: str) -> Iterator[str]:
        if self._packages.manifest(folder):
            yield from self._sources(folder, self._packages.targets(folder, subpath), subpath)
            yield from (join(folder, start, subpath or "index") for start in ("", "src"))

    def _sources(self, folder: str, targets: list[str], subpath: str) -> Iterator[str]:
        """Yields the sources that a package's built files are made from, and then those files themselves."""
        paths = [join(target) for target in targets]
        for path in paths:
            if not _BUILT.match(path) and not path.endswith("js"):
                yield join(folder, path)
        for project, referred in self._projects.above(join(folder, "package.json"))[:1]:
            for one in (project, *referred):
                yield from _compiled_from(one, folder, paths)
        for path in paths:
            while _BUILT.match(path):
                path = _BUILT.sub("", path)
                yield without_suffix(join(folder, "src", path.removeprefix("src/")))
        if any(map(_BUILT.match, paths)):
            yield join(folder, "src", subpath or "index")
        yield from (join(folder, path) for path in paths)

    def _files_at(self, path: str) -> list[str]:
        entries, stem = self._view.entries, without_suffix(path)
        written = [path] if stem != path else []
        if written and path.endswith("js"):  # TypeScript's `./a.js` means `./a.ts`.
            written.insert(0, path.removesuffix("js") + "ts")
        for start, first in ((stem, written), (join(path, "index"), [])):
            found = next((one for one in (*first, *(start + s for s in _SUFFIXES)) if one in entries), None)
            if found:
                declarations = f"{start}.d.ts"
                return [found, declarations] if declarations in entries and "js" in found[-3:] else [found]
        return []

    def words_for(self, path: str) -> set[str]:
        """Returns words of which each specifier that names a file holds at least one."""
        folder, _, name = without_suffix(path).rpartition("/")
        words = {folder.rpartition("/")[2] if name == "index" else name}
        for package in self._packages.around(path):
            manifest = self._packages.manifest(package)
            words.update(texts(manifest.get("name")), table(manifest.get("imports")))
        for project, referred in self._projects.above(path):
            for one in (project, *referred):
                exact = (key for key in one.paths if "*" not in key)
                words.update(
                    key for key in exact if any(path in self._files_at(c) for c in one.candidates(key))
                )
        return words


def _compiled_from(project: Project, folder: str, targets: list[str]) -> Iterator[str]:
    """Yields the sources of those of a package's files that are in the project's folders for output."""
    roots = project.places("rootDir") or [join(folder, "src"), folder]
    for built in project.places("outDir") + project.places("declarationDir"):
        for path in (join(folder, target) for target in targets):
            if path.startswith(f"{built}/"):
                yield from (without_suffix(join(root, path.removeprefix(f"{built}/"))) for root in roots)
