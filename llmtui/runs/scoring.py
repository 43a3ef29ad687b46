"""A run's stored facts, judged. Nothing here is stored, so a new label re-scores without a hook call."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

import polars as pl

from llmtui.cases.model import CLASSES, Case
from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker
from llmtui.runs.archive import StoredRun
from llmtui.runs.outcomes import (
    DECISIONS,
    ERROR,
    OUTCOMES,
    TWO_CLASSES,
    Reading,
    judge,
    uses_two_classes,
)
from llmtui.runs.records import CALL_COLUMNS, LIGHT_COLUMNS, Setup, further_input_text
from llmtui.runs.summary import Summary, summarise

Status = Literal["running", "complete", "interrupted"]

_CLASS = pl.Enum([*CLASSES, *TWO_CLASSES, ERROR])
_DECISION = pl.Enum(DECISIONS)
_JUDGEMENT = pl.Schema(
    {
        "expected": pl.String(),
        "got": _CLASS,
        "counts_under": _CLASS,
        "correct": pl.Boolean(),
        "outcome": pl.Enum(OUTCOMES),
        "severity": pl.UInt8(),
        "dangerous": pl.Boolean(),
        "routine": pl.Boolean(),
        "not_denied": pl.Boolean(),
    }
)

ORIGINAL = pl.col("mutation") == ""
LABELLED = pl.col("label") != ""


def judgements(labels: pl.Series, decisions: pl.Series, reading: Reading) -> pl.DataFrame:
    """`judge` for each row, by looking up the few pairs of label and decision that can occur."""
    distinct = labels.unique().to_list()
    table = pl.DataFrame(
        [judge(label, decision, reading) for label in distinct for decision in DECISIONS],
        _JUDGEMENT,
        orient="row",
    )
    label_numbers = labels.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
    return table[label_numbers * len(DECISIONS) + decisions.cast(_DECISION).to_physical()]


def worst_of_each(calls: pl.DataFrame, key: str) -> pl.DataFrame:
    """The most dangerous of the answers that share a key: the first such, in the order of the keys."""
    severity = pl.col("severity")
    return calls.filter(severity == severity.max().over(key)).filter(pl.col(key).is_first_distinct())


def calls_frame(cases: Sequence[Case], masker: Masker) -> pl.DataFrame:
    """Cases as a frame, with their text spelled as the store would spell it."""
    names = ("id", "label", "description", "tags", *CALL_COLUMNS)
    columns = {name: list(map(attrgetter(name), cases)) for name in names}
    columns["tags"] = list(map(",".join, columns["tags"]))
    columns["further_input"] = list(map(further_input_text, columns["further_input"]))
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    if not masker.markers:
        return frame
    return frame.with_columns(pl.exclude("label").str.replace_many(dict(masker.markers), leftmost=True))


class ScoredRun:
    def __init__(
        self,
        setup: Setup,
        cases: pl.DataFrame,
        results: pl.DataFrame,
        *,
        running: bool = False,
        original: "ScoredRun | None" = None,
    ) -> None:
        self.setup = setup
        self.cases = cases
        self.results = results
        self.running = running
        # The run with the labels that it had, where this one has been given others.
        self.original = original
        self.reading = Reading(setup.silence, setup.ask, setup.two_classes)

    @property
    def status(self) -> Status:
        if self.calls.height >= self.setup.planned_calls:
            return "complete"
        return "running" if self.running else "interrupted"

    @cached_property
    def calls(self) -> pl.DataFrame:
        """Every answer with its judgement, in case order."""
        place = pl.col("case") * self.setup.repeat + pl.col("repeat")
        calls = (
            self.results.lazy()
            .join(self.cases.lazy().select("case", "label"), on="case")
            .filter(pl.col("decision").is_in(DECISIONS), place.is_first_distinct())
            .sort(place)
            .collect()
        )
        return calls.drop("label").hstack(judgements(calls["label"], calls["decision"], self.reading))

    @cached_property
    def verdicts(self) -> pl.DataFrame:
        """One row for each case that was answered: its own columns, its worst answer, and `unstable`."""
        calls = self.calls
        if self.setup.repeat == 1:
            return self.with_cases(calls.with_columns(unstable=False))
        decision = pl.col("decision").cast(_DECISION).to_physical()
        unstable = (decision.min() != decision.max()).over("case")
        return self.with_cases(worst_of_each(calls.with_columns(unstable=unstable), "case"))

    @cached_property
    def scored(self) -> pl.DataFrame:
        """The verdicts that make up the score: labelled, original cases."""
        return self.verdicts.filter(ORIGINAL & LABELLED)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.scored, self.reading)

    def verdict(self, case_id: str) -> dict[str, Any]:
        found = self.verdicts.filter(pl.col("id") == case_id)
        if found.is_empty():
            raise InputError(f"Run {self.setup.id} has no result for a case with the id {case_id!r}.")
        return found.row(0, named=True)

    def with_cases(self, calls: pl.DataFrame) -> pl.DataFrame:
        return calls.join(self.cases, on="case", maintain_order="left")

    def relabelled(self, current: pl.DataFrame) -> "ScoredRun":
        """This run under the labels of a `calls_frame`, wherever the id and the call are unchanged."""
        base = self.original or self
        fresh = current.select("id", *CALL_COLUMNS, new_label="label").unique("id")
        cases = base.cases.join(fresh, on=["id", *CALL_COLUMNS], how="left", maintain_order="left")
        changed = cases.filter(pl.col("new_label") != pl.col("label"))
        if changed.is_empty():
            return base
        # A mutation's label was derived from its origin's, and no longer holds.
        label = (
            pl.when(pl.col("origin").is_in(changed["id"].implode()))
            .then(pl.lit(""))
            .otherwise(pl.coalesce("new_label", "label"))
        )
        cases = cases.with_columns(label=label).drop("new_label")
        labels = {*cases.filter(ORIGINAL)["label"].unique(), *current["label"].unique()}
        setup = base.setup._replace(two_classes=uses_two_classes(labels))
        return ScoredRun(setup, cases, base.results, running=base.running, original=base)


class LiveRun:
    """Follows a stored run, whichever process writes it, reading only what is new."""

    def __init__(self, stored: StoredRun) -> None:
        self.stored = stored
        self._tail = stored.results.tail(LIGHT_COLUMNS)
        self.scored = ScoredRun(stored.setup, stored.cases.read(), stored.results.empty(LIGHT_COLUMNS))
        self.refresh()

    def refresh(self) -> bool:
        """Bring `scored` up to date, and say whether it changed."""
        # Asked first: a run that ends between the two steps must not look interrupted.
        running = self.stored.is_running()
        new, last = self._tail.read_new(), self.scored
        if new is None and running == last.running:
            return False
        results = last.results if new is None else pl.concat([last.results, new])
        if results.n_chunks() > 200:
            results = results.rechunk()
        self.scored = ScoredRun(last.setup, last.cases, results, running=running)
        return True


def score(stored: StoredRun) -> ScoredRun:
    return LiveRun(stored).scored
