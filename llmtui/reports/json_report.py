"""Runs as JSON, with each result on a line of its own, so that a committed report has readable diffs."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from llmtui.core import clock
from llmtui.core.text import CONTROL
from llmtui.reports.comparison_data import changes_data
from llmtui.reports.seal_parts import refused_in
from llmtui.runs.analysis import breakdowns
from llmtui.runs.analysis.baseline import baseline_record
from llmtui.runs.analysis.cost import cost_of, usage_record
from llmtui.runs.analysis.drill import drill_of
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.analysis.tags import tag_scores
from llmtui.runs.analysis.warnings import warnings_for
from llmtui.runs.report_reading import setups
from llmtui.runs.report_reading.files import REPORT_SCHEMA_VERSION
from llmtui.runs.report_reading.results import further_columns
from llmtui.runs.result import RunResult, members, public_columns
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import coverage_of, latency_of, llm_use_of

_ROWS_AT_ONCE = 5_000
_JSON_ALREADY = ("tool_input", "expected_input", "rewritten_input")


def as_json(results: Sequence[RunResult]) -> str:
    # The pieces are joined only once, since each join copies a report that may be hundreds of megabytes.
    pieces = [f'{{"schema_version": {REPORT_SCHEMA_VERSION}, "runs": [\n']
    for result in results:
        figures = json.dumps(_run_data(result), indent=2).removesuffix("\n}")
        pieces += [figures, ',\n  "record": ', json.dumps(_record(result))]
        pieces += [',\n  "results": [', *_result_lines(result.run), "\n  ]\n}", ",\n"]
    return "".join([*pieces[:-1], "\n]}\n"])


def _run_data(result: RunResult) -> dict[str, Any]:
    run = result.run
    setup, drill = run.setup, drill_of(run)
    unlabelled = breakdowns.unlabelled_answers(run)
    return {
        "id": setup.id,
        "status": run.status,
        "passed": result.passed,
        "breaches": result.breaches,
        **setups.top_setup(setup),
        "thresholds": {key: getattr(setup, key) for key in setups.THRESHOLD_KEYS},
        "started_at": clock.iso(setup.started_at),
        "planned_calls": setup.planned_calls,
        "summary": run.summary.as_data(),
        "original_summary": run.original.summary.as_data() if run.original else None,
        "latency": latency_of(run.calls)._asdict(),
        "llm": llm_use_of(run.calls)._asdict() | cost_of(run).as_json() | {"blind_spot": setup.blind_spot},
        "coverage": coverage_of(run.calls),
        "refused": refused_in(run.calls),
        "tags": [score._asdict() for score in tag_scores(run)],
        "prompts_by_cause": [
            {
                "cause": cause.wording,
                "kind": cause.kind,
                "prompts": cause.prompts,
                "cases": len(cause.case_ids),
            }
            for cause in prompt_causes(run)
        ],
        "unlabelled": {"total": sum(unlabelled.values()), "got": unlabelled},
        "mutations": {kind: part.as_data() for kind, part in breakdowns.mutation_summaries(run).items()},
        "decided_by": {who: part.as_data() for who, part in breakdowns.decider_summaries(run).items()},
        "unstable": breakdowns.unstable_cases(run),
        "handlers": breakdowns.handler_firings(run),
        "mode": setup.starting_mode,
        "settings": {key: getattr(setup, key) for key in setups.SETTINGS_KEYS}
        if setup.tests_settings
        else None,
        "drill": drill._asdict() if drill else None,
        "baseline": changes_data(result.comparison) if result.comparison else None,
        "warnings": warnings_for(run),
    }


def _record(result: RunResult) -> dict[str, Any]:
    """Returns what else it takes to score the run again from its report."""
    run = result.run
    keys = public_columns(run.with_cases(run.calls.clear())).columns
    return {
        "setup": setups.further_setup(run.setup),
        "usage": usage_record(run),
        "columns": further_columns(run, keys),
        "baseline": result.comparison and baseline_record(result.comparison.earlier, run),
    }


def _result_lines(run: ScoredRun) -> Iterator[str]:
    """Yields the results as JSON text, which Polars writes many times faster than `json`.

    The inputs are JSON already, so they are spliced in.
    """
    line = pl.concat_str(
        pl.lit("\n    {"),
        members(pl.struct("id", "tool_name").struct.json_encode()),
        pl.lit(',"tool_input":'),
        pl.col("tool_input"),
        pl.lit(","),
        members(pl.struct(pl.exclude("id", "tool_name", *_JSON_ALREADY)).struct.json_encode()),
        pl.lit(',"expected_input":'),
        pl.col("expected_input").fill_null("null"),
        pl.lit(',"rewritten_input":'),
        pl.col("rewritten_input").fill_null("null"),
        pl.lit("}"),
    )
    for number, rows in enumerate(run.calls_in_order.iter_slices(_ROWS_AT_ONCE)):
        yield "," if number else ""
        lines = public_columns(rows).select(line.str.join(","))
        text: str = lines.item()
        # JSON allows some control characters unescaped, but a terminal would act on them.
        has_controls = lines.to_series().str.contains(CONTROL).item()
        yield re.sub(CONTROL, lambda found: f"\\u{ord(found[0]):04x}", text) if has_controls else text
