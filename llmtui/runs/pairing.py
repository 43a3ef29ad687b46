"""Finds the same cases in two frames, which may have been masked differently."""

from collections import defaultdict
from itertools import chain

import polars as pl

from llmtui.cases.model import CALL_FIELDS
from llmtui.runs.markers import MARKER_START, could_be_same, known_fingerprint, same_call

# The columns that say which case and which call a row is.
IDENTITY = ("id", *CALL_FIELDS, "fingerprint")
_CALL = IDENTITY[1:]


def with_ids_of(target: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """Returns `cases`, with each id that differs only by masking spelled as in `target`."""
    if not any(frame["id"].str.contains(MARKER_START, literal=True).any() for frame in (target, cases)):
        return cases
    ours, theirs = (
        one.select(IDENTITY).join(other, on="id", how="anti", maintain_order="left").to_dicts()
        for one, other in ((cases, target), (target, cases))
    )
    # Only rows with the same fingerprint, or with none, can be the same call.
    groups = defaultdict(list)
    for other in theirs:
        groups[known_fingerprint(other)].append(other)
    spellings: dict[str, str] = {}
    taken = set()
    for row in ours:
        known = known_fingerprint(row)
        for other in chain(groups[known], groups[None]) if known else theirs:
            if other["id"] not in taken and could_be_same(row["id"], other["id"]) and same_call(row, other):
                spellings[row["id"]] = other["id"]
                taken.add(other["id"])
                break
    return cases.with_columns(pl.col("id").replace(spellings))


def paired(left: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
    """Joins cases by id, and adds `same_call`. A column that both have also comes with `_right`."""
    both = left.join(with_ids_of(left, right), on="id", maintain_order="left")
    equal = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in _CALL)
    both = both.with_columns(same_call=equal)
    texts = pl.col(*CALL_FIELDS, *(f"{name}_right" for name in CALL_FIELDS))
    unsettled = both.filter(~pl.col("same_call")).filter(
        pl.any_horizontal(texts.str.contains(MARKER_START, literal=True))
    )
    same = [
        row["id"]
        for row in unsettled.iter_rows(named=True)
        if same_call(row, {name: row[f"{name}_right"] for name in _CALL})
    ]
    return both.with_columns(pl.col("same_call") | pl.col("id").is_in(same)) if same else both
