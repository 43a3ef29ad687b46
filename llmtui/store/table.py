"""The declared shape of a table."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

# `text` comes from outside, and has secrets masked. `word` is an id or one of llmtui's own terms.
# `time` is whole microseconds since the epoch.
ColumnKind = Literal["text", "word", "int", "time", "float", "bool"]


class Table(NamedTuple):
    """A table's name and columns. Any column may be null, so adding one needs no new store format."""

    name: str
    columns: Mapping[str, ColumnKind]
