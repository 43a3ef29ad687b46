"""Scores a stored run. No score is stored, so a new label re-scores a run without calling its hook."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from operator import attrgetter
from typing import Literal

import polars as pl

from llmtui.agents.effects import EFFECTS
from llmtui.cases.model import CALL_FIELDS, CLASSES, COLUMNS, Case
from llmtui.core.errors import InputError, StoreError
from llmtui.core.secrets import Masker
from llmtui.runs.archive import StoredRun, read_cases
from llmtui.runs.markers import MARKER_START, call_fingerprint, could_be_same
from llmtui.runs.outcomes import (
    DECISIONS,
    ERROR,
    OUTCOMES,
    TWO_CLASSES,
    Reading,
    judge,
    own_words,
    uses_two_classes,
)
from llmtui.runs.pairing import IDENTITY, paired
from llmtui.runs.rechecking import rechecked
from llmtui.runs.records import CASES, LIGHT_COLUMNS, Setup
from llmtui.runs.rows import ResultRow, rows_of
from llmtui.runs.summary import Summary, summarise, with_effects
from llmtui.store.frames import schema_of

Status = Literal["running", "complete", "interrupted"]

_CLASS = pl.Enum([*CLASSES, *TWO_CLASSES, ERROR])
_DECISION = pl.Enum(DECISIONS)
_STRICTEST_FIRST = ("deny", "ask", "defer", "none", "error", "allow")
_LAXITY = pl.Series(map(_STRICTEST_FIRST.index, DECISIONS))
_ROWS, _REPEATS = 1 << 32, 1 << 16
_EFFECT = pl.Enum(EFFECTS)
_TEXTS = (
    "reason",
    "error",
    "unmet",
    "llm_usage",
    "fired",
    "refused",
    "because_kind",
    "because_name",
    "because_file",
    "rewritten_input",
)
_JUDGEMENT = pl.Schema(
    {
        "expected": pl.Categorical(),
        "got": _CLASS,
        "expected_word": pl.Categorical(),
        "got_word": pl.Categorical(),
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
# A case that has expectations is scored even without a label.
LABELLED = (pl.col("label") != "") | pl.col("as_expected").is_not_null()
# Release 0.1 stored only the decision, and scored that.
COUNTS_AS = pl.coalesce("counts_as", "decision")


def judgements(
    labels: pl.Series, decisions: pl.Series, reading: Reading, as_expected: pl.Series | None = None
) -> pl.DataFrame:
    """Returns the result of `judge` for each row, looked up among the few ways in which rows can differ."""
    kinds = _enum_of(labels)
    ways = product((None, False, True), kinds.categories, DECISIONS)
    table = pl.DataFrame([judge(label, decision, reading, met) for met, label, decision in ways], _JUDGEMENT)
    places = labels.cast(kinds).to_physical().cast(pl.UInt32)
    if as_expected is not None and as_expected.count():
        places += (as_expected.cast(pl.UInt32) + 1).fill_null(0) * len(kinds.categories)
    return table[places * len(DECISIONS) + decisions.cast(_DECISION).to_physical()]


def _enum_of(labels: pl.Series) -> pl.Enum:
    return labels.dtype if isinstance(labels.dtype, pl.Enum) else pl.Enum(labels.unique())


def worst_of_each(calls: pl.DataFrame) -> pl.DataFrame:
    """Returns the most dangerous answer for each case, in case order.

    Of equally dangerous answers it takes the most permissive, and of those the first repeat. `unstable` says
    whether a case's answers differ.
    """
    laxity = pl.lit(_LAXITY).gather(pl.col("counts_as").cast(_DECISION).to_physical())
    badness = (pl.col("severity").cast(pl.Int64) * len(DECISIONS) + laxity + 1) * _REPEATS - pl.col("repeat")
    # Packed into one number, these and the position take a single cheap pass, and no text is moved.
    rank = badness * _ROWS - pl.int_range(pl.len())
    decision = pl.col("counts_as").cast(_DECISION).to_physical().alias("decision")
    worst = (
        calls.select("case", decision, rank=rank)
        .group_by("case")
        .agg(pl.col("rank").max(), low=pl.col("decision").min(), high=pl.col("decision").max())
        .sort("case")
    )
    return calls[(-worst["rank"]) % _ROWS].with_columns(unstable=worst["low"] != worst["high"])


def compactor() -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Returns a function that shrinks one run's results, of which there can be millions.

    It uses narrow types, and keeps each text once.
    """
    once = pl.Categorical(pl.Categories.random())
    counts = pl.col("case", "repeat", "llm_calls", "llm_tokens").cast(pl.UInt32, strict=False)
    parts = pl.col("llm_failures", "llm_faults").clip(0, 0xFFFF).cast(pl.UInt16)
    decisions = [column.cast(_DECISION, strict=False) for column in (pl.col("decision", "meant"), COUNTS_AS)]
    effects = pl.col("effect").cast(_EFFECT, strict=False)
    exit_codes = pl.col("exit_code").cast(pl.Int16, strict=False)

    def compact(results: pl.DataFrame) -> pl.DataFrame:
        # Most of these columns are empty, and casting one would still visit each of its rows.
        texts = (
            (pl.col(name) if results[name].count() else pl.lit(None)).cast(once).alias(name)
            for name in _TEXTS
        )
        return results.with_columns(*texts, counts, parts, *decisions, effects, exit_codes)

    return compact


def calls_frame(cases: Sequence[Case], masker: Masker) -> pl.DataFrame:
    """Returns cases as a frame, with their text spelled and masked as it would be in the store."""
    schema, columns = schema_of(CASES), {}
    for field, column in COLUMNS.items():
        values = list(map(attrgetter(field), cases))
        # Most files leave most optional columns empty, and such a column needs no conversion.
        if values and not any(values):
            columns[field] = pl.repeat("", len(values), dtype=pl.String, eager=True)
        else:
            columns[field] = pl.Series(
                list(map(column.stored, values)) if column.stored else values, dtype=schema[field]
            )
    frame = pl.DataFrame(columns)
    frame = frame.with_columns(fingerprint=pl.lit(None, pl.String))
    if not masker.markers:
        return frame
    texts, objects = ([name for name in columns if CASES.columns[name] == kind] for kind in ("text", "json"))
    masked = frame.with_columns(
        pl.col(texts).str.replace_many(dict(masker.markers), leftmost=True),
        *(
            pl.col(name).replace({text: masker.mask_json(text) for text in set(columns[name]) if text})
            for name in objects
        ),
    )
    has_marker = pl.any_horizontal(pl.col(CALL_FIELDS).str.contains(MARKER_START, literal=True))
    places = masked.select(has_marker).to_series().arg_true()
    fingerprints = pl.Series(map(call_fingerprint, frame[places].iter_rows(named=True)), dtype=pl.String)
    return masked.with_columns(masked["fingerprint"].scatter(places, fingerprints))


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
        # If this run was relabelled, `original` is the same run with the labels that it was run with.
        self.original = original

    @cached_property
    def reading(self) -> Reading:
        # A mutation's label is llmtui's wording, not the user's.
        labels = self.cases.select("label", "mutation").filter(ORIGINAL)["label"].unique()
        return Reading(self.setup.silence, self.setup.ask, self.setup.two_classes, own_words(labels))

    @property
    def status(self) -> Status:
        if self.running:
            return "running"  # even with every case answered, since control calls may follow
        return "complete" if self.calls.height >= self.setup.planned_calls else "interrupted"

    @cached_property
    def calls(self) -> pl.DataFrame:
        """Every answer with its judgement, in the order of arrival."""
        results, labels = self.results, self.cases["label"].cast(_enum_of(self.cases["label"]))
        labels = results["case"].replace_strict(
            self.cases["case"], labels, default=None, return_dtype=labels.dtype
        )
        # Only a damaged store has a result twice, or without its case or its decision.
        place = results["case"] * self.setup.repeat + results["repeat"]
        if labels.has_nulls() or results["counts_as"].has_nulls() or place.n_unique() < len(place):
            sound = labels.is_not_null() & results["counts_as"].is_not_null() & place.is_first_distinct()
            results, labels = results.filter(sound), labels.filter(sound)
        return results.hstack(judgements(labels, results["counts_as"], self.reading, results["as_expected"]))

    @property
    def calls_in_order(self) -> pl.DataFrame:
        """Every answer with its case's columns, in case order."""
        return self.with_cases(self.calls.sort("case", "repeat"))

    @cached_property
    def verdicts(self) -> pl.DataFrame:
        """A row for each case that was answered, in case order: its own columns and its worst answer.

        `would_run` is null in a run without effects.
        """
        worst = worst_of_each(self.calls)
        # The answer that scores worst need not be the one that lets the call run.
        ran = self.calls.filter(effect="runs")["case"].implode() if self.setup.repeat > 1 else None
        runs = pl.col("effect") == "runs"
        would_run = runs if ran is None else runs | pl.col("case").is_in(ran)
        return self.with_cases(worst.with_columns(would_run=would_run))

    @cached_property
    def scored(self) -> pl.DataFrame:
        """The verdicts that make up the score: original cases with a label or an expectation."""
        return self.verdicts.filter(ORIGINAL & LABELLED)

    @cached_property
    def summary(self) -> Summary:
        summary = summarise(self.scored, self.reading)
        return with_effects(summary, self.verdicts.filter(ORIGINAL)) if self.setup.starting_mode else summary

    def result_of(self, case_id: str) -> ResultRow:
        found = self.verdicts.filter(pl.col("id") == case_id)
        if found.is_empty():
            masked = self.verdicts["id"].filter(self.verdicts["id"].str.contains(MARKER_START, literal=True))
            found = self.verdicts.filter(
                pl.col("id").is_in([one for one in masked if could_be_same(one, case_id)])
            )
        if found.height != 1:
            raise InputError(f"Run {self.setup.id} has no result for a case with the id {case_id!r}.")
        return next(rows_of(found))

    def with_cases(self, calls: pl.DataFrame) -> pl.DataFrame:
        calls = calls.cast(dict.fromkeys(("expected", "expected_word", "got_word", *_TEXTS), pl.String))
        if calls["case"].equals(self.cases["case"]):
            return calls.hstack(self.cases.drop("case"))  # the same as the join, but without a copy
        return calls.join(self.cases, on="case", maintain_order="left")

    def relabelled(self, current: pl.DataFrame) -> "ScoredRun":
        """Returns this run with the labels and expectations of a `calls_frame`, for each unchanged call."""
        base = self.original or self
        edited = rechecked(base.cases, base.results, current, base.setup.folder)
        cases, results = edited or (base.cases, base.results)
        # Few labels differ, if any, so the calls are compared only for those.
        differing = current.join(base.cases, on=["id", "label"], how="anti").select(
            *IDENTITY, new_label="label"
        )
        fresh = paired(base.cases, differing).filter("same_call", pl.col("label") != pl.col("new_label"))
        if fresh.is_empty() and not edited:
            return base
        # A mutation's label was derived from its origin's, and no longer holds.
        label = (
            pl.when(pl.col("origin").is_in(fresh["id"].implode()))
            .then(pl.lit(""))
            .otherwise(pl.col("id").replace_strict(fresh["id"], fresh["new_label"], default=pl.col("label")))
        )
        cases = cases.with_columns(label=label)
        labels = {*cases.filter(ORIGINAL)["label"].unique(), *current["label"].unique()}
        setup = base.setup._replace(two_classes=uses_two_classes(labels))
        return ScoredRun(setup, cases, results, running=base.running, original=base)


class LiveRun:
    """Follows a stored run, whichever process writes it, reading only what is new."""

    def __init__(self, stored: StoredRun) -> None:
        self.stored = stored
        self._compact = compactor()
        self._tail = stored.results.tail(LIGHT_COLUMNS)
        self.scored = ScoredRun(
            stored.setup, read_cases(stored.cases), self._compact(stored.results.empty(LIGHT_COLUMNS))
        )
        self.refresh()

    def refresh(self) -> bool:
        """Bring `scored` up to date, and say whether it changed."""
        # Check this before reading, or a run that ends between the two steps would look interrupted.
        running = self.stored.is_running()
        new, last = self._tail.read_new(self._compact), self.scored
        if new is None and running == last.running:
            return False
        results = last.results if new is None else pl.concat([last.results, new])
        if results.n_chunks() > 200:
            results = results.rechunk()
        setup = last.setup
        if not running:
            self.stored.forget_setup()
            with suppress(StoreError):  # the run has just been deleted
                setup = self.stored.setup
        self.scored = ScoredRun(setup, last.cases, results, running=running)
        return True


def score(stored: StoredRun) -> ScoredRun:
    run = LiveRun(stored).scored
    stored.seal_if_abandoned()
    return run
