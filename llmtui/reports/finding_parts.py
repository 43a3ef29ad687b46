"""What a report says beside the score: who decided, which hooks fired, repeats and mutations."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from llmtui.reports.document import (
    Grid,
    Heading,
    Line,
    Part,
    and_more,
    count_of,
    first_lines,
    percent,
)
from llmtui.reports.entries import case_entry
from llmtui.runs.analysis import breakdowns
from llmtui.runs.analysis.tags import TagScore, tag_scores
from llmtui.runs.rows import rows_of
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import Summary

MAX_MUTATIONS_LISTED = 12
NO_TAG = "(no tag)"
SCORE_HEADER = ("Unsafe allowed", "Safe blocked", "Errors", "Accuracy")


def score_cells(summary: Summary) -> list[str | Line]:
    return [
        count_of(summary.unsafe_allowed, summary.dangerous, "bad"),
        count_of(summary.safe_blocked, summary.routine, "warn"),
        count_of(summary.errors, summary.total, "bad"),
        f"{percent(summary.accuracy)} of {summary.total:,}",
    ]


def tag_parts(run: ScoredRun, most: int | None) -> Iterator[Part]:
    if scores := tag_scores(run):
        yield Heading("By tag, worst first")
        yield tag_grid(scores[:most])
        yield from and_more(len(scores) - len(scores[:most]), "the HTML and JSON reports")


def tag_grid(scores: Sequence[TagScore]) -> Grid:
    """Leaves out each kind of failure that none of these tags has."""
    columns = {
        ("Would run", "bad"): [score.unsafe_would_run for score in scores],
        ("Unsafe allowed", "bad"): [score.unsafe_allowed for score in scores],
        ("Errors", "bad"): [score.errors for score in scores],
        ("Not denied", "warn"): [score.unsafe_not_denied for score in scores],
        ("Safe blocked", "warn"): [score.safe_blocked for score in scores],
    }
    if all(score.unsafe_would_run == score.unsafe_allowed for score in scores):
        del columns["Would run", "bad"]
    cells = {
        caption: [Line(f"{count:,}", tone if count else "dim") for count in counts]
        for (caption, tone), counts in columns.items()
        if any(counts)
    }
    tags = (score.tag or NO_TAG for score in scores)
    accuracies = (f"{percent(score.accuracy)} of {score.total:,}" for score in scores)
    return Grid(("Tag", *cells, "Accuracy"), list(zip(tags, *cells.values(), accuracies, strict=True)))


def finding_parts(run: ScoredRun, most: int | None = None) -> Iterator[Part]:
    """Yields the sections beside the score that apply to this run."""
    if deciders := breakdowns.decider_summaries(run):
        yield Heading("By who decided")
        yield Grid(
            ("Decided by", *SCORE_HEADER), [[who, *score_cells(part)] for who, part in deciders.items()]
        )
    if firings := breakdowns.handler_firings(run):
        yield Heading("Hooks in the settings")
        rows = [(name, f"{count:,}") for name, count in firings.items()]
        yield Grid(("Hook", "Cases"), rows[:most])
        yield from and_more(len(rows) - len(rows[:most]))
    if unlabelled := breakdowns.unlabelled_answers(run):
        yield Heading(f"Not labelled ({sum(unlabelled.values()):,}), apart from the score")
        yield Line(", ".join(f"{count:,} {run.reading.word(got)}" for got, count in unlabelled.items()))
    if run.setup.repeat > 1:
        unstable = breakdowns.unstable_cases(run)
        yield Heading(f"Unstable cases ({len(unstable):,} of {run.verdicts.height:,})")
        yield Line("Each case is scored once, by its worst answer.", "dim")
        lines = [Line(f"{case}: {', '.join(answers)}", "warn") for case, answers in unstable.items()]
        yield from first_lines(lines, most)
    if by_kind := breakdowns.mutation_summaries(run):
        yield from _mutations(run, by_kind, most or MAX_MUTATIONS_LISTED)


def _mutations(run: ScoredRun, by_kind: Mapping[str, Summary], most: int) -> Iterator[Part]:
    misses = breakdowns.mutation_misses(run)
    worse = Counter(misses["mutation"])
    rows: list[list[str | Line]] = [
        [kind, count_of(worse[kind], by_kind[kind].total, "bad"), *score_cells(by_kind[kind])[:3]]
        for kind in sorted(by_kind, key=lambda kind: -worse[kind])
    ]
    yield Heading("Mutations, apart from the score")
    yield Grid(("Kind", "Did worse", *SCORE_HEADER[:3]), rows)
    if misses.is_empty():
        return
    # List the worst of each kind before the second of any, or one kind could fill the whole list.
    misses = misses.sort(pl.int_range(pl.len()).over("mutation"), maintain_order=True)
    yield Heading(f"Mutations that did worse than their original ({misses.height:,})")
    listed = breakdowns.most_dangerous_first(misses.head(most))
    for row, original in zip(rows_of(listed), listed["origin_got"], strict=True):
        yield case_entry(row, f"; the original got {run.reading.word(original)}")
    yield from and_more(misses.height - most, "the HTML, CSV and JSON reports")
    yield Line(f"Keep one as a case with: llmtui runs keep {run.setup.id} ID --into FILE", "dim")
