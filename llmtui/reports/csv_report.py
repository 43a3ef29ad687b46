"""Runs as CSV: a row for each call, a column for each fact, and no cell that a spreadsheet would run."""

from collections.abc import Sequence

import polars as pl

from llmtui.core.text import CONTROL, printable
from llmtui.runs.scoring import ScoredRun

_FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"

_CASE_COLUMNS = {
    "tool_name": "tool_name",
    "tool_input_key": "key",
    "tool_input_value": "value",
    "tool_input": "further_input",
}
_RESULT_COLUMNS = (
    *("expected", "got", "decision", "correct", "outcome", "reason", "error", "meant", "exit_code"),
    *(
        "duration_ms",
        "llm_calls",
        "llm_tokens",
        "repeat",
        "mutation",
        "origin",
        "fired",
        "description",
        "tags",
    ),
)


def as_csv(runs: Sequence[ScoredRun]) -> str:
    rows = pl.concat(map(_rows, runs))
    with_controls = (
        name for name in rows.select(pl.col(pl.String)).columns if rows[name].str.contains(CONTROL).any()
    )
    rows = rows.with_columns(rows[name].map_elements(printable, pl.String) for name in with_controls)
    return rows.with_columns(
        pl.col(pl.String).str.replace(_FORMULA_START, "'$1").replace("", None)
    ).write_csv()


def _rows(run: ScoredRun) -> pl.DataFrame:
    setup = run.setup
    about_run = {
        "run": setup.id,
        "run_status": run.status,
        "hook": setup.hook,
        "model": setup.model,
        "fault": setup.fault,
    }
    return run.calls_in_order.select(
        "id",
        *(pl.col(source).alias(name) for name, source in _CASE_COLUMNS.items()),
        *_RESULT_COLUMNS,
        *(pl.lit(value, pl.String).alias(name) for name, value in about_run.items()),
    )
