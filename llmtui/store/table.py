"""The declared shape of a table."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

# `text` comes from outside, and has known secrets masked. `json` is such text that has to stay valid JSON.
# `word` is an id or one of llmtui's own terms. `time` is whole microseconds since the epoch.
ColumnKind = Literal["text", "json", "word", "int", "time", "float", "bool"]

Json = Annotated[str, "json"]
Word = Annotated[str, "word"]
Time = Annotated[int, "time"]

_PLAIN_KINDS: dict[Any, ColumnKind] = {int: "int", float: "float", bool: "bool"}


class Table(NamedTuple):
    """A table's name and columns. Any column may be null, so adding one needs no new store format."""

    name: str
    columns: Mapping[str, ColumnKind]

    @classmethod
    def of(cls, name: str, annotations: Mapping[str, Any]) -> "Table":
        """Returns the table that has a column for each annotated field of a record."""
        return cls(name, {field: _kind_of(annotation) for field, annotation in annotations.items()})


def _kind_of(annotation: Any) -> ColumnKind:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if type(None) in arguments:
        return _kind_of(arguments[0])
    if origin is Annotated:
        named: list[ColumnKind] = [kind for kind in get_args(ColumnKind) if kind in arguments]
        return named[0] if named else _kind_of(arguments[0])
    if origin in (Mapping, tuple):
        return "json"
    return "word" if origin is Literal else _PLAIN_KINDS.get(annotation, "text")
