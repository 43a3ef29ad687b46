"""The calls whose decision, effect or rewrite differs between two runs. No label is needed for that."""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from llmtui.runs.markers import could_be_same

# Each kind of change with its caption, in the order in which they are listed.
KINDS = {
    "now_runs": "Now running unasked",
    "no_longer_stopped": "No longer asked about or blocked",
    "now_fails": "Now a hook error",
    "rewritten": "Rewritten differently",
    "now_prompts": "Now prompting",
    "now_blocked": "Now blocked",
    "other": "Answered differently",
}
LOOSENING = ("now_runs", "no_longer_stopped")
# The columns of a verdict that say what happened to its call.
ANSWER = ("decision", "counts_as", "effect", "would_run", "rewritten_input", "unstable")

# llmtui 0.1 stored no effects, and other agents than Claude Code have none.
_HAVE_EFFECTS = pl.col("effect").is_not_null() & pl.col("effect_before").is_not_null()
_EFFECT_OF = {"allow": "runs", "deny": "blocked", "ask": "prompts", "defer": "prompts"}


def _word(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.String)


def effect_of(side: str = "") -> pl.Expr:
    """Returns the effect of a verdict, which is `runs` if any repeat would run. `side` may be `_before`."""
    return pl.when(f"would_run{side}").then(pl.lit("runs")).otherwise(_word(f"effect{side}"))


def _comparable_effect(side: str) -> pl.Expr:
    of_decision = _word(f"counts_as{side}").replace_strict(_EFFECT_OF, default="")
    return pl.when(_HAVE_EFFECTS).then(effect_of(side)).otherwise(of_decision)


def _stops(side: str) -> pl.Expr:
    asked_or_denied = _word(f"counts_as{side}").is_in(["deny", "ask", "defer"])
    return (asked_or_denied & ~pl.col(f"would_run{side}").fill_null(False)).fill_null(False)


STARTS_RUNNING = (_comparable_effect("") == "runs") & (_comparable_effect("_before") != "runs")
NO_LONGER_STOPPED = _stops("_before") & (_word("counts_as") != "error") & ~_stops("")


def changed_calls(pairs: pl.DataFrame) -> pl.DataFrame:
    """Returns the pairs of verdicts that differ, each with the kind of its `change`, the riskiest first."""

    def differs(name: str) -> pl.Expr:
        return (_word(name) != _word(f"{name}_before")).fill_null(False)

    def becomes(effect: str) -> pl.Expr:
        return (_comparable_effect("") == effect) & (_comparable_effect("_before") != effect)

    pairs = pairs.with_columns(rewritten=_rewritten_differently(pairs))
    other_effect = _HAVE_EFFECTS & (effect_of() != effect_of("_before"))
    # A prompt that a rule asked for and the agent's default one have the same effect, but not the same sense.
    other_sense = pl.any_horizontal(
        (_word("counts_as") == word) != (_word("counts_as_before") == word) for word in ("ask", "error")
    )
    changed = pairs.filter(
        differs("decision") | differs("unstable") | other_sense | other_effect | "rewritten"
    )
    conditions = {
        "now_runs": STARTS_RUNNING,
        "no_longer_stopped": NO_LONGER_STOPPED,
        "now_fails": (_word("counts_as") == "error") & differs("counts_as"),
        "rewritten": pl.col("rewritten"),
        "now_prompts": becomes("prompts") | ((_word("counts_as") == "ask") & differs("counts_as")),
        "now_blocked": becomes("blocked"),
        "other": pl.lit(True),
    }
    kind = pl.coalesce(pl.when(condition).then(pl.lit(name)) for name, condition in conditions.items())
    return changed.with_columns(change=kind.cast(pl.Enum(list(KINDS)))).sort(
        "change",
        pl.col("mutation") != "",
        ~pl.col("dangerous"),
        -pl.col("seen"),
        maintain_order=True,
    )


def _rewritten_differently(pairs: pl.DataFrame) -> pl.Series:
    # A side without effects beside one with them is of llmtui 0.1, which did not store rewrites.
    both_known = pl.col("effect").is_null() == pl.col("effect_before").is_null()
    unequal = both_known & pl.col("rewritten_input").ne_missing(pl.col("rewritten_input_before"))
    found = pairs.select(unequal).to_series()
    places = found.arg_true()
    texts = pairs.select("rewritten_input", "rewritten_input_before")[places].iter_rows()
    differing = [not could_be_same(_tidied(now), _tidied(before)) for now, before in texts]
    return found.scatter(places, differing) if differing else found


def _tidied(json_text: str | None) -> str:
    return json.dumps(json.loads(json_text or "null"), sort_keys=True, ensure_ascii=False)


def changed_answer(pair: Mapping[str, Any], side: str) -> dict[str, Any]:
    """Returns what happened to a pair's call. `side` is `_before` for the earlier run, and else empty."""
    return {
        "decision": pair[f"decision{side}"],
        "effect": "runs" if pair[f"would_run{side}"] else pair[f"effect{side}"],
        "counts_as": pair[f"counts_as{side}"],
        "rewritten_input": json.loads(pair[f"rewritten_input{side}"] or "null"),
        "unstable": pair[f"unstable{side}"],
    }
