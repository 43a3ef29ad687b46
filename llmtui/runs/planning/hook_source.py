"""What a hook's source says that it loads. Patterns find it, so a file that is half edited is read too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".jsx", ".tsx")
CODE = (".py", ".sh", ".bash", ".zsh", ".rb", ".pl", ".jq", ".awk", *_NODE)
DATA = (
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

_MAX_WORDS = 2_000
_LONGEST_LINE = 2_000

_QUOTED = r"""(?="([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`)"""
_BARE = r"[\w@.*/~+-]{1,200}"
_UP_TO_LAST_EXPANSION = r"^.*(?:\$\w+|[)}])"
_SOURCED = r"""(?m)(?:^|[\s;&|(])(?:source|\.) +(.*?)["']? *(?:$|[;&|#]|\d?>)"""
_PYTHON_IMPORT = r"\b(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:\\\n|[^\n;#])+)"
_PYTHON_MODULE = r"""(?:\s-m\s+|(?:import_module|__import__|run_module)\(\s*["'])([\w.]+)"""
_NODE_IMPORT = r"""\b(?:from|import|require)\s*\(?\s*["'`](\.[^"'`\n]*)"""
# A guard names many paths only to protect them, so a text counts only in a line that could open it.
_USES_A_PATH = (
    r"""sys\.path|__file__|__dirname|import\.meta|["')\w] / ["'\w]|^[\w: ]+ = ["'][^"']*["'];?$"""
    r"|(Path|join|resolve|open|load|read\w*|run\w*|exec\w*|spawn\w*|Popen|check_output|glob|dir)\("
)
_LISTS_A_FOLDER = r"\b(r?glob|iterdir|listdir|scandir|iter_modules|readdir(Sync)?)\("
_OWN_FOLDER = r"__path__|__package__|__file__\)+(\.resolve\(\))?(\.parent)?[.)]|__dirname\)"


class Source(NamedTuple):
    words: list[str]
    """What could be a path, or the end of one."""
    sourced: list[str]
    modules: list[str]
    """Each file that an import could mean, from a folder on the import path."""
    relative_modules: list[str]
    """Likewise, from the file's own folder."""
    changes_import_path: bool
    lists_a_folder: bool
    lists_own_folder: bool


def read_source(text: str, suffix: str) -> Source:
    lines = [line[:_LONGEST_LINE] for line in text.splitlines() if not line.lstrip().startswith(("#", "//"))]
    has_imports = suffix in (".py", *_NODE) or (
        not suffix and re.match(r"#!.*(python|node|uv|bun|deno)", text)
    )
    text = "\n".join(lines)
    with_paths = "\n".join(line for line in lines if re.search(_USES_A_PATH, line)) if has_imports else text
    words = [re.sub(_UP_TO_LAST_EXPANSION, "", "".join(texts)) for texts in re.findall(_QUOTED, with_paths)]
    words += [] if has_imports else re.findall(_BARE, text)
    sourced = [] if has_imports else re.findall(_SOURCED, text)
    modules = list(dict.fromkeys([*_python_files(text), *_node_files(text)]))
    listings = [line for line in lines if re.search(_LISTS_A_FOLDER, line)]
    return Source(
        # A pattern with no folder, such as *.py, more often describes calls than what the hook loads.
        [word for word in dict.fromkeys(words) if "*" not in word or "/" in word][:_MAX_WORDS],
        [re.sub(_UP_TO_LAST_EXPANSION, "", name).strip("\"'") for name in sourced],
        [name for name in modules if not name.startswith(".")],
        [name for name in modules if name.startswith(".")],
        bool(re.search(r"sys\.path|PYTHONPATH|addsitedir|\bcd ", with_paths if has_imports else text)),
        bool(listings),
        any(re.search(_OWN_FOLDER, line) for line in listings),
    )


def _python_files(text: str) -> Iterator[str]:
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
