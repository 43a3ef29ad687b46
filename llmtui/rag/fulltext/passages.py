"""Cuts a file into passages: one for each definition, and windows over the lines that are left."""

from typing import NamedTuple

from llmtui.rag.entries import Entry
from llmtui.rag.fulltext.standing import is_aside, is_generated
from llmtui.rag.fulltext.terms import Terms, distinct, words_by_line
from llmtui.rag.parsing.facts import Definition, packed, unpack_outline, unpacked

WINDOW_LINES = 40
PATH_LINE = 0  # marks the passage that holds the terms of the file's path

_ABOVE_A_DEFINITION = ("#", "//", "/*", "*", "@")  # comments, decorators and attributes
_QUOTES = ('"""', "'''", 'r"""')
_LONGEST_SIGNATURE = 12  # lines

# Its line, then the terms of its body, its name, its class or path, and its documentation.
Passage = tuple[int, str, str, str, str]


class FilePassages(NamedTuple):
    path: str
    digest: bytes
    is_generated: bool
    length: int
    packed: bytes


def unpack(data: bytes) -> list[Passage]:
    passages: list[Passage] = unpacked(data)
    return passages


def passages_of(entry: Entry, text: str, terms: Terms) -> FilePassages:
    """Returns the passages of a parsed file. Each line is in just one, that of the innermost definition."""
    lines, words = text.split("\n"), words_by_line(text)
    definitions = {one.line: one for one in unpack_outline(entry.facts.outline).definitions if _has_body(one)}
    path = terms.of_words(distinct(words_by_line(entry.path.rpartition(".")[0] or entry.path)))
    generated = is_generated(lines)
    # Tests are the bulk of many projects, and repeat themselves. Outside names, a word counts once a file.
    is_brief, seen = generated or is_aside(entry.path), set[bytes]()

    def take(start: int, end: int) -> str:
        """Returns the terms of these lines, and leaves them out of every later passage."""
        if not (taken := words[start:end]):
            return ""
        words[start:end] = [b""] * len(taken)
        held = distinct(taken)
        if is_brief:
            held -= seen
            seen.update(held)
        return terms.of_words(held)

    passages: dict[int, Passage] = {PATH_LINE: (PATH_LINE, "", "", path, "")}
    for line, definition in sorted(definitions.items(), reverse=True):
        above = take(_start_of_comment(lines, line - 1), line - 1)
        documentation = f"{above} {take(*_docstring(lines, definition))}"
        name = terms[definition.name.encode()]
        if " " in name:  # so that `queryset` finds QuerySet
            name = f"{name} {name.replace(' ', '')}"
        owner = terms[definition.owner.encode()]
        passages[line] = (line, take(line - 1, definition.end_line), name, owner, documentation)
    for start in range(0, len(words), WINDOW_LINES):
        first = next((n for n in range(start, min(start + WINDOW_LINES, len(words))) if words[n]), None)
        if first is not None and (body := take(first, start + WINDOW_LINES)):
            passages[first + 1] = (first + 1, body, "", "", "")
    return FilePassages(entry.path, entry.digest, generated, len(text), packed(sorted(passages.values())))


def _has_body(definition: Definition) -> bool:
    return definition.kind in ("function", "class", "property") or (
        definition.kind == "value" and definition.end_line > definition.line
    )


def _start_of_comment(lines: list[str], below: int) -> int:
    while below and lines[below - 1].lstrip().startswith(_ABOVE_A_DEFINITION):
        below -= 1
    return below


def _docstring(lines: list[str], definition: Definition) -> tuple[int, int]:
    """Returns the range of lines of a Python docstring, which is empty if there is none."""
    for start in range(definition.line, min(definition.line + _LONGEST_SIGNATURE, definition.end_line)):
        if lines[start - 1].endswith(":"):
            opening = lines[start].lstrip()
            if not opening.startswith(_QUOTES):
                break
            quotes, end = opening.lstrip("r")[:3], start + 1
            if opening.count(quotes) == 1:
                end = next((n + 1 for n in range(end, definition.end_line) if quotes in lines[n]), end)
            return start, end
    return 0, 0
