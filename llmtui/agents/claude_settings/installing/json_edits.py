"""Changes one value in JSON text, in the text's own style. Every other byte stays."""

import json
import re
from functools import reduce
from typing import Any

from llmtui.agents.answers import AGENT_JSON
from llmtui.agents.claude_settings.source import members, next_token
from llmtui.agents.loaded_settings import Keys


def with_value(text: str, keys: Keys, value: Any) -> str:
    """Sets a value whose container exists. An index past the end of a list appends to it."""
    container = _position(text, keys[:-1])
    inside = members(text, container)
    if (start := inside.get(keys[-1])) is not None:
        is_wide = "\n" in text[container : _end(text, container)]
        spelled = _spelled(value, text, _margin(text, start) if is_wide else None)
        return text[:start] + spelled + text[_end(text, start) :]
    name = f"{json.dumps(keys[-1])}{_separators(text)[1]}" if isinstance(keys[-1], str) else ""
    if inside:
        last, first = _end(text, max(inside.values())), next_token(text, container + 1)
        margin = _margin(text, first) if "\n" in text[container:first] else None
        lead = _separators(text)[0] if margin is None else f",{_line_end(text)}{margin}"
        return text[:last] + lead + name + _spelled(value, text, margin) + text[last:]
    before, after = text[: container + 1], text[_end(text, container) - 1 :]
    if keys[:-1] and "\n" not in text.strip():
        return before + name + _spelled(value, text, None) + after
    outer, line_end = _margin(text, container), _line_end(text)
    margin = outer + _indent(text)
    return f"{before}{line_end}{margin}{name}{_spelled(value, text, margin)}{line_end}{outer}{after}"


def without_value(text: str, keys: Keys) -> str:
    container = _position(text, keys[:-1])
    starts = sorted((inside := members(text, container)).values())
    place, end = starts.index(inside[keys[-1]]), _end(text, inside[keys[-1]])
    if len(starts) == 1:
        return text[: container + 1] + text[_end(text, container) - 1 :]
    if place:
        return text[: _end(text, starts[place - 1])] + text[end:]
    return text[: next_token(text, container + 1)] + text[next_token(text, end) :]


def _position(text: str, keys: Keys) -> int:
    return reduce(lambda position, key: members(text, position)[key], keys, next_token(text, 0))


def _end(text: str, start: int) -> int:
    return AGENT_JSON.raw_decode(text, start)[1]


def _spelled(value: Any, text: str, margin: str | None) -> str:
    """Returns the value on one line if there is no margin, and else indented from it."""
    comma, colon = _separators(text)
    if margin is None:
        return json.dumps(value, ensure_ascii=False, separators=(comma, colon))
    spelled = json.dumps(value, ensure_ascii=False, indent=_indent(text), separators=(",", colon))
    return spelled.replace("\n", _line_end(text) + margin)


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent(text: str) -> str:
    return found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "


def _separators(text: str) -> tuple[str, str]:
    return (",", ":") if re.match(r'\s*\{\s*"[^"]*":\S', text) else (", ", ": ")


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
