"""Runs as CSV: a row for each call, a column for each fact, and no cell that a spreadsheet would run."""

from collections.abc import Iterable, Sequence

import polars as pl

from llmtui.cases.model import COLUMNS, FURTHER_FIELDS, INPUT_FIELDS
from llmtui.core.text import CONTROL, printable
from llmtui.runs.records import EffectRecord
from llmtui.runs.result import RunResult

_FORMULA_SIGN = r"[=+\-@＝＋－＠]"
_FORMULA_START = rf"^(\s*{_FORMULA_SIGN}|[\t\r])"
# A spreadsheet that splits at another separator ignores our quotes, so a cell can start inside the text.
_FORMULA_INSIDE = rf'([;|\t\r\n][\s"]*)({_FORMULA_SIGN})'

_RESULT_COLUMNS = (
    "expected",
    "got",
    "decision",
    "correct",
    "outcome",
    "reason",
    "error",
    "meant",
    "exit_code",
    "duration_ms",
    "llm_calls",
    "llm_tokens",
    "repeat",
    "mutation",
    "origin",
    "fired",
    "description",
    "tags",
)


def as_csv(results: Sequence[RunResult]) -> str:
    rows = pl.concat(map(_rows, results))
    with_controls = (
        name for name in rows.select(pl.col(pl.String)).columns if rows[name].str.contains(CONTROL).any()
    )
    rows = rows.with_columns(rows[name].map_elements(printable, pl.String) for name in with_controls)
    text = pl.col(pl.String).str.replace(_FORMULA_START, "'$1").str.replace_all(_FORMULA_INSIDE, "$1'$2")
    return rows.with_columns(text.replace("", None)).write_csv()


def _rows(result: RunResult) -> pl.DataFrame:
    run, setup = result.run, result.run.setup
    about_run = {
        "run": setup.id,
        "run_status": run.status,
        "hook": setup.hook,
        "model": setup.model,
        "fault": setup.fault,
        "run_passed": str(result.passed).lower(),
        "run_breaches": ". ".join(result.breaches),
    }
    return run.calls_in_order.select(
        *_case_columns(("id", "tool_name", *INPUT_FIELDS)),
        *_RESULT_COLUMNS,
        *(pl.lit(value, pl.String).alias(name) for name, value in about_run.items()),
        *_case_columns(field for field in FURTHER_FIELDS if field not in _RESULT_COLUMNS),
        *EffectRecord.__annotations__,
        "refused",
    )


def _case_columns(fields: Iterable[str]) -> list[pl.Expr]:
    return [pl.col(field).alias(COLUMNS[field].name) for field in fields]
