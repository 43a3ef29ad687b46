"""Reads a case file as a table: its encoding and layout, its header, and its rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from llmtui.cases.model import COLUMN_NAMES, LABEL_WORDS, REQUIRED_COLUMNS
from llmtui.cases.problems import MAX_PROBLEMS, CaseFileError, Problem
from llmtui.cases.reading.stray_cases import (
    FEWEST_SEPARATORS,
    MAX_LINE_CHARACTERS,
    SEPARATORS,
    holds_a_call,
    looks_like_case,
    swallowed_case,
)
from llmtui.core.files import MB
from llmtui.core.text import decode, one_line

MAX_FILE_BYTES = 64 * MB
MAX_FIELD_CHARACTERS = 8 * MB
MAX_LINES = 2_000_000
MAX_SEPARATORS = 20_000_000
MAX_SEPARATORS_IN_LINE = 5_000_000
MAX_TITLE_LINES = 100

_BY_LETTERS = {name.replace("_", ""): name for name in COLUMN_NAMES}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_QUOTING = 'Wrap the whole value in double quotes, and double each quote inside it ("").'

_ABOVE_HEADER = "this case stands above the header, where it would not run. Move the header to the top."
_IN_REMARK = "this case is inside a comment, where it would not run. Make it a row of its own, or delete it."


@cache
def _spaced_cells(separator: str, count: int) -> re.Pattern[str]:
    return re.compile('(?:"[^"]*+")*+' + f"[^{separator}]*+[{separator}] " * count)


class Layout(NamedTuple):
    """The columns, separator, spacing and quoting that a file's rows use."""

    names: tuple[str, ...]
    """The header's cells, tidied."""
    separator: str
    line_end: str
    padded: bool
    """True if the header has a space after each separator."""
    quotes_all: bool

    def pads(self, row: str) -> bool:
        """True if the spaces after this row's separators are padding, and not part of the values."""
        if not self.padded and self.names[1] != "tool_name":
            return False
        # If the header has no padding, a row needs a space both before and after the tool's name.
        return bool(_spaced_cells(self.separator, 1 if self.padded else 2).match(row))

    def records(self, lines: list[str], done: int = 0) -> Iterator[tuple[list[str], int]]:
        """Yields the cells and last line number of each row after line `done`. Raises csv.Error."""
        source, spaced, end = islice(lines, done, None), f"{self.separator} ", len(lines)
        while done < end:
            start, pads = done, self.pads(lines[done])
            reader = csv.reader(source, delimiter=self.separator, skipinitialspace=pads, strict=True)
            for cells in reader:
                yield cells, (done := start + reader.line_num)
                if pads or (done < end and spaced in lines[done] and self.pads(lines[done])):
                    break  # start a new reader, since the next row's padding may differ


class Sheet(NamedTuple):
    path: Path
    encoding: str
    has_bom: bool
    lines: list[str]
    """The lines of the file, each with its line end."""
    header_index: int
    layout: Layout


def split_lines(text: str) -> list[str]:
    # str.splitlines is the quickest, but also breaks at form feeds and the like, which are data here.
    if any(mark in text for mark in "\v\f\x1c\x1d\x1e\x85\u2028\u2029"):
        return re.findall(r"[^\r\n]*+(?:\r\n?|\n)|.+", text)
    return text.splitlines(keepends=True)


def count_lines(text: str) -> int:
    breaks = text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)
    return breaks + (text[-1:] not in "\r\n")


def parse_sheet(data: bytes, path: Path) -> Sheet:
    """Decodes a file and finds its header and layout, or raises an InputError."""
    if data.startswith(_WORKBOOKS):
        raise _refusal(path, 0, f"{path} is a workbook or an archive. Save it as CSV.")
    text, encoding, has_bom = decode(data, path)
    if count_lines(text) > MAX_LINES:
        raise _refusal(path, 0, f"{path} has more than the limit of {MAX_LINES:,} lines. Split it.")
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    lines = split_lines(text)
    index, separator, names = _find_header(lines, path)
    if text.count(separator) > MAX_SEPARATORS_IN_LINE:
        _check_cell_counts([line.count(separator) for line in lines], path)
    if complaints := _header_complaints(names):
        raise CaseFileError([Problem(str(path), index + 1, complaint) for complaint in complaints])
    if above := _cases_among(lines, 1, index, names):
        raise CaseFileError([Problem(str(path), line, _ABOVE_HEADER) for line in above])
    header = lines[index]
    if holds_a_call(header):
        raise _refusal(path, index + 1, "a case is on the header's line. Put it on a line of its own.")
    line_end = header[len(header.rstrip("\r\n")) :] or "\n"
    quotes_all = header.count('"') >= 2 * len(names)
    padded = header.count(f"{separator} ") >= len(REQUIRED_COLUMNS) - 1
    layout = Layout(tuple(names), separator, line_end, padded, quotes_all)
    return Sheet(path, encoding, has_bom, lines, index, layout)


def read_rows(sheet: Sheet, problems: list[Problem]) -> Iterator[tuple[int, int, list[str]]]:
    """Yields each row's first line, last line and cells. A row that cannot be read goes to `problems`."""
    layout, file = sheet.layout, str(sheet.path)
    done, width, line_end = sheet.header_index + 1, len(layout.names), layout.line_end
    while done < len(sheet.lines) and len(problems) < MAX_PROBLEMS:
        try:
            for cells, last in layout.records(sheet.lines, done):
                first, done = done + 1, last
                if done > first and line_end != "\n":
                    # An editor or git that converts line ends converts those inside a value too.
                    cells = [cell.replace(line_end, "\n") for cell in cells]
                if done > first and (inner := swallowed(layout, cells, sheet.lines[first - 1 : done])):
                    problems.append(Problem(file, first, _explain_swallowed(first + inner)))
                elif len(cells) == width and cells[0].strip() and cells[0][0] not in "#`":
                    yield first, done, cells
                elif _is_blank(cells):
                    continue
                elif _is_remark(layout, cells):
                    hidden = _cases_among(sheet.lines, first, done, layout.names)
                    problems += [Problem(file, line, _IN_REMARK) for line in hidden]
                elif complaint := ragged(layout, cells):
                    problems.append(Problem(file, first, complaint))
                else:
                    yield first, done, (cells + [""] * width)[:width]
                if len(problems) >= MAX_PROBLEMS:
                    return
        except csv.Error as error:
            done += 1
            problems.append(Problem(file, done, _explain(error)))
            if "field limit" in str(error):
                return


def swallowed(layout: Layout, cells: list[str], lines: list[str]) -> int | None:
    """Returns the index among a row's lines of a case that a stray quote has made part of a cell."""
    # Such a cell holds the end of one row and the start of another, and so a whole row's separators.
    inside = "".join(cells).count(layout.separator)
    return swallowed_case(lines, layout.names) if inside >= FEWEST_SEPARATORS else None


def _cases_among(lines: list[str], first: int, last: int, names: Sequence[str]) -> list[int]:
    return [line for line in range(first, last + 1) if looks_like_case(lines[line - 1], names)]


def _refusal(path: Path, line: int, message: str) -> CaseFileError:
    return CaseFileError([Problem(str(path), line, message)])


def _check_cell_counts(separators: list[int], path: Path) -> None:
    if sum(separators) > MAX_SEPARATORS:
        raise _refusal(path, 0, f"{path} has more than the limit of {MAX_SEPARATORS:,} cells. Split it.")
    if (most := max(separators)) > MAX_SEPARATORS_IN_LINE:
        complaint = f"the line has more than the limit of {MAX_SEPARATORS_IN_LINE:,} separators."
        raise _refusal(path, separators.index(most) + 1, complaint)


def _column_name(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", cell.strip().lower())
    return _BY_LETTERS.get(name.replace("_", ""), name)


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    best: tuple[int, str, list[str]] | None = None
    most = 1
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in SEPARATORS:
            [cells] = csv.reader([line[:MAX_LINE_CHARACTERS]], delimiter=separator, skipinitialspace=True)
            names = [_column_name(cell) for cell in cells]
            known = len(set(names).intersection(REQUIRED_COLUMNS))
            if known == len(REQUIRED_COLUMNS):
                return index, separator, names
            if known > most:
                best, most = (index, separator, names), known
    if best is None:
        raise _refusal(path, 1, f"there is no header. Start the file with: {','.join(REQUIRED_COLUMNS)}")
    return best


def _header_complaints(names: list[str]) -> list[str]:
    complaints = [
        f"the column {name} appears more than once. Rename or remove one."
        for name in COLUMN_NAMES
        if names.count(name) > 1
    ]
    others = [name for name in names if name not in COLUMN_NAMES]
    for name in (name for name in COLUMN_NAMES if name not in names):
        if name in REQUIRED_COLUMNS:
            close = _closest(name, others, 0.6)
            fix = f"Rename {close} to {name}." if close else "Add it to the header."
            complaints.append(f"the column {name} is missing. {fix}")
        elif close := _closest(name, others, 0.9):
            complaints.append(
                f"the column {close} would be ignored. Rename it to {name}, or to something unlike it."
            )
    return complaints


def _closest(name: str, others: list[str], likeness: float) -> str:
    from difflib import get_close_matches

    return one_line("".join(get_close_matches(name, others, n=1, cutoff=likeness)))


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(" \t\r\n\xa0\x1a")


def _is_remark(layout: Layout, cells: list[str]) -> bool:
    """True if the row is a comment or a Markdown fence, and cannot be the rest of an unquoted value."""
    # A spreadsheet fills a comment's row up with empty cells.
    alone = len(cells) < len(REQUIRED_COLUMNS) - 2 or _is_blank(cells[1:])
    return cells[0].startswith(("#", "```")) and alone and layout.names[-1] != "tool_input_value"


def _split_would_be_noticed(layout: Layout, cells: list[str]) -> bool:
    """True if an unquoted separator in the value or the label would be noticed.

    A split value pushes the label out of its column, and a split label leaves a label in the next one.
    """
    label = layout.names.index("expected_class")
    follows_value = layout.names.index("tool_input_value") == label - 1
    return follows_value and cells[label + 1].strip().upper() not in LABEL_WORDS


def ragged(layout: Layout, cells: list[str]) -> str | None:
    """Returns a complaint about missing or extra cells, unless they cannot change the call or the label."""
    counts = f"the row has {len(cells)} cells and the header has {len(layout.names)}"
    spare = cells[len(layout.names) :]
    if spare and ("".join(spare).strip() or not _split_would_be_noticed(layout, cells)):
        return f"{counts}, so a {layout.separator!r} has split a value. {_QUOTING}"
    if lacking := [name for name in layout.names[len(cells) :] if name in REQUIRED_COLUMNS[:-1]]:
        return f"{counts}. Add {', '.join(lacking)}, or put a value of several lines in double quotes."
    return None


def _explain_swallowed(line: int) -> str:
    return (
        f"a quote is unclosed, so the case on line {line} would be part of a cell. {_QUOTING} "
        "If the cell is meant to hold that line, put every cell of this row in double quotes."
    )


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a value is past the limit of {MAX_FIELD_CHARACTERS:,} characters, or a quote is unclosed."
    if "end of data" in str(error):
        return f"a quote is unclosed. {_QUOTING}"
    return f"a quote is unclosed, or text follows the closing quote. {_QUOTING}"
