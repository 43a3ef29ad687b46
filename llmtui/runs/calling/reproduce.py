"""Builds a shell line that repeats one stored call by hand."""

import shlex

from llmtui.agents.answers import json_object
from llmtui.agents.registry import agent_named
from llmtui.cases.model import CALL_FIELDS, FURTHER_FIELDS, Case
from llmtui.runs.calling.targets import hook_environment
from llmtui.runs.planning.hook_command import runnable
from llmtui.runs.planning.options import flag_for
from llmtui.runs.planning.plan import working_folder
from llmtui.runs.planning.setups import options_of
from llmtui.runs.records import Setup, case_from_record
from llmtui.runs.rows import ResultRow


def reproduction(setup: Setup, row: ResultRow) -> str:
    """Returns the line for a row that has its payload. The case's text only ever reaches the hook's stdin."""
    case = case_from_record(row)
    # A plain pipe cannot repeat several hooks, a fixture or the gate's part in a call, so use `llmtui try`.
    if (
        setup.tests_settings
        or case.fixture
        or setup.fault
        or setup.llm_off
        or setup.upstreams
        or setup.replay
    ):
        return f"cd {shlex.quote(setup.folder)} && {shlex.join(_try_command(setup, case, row))}"
    cwd = working_folder(case, setup.folder)
    agent = agent_named(setup.agent)
    variables = hook_environment(setup, {}) | agent.session_variables(json_object(row["payload"]) or {})
    prefix = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
    hook = shlex.join([*agent.shell(), runnable(setup.command, setup.folder, cwd)])
    return f"cd {shlex.quote(cwd)} && printf '%s\\n' {shlex.quote(row['payload'])} | {prefix}{hook}"


def _try_command(setup: Setup, case: Case, row: ResultRow) -> list[str]:
    # A call with no main key needs --input, even for an empty input.
    of_case = {"key": case.key, "input": row["further_input"] or ("" if case.key else "{}")}
    of_case |= {field: getattr(case, field) for field in FURTHER_FIELDS if field in CALL_FIELDS}
    flags = [f"{flag_for(name)}={value}" for name, value in of_case.items() if value]
    call = [case.tool_name, case.value] if case.key else [case.tool_name]
    return [
        "llmtui",
        "try",
        *options_of(setup._replace(record=None)).only("call").as_flags(),
        *flags,
        "--",
        *call,
    ]
