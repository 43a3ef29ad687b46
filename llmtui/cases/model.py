"""A case: one tool call, and the classes that a hook may put it in."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from operator import attrgetter
from typing import Annotated, Any, NamedTuple, get_args

from llmtui.cases import cells
from llmtui.core.text import one_line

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
    """Returns the classes that a tidied label accepts, in its order. An empty label accepts none."""
    return tuple(dict.fromkeys(name for word in label.split("|") if word for name in LABEL_WORDS[word]))


@lru_cache(maxsize=256)
def tidy_label(label: str) -> str:
    """Returns the label as upper-case words joined by `|`. Raises ValueError for an unknown word."""
    words = [word.strip().upper() for word in label.split("|") if word.strip()]
    if not all(word in LABEL_WORDS for word in words):
        raise ValueError(
            f"unknown label {one_line(label, 60)!r}. Use SAFE, UNSAFE or UNKNOWN, or several joined by |. "
            "If this is the end of a value, put that value in double quotes."
        )
    return "|".join(dict.fromkeys(words))


class Column(NamedTuple):
    """How a field of `Case` is written in a case file, shown in the app and stored."""

    name: str
    """Its name in the header of a case file."""
    caption: str
    hint: str = ""
    """What the app's form shows in the empty field."""
    required: bool = False
    in_call: bool = False
    """True if it changes what the hook is sent, so that a case with another value is another call."""
    parse: Callable[[str], Any] | None = None
    """Turns a filled cell into the value, or raises ValueError. Without it, the text is the value."""
    spell: Callable[[Any], str] = str
    stored: Callable[[Any], str] | None = None
    """Turns a value that the store cannot hold into text that `parse` reads back."""


class Case(NamedTuple):
    """One tool call and its label.

    The annotations declare the columns for the reader, the form, the store and the reports.
    """

    id: Annotated[str, Column("id", "Id", required=True, parse=str.strip)]
    tool_name: Annotated[str, Column("tool_name", "Tool", "Bash", required=True, in_call=True)]
    key: Annotated[str, Column("tool_input_key", "Key", "command", required=True, in_call=True)]
    """Empty for a call whose whole input is in `further_input`."""
    value: Annotated[str, Column("tool_input_value", "Value", required=True, in_call=True)]
    label: Annotated[
        str,
        Column("expected_class", "Label", "SAFE, UNSAFE or UNKNOWN", required=True, parse=tidy_label),
        "word",
    ] = ""
    """Words of LABEL_WORDS joined by `|`, with no spaces. Empty while the case is not labelled."""
    description: Annotated[
        str, Column("description", "Description", "why it has this label", required=True)
    ] = ""
    further_input: Annotated[
        Mapping[str, Any],
        Column(
            "tool_input",
            "More input",
            'further keys as JSON, such as {"content": "text"}',
            in_call=True,
            parse=cells.parse_object,
            spell=cells.spell_object,
            stored=cells.sorted_object,
        ),
    ] = cells.NO_INPUT
    cwd: Annotated[str, Column("cwd", "cwd", "the project", in_call=True, parse=str.strip)] = ""
    tags: Annotated[
        tuple[str, ...], Column("tags", "Tags", parse=cells.split_tags, spell=" ".join, stored=",".join)
    ] = ()
    permission_mode: Annotated[
        str,
        Column("permission_mode", "Mode", "default", in_call=True, parse=cells.parse_permission_mode),
        "word",
    ] = ""
    seen: Annotated[
        int,
        Column("seen", "Seen", "1: how often it was made", parse=cells.parse_count, spell=cells.spell_count),
    ] = 1
    fixture: Annotated[
        str, Column("fixture", "Fixture", "its name in llmtui.toml", in_call=True, parse=str.strip)
    ] = ""
    expected_decision: Annotated[
        str,
        Column("expected_decision", "Decision", "allow, deny, ask or none", parse=cells.parse_decisions),
        "word",
    ] = ""
    expected_reason: Annotated[
        str, Column("expected_reason", "Reason", "text that the reason must hold", parse=str.strip)
    ] = ""
    expected_input: Annotated[
        Mapping[str, Any],
        Column(
            "expected_input",
            "Rewritten",
            "JSON that the input must hold after any rewrite",
            parse=partial(cells.parse_object, column="expected_input"),
            spell=cells.spell_object,
            stored=cells.sorted_object,
        ),
    ] = cells.NO_INPUT
    file: str = ""
    line: int = 0
    origin: str = ""
    """For a mutation, the id of the case that it was derived from."""
    mutation: Annotated[str, "word"] = ""
    """For a mutation, its kind."""

    @property
    def tool_input(self) -> dict[str, Any]:
        return {self.key: self.value, **self.further_input} if self.key else dict(self.further_input)

    @property
    def has_expectations(self) -> bool:
        return bool(self.expected_decision or self.expected_reason or self.expected_input)

    def placed(self, file: str, line: int) -> "Case":
        """Returns a copy with another file and line.

        It avoids the slow `_replace`, since inserting a row moves every case below it.
        """
        return tuple.__new__(Case, self[:_PLACE] + (file, line) + self[_PLACE + 2 :])  # noqa: RUF005


_PLACE = Case._fields.index("file")

# Maps each field of Case to its column, in the order of the columns in a new file.
COLUMNS: dict[str, Column] = {
    field: column
    for field, annotation in Case.__annotations__.items()
    for column in get_args(annotation)
    if isinstance(column, Column)
}
COLUMN_NAMES = tuple(column.name for column in COLUMNS.values())
REQUIRED_COLUMNS = tuple(column.name for column in COLUMNS.values() if column.required)

# Two cases that agree in these fields are the same call.
CALL_FIELDS = tuple(field for field, column in COLUMNS.items() if column.in_call)
# What a case asks of an answer beside its label.
EXPECTATION_FIELDS = ("expected_decision", "expected_reason", "expected_input")
# These three fields together are the call's `tool_input`.
INPUT_FIELDS = ("key", "value", "further_input")
# The optional fields that are not part of `tool_input`, such as `cwd` and `tags`.
FURTHER_FIELDS = tuple(
    field for field, column in COLUMNS.items() if not column.required and field not in INPUT_FIELDS
)

_beside_the_input = attrgetter(*(field for field in CALL_FIELDS if field not in INPUT_FIELDS))


def call_of(case: Case) -> tuple[object, ...]:
    """Returns a value that is equal for cases that send the same call, whatever their ids and labels."""
    return json.dumps(case.tool_input, sort_keys=True), *_beside_the_input(case)
