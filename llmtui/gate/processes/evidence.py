"""What a program under `exec` did, as a record for an auditor."""

import json
from pathlib import Path
from typing import NamedTuple

from llmtui.core.files import check_replaceable, is_stream, write_atomic
from llmtui.gate.seal.refusals import Refusal

# How a report of any version starts. `exec --report` replaces no other file.
_OPENING = r'\{\s*"schema_version": ?\d+,\s*"command"'


class Evidence(NamedTuple):
    """The field names are the keys of the report."""

    command: list[str]
    exit_code: int  # the program's own
    passed: bool | None  # None without --expect-no-calls
    coverage: str
    calls: int
    allowed: list[str]
    refused: list[Refusal]
    mode: str
    mechanism: str
    unix_sockets: list[str]
    verdict: str
    started_at: str
    ended_at: str
    cost_usd: float | None = None
    unpriced_calls: int = 0
    assumed_price_calls: int = 0

    def as_json(self, indent: int | None = None) -> str:
        return json.dumps({"schema_version": 1, **self._asdict()}, indent=indent)


def clear_report(path: Path) -> None:
    """Make sure that a report can be written here, and that no earlier verdict outlasts a failed check."""
    check_replaceable(path, "a report of `exec`", _OPENING)
    if not is_stream(path):
        write_atomic(path, b"")
