"""A report's parts as Markdown, in which outside text is never markup, a link or a mention."""

import re
from collections.abc import Iterable

from llmtui.core.text import one_line, printable
from llmtui.reports.document import CaseEntry, Grid, Heading, Line, Part, Verbatim

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!]|^[-+=]|(?<=\d)[.)](?= )")
# GitHub turns these into links or notifications even when they are escaped, but not inside code.
_LINKED = re.compile(r"(?<!\S)(\S*(?:://|www\.|@|#\d)\S*)")


def as_markdown(parts: Iterable[Part]) -> str:
    return "\n\n".join(map(_block, parts)) + "\n"


def _block(part: Part) -> str:
    match part:
        case Heading():
            return f"{'#' * part.level} {_prose(part.text)}"
        case Line():
            return _toned(part)
        case Grid():
            rules = ["---" if number < part.words else "---:" for number in range(len(part.header))]
            rows = [[*map(_cell, part.header)], rules, *([*map(_cell, row)] for row in part.rows)]
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case CaseEntry():
            return "\\\n  ".join([f"- {_toned(part.title)}", _code(part.call), *map(_prose, part.notes)])
        case Verbatim():
            fence = "``" + _longer_backticks(part.text)
            return f"{_prose(part.caption)}:\n\n{fence}text\n{printable(part.text)}\n{fence}"


def _prose(text: str, *, in_table: bool = False) -> str:
    pieces = _LINKED.split(one_line(text, 2_000).strip())
    pieces[::2] = (_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2])
    pieces[1::2] = (_code(piece.replace("|", "\\|") if in_table else piece) for piece in pieces[1::2])
    return "".join(pieces)


def _toned(line: Line, *, in_table: bool = False) -> str:
    text = _prose(line.text, in_table=in_table)
    return f"**{text}**" if line.tone == "bad" else text


def _cell(cell: str | Line) -> str:
    return _toned(Line(cell) if isinstance(cell, str) else cell, in_table=True)


def _code(text: str) -> str:
    ticks = _longer_backticks(text)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _longer_backticks(text: str) -> str:
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
