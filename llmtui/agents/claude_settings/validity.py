"""Takes from a file what Claude Code would keep of it."""

from typing import Any

from llmtui.agents.claude_settings.model import Keys, Problem
from llmtui.agents.claude_settings.schema import Schema
from llmtui.agents.claude_settings.source import Source


def sift(source: Source, data: Any, schema: Schema, at: Keys = ()) -> tuple[Any, list[Problem]]:
    """Returns the data without the entries that are skipped, or None if the file is dropped."""
    from jsonschema import Draft202012Validator  # type: ignore[import-untyped]

    problems, gone = [], set()
    for error in Draft202012Validator(schema).iter_errors(data):
        keys, part, unit = tuple(error.absolute_path), schema, None
        for depth, key in enumerate(keys, 1):
            part = part.get("items") or part.get("properties", {}).get(key) or part["additionalProperties"]
            unit = keys[:depth] if part.get("skipped") else unit
        gone.add(unit)
        result = "skips this entry" if unit else "ignores the whole file"
        problems.append(source.problem(at + keys, f"{error.message}, so Claude Code {result}.", not unit))
    return None if None in gone else _without(data, gone, ()), problems


def _without(data: Any, gone: set[Keys | None], at: Keys) -> Any:
    if isinstance(data, dict):
        return {key: _without(item, gone, (*at, key)) for key, item in data.items() if (*at, key) not in gone}
    if isinstance(data, list):
        return [_without(item, gone, (*at, n)) for n, item in enumerate(data) if (*at, n) not in gone]
    return data
