"""A result as a row of the list, and in full."""

from collections.abc import Iterator

from llmtui.core.clock import duration
from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import raw_parts, reasoning_parts
from llmtui.runs.outcomes import OUTCOME_TONES, OUTCOME_WORDS
from llmtui.ui.widgets.table import Column, Row

_LONGEST_CALL = 500


def outcome_cell(row: Row) -> Line:
    return Line(
        OUTCOME_WORDS[row["outcome"]] + " ≈" * bool(row.get("unstable")), OUTCOME_TONES[row["outcome"]]
    )


def call_cell(row: Row) -> str:
    tool = "" if row["tool_name"] == "Bash" else f"{row['tool_name']} "
    return tool + (row["value"] or row["further_input"])[:_LONGEST_CALL]


def id_width(longest: object) -> int:
    return max(2, min(longest, 24)) if isinstance(longest, int) else 2


def result_columns(id_cells: int) -> list[Column]:
    return [
        Column("Result", outcome_cell, 16),
        Column("Id", lambda row: Line(row["id"], "dim"), id_cells),
        Column("Call", call_cell),
        Column("Expected", lambda row: Line(row["expected"] or "", "dim"), 8, needs=88),
        Column("Got", lambda row: row["got"], 7),
        Column("Time", lambda row: Line(duration(row["duration_ms"]), "dim"), 6, needs=108, right=True),
    ]


def result_parts(row: Row) -> Iterator[Part]:
    """The raw exchange is added once it has been read from the store."""
    verdict, effect, *reasons = reasoning_parts(row)
    yield verdict
    yield from reasons
    yield Verbatim(
        f"{row['tool_name']} {row['key']}".strip(),
        "\n".join(filter(None, (row["value"], row["further_input"]))),
    )
    if row["description"]:
        yield Line(row["description"], "dim")
    if row.get("answers"):
        yield Verbatim("Repeats, of which the worst is shown", ", ".join(row["answers"]))
    yield Verbatim("Effect", effect.text if isinstance(effect, Line) else "")
    if "payload" in row:
        yield from raw_parts(row)
