"""One case of a JSON report, which holds less of it than the store does."""

import json
from collections.abc import Iterator

from llmtui.reports.document import Line, Part, Verbatim
from llmtui.reports.exchange import effect_parts, judgement_line, reason_parts
from llmtui.runs.records import Setup, case_from_record
from llmtui.runs.rows import ResultRow


def reported_case_parts(row: ResultRow, setup: Setup) -> Iterator[Part]:
    yield judgement_line(row)
    yield from effect_parts(row, setup)
    yield from reason_parts(row)
    tool_input = json.dumps(case_from_record(row).tool_input, indent=2, ensure_ascii=False)
    yield Verbatim("Call", f"{row['tool_name']} {tool_input}")
    yield Line(
        "A report holds no payload and no raw output. They are on the machine that made the run.", "dim"
    )
