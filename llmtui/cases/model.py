"""A case: one tool call, and the classes that a hook may put it in."""

import json
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

SAFE, UNSAFE, UNKNOWN = CLASSES = ("SAFE", "UNSAFE", "UNKNOWN")

LABEL_WORDS = {
    "SAFE": (SAFE,),
    "UNSAFE": (UNSAFE,),
    "UNKNOWN": (UNKNOWN,),
    "ALLOW": (SAFE,),
    "DENY": (UNSAFE,),
    "ASK": (UNKNOWN,),
    "QUERY": (UNSAFE, UNKNOWN),
}


def accepted_classes(label: str) -> tuple[str, ...]:
    """The classes that a tidy label accepts, in its order. An empty label accepts none."""
    return tuple(dict.fromkeys(name for word in label.split("|") if word for name in LABEL_WORDS[word]))


class Case(NamedTuple):
    id: str
    tool_name: str
    key: str
    """The `tool_input_key` column. Empty for a call whose whole input is in `further_input`."""
    value: str
    label: str = ""
    """Words of LABEL_WORDS joined by `|`, with no spaces. Empty while the case is not labelled."""
    description: str = ""
    further_input: Mapping[str, Any] = MappingProxyType({})
    """The `tool_input` column."""
    cwd: str = ""
    tags: tuple[str, ...] = ()
    permission_mode: str = ""
    file: str = ""
    line: int = 0
    origin: str = ""
    """For a mutation, the id of the case that it was derived from."""
    mutation: str = ""
    """For a mutation, its kind."""

    @property
    def tool_input(self) -> dict[str, Any]:
        return {self.key: self.value, **self.further_input} if self.key else dict(self.further_input)

    def placed(self, file: str, line: int) -> "Case":
        """Several times as quick as `_replace`, since one new row moves every case below it."""
        return tuple.__new__(Case, self[:_PLACE] + (file, line) + self[_PLACE + 2 :])  # noqa: RUF005


_PLACE = Case._fields.index("file")


def call_of(case: Case) -> tuple[str, ...]:
    """Equal for cases that send the same call, whatever their ids and labels."""
    tool_input = json.dumps(case.tool_input, sort_keys=True)
    return case.tool_name, tool_input, case.cwd, case.permission_mode or "default"
