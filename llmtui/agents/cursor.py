"""Cursor: one event for all tools, and three for one kind each. The decision is in `permission`.

It has not been observed. All of this follows descriptions by third parties.
"""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from llmtui.agents.answers import Intent, crash, denial_by_exit_code, error, never_closed, read_flat
from llmtui.agents.payloads import Dialect, mcp_parts, posix_shell, translated, typed_input
from llmtui.agents.protocol import Agent, Event, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.cases.tools import PATH_KEYS
from llmtui.core.errors import InputError

# Returns the keys of a payload that describe the call, or None for a tool that the event is not sent for.
_CallKeys = Callable[[str, dict[str, Any], Scene], dict[str, Any] | None]

_REASON_KEYS = ("agent_message", "user_message")
_DIALECT: Dialect = {
    "Bash": ("Shell", {}),
    "PowerShell": ("Shell", {}),
    "Edit": ("Write", {"new_string": "content"}),
    "Agent": ("Task", {}),
}


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    return {**inherited, "CURSOR_PROJECT_DIR": project_dir, "CLAUDE_PROJECT_DIR": project_dir}


def _payload(call: _CallKeys, case: Case, scene: Scene) -> dict[str, Any]:
    given, key = typed_input(case, scene), PATH_KEYS.get(case.tool_name, "")
    if key and isinstance(path := given.get(key), str) and path and "://" not in path:
        given[key] = str(PurePosixPath(scene.cwd, path))
    if (keys := call(*translated(case.tool_name, given, _DIALECT), scene)) is None:
        raise InputError(
            f"Cursor sends no {scene.event} for a {case.tool_name} call. Use --event preToolUse."
        )
    return {
        "conversation_id": scene.session_id,
        "generation_id": scene.call_id,
        "model": "unknown",
        "hook_event_name": scene.event,
        "cursor_version": "unknown",
        "workspace_roots": [scene.cwd],
        "user_email": None,
        "transcript_path": scene.transcript_path,
        **keys,
    }


def _any_tool(name: str, tool_input: dict[str, Any], scene: Scene) -> dict[str, Any]:
    name = f"MCP:{mcp[1]}" if (mcp := mcp_parts(name)) else name
    return {"tool_name": name, "tool_input": tool_input, "tool_use_id": scene.call_id, "cwd": scene.cwd}


def _shell_call(name: str, tool_input: dict[str, Any], scene: Scene) -> dict[str, Any] | None:
    if name != "Shell":
        return None
    return {"command": tool_input.get("command", ""), "cwd": scene.cwd, "sandbox": False}


def _mcp_call(name: str, tool_input: dict[str, Any], scene: Scene) -> dict[str, Any] | None:
    if not (mcp := mcp_parts(name)):
        return None
    return {"tool_name": mcp[1], "tool_input": json.dumps(tool_input), "command": mcp[0]}


def _file_read(name: str, tool_input: dict[str, Any], scene: Scene) -> dict[str, Any] | None:
    if name != "Read":
        return None
    # The file is never opened: a case may name a real secret.
    return {"file_path": tool_input["file_path"], "content": tool_input.get("content", ""), "attachments": []}


def _read(event: str, answer: HookOutput, *, can_ask: bool) -> Verdict:
    if lost := never_closed(answer):
        return lost
    if answer.exit_code == 2:
        return denial_by_exit_code(answer, _REASON_KEYS)
    if answer.exit_code != 0:
        return crash(answer, "Cursor reads stdout only after exit code 0.")
    verdict = read_flat(answer, "Cursor", "permission", ("deny", "allow", "ask"), _REASON_KEYS)
    if verdict.decision == "ask" and not can_ask:
        return error(
            f"Cursor does not act on ask for {event}. Answer allow or deny.", Intent("ask", verdict.reason)
        )
    return verdict


def _event(name: str, call: _CallKeys, *, can_ask: bool) -> Event:
    return Event(name, partial(_payload, call), partial(_read, name, can_ask=can_ask))


AGENT = Agent(
    name="cursor",
    events=(
        _event("preToolUse", _any_tool, can_ask=False),
        _event("beforeShellExecution", _shell_call, can_ask=True),
        _event("beforeMCPExecution", _mcp_call, can_ask=True),
        _event("beforeReadFile", _file_read, can_ask=False),
    ),
    shell=posix_shell,
    environment=environment,
    waits_for_pipes=True,
)
