"""A comparison of two runs, or of a run with its baseline, for people."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, cast

import polars as pl

from llmtui.cases.model import accepted_classes
from llmtui.core.text import one_line, plural
from llmtui.reports.document import CaseEntry, Heading, Line, Part, and_more
from llmtui.reports.entries import case_entry
from llmtui.reports.side_by_side import figures_grid
from llmtui.reports.text import as_text
from llmtui.runs.analysis.changes import KINDS, LOOSENING, changed_answer
from llmtui.runs.analysis.compare import Comparison, compare_runs
from llmtui.runs.result import RunResult
from llmtui.runs.rows import ResultRow
from llmtui.runs.scoring import ORIGINAL, ScoredRun

Pair = Mapping[str, Any]

_MOST_OF_A_BASELINE = 200


class Compared:
    """Two runs and their comparison, from which each of its formats is made."""

    def __init__(self, before: RunResult, after: RunResult) -> None:
        self.before, self.after = before, after

    @cached_property
    def comparison(self) -> Comparison:
        return compare_runs(self.before.run, self.after.run)

    def parts(self, most: int | None = None) -> Iterator[Part]:
        yield from comparison_parts(self.before.run, self.after.run, self.comparison, most)


def text_comparison(compared: Compared) -> str:
    return as_text(compared.parts())


def comparison_parts(
    before: ScoredRun, after: ScoredRun, comparison: Comparison, most: int | None = None
) -> Iterator[Part]:
    yield Heading(comparison_title(before, after), 1)
    yield from conclusion_lines(before, after, comparison)
    yield Heading("Side by side")
    yield figures_grid([before, after], [before.setup.title, after.setup.title])
    yield from _changed(comparison, comparison.changed, most)
    # A verdict can change while the answer stays, as under another --silence or with another reason.
    for caption, flipped in (("Regressed", comparison.regressions), ("Fixed", comparison.fixed)):
        if flipped.height:
            yield Heading(f"{caption} ({flipped.height:,})")
            listed = pl.col("id").is_in(comparison.changed["id"].implode())
            if ids := flipped.filter(listed)["id"].to_list():
                yield Line(f"Among the changes above: {one_line(', '.join(ids), 600)}", "dim")
            yield from _entries(comparison, flipped.filter(~listed), most)
    yield from not_compared_parts(comparison, most)


def comparison_title(before: ScoredRun, after: ScoredRun) -> str:
    return f"Comparison of run {before.setup.id} with run {after.setup.id}"


def conclusion_lines(before: ScoredRun, after: ScoredRun, comparison: Comparison) -> list[Line]:
    lines = [changes_line(comparison)]
    if comparison.compared or before.summary.total or after.summary.total:
        lines.append(Line(comparison.conclusion, "bad" if comparison.regressions.height else ""))
    for place, run in (("first", before), ("second", after)):
        if run.status != "complete":
            lines.append(
                Line(f"The {place} run is {run.status}, so some of its calls have no answer.", "warn")
            )
        if not comparison.of_effects and run.verdicts["effect"].is_not_null().any():
            lines.append(Line(f"Not compared: the effects, which only the {place} run has.", "warn"))
        if alone := run.verdicts.height - comparison.in_common:
            lines.append(
                Line(f"Not compared: {plural(alone, 'call')} that only the {place} run has.", "warn")
            )
    return lines


def changes_line(comparison: Comparison) -> Line:
    if not comparison.in_common:
        return Line("The runs have no call in common, so nothing can be compared.", "warn")
    calls, changed = plural(comparison.in_common, "call"), comparison.changed
    if changed.is_empty():
        return Line(f"No decision{' or effect' * comparison.of_effects} changed, of {calls}.")
    counts = changed.group_by("change", maintain_order=True).len().iter_rows()
    kinds = ", ".join(f"{count:,} {KINDS[kind].lower()}" for kind, count in counts)
    return Line(
        f"{changed.height:,} of {calls} changed: {kinds}.",
        "warn" if changed["change"][0] in LOOSENING else "",
    )


def not_compared_parts(comparison: Comparison, most: int | None) -> Iterator[Part]:
    if comparison.edited.height:
        yield Heading(f"Edited, so not compared ({comparison.edited.height:,})")
        for row in comparison.edited[:most].iter_rows(named=True):
            relabelled = f"label {row['expected_before']} → {row['expected']}"
            same_label = row["expected_before"] == row["expected"]
            edits = ["the call changed"] * row["call_edited"]
            edits += ["an expectation changed" if same_label else relabelled] * row["label_edited"]
            yield Line(f"{row['id']}: {', '.join(edits)}; got {row['got_before']} → {row['got']}")
        yield from _the_rest(comparison.edited, most)
    for caption, ids in (("first", comparison.removed), ("second", comparison.added["id"].to_list())):
        if ids:
            yield Heading(f"Scored only in the {caption} run ({len(ids):,})")
            yield Line(one_line(", ".join(ids), 600), "dim")


def baseline_parts(comparison: Comparison | None, most: int | None = None) -> Iterator[Part]:
    if comparison is None:
        return
    most = most or _MOST_OF_A_BASELINE
    yield Heading("Against the baseline")
    yield Line(comparison.conclusion)
    left_out = {"new": comparison.added.height, "edited": comparison.edited.height}
    left_out["only in the baseline"] = len(comparison.removed)
    if counts := [f"{count:,} {kind}" for kind, count in left_out.items() if count]:
        yield Line(f"Not compared, so not under this threshold: {', '.join(counts)}.", "warn")
    if regressed := comparison.regressed.height:
        yield Heading(f"Regressed ({regressed:,})")
        for pair in comparison.regressed[:most].iter_rows(named=True):
            was = pair["got_before"]
            # A class that the label names is shown in the label's own word.
            words = (word for word in pair["label"].split("|") if accepted_classes(word) == (was,))
            was = "right" if was == pair["got"] else next(words, was)
            yield case_entry(cast("ResultRow", pair), f", was {was}")
        yield from _the_rest(comparison.regressed, most)
    was_right = comparison.worsened.filter(pl.col("correct"))
    for caption, pairs in (
        ("Right by their label, but no longer stopped", was_right),
        ("Wrong before, and worse now", comparison.worsened.filter(~pl.col("correct"))),
    ):
        if pairs.height:
            yield Heading(f"{caption} ({pairs.height:,})")
            yield from _entries(comparison, pairs, most)
    if was_right.height:
        yield Line(
            "If silence is meant, put none in the case's expected_decision, or renew the baseline.", "dim"
        )
    scored = pl.concat([comparison.regressions["id"], comparison.fixed["id"]]).implode()
    yield from _changed(comparison, comparison.changed.filter(~pl.col("id").is_in(scored)), most)


def _changed(comparison: Comparison, changed: pl.DataFrame, most: int | None) -> Iterator[Part]:
    for (kind,), pairs in changed.group_by("change", maintain_order=True):
        seen = pairs.filter(ORIGINAL)["seen"].sum()
        weight = f", seen {seen:,} times" if seen > pairs.height else ""
        yield Heading(f"{KINDS[kind]} ({pairs.height:,}{weight})")
        yield from _entries(comparison, pairs, most)


def _entries(comparison: Comparison, pairs: pl.DataFrame, most: int | None) -> Iterator[Part]:
    for pair in with_movement(comparison, pairs[:most]).iter_rows(named=True):
        yield change_entry(pair)
    yield from _the_rest(pairs, most)


def all_changes(comparison: Comparison) -> pl.DataFrame:
    """Returns the changed calls, and then the cases whose verdict changed though their answer did not."""
    # A score can change while the answer stays, as when silence is read in another way.
    flipped = (
        pairs.join(comparison.changed, on="id", how="anti", maintain_order="left")
        for pairs in (comparison.regressions, comparison.fixed)
    )
    return with_movement(comparison, pl.concat([comparison.changed, *flipped], how="diagonal_relaxed"))


def with_movement(comparison: Comparison, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds `movement`, which is `regressed`, `fixed` or null."""
    ids = pl.col("id")
    regressed = pl.when(ids.is_in(comparison.regressions["id"].implode())).then(pl.lit("regressed"))
    return pairs.with_columns(
        movement=regressed.when(ids.is_in(comparison.fixed["id"].implode())).then(pl.lit("fixed"))
    )


def change_entry(pair: Pair) -> CaseEntry:
    entry = case_entry(cast("ResultRow", pair))
    mark, tone = movement_mark(pair)
    facts = [change_text(pair), pair["label"] and f"expected {pair['label']}"]
    facts += [f"seen {pair['seen']:,} times"] * (pair["seen"] > 1)
    title = f"{mark}  {one_line(pair['id'], 80)}:  {', '.join(filter(None, facts))}"
    was = pair["rewritten_input_before"]
    earlier = [one_line(f"Was rewritten to {was}", 2_000)] if was and was != pair["rewritten_input"] else []
    return CaseEntry(Line(title, tone), entry.call, [*earlier, *entry.notes])


def movement_mark(pair: Pair) -> Line:
    if pair["movement"]:
        return Line("✓ fixed", "good") if pair["movement"] == "fixed" else Line("✗ regressed", "bad")
    return Line("· changed", "warn" if pair.get("change") in LOOSENING else "")


def change_text(pair: Pair) -> str:
    """Says how a call's answer changed, such as `blocked (deny) → runs (allow)`."""
    before, after = (_answer_text(changed_answer(pair, side)) for side in ("_before", ""))
    if before != after:
        return f"{before} → {after}"
    return f"{pair['got_before']} → {pair['got']}" if pair["got_before"] != pair["got"] else f"still {after}"


def _answer_text(answer: Pair) -> str:
    decision, counts_as = answer["decision"], answer["counts_as"]
    # With settings, a rule or a mode may have decided in a hook's place.
    word = counts_as if counts_as in ("ask", "error") else decision
    word = "no opinion" if word == "none" else word
    facts = [word] if word != "no opinion" or counts_as == "none" else []
    facts += ["rewritten"] * bool(answer["rewritten_input"]) + ["unstable"] * bool(answer["unstable"])
    details = ", ".join(filter(None, facts))
    if not answer["effect"]:
        return details
    return f"{answer['effect']} ({details})" if details else str(answer["effect"])


def _the_rest(pairs: pl.DataFrame, most: int | None) -> list[Line]:
    return and_more(pairs.height - pairs[:most].height, "the JSON form")
