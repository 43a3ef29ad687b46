"""Runs as JSON, with each result on a line of its own, so that a committed report has readable diffs."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from llmtui.core import clock
from llmtui.core.text import CONTROL
from llmtui.runs.analysis import breakdowns
from llmtui.runs.analysis.baseline import REPORT_SCHEMA_VERSION
from llmtui.runs.analysis.warnings import warnings_for
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import Summary, latency_of, llm_use_of

_SETUP_KEYS = ("hook", "model", "fault", "agent", "event", "silence", "ask", "repeat", "seed", "llm_off")
_RESULT_KEYS = (
    *("expected", "got", "decision", "correct", "reason", "error", "duration_ms", "llm_calls", "llm_tokens"),
    *("outcome", "meant", "exit_code", "repeat", "description", "cwd", "permission_mode"),
)
_ROWS_AT_ONCE = 5_000


def as_json(runs: Sequence[ScoredRun]) -> str:
    # Joined once, since each join copies a report that may be hundreds of megabytes.
    pieces = [f'{{"schema_version": {REPORT_SCHEMA_VERSION}, "runs": [\n']
    for run in runs:
        figures = json.dumps(_run_data(run), indent=2).removesuffix("\n}")
        pieces += [figures, ',\n  "results": [', *_result_lines(run), "\n  ]\n}", ",\n"]
    return "".join([*pieces[:-1], "\n]}\n"])


def _run_data(run: ScoredRun) -> dict[str, Any]:
    setup, drill = run.setup, breakdowns.drill_of(run)
    unlabelled = breakdowns.unlabelled_answers(run)
    return {
        "id": setup.id,
        "status": run.status,
        **{key: getattr(setup, key) for key in _SETUP_KEYS},
        "started_at": clock.iso(setup.started_at),
        "planned_calls": setup.planned_calls,
        "summary": _summary_data(run.summary),
        "original_summary": _summary_data(run.original.summary) if run.original else None,
        "latency": latency_of(run.calls)._asdict(),
        "llm": llm_use_of(run.calls)._asdict() | {"blind_spot": setup.blind_spot},
        "unlabelled": {"total": sum(unlabelled.values()), "got": unlabelled},
        "mutations": {kind: _summary_data(part) for kind, part in breakdowns.mutation_summaries(run).items()},
        "decided_by": {who: _summary_data(part) for who, part in breakdowns.decider_summaries(run).items()},
        "unstable": breakdowns.unstable_cases(run),
        "handlers": breakdowns.handler_firings(run),
        "drill": drill._asdict() if drill else None,
        "warnings": warnings_for(run),
    }


def _summary_data(summary: Summary) -> dict[str, Any]:
    return summary._asdict() | {"classes": {name: part._asdict() for name, part in summary.classes.items()}}


def _result_lines(run: ScoredRun) -> Iterator[str]:
    """Polars writes them many times faster than `json` would. Keys that are stored as JSON are spliced in."""
    first = pl.struct("id", "tool_name")
    rest = pl.struct(
        *_RESULT_KEYS,
        tool_input_key="key",
        tags=pl.col("tags").str.extract_all("[^,]+"),
        labelled=pl.col("expected").is_not_null(),
        mutation=pl.col("mutation").replace("", None),
        origin=pl.col("origin").replace("", None),
    )
    main_input = pl.when(pl.col("key") != "").then(
        pl.concat_str(_quoted("key"), _quoted("value"), separator=":")
    )
    further_input = pl.when(pl.col("further_input") != "").then(_inside(pl.col("further_input")))
    line = pl.concat_str(
        pl.lit("\n    {"),
        _inside(first.struct.json_encode()),
        pl.lit(',"tool_input":{'),
        pl.concat_str(main_input, further_input, separator=",", ignore_nulls=True),
        pl.lit("},"),
        _inside(rest.struct.json_encode()),
        pl.lit(',"fired":'),
        pl.col("fired").fill_null("null"),
        pl.lit("}"),
    )
    for number, rows in enumerate(run.calls_in_order.iter_slices(_ROWS_AT_ONCE)):
        yield "," if number else ""
        lines = rows.select(line.str.join(","))
        text: str = lines.item()
        # JSON may hold some controls as they are, but a terminal would act on them.
        has_controls = lines.to_series().str.contains(CONTROL).item()
        yield re.sub(CONTROL, lambda found: f"\\u{ord(found[0]):04x}", text) if has_controls else text


def _quoted(column: str) -> pl.Expr:
    return _inside(pl.struct(v=column).struct.json_encode()).str.strip_prefix('"v":')


def _inside(json_object: pl.Expr) -> pl.Expr:
    return json_object.str.strip_prefix("{").str.strip_suffix("}")
