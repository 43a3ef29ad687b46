"""The audit log as a list."""

import time

from llmtui.core.clock import SECOND
from llmtui.gate import events
from llmtui.reports.document import Line
from llmtui.ui.widgets.table import Column, Row

_TONES = {events.PROVIDER_ATTEMPT: "key", events.SUPPRESSED: "warn", events.FALLBACK_ONLY: "dim"}


def local_time(row: Row) -> Line:
    return Line(time.strftime("%b %d %H:%M:%S", time.localtime((row["time"] or 0) // SECOND)), "dim")


AUDIT_COLUMNS = [
    Column("Time", local_time, 15),
    Column("Event", lambda row: Line(row["event"] or "", _TONES.get(row["event"], "")), 16),
    Column("What", events.account_of),
    Column("Input hash", lambda row: Line(row["input_hash"] or "", "dim"), 16, needs=130),
]
