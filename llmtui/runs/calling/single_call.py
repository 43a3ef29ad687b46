"""Makes one call outside any run, and stores no result."""

import json
from threading import Event
from typing import cast

from llmtui.cases.model import Case
from llmtui.cases.tools import usual_key
from llmtui.core.errors import InputError
from llmtui.runs.calling.caller import open_caller
from llmtui.runs.outcomes import Reading, judge
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import case_record
from llmtui.runs.rows import ResultRow
from llmtui.store import Store


def typed_case(
    tool: str, value: str | None, key: str | None, further_input: str | None, cwd: str, permission_mode: str
) -> Case:
    try:
        further = json.loads(further_input or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"--input is not valid JSON: {error}") from error
    if not isinstance(further, dict):
        raise InputError('--input must be a JSON object, such as {"content": "text"}')
    if value is None and further_input is None:
        raise InputError(f"Give the value to send, as in: llmtui try {tool} VALUE")
    key = "" if value is None else key or usual_key(tool)
    if value is not None and not key:
        raise InputError(f"Say which key of {tool}'s input the value is for, with --key.")
    return Case(
        "try", tool, key, value or "", further_input=further, cwd=cwd, permission_mode=permission_mode
    )


def try_once(planned: PlannedRun, store: Store, cancelled: Event) -> ResultRow:
    """Makes the one planned call, and returns its row, with every recognisable secret masked."""
    (case,), setup = planned.cases, planned.setup
    with open_caller(planned, store, cancelled) as caller:
        result = caller.call(case, lambda _: None)
    judgement = judge(
        case.label, result["counts_as"], Reading(setup.silence, setup.ask), result["as_expected"]
    )
    masker = planned.masker
    call = {
        name: masker.redact(value) if isinstance(value, str) else value
        for name, value in case_record(0, case).items()
    }
    payload = masker.redact_json(result["payload"])
    return cast(ResultRow, {**call, "repeat": 0, **result, "payload": payload, **judgement})
