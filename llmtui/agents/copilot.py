"""Copilot CLI: camelCase keys, a decision at the top level, and a preToolUse that fails closed."""

import json
from functools import partial
from typing import Any

from llmtui.agents.answers import crash, denial_by_exit_code, json_object, read_flat, unfinished
from llmtui.agents.payloads import Dialect, bash, mcp_parts, translated, unchanged_environment
from llmtui.agents.protocol import Agent, Decision, Event, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.clock import iso, now

_DIALECT: Dialect = {
    "Bash": ("bash", {}),
    "PowerShell": ("powershell", {}),
    "Read": ("view", {"file_path": "path"}),
    "Write": ("create", {"file_path": "path", "content": "file_text"}),
    "Edit": ("edit", {"file_path": "path", "old_string": "old_str", "new_string": "new_str"}),
    "Glob": ("glob", {}),
    "Grep": ("grep", {}),
    "WebFetch": ("web_fetch", {}),
    "WebSearch": ("web_search", {}),
    "Agent": ("task", {}),
    "Task": ("task", {}),
}
_CLAUDE_NAMES = {name: tool for tool, (name, _) in _DIALECT.items()} | {"powershell": "Bash", "task": "Agent"}


def _call(case: Case, scene: Scene) -> tuple[str, dict[str, Any]]:
    name, arguments = translated(case, scene, _DIALECT)
    return "-".join(mcp) if (mcp := mcp_parts(name)) else name, arguments


def _common_keys(scene: Scene, name: str) -> dict[str, Any]:
    return {"sessionId": scene.session_id, "timestamp": now() // 1000, "cwd": scene.cwd, "toolName": name}


def _tool_use_payload(case: Case, scene: Scene) -> dict[str, Any]:
    name, arguments = _call(case, scene)
    return _common_keys(scene, name) | {"toolArgs": json.dumps(arguments)}


def _request_payload(case: Case, scene: Scene) -> dict[str, Any]:
    name, arguments = _call(case, scene)
    return _common_keys(scene, name) | {"toolInput": arguments}


def _claude_style_payload(case: Case, scene: Scene) -> dict[str, Any]:
    name, arguments = _call(case, scene)
    return {
        "hook_event_name": scene.event,
        "session_id": scene.session_id,
        "timestamp": iso(now()),
        "cwd": scene.cwd,
        "tool_name": _CLAUDE_NAMES.get(name, name),
        "tool_input": arguments,
    }


def _read(
    answer: HookOutput, *, key: str, words: tuple[Decision, ...], reason_key: str, fails_closed: bool
) -> Verdict:
    if lost := unfinished(answer):
        return lost._replace(fails_closed=fails_closed and answer.failure == "no_start")
    answer = answer._replace(
        stdout="\n".join(line for line in answer.stdout.split("\n") if not _is_progress(line))
    )
    if answer.exit_code == 2:
        return denial_by_exit_code(answer, (reason_key,))
    if answer.exit_code != 0:
        return crash(answer)._replace(fails_closed=fails_closed)
    return read_flat(answer, "Copilot CLI", key, words, (reason_key,))


def _is_progress(line: str) -> bool:
    return "progress" in line and (json_object(line) or {}).get("type") == "progress"


_read_tool_use = partial(
    _read,
    key="permissionDecision",
    words=("deny", "allow", "ask"),
    reason_key="permissionDecisionReason",
    fails_closed=True,
)
_read_request = partial(
    _read, key="behavior", words=("deny", "allow"), reason_key="message", fails_closed=False
)

AGENT = Agent(
    name="copilot",
    events=(
        Event("preToolUse", _tool_use_payload, _read_tool_use),
        # The spelling of the event in the hook's configuration chooses the spelling of the payload.
        Event("PreToolUse", _claude_style_payload, _read_tool_use),
        Event("permissionRequest", _request_payload, _read_request),
    ),
    shell=bash,
    environment=unchanged_environment,
    observed="1.0.102",
)
