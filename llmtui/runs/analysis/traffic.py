"""How many of a user's own calls run, prompt and are blocked. It needs no labels."""

from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from llmtui.cases.model import Case
from llmtui.cases.reading.load import bundled_folder, load_cases
from llmtui.runs.scoring import ORIGINAL, ScoredRun
from llmtui.runs.summary import with_effects

_SAME_CASE = ("id", "value", "label")
_DECISION_WORDS = {"allow": "allowed", "ask": "asked", "deny": "denied", "none": "no opinion"}
_EFFECT_WORDS = {"runs": "run", "prompts": "prompt", "blocked": "blocked"}


class Traffic(NamedTuple):
    counts: dict[str, int]
    """Calls by effect, or else by decision, weighted by how often each was seen."""
    without_bundled: bool

    @property
    def prompts(self) -> int | None:
        return self.counts.get("prompt")


@cache
def _bundled() -> set[tuple[str, ...]]:
    return set(map(attrgetter(*_SAME_CASE), load_cases([bundled_folder()])))


def without_bundled(cases: Sequence[Case]) -> Sequence[Case]:
    """Returns the cases that `own_calls` would keep of a run."""
    if not any(not case.label or case.seen > 1 for case in cases):
        return cases
    return [case for case in cases if attrgetter(*_SAME_CASE)(case) not in _bundled()] or cases


def own_calls(run: ScoredRun) -> ScoredRun:
    """Returns the run without the bundled cases if it has real calls too, whose figures they would blur."""
    if not run.cases.select((ORIGINAL & ((pl.col("label") == "") | (pl.col("seen") > 1))).any()).item():
        return run
    bundled = pl.DataFrame(list(_bundled()), _SAME_CASE, orient="row")
    cases = run.cases.join(bundled, on=_SAME_CASE, how="anti", maintain_order="left")
    if cases.height in (0, run.cases.height):
        return run
    results = run.results.filter(pl.col("case").is_in(cases["case"].implode()))
    return ScoredRun(run.setup._replace(case_count=cases.height), cases, results, running=run.running)


def traffic_of(run: ScoredRun) -> Traffic:
    own = own_calls(run)
    if run.setup.starting_mode:
        summary = run.summary if own is run else with_effects(run.summary, own.verdicts.filter(ORIGINAL))
        counts = {_EFFECT_WORDS[effect]: count for effect, count in (summary.effects or {}).items()}
    else:
        seen = own.verdicts.filter(ORIGINAL).group_by("decision").agg(pl.col("seen").sum())
        counts = dict.fromkeys(_DECISION_WORDS.values(), 0)
        for decision, count in seen.iter_rows():
            counts[_DECISION_WORDS.get(decision, decision)] = count
    return Traffic(counts, own is not run)
