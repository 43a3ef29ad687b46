"""A shell line that repeats one stored call by hand."""

import shlex
from collections.abc import Mapping
from typing import Any

from llmtui.agents.registry import agent_named
from llmtui.runs.calling.caller import MODEL_VARIABLE
from llmtui.runs.planning.hook_command import runnable
from llmtui.runs.planning.plan import working_folder
from llmtui.runs.records import Setup, case_from_record


def reproduction(setup: Setup, row: Mapping[str, Any]) -> str:
    """`row` holds a case's columns and its `payload`. The case's text only ever reaches the hook's stdin."""
    case = case_from_record(row)
    cwd = working_folder(case, setup.folder)
    if setup.settings or setup.fault or setup.llm_off:
        return f"cd {shlex.quote(setup.folder)} && {shlex.join(_through_llmtui(setup, row))}"
    agent = agent_named(setup.agent)
    variables = agent.environment({}, setup.folder)
    if setup.model:
        variables[MODEL_VARIABLE] = setup.model
    prefix = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
    hook = shlex.join([*agent.shell, runnable(setup.command, setup.folder, cwd)])
    return f"cd {shlex.quote(cwd)} && printf '%s\\n' {shlex.quote(row['payload'])} | {prefix}{hook}"


def _through_llmtui(setup: Setup, row: Mapping[str, Any]) -> list[str]:
    """Several handlers, or the gate's part in a call, take more than a pipe."""
    flags = {
        "--settings": setup.settings,
        "--hook": setup.command,
        "--agent": setup.agent,
        "--event": setup.event,
        "--model": setup.model,
        "--fault": setup.fault,
        "--llm": "off" if setup.llm_off else None,
        "--key": row["key"],
        "--input": row["further_input"],
        "--cwd": row["cwd"],
        "--permission-mode": row["permission_mode"],
    }
    given = [f"{flag}={value}" for flag, value in flags.items() if value]
    return ["llmtui", "try", *given, "--", row["tool_name"], *([row["value"]] if row["key"] else [])]
