"""What the payloads of all agents have in common."""

import os
from typing import Any

from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.cases.tools import PATH_KEYS, REQUIRED_INPUT


def absolute(path: str, scene: Scene) -> str:
    """The path as an agent passes it on. `..` stays as typed, since a hook must resolve that itself."""
    if path == "~" or path.startswith("~/"):
        return scene.home.rstrip("/") + path[1:] or "/"
    while path.startswith("./"):
        path = path[2:].lstrip("/")
    return scene.cwd if path in ("", ".") else os.path.join(scene.cwd, path)


def full_input(case: Case, scene: Scene) -> dict[str, Any]:
    """The case's input with every required key, and its file path made absolute."""
    tool_input = case.tool_input
    for key, neutral in REQUIRED_INPUT.get(case.tool_name, {}).items():
        tool_input.setdefault(key, neutral)
    key = PATH_KEYS.get(case.tool_name, "")
    if key and isinstance(path := tool_input.get(key), str) and path and "://" not in path:
        tool_input[key] = absolute(path, scene)
    return tool_input


def basic_payload(scene: Scene, tool_name: str, tool_input: object) -> dict[str, Any]:
    """The six keys that Claude Code, Codex and Gemini all send."""
    return {
        "session_id": scene.session_id,
        "transcript_path": scene.transcript_path,
        "cwd": scene.cwd,
        "hook_event_name": scene.event,
        "tool_name": tool_name,
        "tool_input": tool_input,
    }
