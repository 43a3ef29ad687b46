"""What the payloads of all agents have in common."""

import os
from collections.abc import Mapping
from typing import Any

from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.cases.tools import PATH_KEYS, REQUIRED_INPUT


def absolute(path: str, scene: Scene) -> str:
    """Returns the absolute path that an agent would send. `..` stays, since a hook must resolve it."""
    if path == "~" or path.startswith("~/"):
        return scene.home.rstrip("/") + path[1:] or "/"
    while path.startswith("./"):
        path = path[2:].lstrip("/")
    return scene.cwd if path in ("", ".") else os.path.join(scene.cwd, path)


def full_input(case: Case, scene: Scene) -> dict[str, Any]:
    """Returns the case's input with every required key, and with its file path made absolute."""
    tool_input = case.tool_input
    for key, neutral in REQUIRED_INPUT.get(case.tool_name, {}).items():
        tool_input.setdefault(key, neutral)
    key = PATH_KEYS.get(case.tool_name, "")
    if key and isinstance(path := tool_input.get(key), str) and path and "://" not in path:
        tool_input[key] = absolute(path, scene)
    return tool_input


def basic_payload(scene: Scene, tool_name: str, tool_input: object) -> dict[str, Any]:
    """Returns the six keys that Claude Code, Codex and Gemini all send."""
    return {
        "session_id": scene.session_id,
        "transcript_path": scene.transcript_path,
        "cwd": scene.cwd,
        "hook_event_name": scene.event,
        "tool_name": tool_name,
        "tool_input": tool_input,
    }


# Maps a Claude Code tool to another agent's name for it, and to that agent's names for the keys that differ.
Dialect = Mapping[str, tuple[str, Mapping[str, str]]]


def translated(case: Case, scene: Scene, dialect: Dialect) -> tuple[str, dict[str, Any]]:
    """Returns the tool's name and input in another agent's dialect. An unlisted tool keeps its names."""
    name, keys = dialect.get(case.tool_name, (case.tool_name, {}))
    return name, {keys.get(key, key): value for key, value in full_input(case, scene).items()}


def mcp_parts(tool_name: str) -> tuple[str, str] | None:
    """Returns the server and the tool of a name like `mcp__server__tool`, or None for another name."""
    prefix, *parts = tool_name.split("__", 2)
    return (parts[0], parts[1]) if prefix == "mcp" and len(parts) == 2 else None


def unchanged_environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    return dict(inherited)


def posix_shell() -> tuple[str, ...]:
    return "/bin/sh", "-c"


def bash() -> tuple[str, ...]:
    return "bash", "-c"
