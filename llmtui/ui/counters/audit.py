"""The audit log as a list."""

from llmtui.gate import events
from llmtui.reports.document import Line
from llmtui.ui.widgets.table import TIME_COLUMN, Column

_TONES = {events.PROVIDER_ATTEMPT: "key", events.SUPPRESSED: "warn", events.FALLBACK_ONLY: "dim"}


AUDIT_COLUMNS = [
    TIME_COLUMN,
    Column("Event", lambda row: Line(row["event"] or "", _TONES.get(row["event"], "")), 16),
    Column("Port", lambda row: row["port"] or "", 16),
    Column("What", lambda row: events.account_of(row | {"port": None})),
    Column("Input hash", lambda row: Line(row["input_hash"] or "", "dim"), 16, needs=130),
]
