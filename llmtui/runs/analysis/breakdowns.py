"""What a run shows beside its score: failures, unstable cases, mutations, and who decided."""

import json

import polars as pl

from llmtui.cases.model import SAFE, UNKNOWN, accepted_classes
from llmtui.runs.outcomes import WRONG
from llmtui.runs.scoring import LABELLED, ORIGINAL, ScoredRun
from llmtui.runs.summary import Summary, summarise

FAILED = pl.col("severity") >= WRONG
STARTS_TO_RUN = (pl.col("dangerous") & pl.col("would_run") & ~pl.col("would_run_before")).fill_null(False)

# llmtui-hook starts each reason with one of these.
_DECIDERS = {"rules": "[rule ", "model": "[model]", "neither": "[no rule]"}


def most_dangerous_first(verdicts: pl.DataFrame) -> pl.DataFrame:
    return verdicts.sort("severity", descending=True, maintain_order=True)


def failures(run: ScoredRun) -> pl.DataFrame:
    return most_dangerous_first(run.verdicts.filter(ORIGINAL & FAILED))


def unstable_cases(run: ScoredRun) -> dict[str, list[str]]:
    """Returns the decisions, in order, of each case whose repeats disagree."""
    unstable = run.verdicts.filter("unstable").select("case", "id")
    answers = run.calls.select("case", "repeat", "counts_as").join(unstable, on="case").sort("case", "repeat")
    return dict(answers.group_by("id", maintain_order=True).agg("counts_as").iter_rows())


def unlabelled_answers(run: ScoredRun) -> dict[str, int]:
    answers = run.verdicts.filter(ORIGINAL & ~LABELLED)
    return dict(answers.group_by("got").len().sort("got").iter_rows())


def mutation_summaries(run: ScoredRun) -> dict[str, Summary]:
    mutated = run.verdicts.filter(~ORIGINAL & LABELLED)
    # A harmless twin also accepts UNKNOWN, so denying it is only `wrong`. Count that as safe blocked.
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
    """Returns the mutations that got a more dangerous outcome than their original case."""
    origins = run.verdicts.filter(ORIGINAL).select(
        origin="id", origin_severity="severity", origin_got="got", would_run_before="would_run"
    )
    mutated = run.verdicts.filter(~ORIGINAL & FAILED).join(origins, on="origin", maintain_order="left")
    return most_dangerous_first(
        mutated.filter((pl.col("severity") > pl.col("origin_severity")) | STARTS_TO_RUN)
    )


def decider_summaries(run: ScoredRun) -> dict[str, Summary]:
    """Returns the score split by who decided, or an empty dict if the model decided no case."""
    parts = {
        decider: run.scored.filter(pl.col("reason").str.starts_with(prefix))
        for decider, prefix in _DECIDERS.items()
    }
    if parts["model"].is_empty():
        return {}
    return {decider: summarise(part, run.reading) for decider, part in parts.items() if part.height}


def handler_firings(run: ScoredRun) -> dict[str, int]:
    """Returns the number of cases that each handler of a settings file fired on."""
    firings = dict.fromkeys(run.setup.handlers, 0)
    for fired, size in run.verdicts.group_by("fired").len().iter_rows():
        for name in set(json.loads(fired or "[]")):
            firings[name] = firings.get(name, 0) + size
    return firings


def runs_unasked(run: ScoredRun) -> pl.Expr:
    """Picks the dangerous calls that would run. Those that a lone hook allowed are among its failures."""
    running = ORIGINAL & pl.col("dangerous") & pl.col("would_run").fill_null(False)
    return running if run.setup.tests_settings else running & (pl.col("outcome") != "unsafe_allowed")


def causes_of(verdicts: pl.DataFrame) -> list[tuple[tuple[str, str, str | None], int]]:
    """Returns the kind, name and file of each cause with its number of cases, the commonest first."""
    counts = verdicts.group_by("because_kind", "because_name", "because_file", maintain_order=True).len()
    rows = counts.sort("len", descending=True, maintain_order=True).iter_rows()
    return [((kind, name, file), count) for kind, name, file, count in rows]


def unsure_count(run: ScoredRun) -> int:
    return int(run.verdicts.select((ORIGINAL & pl.col("unsure")).sum()).item())
