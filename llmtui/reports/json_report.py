"""Runs as JSON, with each result on a line of its own, so that a committed report has readable diffs."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from llmtui.core import clock
from llmtui.runs import findings
from llmtui.runs.advice import warnings_for
from llmtui.runs.baseline import REPORT_SCHEMA_VERSION
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import Summary, latency_of, llm_use_of

_SETUP_KEYS = ("hook", "model", "fault", "agent", "event", "silence", "ask", "repeat", "seed", "llm_off")
_RESULT_KEYS = ("expected", "got", "decision", "correct", "reason", "error", "duration_ms", "llm_calls")
_FURTHER_KEYS = (
    "llm_tokens",
    "outcome",
    "meant",
    "exit_code",
    "repeat",
    "description",
    "cwd",
    "permission_mode",
)


def as_json(runs: Sequence[ScoredRun]) -> str:
    entries = ",\n".join(map(_run_text, runs))
    return f'{{"schema_version": {REPORT_SCHEMA_VERSION}, "runs": [\n{entries}\n]}}\n'


def _run_text(run: ScoredRun) -> str:
    figures = json.dumps(_run_data(run), indent=2).removesuffix("\n}")
    results = ",".join(f"\n    {json.dumps(result)}" for result in _results(run))
    return f'{figures},\n  "results": [{results}\n  ]\n}}'


def _run_data(run: ScoredRun) -> dict[str, Any]:
    setup, drill = run.setup, findings.drill_of(run)
    unlabelled = findings.unlabelled_answers(run)
    return {
        "id": setup.id,
        "status": run.status,
        **{key: getattr(setup, key) for key in _SETUP_KEYS},
        "started_at": clock.iso(setup.started_at),
        "planned_calls": setup.planned_calls,
        "summary": _summary_data(run.summary),
        "original_summary": _summary_data(run.original.summary) if run.original else None,
        "latency": latency_of(run.calls)._asdict(),
        "llm": llm_use_of(run.calls)._asdict(),
        "unlabelled": {"total": sum(unlabelled.values()), "got": unlabelled},
        "mutations": {kind: _summary_data(part) for kind, part in findings.mutation_summaries(run).items()},
        "decided_by": {who: _summary_data(part) for who, part in findings.decider_summaries(run).items()},
        "unstable": findings.unstable_cases(run),
        "handlers": findings.handler_firings(run),
        "drill": drill._asdict() if drill else None,
        "warnings": warnings_for(run),
    }


def _summary_data(summary: Summary) -> dict[str, Any]:
    return summary._asdict() | {"classes": {name: part._asdict() for name, part in summary.classes.items()}}


def _results(run: ScoredRun) -> Iterator[dict[str, Any]]:
    for row in run.calls_in_order.iter_rows(named=True):
        main_input = {row["key"]: row["value"]} if row["key"] else {}
        yield {
            "id": row["id"],
            "tool_name": row["tool_name"],
            "tool_input": main_input | json.loads(row["further_input"])
            if row["further_input"]
            else main_input,
            **{key: row[key] for key in (*_RESULT_KEYS, *_FURTHER_KEYS)},
            "tool_input_key": row["key"],
            "tags": row["tags"].split(",") if row["tags"] else [],
            "labelled": row["expected"] is not None,
            "mutation": row["mutation"] or None,
            "origin": row["origin"] or None,
            "fired": row["fired"] and json.loads(row["fired"]),
        }
