"""Says why an answer is empty or may be incomplete, and reads a place that was given for a symbol."""

import os
import re
from contextlib import suppress

from llmtui.core.files import MB
from llmtui.core.text import one_line, plural
from llmtui.rag.entries import words_in
from llmtui.rag.fulltext.terms import parts_of
from llmtui.rag.languages import TEXT, language_of
from llmtui.rag.navigation.paging import Selection
from llmtui.rag.navigation.view import Symbol, View

_MOST_BYTES = 32 * MB  # read for one query from files that are not indexed
_BYTES_PER_FILE = 16_000  # opening a file takes about as long as searching this much


class NotASymbol(Exception):
    """The query names a file or a line that stands for no definition. The message says what to ask."""


def symbol_for(view: View, text: str) -> str:
    """Returns `path:line:Name` for the definition at `path:line`, and any other symbol as it is."""
    typed = text.removeprefix(f"{view.survey.root}/").removeprefix("./")
    place = re.fullmatch(r"([^:]+)(?::(\d{1,9})(?::\d+)?:?)?", typed)
    if not place or not language_of(place[1]):
        return text
    name, line = place.groups()
    paths = [name] if name in view.entries else [one for one in view.entries if one.endswith(f"/{name}")]
    # `pool.go` and `self.c` may just as well name a member.
    if not line and (view.declaring(name.rpartition(".")[2]) or not (paths or "/" in name)):
        return text
    if len(paths) != 1:
        problem = f"could be any of {_some(paths, 'file')}" if paths else "is not a source file here"
        raise NotASymbol(f"{one_line(name)} {problem}.")
    [path] = paths
    file = view.file(path)
    symbols = [Symbol(file, n) for n, one in enumerate(file.outline.definitions) if one.kind != "impl"]
    around = [one for one in symbols if one.definition.line <= int(line or 0) <= one.definition.end_line]
    if around:
        return f"{path}:{line}:{max(around, key=lambda one: one.definition.line).title}"
    problem = f"Line {line} of {path} is in no definition" if line else f"{path} is a file, not a symbol"
    example = f" Name one of its definitions, as in {path}:{symbols[0].title}." if symbols else ""
    module = path.rpartition("/")[2].partition(".")[0]
    raise NotASymbol(one_line(f"{problem}.{example} A search for {module} finds imports.", 600))


def name_in(symbol: str) -> str:
    return str((re.findall(r"[\w$]+", symbol) or [symbol])[-1])


def why_no_match(view: View, query: str, selection: Selection) -> str:
    """Returns the reason that a search found nothing."""
    if not any(map(selection.keeps_path, view.entries)):
        return (
            "No source file fits the path filter." if view.entries else "The repository has no source files."
        )
    where = "No source file in these paths" if selection.paths else "No source file"
    # The query is not repeated, since people search for their secrets.
    return f"{where} holds that.{_likely(view, query)} Prose and data are not indexed."


def why_no_use(view: View, symbol: str, direction: str | None) -> str:
    """Returns the reason that where-used, or a lineage in `direction`, found nothing."""
    name = name_in(symbol)
    if not view.mentioning(name):
        return why_no_match(view, name, Selection())
    if direction == "upstream":
        return "No call of it was found. Where-used also lists uses that are not calls."
    if direction == "downstream":
        return "No call from it was found."
    return f"No use of {one_line(symbol, 80)} was found. Search also finds a name in comments and strings."


def unread_holders(view: View, symbol: str) -> list[str]:
    """Returns notes on the files that hold a name, but that no grammar has read."""
    name, notes = name_in(symbol), []
    if unparsed := [file.path for file in view.mentioning(name) if file.family == TEXT]:
        notes.append(
            f"The name is also in {_some(unparsed, 'unparsed file')}, where it is matched as a word."
        )
    too_large = [path for path, entry in view.entries.items() if entry.skipped == "too large"]
    # The name comes first, so that the search is quick. In a notebook, it may follow an escaped newline.
    literal = re.escape(name.encode(errors="replace"))
    word = re.compile(rb"%b(?!\w)(?:(?<!\w%b)|(?<=\\n%b))" % (literal, literal, literal))
    room, holders, unread = _MOST_BYTES, [], []
    for path in (*view.survey.listing.scripts, *too_large):
        room -= _BYTES_PER_FILE
        data = _code_in(view, path, room) if room > 0 else None
        if data is None:
            unread.append(path)
        elif word.search(data):
            holders.append(path)
        room -= len(data or b"")
    if holders:
        notes.append(f"The name is also in {_some(holders, 'unindexed file')}, whose lines are not listed.")
    if unread:
        notes.append(f"The name was not looked for in {_some(unread, 'unindexed file')}.")
    return notes


def _code_in(view: View, path: str, room: int) -> bytes | None:
    """Returns the bytes of a file that holds code, none for any other, or None if they exceed `room`."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with suppress(OSError), open(os.open(f"{view.survey.root}/{path}", flags), "rb", 0) as file:
        if path not in view.entries and not path.endswith(".ipynb") and file.read(2) != b"#!":
            return b""
        size = os.fstat(file.fileno()).st_size
        return file.read(size) or b"" if size <= room else None
    return b""


def _some(paths: list[str], noun: str) -> str:
    return f"{plural(len(paths), noun)} ({one_line(paths[0])}{', …' if paths[1:] else ''})"


def _likely(view: View, query: str) -> str:
    """Returns a sentence that suggests a word of the code for a mistyped one, or ""."""
    from difflib import get_close_matches

    word = max(words_in(query), key=len, default="")
    if not parts_of(word) or view.mentioning(word):
        return ""
    shortest, longest = max(len(word) - 3, 1), len(word) + 1
    alike = re.compile(rf" ([{word[0].lower()}{word[0].upper()}]\w{{{shortest},{longest}}})(?= )")
    words = {found for entry in view.entries.values() for found in alike.findall(entry.words)}
    close = get_close_matches(word, words, n=1, cutoff=0.8)
    return f" Did you mean {close[0]}?" if close else ""
