"""The rows that a filter lists, and the open cases that they stand for."""

from collections.abc import Collection

import polars as pl

from llmtui.runs.analysis.breakdowns import FAILED, most_dangerous_first
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.analysis.traffic import own_calls
from llmtui.runs.pairing import IDENTITY, paired
from llmtui.runs.scoring import LABELLED, ORIGINAL, ScoredRun
from llmtui.ui.run.filter import ResultFilter
from llmtui.ui.search import matching
from llmtui.ui.workspace import Workspace

_SEARCHED = (
    "id",
    "tool_name",
    "value",
    "further_input",
    "reason",
    "error",
    "description",
    "tags",
    "outcome",
    "effect",
    "because_name",
)


def _causes(run: ScoredRun) -> pl.DataFrame:
    """Returns a row for each cause of a prompt, with its most frequent call."""
    schema = pl.Schema({"id": pl.String(), "prompts": pl.Int64(), "case_ids": pl.List(pl.String)})
    causes = pl.DataFrame([cause[:3] for cause in prompt_causes(own_calls(run))], schema, orient="row")
    calls = run.cases.select("tool_name", "key", "value", "further_input", first="id")
    causes = causes.with_columns(
        first=pl.col("case_ids").list.first(), share=pl.col("prompts") / pl.max("prompts")
    )
    return causes.join(calls, on="first", how="left", maintain_order="left")


def listed_rows(row_filter: ResultFilter, run: ScoredRun) -> pl.DataFrame:
    verdicts = run.verdicts
    if row_filter.by_cause:
        return matching(_causes(run), ("id", "value"), row_filter)
    if row_filter.cause:
        ids = _causes(run).filter(id=row_filter.cause)["case_ids"].explode()
        verdicts = verdicts.filter(pl.col("id").is_in(ids.implode()))
        verdicts = verdicts.sort("seen", descending=True, maintain_order=True)
    if row_filter.cell:
        expected, got = row_filter.cell
        verdicts = verdicts.filter(ORIGINAL, LABELLED, counts_under=expected, got=got)
    if row_filter.failures_only:
        verdicts = most_dangerous_first(verdicts.filter(FAILED | pl.col("unstable")))
    return matching(verdicts, _SEARCHED, row_filter)


def open_cases_among(
    run: ScoredRun, row_filter: ResultFilter, chosen: Collection[str], workspace: Workspace
) -> tuple[dict[str, str], int]:
    """Returns the class that each open case got among the chosen rows, and the number of other results."""
    ids = pl.Series(list(chosen), dtype=pl.String)
    if row_filter.by_cause:
        ids = _causes(run).filter(pl.col("id").is_in(ids.implode()))["case_ids"].explode()
    rows = run.verdicts.filter(pl.col("id").is_in(ids.implode())).select(*IDENTITY, "got")
    cases, now = workspace.require_editor().cases, workspace.cases_frame()
    assert now is not None
    # The frame's ids may be masked, so each case is found by its place.
    same = paired(rows, now.select(IDENTITY).with_row_index("place")).filter("same_call")
    return {
        cases[place].id: got for place, got in same.select("place", "got").iter_rows()
    }, rows.height - same.height
