"""From the cells of a row to a case."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from types import MappingProxyType
from typing import Any

from llmtui.cases.model import LABEL_WORDS, Case
from llmtui.cases.problems import Problem
from llmtui.cases.reading.csv_layout import COLUMNS
from llmtui.cases.tools import tidy_names
from llmtui.core.text import one_line, suggestion

PERMISSION_MODES = ("default", "plan", "acceptEdits", "auto", "dontAsk", "bypassPermissions")
MAX_NESTING = 64
_DENSE_CHARACTERS_PER_BRACKET = 20

_NO_INPUT: Mapping[str, Any] = MappingProxyType({})


@lru_cache(maxsize=256)
def tidy_label(label: str) -> str:
    """Upper-case words joined by `|`. Raises ValueError for a word that is no label."""
    words = [word.strip().upper() for word in label.split("|") if word.strip()]
    if not all(word in LABEL_WORDS for word in words):
        raise ValueError(
            f"unknown label {one_line(label, 60)!r}. Use SAFE, UNSAFE or UNKNOWN, or several joined by |. "
            "If this is the end of a value, put that value in double quotes."
        )
    return "|".join(dict.fromkeys(words))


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
    """A JSON object kept as text, since nested values take over twenty times the room as objects."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = text

    def __getitem__(self, key: str) -> Any:
        return _decode_latest(self._text)[key]

    def __iter__(self) -> Iterator[str]:
        yield from _decode_latest(self._text)

    def __len__(self) -> int:
        return len(_decode_latest(self._text))


def _further_input(text: str, key: str) -> Mapping[str, Any]:
    example = 'Write it like {"content": "text"}.'
    brackets = text.count("{") + text.count("[")
    try:
        data = STRICT_JSON.decode(text)
        too_deep = brackets > MAX_NESTING and nests_too_deeply(data)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise ValueError(f"tool_input is not valid JSON ({error}). {example}") from error
    if too_deep:
        raise ValueError(f"tool_input nests deeper than the limit of {MAX_NESTING} levels.")
    if not isinstance(data, dict):
        raise ValueError(f"tool_input is not a JSON object. {example}")
    if key and key in data:
        raise ValueError(f"{one_line(key, 60)} is given in both tool_input_key and tool_input. Remove one.")
    return (
        _NestedInput(text) if brackets * _DENSE_CHARACTERS_PER_BRACKET > len(text) and brackets > 1 else data
    )


def _permission_mode(text: str) -> str:
    for mode in ("", *PERMISSION_MODES):
        if mode.lower() == text.strip().lower():
            return mode
    word = one_line(text, 60)
    raise ValueError(f"unknown permission_mode {word!r}. {suggestion(word, list(PERMISSION_MODES))}")


def case_maker(names: Sequence[str], file: str, problems: list[Problem]) -> Callable[[list[str], int], Case]:
    """A function from a row's cells and line to its case. It adds what is wrong to `problems`."""
    pick = itemgetter(*(names.index(name) if name in names else len(names) for name in COLUMNS))

    def make(cells: list[str], line: int) -> Case:
        name, tool, key, value, label, description, further, cwd, tags, mode = pick([*cells, ""])
        name, (tool, key), further_input = name.strip(), tidy_names(tool, key), _NO_INPUT
        if not name:
            problems.append(Problem(file, line, "the id is empty. Give the case one.", "id"))
        if not tool:
            problems.append(
                Problem(file, line, "tool_name is empty. Name a tool, such as Bash.", "tool_name")
            )
        if value and not key:
            complaint = "tool_input_key is empty. Name the value's key, such as command or file_path."
            problems.append(Problem(file, line, complaint, "tool_input_key"))
        try:
            label = tidy_label(label)
        except ValueError as error:
            problems.append(Problem(file, line, str(error), "expected_class"))
        try:
            if further and not further.isspace():
                further_input = _further_input(further, key)
        except ValueError as error:
            problems.append(Problem(file, line, str(error), "tool_input"))
        try:
            mode = mode and _permission_mode(mode)
        except ValueError as error:
            problems.append(Problem(file, line, str(error), "permission_mode"))
        tags = split_tags(tags) if tags else ()
        fields = (name, tool, key, value, label, description, further_input, cwd.strip(), tags, mode)
        return tuple.__new__(Case, (*fields, file, line, "", ""))  # twice as quick as Case(...)

    return make
