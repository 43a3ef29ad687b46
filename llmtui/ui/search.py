"""Searches and measures rows, for both the Cases and the Run tab."""

from collections.abc import Sequence

import polars as pl

from llmtui.cases.editing.groups import GROUP
from llmtui.ui.filtered_tab import TextFilter


def matching(rows: pl.DataFrame, columns: Sequence[str], row_filter: TextFilter) -> pl.DataFrame:
    """Returns the rows that hold every word in some column, ignoring case. `!word` leaves rows out."""
    if row_filter.group is not None:
        rows = rows.filter(GROUP.eq(row_filter.group))
    for word in row_filter.text.split():
        inverted = word.startswith("!") and len(word) > 1
        pattern = f"(?i){pl.escape_regex(word[1:] if inverted else word)}"
        found = pl.any_horizontal(pl.col(columns).cast(pl.String).str.contains(pattern)).fill_null(False)
        rows = rows.filter(~found if inverted else found)
    return rows


def longest_id(rows: pl.DataFrame) -> int:
    longest: int | None = rows.select(pl.col("id").str.len_chars().max()).item()
    return longest or 0
