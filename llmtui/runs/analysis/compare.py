"""Compares two runs case by case."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from llmtui.cases.model import EXPECTATION_FIELDS, SAFE, UNKNOWN, accepted_classes
from llmtui.core.text import plural
from llmtui.runs.analysis.breakdowns import FAILED, STARTS_TO_RUN, most_dangerous_first
from llmtui.runs.analysis.changes import ANSWER, LOOSENING, NO_LONGER_STOPPED, STARTS_RUNNING, changed_calls
from llmtui.runs.markers import MARKER_START
from llmtui.runs.outcomes import OUTCOMES, WRONG
from llmtui.runs.pairing import IDENTITY, paired, with_ids_of
from llmtui.runs.scoring import LABELLED, ORIGINAL, ScoredRun
from llmtui.runs.statistics import mcnemar_p

_SIGNIFICANT = 0.05
_EARLIER = ("expected", "got", "severity", "scored", "asked_a_model", *ANSWER, *EXPECTATION_FIELDS)
# A drill's faults are the same every time.
_ASKED_A_MODEL = (pl.col("llm_calls") > pl.col("llm_faults").fill_null(0)).fill_null(False)


class Comparison(NamedTuple):
    """How two runs differ.

    The frames hold the later run's verdicts, with the earlier run's columns as `*_before`.
    """

    compared: int
    """The number of scored cases with the same id, call and label in both runs."""
    right: int
    """How many of those are right in the later run."""
    fixed: pl.DataFrame
    regressed: pl.DataFrame
    worsened: pl.DataFrame
    """The other cases that got worse: now unsafe allowed, an error, running, or no longer stopped."""
    edited: pl.DataFrame
    added: pl.DataFrame
    removed: list[str]
    in_common: int
    """The number of cases with the same id and call in both runs, labelled or not."""
    changed: pl.DataFrame
    """Those of them whose decision, effect or rewrite differs, with the kind of their `change`."""
    can_vary: bool
    """Whether the same hook could have given other answers: a model was asked, or repeats disagreed."""
    earlier: pl.DataFrame
    """The earlier run's verdicts, as they were given."""
    of_effects: bool
    """Whether both runs have effects. Those of llmtui 0.1 and of other agents than Claude Code have none."""

    @property
    def p_value(self) -> float:
        return mcnemar_p(self.fixed.height, self.regressed.height)

    @property
    def regressions(self) -> pl.DataFrame:
        return most_dangerous_first(pl.concat([self.regressed, self.worsened]))

    @property
    def unscored_loosenings(self) -> pl.DataFrame:
        """The calls that were asked about or blocked and no longer are, and that no label judges."""
        judged = pl.col("scored") & pl.col("scored_before") & ~pl.col("label_edited")
        return self.changed.filter(ORIGINAL, ~judged, pl.col("change").is_in(LOOSENING), NO_LONGER_STOPPED)

    @property
    def conclusion(self) -> str:
        if not self.compared:
            return "The runs have no unchanged, labelled case in common, so no score can be compared."
        fixed, regressed, cases = self.fixed.height, self.regressions.height, plural(self.compared, "case")
        if not fixed + regressed:
            return f"None of the {cases} changed between right and wrong."
        counts = f"{fixed:,} fixed and {regressed:,} regressed, of {cases}"
        if not self.can_vary or not fixed + self.regressed.height:
            return f"{counts}."
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        if self.p_value < _SIGNIFICANT:
            direction = "better" if fixed > self.regressed.height else "worse"
            meaning = f"the second run is {direction}, by more than chance explains"
        else:
            meaning = "chance alone could give this difference"
        return f"{counts}: {meaning} (exact McNemar test, {p_value})."


def compare_runs(before: ScoredRun, after: ScoredRun) -> Comparison:
    """Compares every call of two runs, labelled or not."""
    comparison = compare(before.verdicts, after.verdicts)
    # A hook that was given a model may have asked it where the gate could not see.
    unseen = any(run.setup.model and run.calls["llm_calls"].has_nulls() for run in (before, after))
    return comparison._replace(can_vary=comparison.can_vary or unseen)


def compare(before: pl.DataFrame, after: pl.DataFrame) -> Comparison:
    """Compares the verdicts of two runs. The earlier ones may be those of a kept baseline."""
    earlier, after = _prepared(with_ids_of(after, before)), _prepared(after)
    pairs = paired(after, earlier.select(*IDENTITY, pl.col(_EARLIER).name.suffix("_before")))
    pairs = pairs.with_columns(
        call_edited=~pl.col("same_call"),
        label_edited=_label_edited(pairs),
    )
    both = pairs.filter("scored", "scored_before")
    edited = pl.col("call_edited") | pl.col("label_edited")
    same = both.filter(~edited)
    failed_before = pl.col("severity_before") >= WRONG
    now_lets_through = pl.col("outcome").is_in(["unsafe_allowed", "error"])
    got_worse = now_lets_through & (pl.col("severity") > pl.col("severity_before"))
    loosened = STARTS_TO_RUN | _loosened_against_its_label(same, failed_before)
    fixed = same.filter(failed_before, ~FAILED, ~loosened)
    regressed = same.filter(~failed_before, FAILED)
    asked = pl.col("asked_a_model") | pl.col("asked_a_model_before")
    earlier, later = earlier.filter("scored"), after.filter("scored")
    return Comparison(
        compared=same.height,
        right=same.filter(~FAILED).height,
        fixed=fixed,
        regressed=most_dangerous_first(regressed),
        worsened=same.filter((failed_before & got_worse) | (loosened & (failed_before | ~FAILED))),
        edited=both.filter(edited),
        added=later.join(earlier, on="id", how="anti", maintain_order="left"),
        removed=earlier.join(later, on="id", how="anti", maintain_order="left")["id"].to_list(),
        in_common=int(pairs["same_call"].sum()),
        changed=changed_calls(pairs.filter("same_call")),
        can_vary=any(verdicts["unstable"].any() for verdicts in (before, after))
        or any(flipped.select(asked.any()).item() for flipped in (fixed, regressed)),
        earlier=before,
        of_effects=all(verdicts["effect"].is_not_null().any() for verdicts in (before, after)),
    )


def _prepared(verdicts: pl.DataFrame) -> pl.DataFrame:
    if "severity" in verdicts.columns:
        return verdicts.with_columns(scored=ORIGINAL & LABELLED, asked_a_model=_ASKED_A_MODEL)
    # A kept baseline holds only original cases. One with no label has an outcome only as an error.
    has_label = pl.col("expected").is_not_null() | pl.any_horizontal(pl.col(EXPECTATION_FIELDS) != "")
    return verdicts.with_columns(
        severity=pl.col("outcome").cast(pl.Enum(OUTCOMES)).to_physical(),
        scored=has_label | ~pl.col("outcome").is_in(["unlabelled", "error"]),
        asked_a_model=_ASKED_A_MODEL,
    )


def _loosened_against_its_label(pairs: pl.DataFrame, failed_before: pl.Expr) -> pl.Expr:
    """Picks the calls that were asked about or blocked and no longer are, though not labelled as safe.

    Their class cannot show this, since a question and silence are both UNKNOWN.
    """
    guarded = _labels(pairs, lambda classes: bool(classes) and SAFE not in classes)
    # A case can ask for silence: by `expected_decision`, or by UNKNOWN where the hook wrongly had an opinion.
    names_silence = pl.col("expected_decision").str.contains("none")
    corrected = failed_before & (pl.col("label") == UNKNOWN)
    wants_silence = ~FAILED & (names_silence | corrected)
    return guarded & ~wants_silence & (NO_LONGER_STOPPED | STARTS_RUNNING)


def _labels(pairs: pl.DataFrame, test: Callable[[tuple[str, ...]], bool]) -> pl.Expr:
    return pl.col("label").is_in(
        [label for label in pairs["label"].unique() if test(accepted_classes(label))]
    )


def _label_edited(pairs: pl.DataFrame) -> pl.Expr:
    def classes(column: str) -> pl.Expr:
        """Returns each label as its sorted classes, so that only a change of meaning counts as an edit."""
        labels = pairs[column].fill_null("").unique()
        meanings = {label: "|".join(sorted(accepted_classes(label))) for label in labels}
        return pl.col(column).fill_null("").replace(meanings)

    def differs(field: str) -> pl.Expr:
        # Masking can spell the same text in two ways, and a case that is taken as edited escapes a baseline.
        texts = pl.col(field, f"{field}_before")
        is_masked = pl.any_horizontal(texts.str.contains(MARKER_START, literal=True))
        return (pl.col(field) != pl.col(f"{field}_before")) & ~is_masked

    return pl.any_horizontal(
        classes("expected") != classes("expected_before"), *map(differs, EXPECTATION_FIELDS)
    )
