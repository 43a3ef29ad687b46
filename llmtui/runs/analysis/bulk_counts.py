"""Counts the outcomes of many small runs at once, since a query for each would take far longer."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from llmtui.core.errors import StoreError
from llmtui.runs.archive import StoredRun
from llmtui.runs.outcomes import OUTCOMES, Reading
from llmtui.runs.records import CASES, RESULTS
from llmtui.runs.scoring import COUNTS_AS, LABELLED, ORIGINAL, judgements
from llmtui.store import Table
from llmtui.store.frames import UNREADABLE, schema_of

_MOST_CALLS = 2_000


def outcome_counts(runs: Sequence[StoredRun]) -> dict[StoredRun, Counter[str]]:
    """Returns, for each run, how many scored cases had each outcome.

    It leaves out a drill, a large run, and one that is not whole in a single sealed segment.
    """
    rows = []
    # Most runs share their cases with others, and equal files are parsed once.
    case_files: dict[bytes, str] = {}
    for number, run in enumerate(runs):
        with suppress(OSError, StoreError):
            setup = run.setup
            cases, results = (run.first_segment(table, ".parquet") for table in (CASES, RESULTS))
            if not setup.fault and setup.planned_calls <= _MOST_CALLS and os.path.exists(results):
                with open(cases, "rb", 0) as file:
                    shared = case_files.setdefault(file.read(), cases)
                rows.append((results, number, shared, setup.planned_calls, setup.silence, setup.ask))
    try:
        return {runs[number]: counts for number, counts in _counts(rows).items()} if rows else {}
    except UnicodeEncodeError:  # Polars takes no path that is not UTF-8, so these runs are scored one by one
        return {}


def _counts(rows: Sequence[tuple[object, ...]]) -> dict[int, Counter[str]]:
    runs = pl.DataFrame(rows, ["results", "run", "cases", "planned", "silence", "ask"], orient="row")
    try:
        results, cases = pl.collect_all(
            [
                _scan(runs["results"], RESULTS, "case", "repeat", "decision", "counts_as", "as_expected"),
                _scan(runs["cases"].unique(), CASES, "case", "label", "mutation"),
            ]
        )
        calls = (
            results.with_columns(COUNTS_AS)
            .drop_nulls(["case", "repeat", "counts_as"])
            .unique(["results", "case", "repeat"])
            .join(runs, on="results")
        )
        calls = calls.join(cases, on=["cases", "case"]).filter(pl.len().over("run") == pl.col("planned"))
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for (silence, ask), alike in calls.filter(ORIGINAL, LABELLED).group_by("silence", "ask"):
            judged = judgements(
                alike["label"], alike["counts_as"], Reading(silence, ask), alike["as_expected"]
            )
            worst = alike.select("run", "case", judged["severity"]).group_by("run", "case").max()
            for number, severity, size in worst.group_by("run", "severity").len().iter_rows():
                counts[number][OUTCOMES[severity]] = size
    except UNREADABLE:
        # One damaged file fails the whole query, so halve the runs until it stands alone.
        half = len(rows) // 2
        return _counts(rows[:half]) | _counts(rows[half:]) if half else {}
    return dict(counts)


def _scan(paths: pl.Series, table: Table, *columns: str) -> pl.LazyFrame:
    schema = {name: kind for name, kind in schema_of(table).items() if name in columns}
    return pl.scan_parquet(
        paths.to_list(),
        schema=schema,
        glob=False,
        extra_columns="ignore",
        missing_columns="insert",
        include_file_paths=table.name,
    )
