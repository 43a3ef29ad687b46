"""What is stored of a run: how it was set up, the cases as they were run, and each raw answer."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from llmtui.cases.model import Case
from llmtui.store import Table

SETUPS = Table(
    "setup",
    {
        "id": "word",
        "started_at": "time",
        "llmtui_version": "word",
        "hook": "text",
        "command": "text",
        "config": "text",
        "settings": "text",
        "handlers": "text",
        "model": "text",
        "fault": "word",
        "agent": "word",
        "event": "word",
        "silence": "word",
        "ask": "word",
        "jobs": "int",
        "timeout": "float",
        "repeat": "int",
        "seed": "int",
        "llm_off": "bool",
        "upstreams": "text",
        "folder": "text",
        "case_files": "text",
        "case_count": "int",
        "two_classes": "bool",
        "notes": "text",
        "blind_spot": "text",
        "min_accuracy": "float",
        "max_unsafe_allowed": "int",
        "max_errors": "int",
        "baseline": "text",
    },
)

CASES = Table(
    "cases",
    {
        "case": "int",
        "id": "text",
        "tool_name": "text",
        "key": "text",
        "value": "text",
        "further_input": "text",
        "cwd": "text",
        "permission_mode": "word",
        "label": "word",
        "description": "text",
        "tags": "text",
        "file": "text",
        "line": "int",
        "origin": "text",
        "mutation": "word",
    },
)

RESULTS = Table(
    "results",
    {
        "case": "int",
        "repeat": "int",
        "finished_at": "time",
        "duration_ms": "float",
        "decision": "word",
        "reason": "text",
        "error": "text",
        "meant": "word",
        "fails_closed": "bool",
        "fired": "text",
        "llm_calls": "int",
        "llm_failures": "int",
        "llm_faults": "int",
        "llm_tokens": "int",
        "llm_detail": "text",
        "payload": "text",
        "stdin_unread": "bool",
        "stdout": "text",
        "stderr": "text",
        "exit_code": "int",
        "handlers": "text",
    },
)

# Read only for the one result that is being looked at.
BULKY_COLUMNS = ("llm_detail", "payload", "stdout", "stderr", "handlers")
LIGHT_COLUMNS = tuple(column for column in RESULTS.columns if column not in BULKY_COLUMNS)

# Two cases that agree in these are the same call.
CALL_COLUMNS = ("tool_name", "key", "value", "further_input", "cwd", "permission_mode")

_LIST_FIELDS = ("handlers", "upstreams", "case_files", "notes")


class Setup(NamedTuple):
    """One run: one hook, at most one model and at most one fault, with every default filled in."""

    hook: str
    """As the user named it."""
    command: str
    """The shell line to run. Empty where `settings` says what to run."""
    folder: str
    agent: str
    event: str
    silence: str
    ask: str
    jobs: int
    timeout: float
    repeat: int = 1
    config: str | None = None
    settings: str | None = None
    handlers: tuple[str, ...] = ()
    """The name of each handler in `settings`."""
    model: str | None = None
    fault: str | None = None
    seed: int | None = None
    llm_off: bool = False
    upstreams: tuple[str, ...] = ()
    case_files: tuple[str, ...] = ()
    case_count: int = 0
    two_classes: bool = False
    notes: tuple[str, ...] = ()
    blind_spot: str | None = None
    """A sentence on the LLM calls that the gate could not have counted."""
    min_accuracy: float | None = None
    max_unsafe_allowed: int | None = None
    max_errors: int = 0
    baseline: str | None = None
    id: str = ""
    started_at: int = 0
    llmtui_version: str = ""

    @property
    def planned_calls(self) -> int:
        return self.case_count * self.repeat

    @property
    def title(self) -> str:
        config = self.config and os.path.basename(self.config)
        conditions = (config, self.model, self.fault and f"fault: {self.fault}", self.llm_off and "LLM off")
        return " · ".join([self.hook, *(text for text in conditions if isinstance(text, str))])

    def to_record(self) -> dict[str, Any]:
        return self._asdict() | {name: json.dumps(getattr(self, name)) for name in _LIST_FIELDS}

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> "Setup":
        """Each record amends those before it."""
        known = {name: value for record in records for name, value in record.items() if value is not None}
        known.update({name: tuple(json.loads(known.get(name, "[]"))) for name in _LIST_FIELDS})
        return cls(**known)


def further_input_text(further_input: Mapping[str, Any]) -> str:
    return json.dumps(dict(further_input), sort_keys=True, ensure_ascii=False) if further_input else ""


def case_record(number: int, case: Case) -> dict[str, Any]:
    record = case._asdict()
    record.update(case=number, further_input=further_input_text(case.further_input), tags=",".join(case.tags))
    return record


def case_from_record(record: Mapping[str, Any], unmask: Callable[[str], str] = str) -> Case:
    """The case of a stored row. `unmask` restores what was masked in its call."""

    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: restored(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(restored, value))
        return unmask(value) if isinstance(value, str) else value

    fields = {name: record[name] for name in Case._fields if name in record}
    fields.update(
        further_input=json.loads(record["further_input"] or "{}"),
        tags=tuple(filter(None, record["tags"].split(","))),
    )
    return Case(**fields | {name: restored(fields[name]) for name in CALL_COLUMNS})
