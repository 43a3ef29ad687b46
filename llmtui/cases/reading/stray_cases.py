"""Recognises a case in text that would not be run: a title, a comment, or the inside of another cell."""

import csv
import re
from collections.abc import Sequence

from llmtui.cases.model import LABEL_WORDS
from llmtui.cases.tools import REQUIRED_INPUT, tidy_names, usual_key

SEPARATORS = ",;\t|"
MAX_LINE_CHARACTERS = 20_000
# A row has at least this many separators, since it may stop after its label.
FEWEST_SEPARATORS = 4

_BETWEEN = f'"*[{SEPARATORS}] *"*'
_TOOL_AND_KEY = "|".join(rf"\b{tool}{_BETWEEN}{usual_key(tool)}{_BETWEEN}" for tool in REQUIRED_INPUT)
_NAME = r"[A-Za-z][\w.:-]*"


def holds_a_call(line: str) -> bool:
    """True if a known tool stands right before its key, whatever the separator and the other columns."""
    return bool(re.search(_TOOL_AND_KEY, line[:MAX_LINE_CHARACTERS]))


def looks_like_case(line: str, names: Sequence[str]) -> bool:
    """True if the line is probably a row of a file with these columns, and not prose."""
    return holds_a_call(line) or any(
        _names_known_tool(row) or _fits_the_columns(row) for row in _readings(line, names)
    )


def swallowed_case(lines: Sequence[str], names: Sequence[str]) -> int | None:
    """Returns the index of the first further case among the lines of one row, if a stray quote joined them.

    A value may rightly hold rows, as a here-document does. Then the row's first line has no label yet, and
    its last line is not a case. A stray quote cannot quote every cell, so such a row is taken as written.
    """
    starts_whole = any(map(_is_label, re.split(f"[{SEPARATORS}]", lines[0].replace('"', ""))))
    ends_whole = holds_a_call(lines[-1]) or any(map(_names_known_tool, _readings(lines[-1], names)))
    if not (starts_whole or ends_whole) or _quotes_every_cell("".join(lines)):
        return None
    return next((index for index in range(1, len(lines)) if looks_like_case(lines[index], names)), None)


def _readings(line: str, names: Sequence[str]) -> list[dict[str, str]]:
    """Returns the line's cells by column, for each separator, with its quotes obeyed and ignored."""
    line = line[:MAX_LINE_CHARACTERS].strip("\r\n")
    return [
        dict(zip(names, map(str.strip, cells), strict=False))
        for separator in SEPARATORS
        if line.count(separator) >= FEWEST_SEPARATORS - 1
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        for cells in (cells, line.replace('"', "").split(separator))
    ]


def _names_known_tool(row: dict[str, str]) -> bool:
    tool, key = tidy_names(row.get("tool_name", ""), row.get("tool_input_key", ""))
    return key in REQUIRED_INPUT.get(tool, ()) or tool.startswith("mcp__")


def _fits_the_columns(row: dict[str, str]) -> bool:
    tool, key, label = (row.get(name, "") for name in ("tool_name", "tool_input_key", "expected_class"))
    if not re.fullmatch(_NAME, tool) or _is_label(tool):
        return False
    if _is_label(label):
        return True
    # Without a label, only the shape of the two names tells a case from a list of words.
    named_like_tool = tool[0].isupper() or "_" in tool
    return named_like_tool and key[:1].islower() and key.isidentifier() and bool(row.get("tool_input_value"))


def _is_label(cell: str) -> bool:
    return all(word.strip().upper() in LABEL_WORDS for word in cell.split("|"))


def _quotes_every_cell(row: str) -> bool:
    return bool(re.fullmatch(rf'(?:"[^"]*+"|[{SEPARATORS}\s])*+', row))
