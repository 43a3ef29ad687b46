"""Copilot CLI: camelCase keys, a decision at the top level, and a preToolUse that fails closed."""

import json
from typing import Any

from llmtui.agents.answers import crash, denial_by_exit_code, json_object, read_flat, unfinished
from llmtui.agents.payloads import Dialect, mcp_parts, translated, unchanged_environment
from llmtui.agents.protocol import Agent, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.clock import iso, now

# The spelling of the event in the hook's configuration chooses the spelling of the payload.
PRE_TOOL_USE, CLAUDE_STYLE, PERMISSION_REQUEST = EVENTS = ("preToolUse", "PreToolUse", "permissionRequest")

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


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    name, arguments = translated(case, scene, _DIALECT)
    if mcp := mcp_parts(name):
        name = "-".join(mcp)
    if scene.event == CLAUDE_STYLE:
        return {
            "hook_event_name": scene.event,
            "session_id": scene.session_id,
            "timestamp": iso(now()),
            "cwd": scene.cwd,
            "tool_name": _CLAUDE_NAMES.get(name, name),
            "tool_input": arguments,
        }
    sent = {"sessionId": scene.session_id, "timestamp": now() // 1000, "cwd": scene.cwd, "toolName": name}
    return sent | (
        {"toolArgs": json.dumps(arguments)} if scene.event == PRE_TOOL_USE else {"toolInput": arguments}
    )


def read(answer: HookOutput, event: str) -> Verdict:
    fails_closed = event != PERMISSION_REQUEST
    if lost := unfinished(answer):
        return lost._replace(fails_closed=fails_closed and answer.failure == "no_start")
    answer = answer._replace(
        stdout="\n".join(line for line in answer.stdout.split("\n") if not _is_progress(line))
    )
    reason_keys = ("message",) if event == PERMISSION_REQUEST else ("permissionDecisionReason",)
    if answer.exit_code == 2:
        return denial_by_exit_code(answer, reason_keys)
    if answer.exit_code != 0:
        return crash(answer)._replace(fails_closed=fails_closed)
    if event == PERMISSION_REQUEST:
        return read_flat(answer, "Copilot CLI", "behavior", ("deny", "allow"), reason_keys)
    return read_flat(answer, "Copilot CLI", "permissionDecision", ("deny", "allow", "ask"), reason_keys)


def _is_progress(line: str) -> bool:
    return "progress" in line and (json_object(line) or {}).get("type") == "progress"


AGENT = Agent("copilot", EVENTS, False, ("bash", "-c"), unchanged_environment, payload, read)
