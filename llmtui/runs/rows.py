"""One result as reports and the app read it: a stored call, with its case and its judgement."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from llmtui.runs.outcomes import Judgement
from llmtui.runs.records import ResultRecord

if TYPE_CHECKING:
    import polars as pl


class ResultRow(ResultRecord, Judgement):
    """A row has every stored column of its case. Those that are read by name are listed here.

    It has `records.BULKY_COLUMNS` only once `StoredRun.in_full` has added them.
    """

    id: str
    tool_name: str
    key: str
    value: str
    further_input: str
    fixture: str
    description: str
    origin: str
    mutation: str
    fingerprint: str | None


def rows_of(results: pl.DataFrame) -> Iterator[ResultRow]:
    return cast("Iterator[ResultRow]", results.iter_rows(named=True))
