"""Why a run's calls would prompt."""

from typing import NamedTuple

import polars as pl

from llmtui.agents.effects import Cause, CauseKind, prompt_wording
from llmtui.runs.scoring import ORIGINAL, ScoredRun


class PromptCause(NamedTuple):
    wording: str
    """One printable line, such as `no rule allows npm test`."""
    prompts: int
    """Weighted by how often each call was seen."""
    case_ids: list[str]
    """The most frequent call first."""
    kind: CauseKind


def prompt_causes(run: ScoredRun) -> list[PromptCause]:
    """Returns the causes, most frequent first. Each call has one, so they add up to the run's prompts."""
    prompting = run.verdicts.filter(ORIGINAL, pl.col("effect") == "prompts", ~pl.col("would_run"))
    groups = (
        prompting.sort("seen", descending=True, maintain_order=True)
        .group_by("because_kind", "because_name", "because_file", maintain_order=True)
        .agg(pl.col("seen").sum(), "id")
        .sort("seen", descending=True, maintain_order=True)
    )
    return [
        PromptCause(prompt_wording(Cause(kind, name, file)), prompts, ids, kind)
        for kind, name, file, prompts, ids in groups.iter_rows()
    ]
