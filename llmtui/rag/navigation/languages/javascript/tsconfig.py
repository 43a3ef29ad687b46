"""Finds the tsconfig.json or jsconfig.json that governs a file, and reads its `paths` and `baseUrl`."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from llmtui.rag.navigation.settings import Settings, folders_above, join, table, texts

_NAMES = ("tsconfig.json", "jsconfig.json")
_OWN_FOLDER = "${configDir}"
_MOST_EXTENDS = 16


class Setting(NamedTuple):
    value: Any
    folder: str
    """The folder of the file that gave the value."""


class Project:
    """The settings of one file, with those that it inherits."""

    def __init__(self, folder: str, settings: dict[str, Setting]) -> None:
        self._folder = folder
        self._settings = settings
        self.base_url = next(iter(self.places("baseUrl")), None)
        paths, self._paths_folder = settings.get("paths", Setting({}, folder))
        self.paths = table(paths)

    def places(self, name: str) -> list[str]:
        """Returns the paths in a setting, from the root of the repository."""
        value, folder = self._settings.get(name, Setting(None, ""))
        return [self._place(folder, text) for text in texts(value)]

    def _place(self, folder: str, text: str) -> str:
        text = text.replace("\\", "/")
        return (
            join(self._folder, "." + text.removeprefix(_OWN_FOLDER))
            if _OWN_FOLDER in text
            else join(folder, text)
        )

    def candidates(self, specifier: str) -> list[str]:
        """Returns the paths that a bare specifier may stand for, in the order in which they are tried."""
        base = self._paths_folder if self.base_url is None else self.base_url
        key, middle = best_pattern(self.paths, specifier)
        found = [self._place(base, target.replace("*", middle)) for target in texts(self.paths.get(key))]
        return found if self.base_url is None else [*found, join(self.base_url, specifier)]

    def includes(self, path: str) -> bool:
        listed = self.places("include") + self.places("files")
        if "include" not in self._settings and "files" not in self._settings:
            listed = [self._folder]
        return any(_covers(one, path) for one in listed) and not any(
            _covers(o, path) for o in self.places("exclude")
        )


class Projects:
    def __init__(self, settings: Settings, package_folder: Callable[[str, str], str | None]) -> None:
        self._settings = settings
        self._package_folder = package_folder
        self._projects: dict[str, Project] = {}
        self._above: dict[str, list[tuple[Project, list[Project]]]] = {}

    def governing(self, path: str) -> Project | None:
        """Returns the nearest project that includes a file, as an editor does, or else the nearest one."""
        above = self.above(path)
        candidates = (one for project, referred in above for one in (project, *referred))
        return next((one for one in candidates if one.includes(path)), above[0][0] if above else None)

    def above(self, path: str) -> list[tuple[Project, list[Project]]]:
        """Returns each project above a file, nearest first, with the projects that it refers to."""
        folder = path.rpartition("/")[0]
        if folder not in self._above:
            files = (join(above, name) for above in folders_above(path) for name in _NAMES)
            found = (file for file in files if self._settings.text(file))
            self._above[folder] = [(self._project(file), self._referred(file)) for file in found]
        return self._above[folder]

    def _referred(self, file: str) -> list[Project]:
        references = self._settings.json(file).get("references")
        written = (table(one).get("path") for one in references) if isinstance(references, list) else ()
        paths = [join(file.rpartition("/")[0], text) for one in written for text in texts(one)]
        return [self._project(path if path.endswith(".json") else join(path, _NAMES[0])) for path in paths]

    def _project(self, file: str) -> Project:
        if file not in self._projects:
            self._projects[file] = Project(file.rpartition("/")[0], self._read(file, []))
        return self._projects[file]

    def _read(self, file: str, seen: list[str]) -> dict[str, Setting]:
        if file in seen or len(seen) > _MOST_EXTENDS:
            return {}
        seen.append(file)
        folder, content = file.rpartition("/")[0], self._settings.json(file)
        found: dict[str, Setting] = {}
        for name in texts(content.get("extends")):
            if base := next(filter(self._settings.text, self._extended(name.replace("\\", "/"), file)), None):
                found |= self._read(self._settings.real_path(base) if "node_modules" in base else base, seen)
        own = content | table(content.get("compilerOptions"))
        return found | {name: Setting(value, folder) for name, value in own.items()}

    def _extended(self, name: str, file: str) -> Iterable[str]:
        """Yields the files that `extends` may name: by a path, or in a package."""
        if name.startswith("."):
            starts = [join(file.rpartition("/")[0], name)]
        else:
            package, rest = split_package(name)
            own = self._package_folder(package, file)
            starts = [] if own is None else [join(own, rest)]
            starts += (join(folder, "node_modules", name) for folder in folders_above(file))
        return (start + ending for start in starts for ending in ("", ".json", "/tsconfig.json"))


def split_package(specifier: str) -> tuple[str, str]:
    """Splits `@scope/name/a/b` into `@scope/name` and `a/b`."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])


def best_pattern(patterns: Iterable[str], text: str) -> tuple[str, str]:
    """Returns the pattern that fits `text` with the longest start, and what its star stands for."""
    best, length = ("", ""), -1
    for pattern in patterns:
        if pattern == text:
            return pattern, ""
        start, star, end = pattern.partition("*")
        if star and len(start) > length and text.startswith(start) and text[len(start) :].endswith(end):
            best, length = (pattern, text[len(start) : len(text) - len(end)]), len(start)
    return best


def _covers(pattern: str, path: str) -> bool:
    glob = re.sub(r"\*\*/?", "*", pattern.replace("[", "[[]"))
    return not pattern or fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*")
