"""A result as a row of the list, and in full."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from llmtui.core.clock import duration
from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import effect_parts, judgement_line, raw_parts, reason_parts
from llmtui.runs.records import Setup
from llmtui.runs.rows import ResultRow
from llmtui.ui.widgets.cells import CALL_COLUMN, call_part, id_column, outcome_cell
from llmtui.ui.widgets.table import Column


def result_columns(longest_id: int) -> list[Column]:
    return [
        Column("Result", outcome_cell, 16),
        id_column(longest_id),
        CALL_COLUMN,
        Column("Expected", lambda row: Line(row["expected"] or "", "dim"), 8, needs=88),
        Column("Got", lambda row: row["got"], 7),
        Column("Effect", _effect_cell, 8, needs=96),
        Column("Time", lambda row: Line(duration(row["duration_ms"]), "dim"), 6, needs=118, right=True),
    ]


def _effect_cell(row: Mapping[str, Any]) -> Line:
    return Line(f"{row['effect'] or ''}{'?' if row['unsure'] else ''}", "dim")


def result_parts(row: ResultRow, setup: Setup, repeats: Sequence[str] = ()) -> Iterator[Part]:
    """Yields the parts that show a result, with the raw exchange if the row has it.

    `repeats` holds each of the case's decisions.
    """
    yield judgement_line(row)
    yield from effect_parts(row, setup)
    yield from reason_parts(row)
    yield call_part(row)
    if row["description"]:
        yield Line(row["description"], "dim")
    if repeats:
        yield Verbatim("Repeats, of which the worst is shown", ", ".join(repeats))
    if "payload" in row:
        yield from raw_parts(row)
