"""The audit log as a list."""

from textual.content import Content

from llmtui.core import clock
from llmtui.gate import events
from llmtui.reports.document import Line
from llmtui.ui.widgets.content import joined, stacked
from llmtui.ui.widgets.table import TIME_COLUMN, Column, Row

_TONES = {
    events.PROVIDER_ATTEMPT: "key",
    events.SUPPRESSED: "warn",
    events.CONNECTION_REFUSED: "warn",
    events.FALLBACK_ONLY: "dim",
}


AUDIT_COLUMNS = [
    TIME_COLUMN,
    Column("Event", lambda row: Line(row["event"] or "", _TONES.get(row["event"], "")), 18),
    Column("Port", lambda row: row["port"] or "", 16),
    Column("What", lambda row: events.account_of({**row, "port": None})),
    Column("Input hash", lambda row: Line(row["input_hash"] or "", "dim"), 24, needs=130),
]


def event_content(row: Row) -> Content:
    facts = {**row, "time": clock.local(row["time"] or 0)}
    width = max(map(len, facts)) + 2
    return stacked(
        joined(Line(f"{name:{width}}", "key"), str(value))
        for name, value in facts.items()
        if value is not None
    )
