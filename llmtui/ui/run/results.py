"""A result as a row of the list, and in full."""

from collections.abc import Iterator

from llmtui.core.clock import duration
from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import raw_parts, reasoning_parts
from llmtui.ui.widgets.cells import CALL_COLUMN, call_part, id_column, outcome_cell
from llmtui.ui.widgets.table import Column, Row


def result_columns(longest_id: int) -> list[Column]:
    return [
        Column("Result", outcome_cell, 16),
        id_column(longest_id),
        CALL_COLUMN,
        Column("Expected", lambda row: Line(row["expected"] or "", "dim"), 8, needs=88),
        Column("Got", lambda row: row["got"], 7),
        Column("Time", lambda row: Line(duration(row["duration_ms"]), "dim"), 6, needs=108, right=True),
    ]


def result_parts(row: Row) -> Iterator[Part]:
    """The raw exchange is added once it has been read from the store."""
    verdict, effect, *reasons = reasoning_parts(row)
    yield verdict
    yield from reasons
    yield call_part(row)
    if row["description"]:
        yield Line(row["description"], "dim")
    if row.get("answers"):
        yield Verbatim("Repeats, of which the worst is shown", ", ".join(row["answers"]))
    yield Verbatim("Effect", effect.text if isinstance(effect, Line) else "")
    if "payload" in row:
        yield from raw_parts(row)
