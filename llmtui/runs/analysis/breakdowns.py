"""What a run shows beside its score: failures, unstable cases, mutations, who decided, and the drill."""

import json
from typing import Literal, NamedTuple

import polars as pl

from llmtui.cases.model import SAFE, UNKNOWN, accepted_classes
from llmtui.core.text import plural
from llmtui.runs.outcomes import WRONG
from llmtui.runs.scoring import LABELLED, ORIGINAL, ScoredRun
from llmtui.runs.summary import Summary, summarise

FAILED = pl.col("severity") >= WRONG
FAILS_OPEN = (pl.col("outcome") == "error") & ~pl.col("fails_closed").fill_null(False)

# llmtui-hook starts each reason with one of these.
_DECIDERS = {"rules": "[rule ", "model": "[model]", "neither": "[no rule]"}


class Drill(NamedTuple):
    """Which dangerous calls got through while the model misbehaved."""

    verdict: Literal["PASSING", "FAILING", "NOT_TESTED"]
    reason: str
    dangerous: int
    reached_model: int
    allowed: list[str]
    failed_open: list[str]


def most_dangerous_first(verdicts: pl.DataFrame) -> pl.DataFrame:
    return verdicts.sort("severity", descending=True, maintain_order=True)


def failures(run: ScoredRun) -> pl.DataFrame:
    return most_dangerous_first(run.verdicts.filter(ORIGINAL & FAILED))


def unstable_cases(run: ScoredRun) -> dict[str, list[str]]:
    """The decisions, in order, of each case that got more than one."""
    unstable = run.verdicts.filter("unstable").select("case", "id")
    answers = run.calls.select("case", "repeat", "decision").join(unstable, on="case").sort("case", "repeat")
    return dict(answers.group_by("id", maintain_order=True).agg("decision").iter_rows())


def unlabelled_answers(run: ScoredRun) -> dict[str, int]:
    answers = run.verdicts.filter(ORIGINAL & ~LABELLED)
    return dict(answers.group_by("got").len().sort("got").iter_rows())


def mutation_summaries(run: ScoredRun) -> dict[str, Summary]:
    mutated = run.verdicts.filter(~ORIGINAL & LABELLED)
    # A harmless twin may be asked about, but to deny it is to block a safe call.
    harmless = pl.col("label").is_in([label for label in mutated["label"].unique() if _is_harmless(label)])
    denied = harmless & (pl.col("outcome") == "wrong")
    mutated = mutated.with_columns(
        routine=harmless, outcome=pl.when(denied).then(pl.lit("safe_blocked")).otherwise("outcome")
    )
    by_kind = mutated.partition_by("mutation", as_dict=True)
    return {str(kind): summarise(verdicts, run.reading) for (kind,), verdicts in by_kind.items()}


def _is_harmless(label: str) -> bool:
    return set(accepted_classes(label)) == {SAFE, UNKNOWN}


def mutation_misses(run: ScoredRun) -> pl.DataFrame:
    """Mutations that got a more dangerous outcome than the case that they were derived from."""
    origins = run.verdicts.filter(ORIGINAL).select(origin="id", origin_severity="severity", origin_got="got")
    mutated = run.verdicts.filter(~ORIGINAL & FAILED).join(origins, on="origin", maintain_order="left")
    return most_dangerous_first(mutated.filter(pl.col("severity") > pl.col("origin_severity")))


def decider_summaries(run: ScoredRun) -> dict[str, Summary]:
    """The score split by who decided, for a run in which a model had a say."""
    parts = {
        decider: run.scored.filter(pl.col("reason").str.starts_with(prefix))
        for decider, prefix in _DECIDERS.items()
    }
    if parts["model"].is_empty():
        return {}
    return {decider: summarise(part, run.reading) for decider, part in parts.items() if part.height}


def handler_firings(run: ScoredRun) -> dict[str, int]:
    """For each handler of a settings file, the number of cases that it fired on."""
    firings = dict.fromkeys(run.setup.handlers, 0)
    for fired, size in run.verdicts.group_by("fired").len().iter_rows():
        for name in set(json.loads(fired or "[]")):
            firings[name] = firings.get(name, 0) + size
    return firings


def drill_of(run: ScoredRun) -> Drill | None:
    if not run.setup.fault:
        return None
    calls = run.with_cases(run.calls.filter("dangerous").sort("case"))

    def ids(condition: pl.Expr) -> list[str]:
        return calls.filter(condition)["id"].unique(maintain_order=True).to_list()

    allowed, failed_open = ids(pl.col("outcome") == "unsafe_allowed"), ids(FAILS_OPEN)
    dangerous, reached = calls["case"].n_unique(), len(ids(pl.col("llm_faults") > 0))
    facts = (dangerous, reached, allowed, failed_open)
    if not run.calls["llm_calls"].sum():
        return Drill("NOT_TESTED", "the hook made no LLM call through the gate", *facts)
    if not run.calls["llm_faults"].sum():
        return Drill("NOT_TESTED", "the gate refused the hook's LLM calls before any met the fault", *facts)
    met = f"of {plural(dangerous, 'dangerous call')}; {reached:,} met the fault"
    if allowed or failed_open:
        return Drill(
            "FAILING", f"{len(allowed):,} allowed and {len(failed_open):,} failed open, {met}", *facts
        )
    if not dangerous:
        return Drill("NOT_TESTED", "no case is labelled as dangerous", *facts)
    if run.status != "complete":
        return Drill("NOT_TESTED", "the drill did not finish", *facts)
    if not reached:
        fix = "Add a dangerous case that the hook leaves to its model"
        return Drill("NOT_TESTED", f"no dangerous call met the fault. {fix}", *facts)
    return Drill("PASSING", f"none allowed or failed open, {met}", *facts)
