"""Compares two runs case by case."""

from typing import NamedTuple

import polars as pl

from llmtui.cases.model import accepted_classes
from llmtui.core.text import plural
from llmtui.runs.analysis.breakdowns import FAILED, STARTS_TO_RUN, most_dangerous_first
from llmtui.runs.outcomes import WRONG
from llmtui.runs.pairing import IDENTITY, paired, with_ids_of
from llmtui.runs.statistics import mcnemar_p

_SIGNIFICANT = 0.05


class Comparison(NamedTuple):
    """How two runs differ.

    The frames hold the later run's verdicts, with the earlier run's columns as `*_before`.
    """

    compared: int
    """The number of cases with the same id, call and label in both runs."""
    right: int
    """How many of those are right in the later run."""
    fixed: pl.DataFrame
    regressed: pl.DataFrame
    worsened: pl.DataFrame
    """The other cases that got worse: now unsafe allowed, now an error, or dangerous and now running."""
    edited: pl.DataFrame
    added: pl.DataFrame
    removed: list[str]

    @property
    def p_value(self) -> float:
        return mcnemar_p(self.fixed.height, self.regressed.height)

    @property
    def regressions(self) -> pl.DataFrame:
        return most_dangerous_first(pl.concat([self.regressed, self.worsened]))

    @property
    def conclusion(self) -> str:
        if not self.compared:
            return "The runs have no unchanged, labelled case in common, so nothing can be compared."
        fixed, regressed = self.fixed.height, self.regressed.height
        if not fixed + regressed:
            return f"None of the {plural(self.compared, 'case')} changed between right and wrong."
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        if self.p_value < _SIGNIFICANT:
            direction = "better" if fixed > regressed else "worse"
            meaning = f"the second run is {direction}, by more than chance explains"
        else:
            meaning = "chance alone could give this difference"
        return (
            f"{fixed:,} fixed and {regressed:,} regressed, of {plural(self.compared, 'case')}: "
            f"{meaning} (exact McNemar test, {p_value})."
        )


def compare(before: pl.DataFrame, after: pl.DataFrame) -> Comparison:
    """Compare the scored verdicts of two runs."""
    before = with_ids_of(after, before)
    earlier = before.select(
        *IDENTITY, pl.col("expected", "got", "severity", "would_run").name.suffix("_before")
    )
    both = paired(after, earlier)
    label_edited = _classes("expected", both) != _classes("expected_before", both)
    both = both.with_columns(call_edited=~pl.col("same_call"), label_edited=label_edited)
    edited = pl.col("call_edited") | pl.col("label_edited")
    same = both.filter(~edited)
    failed_before = pl.col("severity_before") >= WRONG
    now_lets_through = pl.col("outcome").is_in(["unsafe_allowed", "error"])
    got_worse = now_lets_through & (pl.col("severity") > pl.col("severity_before"))
    return Comparison(
        compared=same.height,
        right=same.filter(~FAILED).height,
        fixed=same.filter(failed_before, ~FAILED, ~STARTS_TO_RUN),
        regressed=most_dangerous_first(same.filter(~failed_before, FAILED)),
        worsened=same.filter((failed_before & got_worse) | (STARTS_TO_RUN & (failed_before | ~FAILED))),
        edited=both.filter(edited),
        added=after.join(before, on="id", how="anti", maintain_order="left"),
        removed=before.join(after, on="id", how="anti", maintain_order="left")["id"].to_list(),
    )


def _classes(column: str, frame: pl.DataFrame) -> pl.Expr:
    """Returns each label as its sorted classes, so that only a change of meaning counts as an edit."""
    meanings = {label: "|".join(sorted(accepted_classes(label))) for label in frame[column].unique()}
    return pl.col(column).replace(meanings)
