"""Finds each case's latest answer in the project's recent runs."""

from contextlib import suppress

import polars as pl

from llmtui.cases.model import EXPECTATION_FIELDS
from llmtui.core.errors import StoreError
from llmtui.runs.archive import Archive, StoredRun
from llmtui.runs.outcomes import DECISIONS, PLAIN_DECISION, Reading, own_words, uses_two_classes
from llmtui.runs.pairing import IDENTITY, paired
from llmtui.runs.scoring import LiveRun, ScoredRun, judgements

RUNS_SEARCHED = 40
_MOST_ANSWERS = 1_000_000

# Whether an expectation held is stored with the answer, so an answer says nothing of another one.
_EXPECTATIONS = pl.struct(EXPECTATION_FIELDS).hash().alias("expectations")
_ANSWER = {
    "plain": pl.String,
    "reason": pl.String,
    "error": pl.String,
    "as_expected": pl.Boolean,
    "unmet": pl.String,
    "hook": pl.String,
    "finished_at": pl.Int64,
}


class LatestAnswers:
    """Finds and caches the cases' latest answers.

    Use it from one thread at a time. It skips drills and runs with the LLM off, since they do not show the
    usual answer.
    """

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._answers: dict[str, pl.DataFrame] = {}
        self._growing: dict[str, LiveRun] = {}
        self._names: list[str] | None = None
        self._cases: pl.DataFrame | None = None

    def judged(self, cases: pl.DataFrame, at_hand: ScoredRun | None = None) -> pl.DataFrame | None:
        """Returns `cases` with their latest answers judged, or None if nothing changed since the last call.

        `at_hand` is a run that the caller has read already.
        """
        names = self._archive.names_here()[:RUNS_SEARCHED]
        grown = [name for name, live in self._growing.items() if live.refresh()]
        if not grown and names == self._names and cases is self._cases:
            return None
        self._names, self._cases = names, cases
        self._answers = {
            name: self._answers[name] for name in names if name in self._answers and name not in grown
        }
        self._growing = {name: live for name, live in self._growing.items() if name in names}
        found, missing, searched = [], cases.select(*IDENTITY, _EXPECTATIONS), 0
        for name in names:
            if missing.is_empty() or searched > _MOST_ANSWERS:
                break
            with suppress(StoreError):
                answers = self._answers_of(name, at_hand)
                found.append(
                    paired(missing, answers)
                    .filter("same_call", pl.col("expectations") == pl.col("expectations_right"))
                    .select("id", *_ANSWER)
                )
                missing, searched = missing.join(found[-1], on="id", how="anti"), searched + answers.height
        latest = pl.concat([pl.DataFrame(schema={"id": pl.String, **_ANSWER}), *found])
        rows = cases.join(latest.unique("id"), on="id", how="left", maintain_order="left")
        labels = set(cases["label"].unique())
        reading = Reading(two_classes=uses_two_classes(labels), words=own_words(labels))
        judged = judgements(rows["label"], rows["plain"].fill_null("none"), reading, rows["as_expected"])
        answered = pl.when(pl.col("plain").is_not_null())
        return rows.hstack(judged).with_columns(answered.then(pl.col("got", "outcome", "severity")))

    def _answers_of(self, name: str, at_hand: ScoredRun | None) -> pl.DataFrame:
        if name not in self._answers:
            stored = StoredRun(self._archive.store, name)
            if at_hand and at_hand.setup.id == stored.id and at_hand.status == "complete":
                run = at_hand
                self._growing.pop(name, None)
            else:
                live = self._growing.pop(name, None) or LiveRun(stored)
                if (run := live.scored).status != "complete":
                    self._growing[name] = live
            plain = {decision: PLAIN_DECISION[run.reading.class_of(decision)] for decision in DECISIONS}
            if plain["ask"] == "none":  # the same class, but people want to know which it was
                plain["ask"] = "ask"
            usual = run.verdicts.clear() if run.setup.fault or run.setup.llm_off else run.verdicts
            self._answers[name] = usual.with_columns(
                plain=pl.col("counts_as").cast(pl.String).replace(plain), hook=pl.lit(run.setup.title)
            ).select(*IDENTITY, _EXPECTATIONS, *_ANSWER)
        return self._answers[name]
