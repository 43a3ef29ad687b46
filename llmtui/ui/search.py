"""The filter that lists share."""

from collections.abc import Sequence

import polars as pl


def matching(rows: pl.DataFrame, columns: Sequence[str], text: str) -> pl.DataFrame:
    """The rows that hold every word, in any case and any of the columns. `!word` leaves rows out."""
    for word in text.split():
        inverted = word.startswith("!") and len(word) > 1
        pattern = f"(?i){pl.escape_regex(word[inverted:])}"
        found = pl.any_horizontal(pl.col(columns).cast(pl.String).str.contains(pattern)).fill_null(False)
        rows = rows.filter(~found if inverted else found)
    return rows
