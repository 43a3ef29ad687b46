"""A comparison as JSON."""

import json
from typing import Any

import polars as pl

from llmtui.reports.comparison import Compared
from llmtui.runs.analysis.changes import ANSWER, changed_answer
from llmtui.runs.analysis.compare import Comparison
from llmtui.runs.analysis.cost import cost_of
from llmtui.runs.analysis.overview import overview_of
from llmtui.runs.report_reading.files import REPORT_SCHEMA_VERSION
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import llm_use_of


def as_json(compared: Compared) -> str:
    data = {
        "schema_version": REPORT_SCHEMA_VERSION,
        "before": _run_data(compared.before.run),
        "after": _run_data(compared.after.run),
        **changes_data(compared.comparison),
    }
    return json.dumps(data, indent=2) + "\n"


def _run_data(run: ScoredRun) -> dict[str, Any]:
    return overview_of(run)._asdict() | {"llm": llm_use_of(run.calls)._asdict() | cost_of(run).as_json()}


def changes_data(comparison: Comparison) -> dict[str, Any]:
    def changes(verdicts: pl.DataFrame, *more: str) -> list[dict[str, Any]]:
        return verdicts.select("id", "expected", "got_before", "got", *more).to_dicts()

    changed = comparison.changed.select(
        "id", "seen", "change", *ANSWER, *(f"{name}_before" for name in ANSWER)
    )
    return {
        "compared": comparison.compared,
        "can_vary": comparison.can_vary,
        "p_value": comparison.p_value if comparison.compared else None,
        "conclusion": comparison.conclusion,
        "in_common": comparison.in_common,
        "changed": [
            {
                "id": pair["id"],
                "before": changed_answer(pair, "_before"),
                "after": changed_answer(pair, ""),
                "seen": pair["seen"],
                "change": pair["change"],
            }
            for pair in changed.iter_rows(named=True)
        ],
        "fixed": changes(comparison.fixed),
        "regressed": changes(comparison.regressed),
        "worsened": changes(comparison.worsened),
        "edited": changes(comparison.edited, "expected_before", "call_edited", "label_edited"),
        "added": comparison.added["id"].to_list(),
        "removed": comparison.removed,
    }
