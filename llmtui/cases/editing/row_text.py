"""The text of a row in a case file, and how to change some cells while every other byte stays."""

import csv
import re
from collections.abc import Mapping
from typing import NamedTuple

from llmtui.cases.editing.drafts import DraftError, complaints_about
from llmtui.cases.model import Case
from llmtui.cases.reading.csv_layout import Layout, ragged, split_lines, swallowed
from llmtui.cases.reading.parse_row import case_maker

# A column's name, and how many columns before it have that name too.
Column = tuple[str, int]


class Row(NamedTuple):
    case: Case
    text: str
    """The row as written in the file, with its line end."""
    layout: Layout


def columns_of(layout: Layout) -> list[Column]:
    return [(name, layout.names[:index].count(name)) for index, name in enumerate(layout.names)]


def _parse(text: str, layout: Layout) -> list[str]:
    """Returns the cells of a row, or an empty list if the text is not a row."""
    try:
        cells, _ = next(layout.records(split_lines(text)), ([], 0))
    except csv.Error:
        return []
    return [cell.replace(layout.line_end, "\n") for cell in cells]


def _filled(cells: list[str], layout: Layout) -> dict[Column, str]:
    return {column: text for column, text in zip(columns_of(layout), cells, strict=False) if text}


def cells_of(row: Row) -> dict[Column, str]:
    """Returns the cells that are not empty, by column."""
    return _filled(_parse(row.text, row.layout), row.layout)


def named_cells(row: Row) -> dict[str, str]:
    return {name: text for (name, repeat), text in cells_of(row).items() if not repeat}


def same_cells(one: Row, other: Row) -> bool:
    return (one.text == other.text and one.layout == other.layout) or cells_of(one) == cells_of(other)


def spell(text: str, layout: Layout, *, quoted: bool) -> str:
    if quoted or re.search(r'["\r\n]|^\s|\s$', text) or layout.separator in text:
        inner = text.replace('"', '""')
        return '"' + (inner.replace("\n", "\r\n") if layout.line_end == "\r\n" else inner) + '"'
    return text


def _split_row(text: str, layout: Layout) -> tuple[list[str], str]:
    """Returns each cell as written, with its quotes, and the row's line end."""
    body = text.rstrip("\r\n")
    separator, padding = re.escape(layout.separator), " *" * layout.pads(text)
    cell = rf'({padding}(?:"[^"]*")*[^{separator}]*){separator}'
    return re.findall(cell, body + layout.separator), text[len(body) :]


def widened(layout: Layout, names: list[str]) -> Layout:
    return layout._replace(names=(*layout.names, *names)) if names else layout


def rewritten(row: Row, changes: Mapping[Column, str]) -> Row:
    """Returns the row with these cells changed, and any missing column added. Raises a DraftError."""
    old = cells_of(row)
    changes = {column: text for column, text in changes.items() if text != old.get(column, "")}
    if not changes and row.text:
        return row
    wanted = {column: text for column, text in (old | changes).items() if text}
    if messages := complaints_about({name: text for (name, repeat), text in wanted.items() if not repeat}):
        raise DraftError(messages)
    known = columns_of(row.layout)
    layout = widened(row.layout, [name for name, repeat in changes if (name, repeat) not in known])
    # Keep the row's own formatting if it reads back correctly. Otherwise write the whole row anew.
    for text in (_with_cells(row.text, layout, changes), _with_cells("", layout, wanted)):
        cells = _parse(text, layout)
        if (found := _filled(cells, layout)) == wanted and not ragged(layout, cells):
            make = case_maker(layout.names, row.case.file, [])
            return Row(make(cells[: len(layout.names)], row.case.line), text, layout)
    complaint = "A file with CR line ends cannot hold a carriage return in a value."
    raise DraftError({column[0]: complaint for column, text in wanted.items() if found.get(column) != text})


def text_in(row: Row, layout: Layout) -> str:
    """Returns the row's text in `layout`, which must have every column that the row uses."""
    if row.layout == layout:
        return row.text
    if row.layout == layout._replace(names=layout.names[: len(row.layout.names)]):
        return _with_cells(row.text, layout, {})
    return _with_cells("", layout, cells_of(row))


def _with_cells(text: str, layout: Layout, changes: Mapping[Column, str]) -> str:
    spelled, line_end = _split_row(text, layout) if text else ([], layout.line_end)
    padded = layout.pads(text) if text else layout.padded
    for index, column in enumerate(columns_of(layout)):
        if index == len(spelled):
            spelled.append(" " * (padded and index > 0) + '""' * layout.quotes_all)
        if column in changes:
            bare = spelled[index].lstrip(" ") if padded else spelled[index]
            padding = spelled[index].removesuffix(bare)
            spelled[index] = padding + spell(changes[column], layout, quoted=bare.startswith('"'))
    text = layout.separator.join(spelled) + line_end
    if len(lines := split_lines(text)) > 1 and swallowed(layout, cells := _parse(text, layout), lines):
        # Quotes around every cell tell the reader that the row is meant as written.
        return layout.separator.join(spell(cell, layout, quoted=True) for cell in cells) + line_end
    return text
