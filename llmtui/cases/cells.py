"""Reads and writes the values of single cells. A parser raises ValueError with the fix for bad text."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from llmtui.core.text import one_line, suggestion

PERMISSION_MODES = ("default", "plan", "acceptEdits", "auto", "dontAsk", "bypassPermissions")
ANSWERS = ("allow", "deny", "ask", "defer", "none")
MAX_NESTING = 64
_DENSE_CHARACTERS_PER_BRACKET = 20

NO_INPUT: Mapping[str, Any] = MappingProxyType({})


@lru_cache(maxsize=1024)
def split_tags(tags: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,;|]+", tags)))


def nests_too_deeply(data: object) -> bool:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        groups = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not groups:
            return False
        level = [item for group in groups for item in group]
    return True


def _finite(number: str) -> float:
    if not abs(value := float(number)) < float("inf"):
        raise ValueError(f"{number} is not a number in JSON")
    return value


STRICT_JSON = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)


_decode_latest = lru_cache(maxsize=1)(STRICT_JSON.decode)


class _NestedInput(Mapping[str, Any]):
    """A JSON object kept as text, since parsed nested values take over twenty times the memory."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __getitem__(self, key: str) -> Any:
        return _decode_latest(self._text)[key]

    def __iter__(self) -> Iterator[str]:
        yield from _decode_latest(self._text)

    def __len__(self) -> int:
        return len(_decode_latest(self._text))


def parse_object(text: str, column: str = "tool_input") -> Mapping[str, Any]:
    if not text or text.isspace():
        return NO_INPUT
    example = 'Write it like {"content": "text"}.'
    brackets = text.count("{") + text.count("[")
    try:
        data = STRICT_JSON.decode(text)
        too_deep = brackets > MAX_NESTING and nests_too_deeply(data)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise ValueError(f"{column} is not valid JSON ({error}). {example}") from error
    if too_deep:
        raise ValueError(f"{column} nests deeper than the limit of {MAX_NESTING} levels.")
    if not isinstance(data, dict):
        raise ValueError(f"{column} is not a JSON object. {example}")
    return (
        _NestedInput(text) if brackets * _DENSE_CHARACTERS_PER_BRACKET > len(text) and brackets > 1 else data
    )


@lru_cache(maxsize=64)
def parse_permission_mode(text: str) -> str:
    for mode in ("", *PERMISSION_MODES):
        if mode.lower() == text.strip().lower():
            return mode
    word = one_line(text, 60)
    raise ValueError(f"unknown permission_mode {word!r}. {suggestion(word, list(PERMISSION_MODES))}")


@lru_cache(maxsize=64)
def parse_decisions(text: str) -> str:
    """Returns the decisions in lower case, joined by `|`."""
    words = [word for part in text.lower().split("|") if (word := part.strip())]
    for word in words:
        if word not in ANSWERS:
            raise ValueError(
                f"unknown expected_decision {one_line(word, 60)!r}. "
                "Use allow, deny, ask, defer or none, or several joined by |."
            )
    return "|".join(dict.fromkeys(words))


def parse_count(text: str) -> int:
    # A spreadsheet may group the digits, or add a fraction of zero.
    found = re.fullmatch(r"(\d{1,12}|\d{1,3}(?:[,. '\xa0\u202f]\d{3}){1,3})(?:[.,]00?)?", text.strip() or "1")
    if found and (count := int(re.sub(r"\D", "", found[1]))):
        return count
    raise ValueError(f"seen must be a whole number from 1, not {one_line(text, 60)!r}.")


def spell_count(count: int) -> str:
    return "" if count == 1 else str(count)


def spell_object(data: Mapping[str, Any]) -> str:
    return json.dumps(dict(data), ensure_ascii=False) if data else ""


def sorted_object(data: Mapping[str, Any]) -> str:
    """Returns JSON that is the same text for equal objects."""
    return json.dumps(dict(data), sort_keys=True, ensure_ascii=False) if data else ""
