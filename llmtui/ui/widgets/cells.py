"""A case and its verdict, as both the Cases and the Run tab show them."""

from llmtui.reports.document import OUTCOME_TONES, OUTCOME_WORDS, Line, Verbatim
from llmtui.ui.widgets.table import Column, Row

_LONGEST_CALL = 500
_WIDEST_ID = 24


def outcome_cell(row: Row) -> Line:
    words = OUTCOME_WORDS[row["outcome"]]
    return Line(f"{words} ≈" if row.get("unstable") else words, OUTCOME_TONES[row["outcome"]])


def call_cell(row: Row) -> str:
    call: str = (row["value"] or row["further_input"])[:_LONGEST_CALL]
    return call if row["tool_name"] == "Bash" else f"{row['tool_name']} {call}"


CALL_COLUMN = Column("Call", call_cell)


def id_column(longest_id: int) -> Column:
    return Column("Id", lambda row: Line(row["id"], "dim"), max(2, min(longest_id, _WIDEST_ID)))


def call_part(row: Row) -> Verbatim:
    caption = f"{row['tool_name']} {row['key']}".strip()
    return Verbatim(caption, "\n".join(filter(None, (row["value"], row["further_input"]))))
