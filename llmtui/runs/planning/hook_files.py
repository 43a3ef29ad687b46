"""Finds the files that a hook loads, by reading its source. Nothing here runs anything.

A path is often put together while the hook runs, so its written part is looked up in each folder that the
file could mean: its own, those above it within the project, and those that it names.
"""

import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.runs.planning.hook_command import files_named

MAX_FILES = 500
_MAX_WORDS = 5_000
_MAX_FOLDERS = 40

_NODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx")
_CODE = (".py", ".sh", ".bash", ".zsh", ".rb", ".pl", ".jq", ".awk", *_NODE)
_DATA = (
    ".json",
    ".jsonc",
    ".yaml",
    ".yml",
    ".toml",
    ".txt",
    ".conf",
    ".cfg",
    ".ini",
    ".csv",
    ".list",
    ".rego",
)
_NOT_OWN = {"node_modules", "site-packages", "__pycache__", ".git"}

_COMMENT = r"(?m)^\s*(#|//).*"
_QUOTED = r"""(?="([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`)"""
_BARE = r"[\w@.*/~+-]{1,200}"
_EXPANSION = r".*(?:\$\w+|[)}])"
_PYTHON_IMPORT = r"\b(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:\\\n|[^\n;#])+)"
_PYTHON_MODULE = r"""(?:\s-m\s+|(?:import_module|__import__|run_module)\(\s*["'])([\w.]+)"""
_NODE_IMPORT = r"""\b(?:from|import|require)\s*\(?\s*["'`](\.[^"'`\n]*)"""
_SOURCED = r"""(?m)(?:^|[\s;&|(])(?:source|\.)\s+(.*?)["']?\s*(?:$|[;&|#]|\d?>)"""
_LISTS_A_FOLDER = r"\b(r?glob|iterdir|listdir|scandir|iter_modules|import_module|readdir(Sync)?)\("


def is_code(path: Path) -> bool:
    return path.suffix in _CODE or not path.suffix


class HookFiles:
    def __init__(self, project: Path) -> None:
        self.found: dict[Path, None] = {}
        """The files, with those that the commands name before those that they load."""
        self.searched: set[Path] = set()
        """The folders in which a new file could change what is found."""
        self._project = project

    def add_command(self, command: str, variables: Mapping[str, str]) -> None:
        """Adds what a shell line starts, and all that this loads in turn."""
        known = {"HOME": str(Path.home()), "CLAUDE_PROJECT_DIR": str(self._project), **variables}

        def expanded(text: str) -> str:
            return re.sub(r"\$\{?(\w+)\}?", lambda found: known.get(found[1], found[0]), text)

        command, project = expanded(command), self._project
        pending = files_named(command, str(project))
        program = shutil.which(next(iter(command.split()), ""))
        pending += [Path(program)] if program and project in Path(program).absolute().parents else []
        import_path = " ".join(known.get(name, os.getenv(name, "")) for name in ("PYTHONPATH", "NODE_PATH"))
        roots = self._folders_named(_words(f"{command} {import_path}"), [project, project / "src"])
        pending += filter(is_code, self._loaded_by(command, project, roots))
        queue = [(path, roots) for path in pending]
        for path, inherited in queue:
            path = Path(os.path.abspath(path))
            if path in self.found or len(self.found) >= MAX_FILES or (text := _text_of(path)) is None:
                continue
            self.found[path] = None
            if is_code(path):
                text, here = expanded(re.sub(_COMMENT, "", text)), path.resolve().parent
                above = [up for up in here.parents if up.is_relative_to(project)] or [here.parent]
                folders = self._folders_named(_words(text), [here, path.parent, *above, *inherited])
                queue += ((each, folders) for each in self._loaded_by(text, here, folders))

    def _folders_named(self, words: Iterable[str], starts: list[Path]) -> list[Path]:
        """Returns `starts` and the folders that the words name, as in `ROOT / "lib" / "rules"`."""
        folders = list(dict.fromkeys(filter(os.path.isdir, starts)))
        names = [word for word in words if word.strip("./~") and "*" not in word]
        for folder in folders:
            for path in self._existing(folder, names):
                is_near = path.is_relative_to(self._project) or path.is_relative_to(folder.parent)
                if is_near and path.is_dir() and path not in folders and len(folders) < _MAX_FOLDERS:
                    folders.append(path)
        return folders

    def _loaded_by(self, text: str, here: Path, folders: list[Path]) -> Iterator[Path]:
        words = _words(text)
        sourced = [re.sub(_EXPANSION, "", name).strip("\"'") for name in re.findall(_SOURCED, text)]
        scripts = [word for word in words if word.endswith(_CODE)]
        data = [word for word in words if word.endswith(_DATA)]
        programs = [word for word in words if "/" in word and not Path(word).suffix]
        modules = list(_python_files(text))
        nearby = [*(name for name in modules if name.startswith(".")), *_node_files(text)]
        yield from filter(os.path.isfile, self._existing(here, nearby))
        for folder in folders:
            names = [*sourced, *scripts, *(name for name in modules if not name.startswith("."))]
            # Elsewhere, a bare name such as package.json is more likely a file that the hook protects.
            names += data if folder != self._project or folder == here else [n for n in data if "/" in n]
            if re.search(_LISTS_A_FOLDER, text) and (folder.name in words or folder == here != self._project):
                names += (f"*{suffix}" for suffix in (*_CODE, *_DATA))
            yield from filter(os.path.isfile, self._existing(folder, names))
            for path in self._existing(folder, programs):
                if path.is_relative_to(self._project) and path.is_file() and os.access(path, os.X_OK):
                    yield path

    def _existing(self, folder: Path, names: Iterable[str]) -> Iterator[Path]:
        """Yields what each name means in `folder`. After a variable, it starts with a slash all the same."""
        for name in names:
            name = os.path.expanduser(name) if name.startswith("~/") else name
            for path in dict.fromkeys(os.path.join(folder, each) for each in (name, name.lstrip("/"))):
                path = os.path.normpath(path)
                parent = os.path.dirname(path)
                if os.path.isdir(parent) and _NOT_OWN.isdisjoint(path.split("/")):
                    self.searched.add(Path(parent))
                    last = os.path.basename(path)
                    matches = glob.glob(last, root_dir=parent) if "*" in last else [last]
                    paths = (os.path.join(parent, match) for match in sorted(matches))
                    yield from map(Path, filter(os.path.exists, paths))


def _text_of(path: Path) -> str | None:
    """Returns a file's text, which is empty for a large or a compiled one, or None if it is no file."""
    if not os.path.isfile(path):
        return None
    with suppress(InputError):
        data = read_limited(path, MB)
        return "" if b"\0" in data else data.decode(errors="replace")
    return ""


def _words(text: str) -> list[str]:
    """Returns what could be a path, or the end of one."""
    quoted = (re.sub(_EXPANSION, "", "".join(texts)) for texts in re.findall(_QUOTED, text))
    words = dict.fromkeys([*quoted, *re.findall(_BARE, text)])
    # A pattern with no folder, such as *.py, more often describes calls than what the hook loads.
    return [word for word in words if word.isprintable() and ("*" not in word or "/" in word)][:_MAX_WORDS]


def _python_files(text: str) -> Iterator[str]:
    """Yields each file that an import could mean. That of a relative import starts with a dot."""
    modules = [f"{name}.__main__" for name in re.findall(_PYTHON_MODULE, text)]
    for source, listed in re.findall(_PYTHON_IMPORT, text):
        lead = source if not source or source.endswith(".") else f"{source}."
        modules += [source, *(lead + name for name in re.findall(r"(?:^|[,(])[\s\\]*([\w.]+)", listed))]
    for module in dict.fromkeys(modules):
        dots = len(module) - len(module.lstrip("."))
        path = "./" + "../" * (dots - 1) if dots else ""
        for part in filter(None, module.split(".")):
            path += part
            yield from (f"{path}.py", f"{path}/__init__.py")
            path += "/"


def _node_files(text: str) -> Iterator[str]:
    for name in re.findall(_NODE_IMPORT, text):
        # TypeScript imports a .ts file by the name that it has once it is compiled.
        stem = re.sub(r"\.[mc]?js$", "", name)
        yield name
        yield from (f"{start}{suffix}" for start in (stem, f"{name}/index") for suffix in (*_NODE, ".json"))
