"""How Claude Code tidies a tool's input before its rules and hooks see it."""

import posixpath
import re
from typing import Any

from llmtui.agents.claude_schemas import typed
from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.cases.tools import REQUIRED_INPUT

_RESOLVED_KEYS = {
    "Read": "file_path",
    "Write": "file_path",
    "Edit": "file_path",
    "NotebookEdit": "notebook_path",
}
_TRIMMED_KEYS = {"Write": "content", "Edit": "new_string"}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "Edit": {"replace_all": False},
    "Monitor": {"description": "Watch a command", "timeout_ms": 300_000},
}
# White space as JavaScript knows it, which differs from Python's.
_SPACE = (
    " \t\n\v\f\r\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


def tool_input_of(case: Case, scene: Scene) -> dict[str, Any]:
    """Returns the input as Claude Code passes it to rules and hooks. Missing keys get neutral values."""
    tool = case.tool_name
    tool_input = {key: typed(tool, key, value) for key, value in case.tool_input.items()}
    for key, neutral in (REQUIRED_INPUT.get(tool, {}) | _DEFAULTS.get(tool, {})).items():
        tool_input.setdefault(key, neutral)
    if tool == "Bash" and isinstance(command := tool_input["command"], str):
        tool_input["command"] = command.removeprefix(f"cd {scene.cwd} && ")
    if tool == "Read":
        tool_input = {key: value for key, value in tool_input.items() if not _is_no_range(key, value)}
    if (key := _RESOLVED_KEYS.get(tool, "")) and isinstance(path := tool_input[key], str):
        tool_input[key] = resolved(path, scene)
        # In Markdown, spaces at the end of a line mean a line break.
        if (key := _TRIMMED_KEYS.get(tool, "")) and not path.lower().endswith((".md", ".mdx")):
            tool_input[key] = _without_trailing_space(tool_input[key])
    return tool_input


def resolved(path: str, scene: Scene) -> str:
    """Returns the absolute path, with `~`, `.`, `..` and `//` resolved as text. Links are not followed."""
    path = path.strip(_SPACE)
    if path == "~" or path.startswith("~/"):
        path = f"{scene.home}/{path[2:]}"
    return posixpath.normpath("/" + posixpath.join(scene.cwd, path).lstrip("/"))


def _is_no_range(key: str, value: object) -> bool:
    return type(value) is int and ((key == "offset" and value < 0) or (key == "limit" and value <= 0))


def _without_trailing_space(text: object) -> object:
    if not isinstance(text, str):
        return text
    return re.sub(r"[^\r\n]+", lambda line: line[0].rstrip(_SPACE), text)
