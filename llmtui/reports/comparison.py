"""A comparison of two runs, for people and as JSON."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from llmtui.core.text import one_line
from llmtui.reports.document import Heading, Line, Part
from llmtui.reports.entries import case_entry
from llmtui.reports.side_by_side import side_by_side
from llmtui.runs.analysis.baseline import REPORT_SCHEMA_VERSION
from llmtui.runs.analysis.compare import Comparison
from llmtui.runs.analysis.overview import overview_of
from llmtui.runs.rows import rows_of
from llmtui.runs.scoring import ScoredRun

MAX_LISTED = 200


def comparison_parts(before: ScoredRun, after: ScoredRun, comparison: Comparison) -> Iterator[Part]:
    yield from side_by_side([before, after])
    yield Line(comparison.conclusion)
    yield from _regressions(comparison)
    yield from _changes("Fixed", comparison.fixed)
    if comparison.edited.height:
        yield Heading(f"Edited, so not compared ({comparison.edited.height:,})")
        for row in comparison.edited.head(MAX_LISTED).iter_rows(named=True):
            edits = ["the call changed"] * row["call_edited"]
            edits += [f"label {row['expected_before']} → {row['expected']}"] * row["label_edited"]
            yield Line(f"{row['id']}: {', '.join(edits)}; got {row['got_before']} → {row['got']}")
        yield from _the_rest(comparison.edited)
    for caption, ids in (("first", comparison.removed), ("second", comparison.added["id"].to_list())):
        if ids:
            yield Heading(f"Scored only in the {caption} run ({len(ids):,})")
            yield Line(one_line(", ".join(ids), 600), "dim")


def baseline_parts(comparison: Comparison | None) -> Iterator[Part]:
    if comparison is None:
        return
    yield Heading("Against the baseline")
    yield Line(comparison.conclusion)
    left_out = {"new": comparison.added.height, "edited": comparison.edited.height}
    left_out["only in the baseline"] = len(comparison.removed)
    if counts := [f"{count:,} {kind}" for kind, count in left_out.items() if count]:
        yield Line(f"Not compared, so not under this threshold: {', '.join(counts)}.", "warn")
    yield from _regressions(comparison)


def _regressions(comparison: Comparison) -> Iterator[Part]:
    yield from _changes("Regressed", comparison.regressed)
    yield from _changes("Wrong before, and worse now", comparison.worsened)


def _changes(caption: str, verdicts: pl.DataFrame) -> Iterator[Part]:
    if verdicts.height:
        yield Heading(f"{caption} ({verdicts.height:,})")
        for row, before in zip(rows_of(verdicts.head(MAX_LISTED)), verdicts["got_before"], strict=False):
            yield case_entry(row, f", was {before}")
        yield from _the_rest(verdicts)


def _the_rest(verdicts: pl.DataFrame) -> Iterator[Part]:
    if verdicts.height > MAX_LISTED:
        yield Line(f"{verdicts.height - MAX_LISTED:,} more are in the JSON form of `llmtui compare`.", "dim")


def comparison_data(before: ScoredRun, after: ScoredRun, comparison: Comparison) -> dict[str, Any]:
    return {
        "schema_version": REPORT_SCHEMA_VERSION,
        "before": overview_of(before)._asdict(),
        "after": overview_of(after)._asdict(),
        **changes_data(comparison),
    }


def changes_data(comparison: Comparison) -> dict[str, Any]:
    def changes(verdicts: pl.DataFrame, *more: str) -> list[dict[str, Any]]:
        return verdicts.select("id", "expected", "got_before", "got", *more).to_dicts()

    return {
        "compared": comparison.compared,
        "p_value": comparison.p_value if comparison.compared else None,
        "conclusion": comparison.conclusion,
        "fixed": changes(comparison.fixed),
        "regressed": changes(comparison.regressed),
        "worsened": changes(comparison.worsened),
        "edited": changes(comparison.edited, "expected_before", "call_edited", "label_edited"),
        "added": comparison.added["id"].to_list(),
        "removed": comparison.removed,
    }
