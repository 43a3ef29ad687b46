"""Asks a language server what the words of a project mean. Nothing here uses llmtui's own parsing."""

import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from benchmarks.harness import WORK
from benchmarks.navigation.server import Server, read, serving

TOOLS = WORK / "navigation" / "tools"
SAMPLE_SIZE = 320

_NPM = ["pyright@1.1.414", "typescript@5.9.3", "typescript-language-server@4.4.1"]
_CONDA = ["gopls=0.20.0", "go-nocgo=1.26.3"]
_SKIPPED_FOLDERS = re.compile(r"^([._].*|node_modules|testdata)$")
_TESTS = re.compile(r"(^|[/_.-])(tests?|spec|e2e|fixtures?|examples?|docs?)[/_.-]")
_COMMENT = re.compile(r"\s*(//|/\*(?!.*\*/\s*\S)|\*\s|#\s)")
_FUNCTION_VALUE = re.compile(r"[^=]*= (async )?(function\b|<|\(.*=>|\([{]?$|\w+ =>)")
_NEW_NAME = re.compile(r"\b(?:as|import) ([\w$]+)")
_RENAMING = re.compile(r"([\w$]+) as ([\w$]+)")
# The protocol's numbers for kinds of symbol.
_CLASSES, _METHOD, _FUNCTION, _VARIABLES = (5, 10, 11, 23), 6, 12, (13, 14)

Lines = dict[str, list[str]]


class Tool(NamedTuple):
    suffixes: tuple[str, ...]
    command: list[str]
    options: dict[str, Any]


_BY_LANGUAGE = {
    "python": Tool((".py",), ["pyright-langserver", "--stdio"], {}),
    "typescript": Tool(
        (".ts", ".tsx"),
        ["typescript-language-server", "--stdio"],
        {
            "disableAutomaticTypingAcquisition": True,
            "maxTsServerMemory": 6_000,
            "tsserver": {"useSyntaxServer": "never", "path": str(TOOLS / "node_modules/typescript/lib")},
        },
    ),
    "go": Tool((".go",), ["gopls"], {}),
}


def install_tools() -> None:
    if not (TOOLS / "node_modules").exists():
        TOOLS.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", TOOLS, *_NPM], check=True, capture_output=True)
    if not (TOOLS / "go").exists():
        create = ["micromamba", "create", "-y", "-p", TOOLS / "go", "-c", "conda-forge", *_CONDA]
        subprocess.run(create, check=True, capture_output=True)


def find_truth(root: Path) -> dict[str, Any]:
    """Returns a seeded sample of definitions, their references, and where each word like theirs leads.

    A definition is `[path, line, name, is_method]`. A word is `[path, line, word, targets]`, and each of its
    targets is `[path, line, name]`. Call it inside `scratch`, since it changes the environment.
    """
    found = [(list(_sources(root, tool)), tool) for tool in _BY_LANGUAGE.values()]
    paths, tool = max(found, key=lambda pair: len(pair[0]))
    path_list = f"{TOOLS}/node_modules/.bin:{TOOLS}/go/bin:{os.environ['PATH']}"
    os.environ.update(PATH=path_list, GOPROXY="off", GOTOOLCHAIN="local", CGO_ENABLED="0")
    subprocess.run(["go", "telemetry", "off"], check=True)
    lines = {path: read(root / path).split("\n") for path in paths}
    with serving(tool.command, root, tool.options) as server:
        documents = {path: server.open(root / path) for path in paths}
        defined = [
            [path, *definition]
            for path in paths
            for definition in _definitions(
                server.ask("textDocument/documentSymbol", textDocument=documents[path]), lines[path]
            )
        ]
        candidates = [definition for definition in defined if not _TESTS.search(definition[0])]
        sample = random.Random(0).sample(candidates, min(SAMPLE_SIZE, len(candidates)))
        names = {name for _, _, name, _ in sample}
        renamed = (pair for path in paths for line in lines[path] for pair in _RENAMING.findall(line))
        names |= {new for old, new in renamed if old in names or old == "default"}
        words = [word for path in paths for word in _words(server, root, path, lines, names)]
        references = [_references(server, root, definition, lines) for definition in sample]
    return {"defined": defined, "sample": sample, "references": references, "words": words}


def _sources(root: Path, tool: Tool) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not _SKIPPED_FOLDERS.match(name))
        paths = (Path(folder, name) for name in sorted(files) if name.endswith(tool.suffixes))
        yield from (str(path.relative_to(root)) for path in paths if not path.is_symlink())


def _definitions(symbols: Any, lines: list[str], in_class: bool = False) -> Iterator[tuple[int, str, bool]]:
    """Yields the functions, classes and methods of a file, apart from constructors and properties."""
    for symbol in symbols or ():
        number, kind = symbol["selectionRange"]["start"]["line"], symbol["kind"]
        name = symbol["name"].rpartition(".")[2]
        is_function = kind in _VARIABLES and _FUNCTION_VALUE.match(lines[number])
        is_special = name.startswith("__") or re.search(r"@.*(property|setter)", lines[number - 1])
        is_accessor = re.search(rf"\b[gs]et {re.escape(name)}\b", lines[number])
        is_wanted = (kind in (*_CLASSES, _METHOD, _FUNCTION) or is_function) and name.isidentifier()
        if is_wanted and not is_special and not is_accessor and name in lines[number]:
            yield number + 1, name, in_class or kind == _METHOD
        if kind in _CLASSES:
            yield from _definitions(symbol.get("children"), lines, True)


def _words(server: Server, root: Path, path: str, lines: Lines, names: set[str]) -> Iterator[Any]:
    wanted = names | set(_NEW_NAME.findall("\n".join(lines[path])))
    for number, line in enumerate(lines[path], 1):
        for word in () if _COMMENT.match(line) else re.finditer(r"[\w$]+", line):
            if word[0] in wanted:
                found = server.ask(
                    "textDocument/definition", **_at(root / path, number, line[: word.start()])
                )
                yield [path, number, word[0], [_place(root, lines, one) for one in found or ()]]


def _references(server: Server, root: Path, definition: list[Any], lines: Lines) -> list[Any]:
    path, number, name, _ = definition
    line = lines[path][number - 1]
    receiver = re.match(r"(func \([^)]*\))?", line)[0]
    before = line[
        : re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])|$").search(line, len(receiver)).start()
    ]
    options = _at(root / path, number, before) | {"context": {"includeDeclaration": False}}
    places = (_place(root, lines, one) for one in server.ask("textDocument/references", **options) or ())
    return [
        place for place in places if place[0] in lines and not _COMMENT.match(lines[place[0]][place[1] - 1])
    ]


def _at(path: Path, line: int, before: str) -> dict[str, Any]:
    position = {"line": line - 1, "character": len(before.encode("utf-16-le")) // 2}
    return {"textDocument": {"uri": path.as_uri()}, "position": position}


def _place(root: Path, lines: Lines, location: dict[str, Any]) -> list[Any]:
    path = os.path.relpath(os.path.realpath(unquote(urlsplit(location["uri"]).path)), root)
    start, end = location["range"]["start"], location["range"]["end"]
    text = lines[path][start["line"]] if path in lines else ""
    return [path, start["line"] + 1, text[start["character"] : end["character"]]]
