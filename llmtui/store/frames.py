"""Reads the store's segments as Polars frames."""

import io
from typing import BinaryIO

import polars as pl

from llmtui.store.table import ColumnKind, Table

_TYPES: dict[ColumnKind, pl.DataType] = {
    "text": pl.String(),
    "json": pl.String(),
    "word": pl.String(),
    "int": pl.Int64(),
    "time": pl.Int64(),
    "float": pl.Float64(),
    "bool": pl.Boolean(),
}

UNREADABLE = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def schema_of(table: Table) -> dict[str, pl.DataType]:
    return {column: _TYPES[kind] for column, kind in table.columns.items()}


def parse_journal(data: bytes, table: Table) -> tuple[pl.DataFrame, list[bytes]]:
    """Returns the rows in some journal lines, and the lines that could not be parsed."""
    schema = schema_of(table)
    try:
        return pl.read_ndjson(io.BytesIO(data), schema=schema), []
    except pl.exceptions.PolarsError:  # not a panic, as for want of memory, which says nothing of the lines
        # Polars refuses everything for one bad line, so halve the data until that line stands alone.
        middle = data.rfind(b"\n", 0, len(data) // 2) + 1 or data.find(b"\n", 0, -1) + 1
        if not middle or b'{"' not in data:
            return pl.DataFrame(schema=schema), data.splitlines()
        (first, first_bad), (second, second_bad) = (
            parse_journal(half, table) for half in (data[:middle], data[middle:])
        )
        return pl.concat([first, second]), first_bad + second_bad


def scan_sealed(file: BinaryIO, table: Table) -> pl.LazyFrame:
    """Scans a sealed segment. It takes an open file, since Polars refuses a path that is not UTF-8."""
    return pl.scan_parquet(file, schema=schema_of(table), missing_columns="insert", extra_columns="ignore")
