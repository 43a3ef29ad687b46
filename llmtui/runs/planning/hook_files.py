"""Finds the files that a hook loads, by reading its source. Nothing here runs anything.

A path is often put together while the hook runs, so its written part is looked up in each folder that the
file could mean: its own, those above it within the project, and those that it names.
"""

import fnmatch
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.runs.planning.hook_command import files_named
from llmtui.runs.planning.hook_source import CODE, DATA, Source, read_source

MAX_FILES = 500
_MAX_FOLDERS = 40
_NOT_OWN = {"node_modules", "site-packages", "__pycache__", ".git", ".venv", "venv"}
_INTERPRETER = r"(python|node|(ba|da|z)?sh|env|uv|bun|deno|ruby|perl|jq)[\d.]*"


def is_code(path: Path) -> bool:
    return path.suffix in CODE or not path.suffix


class HookFiles:
    def __init__(self, project: Path) -> None:
        self.found: dict[Path, None] = {}
        """The files, with those that the commands name before those that they load."""
        self._project = project
        self._listings: dict[str, frozenset[str]] = {}

    @property
    def searched(self) -> list[Path]:
        """The folders in which a new file could change what is found."""
        return [Path(folder) for folder in self._listings if os.path.isdir(folder)]

    def add_command(self, command: str, variables: Mapping[str, str]) -> None:
        """Adds what a shell line starts, and all that this loads in turn."""
        known = {"HOME": str(Path.home()), "CLAUDE_PROJECT_DIR": str(self._project), **variables}

        def expanded(text: str) -> str:
            return re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0]), text)

        command, project = expanded(command), self._project
        started = files_named(command, str(project))
        program = shutil.which(next(iter(command.split()), ""))
        started += [Path(program)] if program and project in Path(program).absolute().parents else []
        import_path = " ".join(known.get(name, os.getenv(name, "")) for name in ("PYTHONPATH", "NODE_PATH"))
        line = read_source(f"{command} {import_path}", ".sh")
        roots = self._folders_named(line.words, [project, project / "src"])
        started += filter(is_code, self._named_by(line, project, roots))
        started += (path for root in roots for path in self._files(root, line.modules))
        # Each file comes with the folders in which its imports are looked for, and whether it is a program.
        queue = [(path, roots, True) for path in started if not re.fullmatch(_INTERPRETER, path.name)]
        for named, inherited, is_program in queue:
            path = Path(os.path.abspath(named))
            if path in self.found or len(self.found) >= MAX_FILES:
                continue
            self.found[path] = None
            if not is_code(path):
                continue
            source, here = read_source(expanded(_text_of(path)), path.suffix), path.resolve().parent
            above = [up for up in here.parents if up.is_relative_to(project)] or [here.parent]
            folders = self._folders_named(source.words, [here, path.parent, *above, *inherited])
            if source.changes_import_path:
                inherited = folders
            elif is_program:
                inherited = list(dict.fromkeys([here, *inherited]))
            imported = [each for root in inherited for each in self._files(root, source.modules)]
            imported += self._files(here, source.relative_modules)
            queue += ((each, inherited, False) for each in imported)
            queue += ((each, inherited, True) for each in self._named_by(source, here, folders))

    def _folders_named(self, words: Iterable[str], starts: list[Path]) -> list[Path]:
        """Returns `starts` and the folders that the words name, as in `ROOT / "lib" / "rules"`."""
        folders = list(dict.fromkeys(starts))
        names = [word for word in words if word.strip("./~") and "*" not in word]
        for folder in folders:
            for path in self._existing(folder, names):
                is_near = path.is_relative_to(self._project) or path.is_relative_to(folder.parent)
                if is_near and path.is_dir() and path not in folders and len(folders) < _MAX_FOLDERS:
                    folders.append(path)
        return folders

    def _named_by(self, source: Source, here: Path, folders: list[Path]) -> Iterator[Path]:
        """Yields the scripts, the programs and the data that a file names by a path."""
        scripts = [*source.sourced, *(word for word in source.words if word.endswith(CODE))]
        data = [word for word in source.words if word.endswith(DATA)]
        programs = [word for word in source.words if "/" in word and not re.search(r"\*|\.\w+$", word)]
        named = {os.path.basename(word.rstrip("/")) for word in source.words}
        for folder in folders:
            # Far from the hook, a bare name such as package.json is more likely a file that it protects.
            is_far = folder == self._project != here
            names = [*scripts, *(name for name in data if "/" in name or not is_far)]
            is_listed = (
                source.lists_own_folder if folder == here else source.lists_a_folder and folder.name in named
            )
            if is_listed and folder != self._project:
                names += (f"*{suffix}" for suffix in (*CODE, *DATA))
            yield from self._files(folder, names)
            for path in self._files(folder, programs):
                if path.is_relative_to(self._project) and os.access(path, os.X_OK):
                    yield path

    def _files(self, folder: Path, names: Iterable[str]) -> Iterator[Path]:
        return filter(Path.is_file, self._existing(folder, names))

    def _existing(self, folder: Path, names: Iterable[str]) -> Iterator[Path]:
        """Yields what each name means in `folder`. What follows a variable may start with a slash."""
        for written in names:
            name = os.path.expanduser(written) if written.startswith("~/") else written
            for path in dict.fromkeys((os.path.join(folder, name), f"{folder}/{name}")):
                parent, last = os.path.split(os.path.normpath(path))
                listed = self._listing(parent)
                matches = sorted(fnmatch.filter(listed, last)) if "*" in last else {last} & listed
                yield from (Path(parent, match) for match in matches)

    def _listing(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            self._listings[folder] = frozenset()
            with suppress(OSError, ValueError):
                if _NOT_OWN.isdisjoint(folder.removeprefix(str(self._project)).split("/")):
                    self._listings[folder] = frozenset(os.listdir(folder)) - _NOT_OWN
        return self._listings[folder]


def _text_of(path: Path) -> str:
    """Returns a file's text, or nothing for a large or a compiled one."""
    with suppress(InputError):
        data = read_limited(path, MB)
        return "" if b"\0" in data else data.decode(errors="replace")
    return ""
