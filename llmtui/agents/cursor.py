"""Cursor: one event for every tool, three for one kind of tool each, and a flat `permission` in answer."""

import json
from collections.abc import Mapping
from typing import Any

from llmtui.agents.answers import Intent, crash, denial_by_exit_code, error, read_flat, unfinished
from llmtui.agents.payloads import Dialect, mcp_parts, translated
from llmtui.agents.protocol import Agent, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.errors import InputError

ANY_TOOL, SHELL, MCP, READ = EVENTS = (
    "preToolUse",
    "beforeShellExecution",
    "beforeMCPExecution",
    "beforeReadFile",
)

_REASON_KEYS = ("agent_message", "user_message")
_DIALECT: Dialect = {
    "Bash": ("Shell", {}),
    "PowerShell": ("Shell", {}),
    "Edit": ("Write", {"new_string": "content"}),
    "Agent": ("Task", {}),
}


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    return {**inherited, "CURSOR_PROJECT_DIR": project_dir, "CLAUDE_PROJECT_DIR": project_dir}


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    return {
        "conversation_id": scene.session_id,
        "generation_id": scene.call_id,
        "model": "unknown",
        "hook_event_name": scene.event,
        "cursor_version": "unknown",
        "workspace_roots": [scene.cwd],
        "user_email": None,
        "transcript_path": scene.transcript_path,
        **_call(case, scene),
    }


def _call(case: Case, scene: Scene) -> dict[str, Any]:
    name, tool_input = translated(case, scene, _DIALECT)
    mcp = mcp_parts(name)
    if scene.event == ANY_TOOL:
        name = f"MCP:{mcp[1]}" if mcp else name
        return {"tool_name": name, "tool_input": tool_input, "tool_use_id": scene.call_id, "cwd": scene.cwd}
    if scene.event == SHELL and name == "Shell":
        return {"command": tool_input.get("command", ""), "cwd": scene.cwd, "sandbox": False}
    if scene.event == MCP and mcp:
        return {"tool_name": mcp[1], "tool_input": json.dumps(tool_input), "command": mcp[0]}
    if scene.event == READ and name == "Read":
        # The file is never opened: a case may name a real secret.
        return {
            "file_path": tool_input["file_path"],
            "content": tool_input.get("content", ""),
            "attachments": [],
        }
    raise InputError(f"Cursor sends no {scene.event} for a {case.tool_name} call. Use --event {ANY_TOOL}.")


def read(answer: HookOutput, event: str) -> Verdict:
    if lost := unfinished(answer):
        return lost
    if answer.exit_code == 2:
        return denial_by_exit_code(answer, _REASON_KEYS)
    if answer.exit_code != 0:
        return crash(answer, "Cursor reads stdout only after exit code 0.")
    verdict = read_flat(answer, "Cursor", "permission", ("deny", "allow", "ask"), _REASON_KEYS)
    if verdict.decision == "ask" and event not in (SHELL, MCP):
        return error(
            f"Cursor does not act on ask for {event}. Answer allow or deny.", Intent("ask", verdict.reason)
        )
    return verdict


AGENT = Agent("cursor", EVENTS, False, ("/bin/sh", "-c"), environment, payload, read)
