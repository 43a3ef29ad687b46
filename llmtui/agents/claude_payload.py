"""What Claude Code gives a hook: the payload on stdin, and the variables."""

from collections.abc import Mapping
from typing import Any

from llmtui.agents.claude_inputs import tool_input_of
from llmtui.agents.payloads import basic_payload, mcp_parts
from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case

VERSION = "2.1.358"

_EFFORT = "medium"
# These lead to a live session. A test has none, and its hooks must not reach one that started llmtui.
_SESSION_HANDLES = ("CLAUDE_PID", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_CHILD_NOTES_DIR")
_RENAMED_TOOLS = {"Task": "Agent"}


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    tool = _RENAMED_TOOLS.get(case.tool_name, case.tool_name)
    tool_input = tool_input_of(case, scene)
    sent = basic_payload(scene, tool, tool_input) | {
        "permission_mode": case.permission_mode or scene.mode,
        "prompt_id": scene.session_id,
        "model": "claude-opus-5-6",
        "effort": {"level": _EFFORT},
        "context_window": {"context_window_size": 1_000_000},
    }
    if parts := mcp_parts(tool):
        sent["mcp_server"] = {"name": parts[0], "source": "project"}
    if scene.event == "PermissionRequest":
        return sent | {"permission_suggestions": [_suggestion(tool, tool_input)]}
    return sent | {"tool_use_id": scene.call_id}


def _suggestion(tool: str, tool_input: Mapping[str, Any]) -> dict[str, Any]:
    """Returns an "always allow" choice of the usual form. The agent's own is often a wider rule."""
    if tool in ("Write", "Edit", "NotebookEdit"):
        return {"type": "setMode", "mode": "acceptEdits", "destination": "session"}
    rule = {"toolName": tool} | ({"ruleContent": tool_input["command"]} if tool == "Bash" else {})
    return {"type": "addRules", "rules": [rule], "behavior": "allow", "destination": "localSettings"}


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    dropped = ("OTEL_", *_SESSION_HANDLES)
    kept = {name: value for name, value in inherited.items() if not name.startswith(dropped)}
    return kept | {
        "CLAUDE_PROJECT_DIR": project_dir,
        "CLAUDECODE": "1",
        "AI_AGENT": f"claude-code_{VERSION.replace('.', '-')}_harness",
        "CLAUDE_CODE_ENTRYPOINT": "cli",
        "CLAUDE_CODE_CHILD_SESSION": "1",
        "CLAUDE_CODE_SESSION_ATTENDED": "1",
        "CLAUDE_EFFORT": _EFFORT,
        "COREPACK_ENABLE_AUTO_PIN": "0",
        "NoDefaultCurrentDirectoryInExePath": "1",
    }
