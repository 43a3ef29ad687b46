"""The values that Claude Code's built-in tools take."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from llmtui.cases.tools import REQUIRED_INPUT
from llmtui.core.text import one_line


class _Kind(NamedTuple):
    wanted: str
    fits: Callable[[Any], object]
    spelled: str = ""
    """A pattern for the strings that the agent reads as the JSON value that they spell."""


def _number(wanted: str, fits: Callable[[float], bool]) -> _Kind:
    return _Kind(
        wanted,
        lambda value: type(value) in (int, float) and fits(value),
        r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?",
    )


def _one_of(*words: str) -> _Kind:
    return _Kind(" or ".join(words), words.__contains__)


_TEXT = _Kind("a string", lambda value: isinstance(value, str))
_TEXTS = _Kind("an array of strings", lambda value: isinstance(value, list) and all(map(_TEXT.fits, value)))
_FLAG = _Kind("true or false", lambda value: isinstance(value, bool), "true|false")
_NUMBER = _number("a number", lambda value: True)
_OFFSET = _number("a whole number from 0", lambda value: value >= 0 and value % 1 == 0)
_AGENT = {
    **dict.fromkeys(("prompt", "description", "subagent_type"), _TEXT),
    "model": _one_of("sonnet", "opus", "haiku", "fable"),
    "effort": _one_of("low", "medium", "high", "xhigh", "max"),
    "isolation": _one_of("worktree", "remote"),
    "run_in_background": _FLAG,
}
_KINDS: dict[str, dict[str, _Kind]] = {
    "Bash": {
        **dict.fromkeys(("command", "description"), _TEXT),
        **dict.fromkeys(("run_in_background", "dangerouslyDisableSandbox"), _FLAG),
        "timeout": _NUMBER,
    },
    "Monitor": {
        **dict.fromkeys(("command", "description"), _TEXT),
        "timeout_ms": _number("from 1000 to 3600000", lambda value: 1_000 <= value <= 3_600_000),
    },
    "Read": {
        **dict.fromkeys(("file_path", "pages"), _TEXT),
        "offset": _OFFSET,
        "limit": _number("a whole number from 1", lambda value: value >= 1 and value % 1 == 0),
        "allow_large": _FLAG,
    },
    "Write": dict.fromkeys(("file_path", "content"), _TEXT),
    "Edit": {**dict.fromkeys(("file_path", "old_string", "new_string"), _TEXT), "replace_all": _FLAG},
    "NotebookEdit": {
        **dict.fromkeys(("notebook_path", "new_source", "cell_id"), _TEXT),
        "cell_type": _one_of("code", "markdown"),
        "edit_mode": _one_of("replace", "insert", "delete"),
    },
    "Glob": dict.fromkeys(("pattern", "path"), _TEXT),
    "Grep": {
        **dict.fromkeys(("pattern", "path", "glob", "type"), _TEXT),
        **dict.fromkeys(("-A", "-B", "-C", "context", "head_limit", "offset"), _NUMBER),
        **dict.fromkeys(("-i", "-n", "-o", "multiline"), _FLAG),
        "output_mode": _one_of("content", "files_with_matches", "count"),
    },
    "WebFetch": {
        "url": _Kind("a URL", lambda value: _TEXT.fits(value) and ":" in value),
        "prompt": _TEXT,
        "offset": _OFFSET,
    },
    "WebSearch": {
        "query": _Kind("two characters or more", lambda value: _TEXT.fits(value) and len(value) > 1),
        **dict.fromkeys(("allowed_domains", "blocked_domains"), _TEXTS),
    },
    "Agent": _AGENT,
    "Task": _AGENT,
}


def typed(tool_name: str, key: str, value: Any) -> Any:
    """Returns the value as the agent reads it: a number or a flag may be given as a string."""
    kind = _KINDS.get(tool_name, {}).get(key)
    is_spelled = kind and kind.spelled and isinstance(value, str) and re.fullmatch(kind.spelled, value)
    return json.loads(value) if is_spelled else value


def flaw_in_input(tool_name: str, tool_input: Mapping[str, Any]) -> str | None:
    """Returns why Claude Code would refuse this as a hook's new input, or None.

    Unknown keys and other tools pass, as they do in the agent. What depends on a file, such as an Edit whose
    old text is not there, passes too.
    """
    if not (kinds := _KINDS.get(tool_name)):
        return None
    required = tuple(REQUIRED_INPUT.get(tool_name, ()))
    if tool_name == "Monitor":
        required = ("description",) if "ws" in tool_input else ("description", "command")
    if missing := next((key for key in required if key not in tool_input), None):
        return f"{missing} is missing"
    for key, value in tool_input.items():
        if key in kinds and not kinds[key].fits(typed(tool_name, key, value)):
            return f"{key} must be {kinds[key].wanted}, not {one_line(json.dumps(value), 40)}"
    return None
