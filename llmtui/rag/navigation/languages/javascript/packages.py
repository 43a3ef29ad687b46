"""Finds the packages of a workspace, and the paths that their `exports` and `imports` give."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from llmtui.rag.navigation.languages.javascript.tsconfig import best_pattern
from llmtui.rag.navigation.settings import Settings, folders_above, join, table, texts
from llmtui.rag.navigation.view import View

_PNPM_PACKAGES = re.compile(r"^packages *:(.*(?:\n(?![^\s#-]).*)*)", re.MULTILINE)
_YAML_WORD = re.compile(r"""#.*|["']([^"'\n]+)["']|(?!-\s)([^\s,\[\]"']+)""")
_LINK = re.compile(r"(?:file|link|portal):(.+)")
_DEPENDENCIES = ("dependencies", "devDependencies")
_ENTRIES = ("source", "types", "typings", "module", "main")


class Packages:
    def __init__(self, view: View, settings: Settings) -> None:
        self._view = view
        self._settings = settings
        self._workspaces: dict[str, dict[str, str]] = {}

    def manifest(self, folder: str) -> dict[str, Any]:
        return self._settings.json(join(folder, "package.json"))

    def around(self, path: str) -> Iterator[str]:
        """Yields the folder of each package that holds a file, nearest first."""
        return (folder for folder in folders_above(path) if self.manifest(folder))

    def folder_of(self, name: str, importer: str) -> str | None:
        """Returns the folder of the repository's own package that a file means by `name`."""
        for folder in folders_above(importer):
            manifest = self.manifest(folder)
            if manifest.get("name") == name and name not in self._workspace(folder):
                return folder
            for kind in _DEPENDENCIES:
                if link := _LINK.fullmatch(str(table(manifest.get(kind)).get(name))):
                    return join(folder, link[1])
            if name in self._workspace(folder):
                return self._workspace(folder)[name]
        return None

    def _workspace(self, root: str) -> dict[str, str]:
        """Returns the folder of each package in the workspace whose top is `root`, by its name."""
        if root not in self._workspaces:
            patterns = self._patterns(root)
            unwanted = [join(root, pattern[1:]) for pattern in patterns if pattern.startswith("!")]
            wanted = [join(root, pattern) for pattern in patterns if not pattern.startswith("!")]
            folders = {folder for pattern in wanted for folder in self._matching(pattern)}
            kept = (one for one in folders if not any(fnmatchcase(one, pattern) for pattern in unwanted))
            nearest_last = sorted(kept, key=lambda folder: (-folder.count("/"), folder))
            self._workspaces[root] = {
                name: f for f in nearest_last for name in texts(self.manifest(f).get("name"))
            }
        return self._workspaces[root]

    def _patterns(self, root: str) -> list[str]:
        listed = self.manifest(root).get("workspaces")
        patterns = texts(table(listed).get("packages", listed))
        patterns += texts(self._settings.json(join(root, "lerna.json")).get("packages"))
        projects = self._settings.json(join(root, "rush.json")).get("projects")
        for project in projects if isinstance(projects, list) else ():
            patterns += texts(table(project).get("projectFolder"))
        for block in _PNPM_PACKAGES.findall(self._settings.text(join(root, "pnpm-workspace.yaml"))):
            patterns += filter(None, map("".join, _YAML_WORD.findall(block)))
        return patterns

    def _matching(self, pattern: str) -> Iterator[str]:
        """Yields the folders that fit a pattern. Past a `**`, only those with source files are known."""
        if "**" in pattern:
            glob = re.sub(r"\*\*/?", "*", pattern)
            yield from (folder for folder in self._view.folders if fnmatchcase(folder, glob))
            pattern = pattern.partition("**")[0] + "*"
        folders = [""]
        for part in pattern.split("/"):
            if "*" in part:
                listed = ((folder, name) for folder in folders for name in self._settings.names_in(folder))
                folders = [join(folder, name) for folder, name in listed if fnmatchcase(name, part)]
            else:
                folders = [join(folder, part) for folder in folders]
        yield from folders

    def targets(self, folder: str, subpath: str) -> list[str]:
        """Returns the paths that a package gives for `name/subpath`, under any condition, best first."""
        manifest = self.manifest(folder)
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": exports}
        found = mapped(table(exports), f"./{subpath}".rstrip("/"))
        return found + (
            [subpath] if subpath else [text for key in _ENTRIES for text in texts(manifest.get(key))]
        )


def mapped(mapping: dict[str, Any], subpath: str) -> list[str]:
    key, middle = best_pattern(mapping, subpath)
    pending, found = [mapping.get(key)], []
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            found.append(value.replace("*", middle))
        pending += reversed(value if isinstance(value, list) else table(value).values())
    return found
