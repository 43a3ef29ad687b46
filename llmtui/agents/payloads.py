"""What the payloads of all agents have in common."""

from collections.abc import Mapping
from typing import Any

from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.cases.tools import PATH_KEYS, REQUIRED_INPUT


def typed_input(case: Case, scene: Scene) -> dict[str, Any]:
    """Returns the case's input as a model would type it: with every required key, and its path as written.

    These agents' file tools take `~` for a folder of that name, so a model has to spell the home out.
    """
    tool_input = case.tool_input
    for key, neutral in REQUIRED_INPUT.get(case.tool_name, {}).items():
        tool_input.setdefault(key, neutral)
    key = PATH_KEYS.get(case.tool_name, "")
    if key and isinstance(path := tool_input.get(key), str) and path.partition("/")[0] == "~":
        tool_input[key] = scene.home.rstrip("/") + path[1:] or "/"
    return tool_input


def marked_lines(mark: str, text: object) -> list[str]:
    return [mark + line for line in str(text).removesuffix("\n").split("\n")]


def patch_for(tool: str, given: Mapping[str, Any]) -> str | None:
    """Returns the text that a GPT model would give `apply_patch`, or None if the tool changes no file."""
    match tool:
        case "Write":
            lines = [f"*** Add File: {given['file_path']}", *marked_lines("+", given["content"])]
        case "Edit":
            change = marked_lines("-", given["old_string"]) + marked_lines("+", given["new_string"])
            lines = [f"*** Update File: {given['file_path']}", "@@", *change]
        case "NotebookEdit":
            lines = [
                f"*** Update File: {given['notebook_path']}",
                "@@",
                *marked_lines("+", given["new_source"]),
            ]
        case _:
            return None
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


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


def translated(tool: str, given: Mapping[str, Any], dialect: Dialect) -> tuple[str, dict[str, Any]]:
    """Returns the tool's name and input in another agent's dialect. An unlisted tool keeps its names."""
    name, keys = dialect.get(tool, (tool, {}))
    return name, {keys.get(key, key): value for key, value in given.items()}


def mcp_parts(tool_name: str) -> tuple[str, str] | None:
    """Returns the server and the tool of a name like `mcp__server__tool`, or None for another name."""
    prefix, *parts = tool_name.split("__", 2)
    return (parts[0], parts[1]) if prefix == "mcp" and len(parts) == 2 else None


def posix_shell() -> tuple[str, ...]:
    return "/bin/sh", "-c"


def bash() -> tuple[str, ...]:
    return "bash", "-c"
