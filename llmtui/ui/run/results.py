"""A result as a row of the list, and in full."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from llmtui.core.clock import duration
from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import effect_parts, judgement_line, raw_parts, reason_parts
from llmtui.runs.records import Setup
from llmtui.runs.rows import ResultRow
from llmtui.ui.widgets.cells import CALL_COLUMN, call_cell, call_part, id_column, outcome_cell
from llmtui.ui.widgets.table import Column

EFFECT_WORDS = {
    "runs": Line("▶ RUNS without asking", "key"),
    "prompts": Line("? PROMPTS first", "warn"),
    "blocked": Line("■ BLOCKED", "bad"),
}
_DECISION_WORDS = {"none": "silent", "ask": "asks", "defer": "defers"}

CAUSE_COLUMNS = [
    Column("Prompts", lambda row: f"{row['prompts']:,}", 7, right=True),
    Column("Share", lambda row: Line("■" * math.ceil(10 * row["share"]), "key"), 10),
    Column("Cause", lambda row: row["id"]),
    Column("Most frequent call", lambda row: Line(call_cell(row), "dim"), needs=90),
]


def result_columns(longest_id: int, setup: Setup) -> list[Column]:
    """Settings are judged by the effect, and a lone hook by its answer, so that column is the last to go."""
    of_settings = setup.tests_settings
    return [
        Column("Result", outcome_cell, 16),
        id_column(longest_id),
        CALL_COLUMN,
        Column("Expected", lambda row: Line(row["expected_word"], "dim"), 8, needs=88),
        Column(
            "Hook" if of_settings else "Got",
            _hook_cell if of_settings else _got_cell,
            7,
            needs=104 * of_settings,
        ),
        Column("Effect", _effect_cell, 8, needs=0 if of_settings else 96),
        Column("Time", lambda row: Line(duration(row["duration_ms"]), "dim"), 6, needs=118, right=True),
    ]


def _got_cell(row: Mapping[str, Any]) -> str:
    """Tells a question from silence, which often have the same class."""
    word: str = row["got_word"]
    return word if word == "ASK" else _DECISION_WORDS.get(row["decision"], word)


def _hook_cell(row: Mapping[str, Any]) -> Line:
    return Line("silent" if row["decision"] == "none" else row["decision"], "dim")


def _effect_cell(row: Mapping[str, Any]) -> str:
    return f"{row['effect'] or ''}{'?' if row['unsure'] else ''}"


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
