"""Holds a report's values against the kinds of the store's columns. A misfit raises ValueError."""

import json
from typing import Any

import polars as pl

from llmtui.core.text import storable
from llmtui.store import Table
from llmtui.store.frames import schema_of
from llmtui.store.table import ColumnKind

Data = dict[str, Any]

_LARGEST = 2**63
_TYPES: dict[ColumnKind, tuple[str, set[type]]] = {
    "int": ("a whole number", {int}),
    "time": ("a whole number", {int}),
    "float": ("a number", {int, float}),
    "bool": ("true or false", {bool}),
}


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def checked(name: str, value: Any, kind: ColumnKind) -> Any:
    require(value is not None, f"`{name}` is null")
    return column_of(name, [value], kind)[0]


def column_of(name: str, values: list[Any], kind: ColumnKind) -> list[Any]:
    """Returns values as the store would hold them. Any of them may be None."""
    wanted, types = _TYPES.get(kind, ("text", {str}))
    found = set(map(type, values)) - {type(None)}
    if kind == "json" and found - types:
        return [
            None if value is None else storable(json.dumps(value, ensure_ascii=False)) for value in values
        ]
    require(found <= types, f"`{name}` is not {wanted}")
    if kind == "word":
        require(all(word.isprintable() for word in set(values) if word), f"`{name}` is not a word")
    elif str in found:
        return [value and storable(value) for value in values]
    elif found - {bool}:
        require(all(abs(value) < _LARGEST for value in set(values) if value), f"`{name}` is out of range")
    return values


def frame_of(columns: dict[str, list[Any]], table: Table) -> pl.DataFrame:
    schema = schema_of(table)
    return pl.DataFrame(
        pl.Series(name, column_of(name, values, table.columns[name]), schema[name], strict=False)
        for name, values in columns.items()
    )
