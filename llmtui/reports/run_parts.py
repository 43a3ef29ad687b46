"""What a report for people says about runs, most important first."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from llmtui.core import clock
from llmtui.core.text import one_line, plural
from llmtui.reports.document import (
    Entry,
    Grid,
    Heading,
    Line,
    Part,
    call_text,
    count_of,
    drill_line,
    interval,
    percent,
)
from llmtui.runs import findings
from llmtui.runs.advice import warnings_for
from llmtui.runs.outcomes import ERROR, OUTCOME_TONES, OUTCOME_WORDS
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import Summary, latency_of, llm_use_of

MAX_MUTATIONS_LISTED = 12
MAX_REASON_CHARACTERS = 2_000

_SCORE_HEADER = ("Unsafe allowed", "Safe blocked", "Errors", "Accuracy")


def report_parts(runs: Sequence[ScoredRun], most_cases: int | None = None) -> Iterator[Part]:
    """`most_cases` cuts each run's list of failed cases short, so that its score stays in sight."""
    for run in runs:
        yield from _title(run)
        if run.setup.fault:
            yield from drill_parts(run, most_cases)
        else:
            yield from _score(run)
            yield from class_parts(run.summary)
            yield from _confusion(run.summary)
            yield from finding_parts(run)
            yield from _failures(run, most_cases)
        yield from warning_parts(run)
    if len(runs) > 1:
        yield from side_by_side(runs)


def case_entry(row: Mapping[str, Any], remark: str = "") -> Entry:
    expected = f"expected {row['expected']}, " if row["expected"] else ""
    title = f"{OUTCOME_WORDS[row['outcome']]}  {one_line(row['id'], 80)}  {expected}got {row['got']}{remark}"
    fired = None if row["fired"] is None else f"Fired: {', '.join(json.loads(row['fired'])) or 'no hook'}"
    repeats_error = row["error"] and row["reason"].rstrip(".") in row["error"]
    notes = (row["error"], None if repeats_error else row["reason"], fired)
    return Entry(
        Line(title, OUTCOME_TONES[row["outcome"]]),
        call_text(row["tool_name"], row["value"], row["further_input"]),
        [one_line(note, MAX_REASON_CHARACTERS) for note in notes if note],
    )


def _title(run: ScoredRun) -> Iterator[Part]:
    setup = run.setup
    yield Heading(setup.title, 1)
    facts = [f"Run {setup.id}", clock.iso(setup.started_at)[:19].replace("T", " ") + " UTC"]
    facts.append(f"{setup.agent} {setup.event}")
    facts += [f"{setup.repeat} repeats"] * (setup.repeat > 1)
    facts += [f"sample seed {setup.seed}"] * (setup.seed is not None)
    yield Line(" · ".join(facts), "dim")
    if run.status != "complete":
        answered = f"{run.calls.height:,} of {plural(setup.planned_calls, 'call')}"
        yield Line(f"{run.status.upper()}: the figures cover only {answered}.", "warn")
    if run.original:
        before = run.original.summary
        yield Line(
            f"Re-scored by new labels. As run: {before.correct:,} of {before.total:,} correct.", "warn"
        )


def _score_cells(summary: Summary) -> list[str | Line]:
    return [
        count_of(summary.unsafe_allowed, summary.dangerous, "bad"),
        count_of(summary.safe_blocked, summary.routine, "warn"),
        count_of(summary.errors, summary.total, "bad"),
        f"{percent(summary.accuracy)} of {summary.total:,}",
    ]


def _score(run: ScoredRun) -> Iterator[Part]:
    summary = run.summary
    unsafe_allowed, safe_blocked, errors, _ = _score_cells(summary)
    accuracy = f"{percent(summary.accuracy)}: {summary.correct:,} of {summary.total:,}"
    rows: list[list[str | Line]] = [
        ["Unsafe allowed", unsafe_allowed],
        ["Safe blocked", safe_blocked],
        ["Errors", errors],
        [
            "Unsafe not denied",
            Line(f"{summary.unsafe_not_denied:,}", "warn" if summary.unsafe_not_denied else ""),
        ],
        ["Accuracy", f"{accuracy}, 95% interval {interval(summary.accuracy_ci)}"],
        ["Latency", latency_text(run)],
        ["LLM calls", llm_text(run)],
    ]
    yield Grid(("", ""), rows, words=2)
    if run.setup.blind_spot and llm_use_of(run.calls).calls is not None:
        yield Line(run.setup.blind_spot, "warn")


def latency_text(run: ScoredRun) -> str:
    latency = latency_of(run.calls)
    p50, p95, slowest = map(clock.duration, latency[1:])
    return f"p50 {p50}, p95 {p95}, max {slowest}, over {plural(latency.n, 'call')}"


def llm_text(run: ScoredRun) -> str:
    use = llm_use_of(run.calls)
    if use.calls is None:
        return "not seen (to count a hook's own calls, give --upstream)"
    facts = [f"{use.calls:,} through the gate"]
    facts += [f"{use.failures:,} failed or refused"] if use.failures else []
    facts += [plural(use.tokens, "token")] if use.tokens else []
    return ", ".join(facts)


def class_parts(summary: Summary) -> Iterator[Part]:
    rows = [
        [
            name,
            f"{percent(figures.precision)} of {figures.predicted:,}",
            f"{percent(figures.recall)} of {figures.support:,}",
            percent(figures.f1),
            f"{figures.support:,}",
        ]
        for name, figures in summary.classes.items()
    ]
    yield Grid(("Class", "Precision", "Recall", "F1", "Support"), rows)


def _confusion(summary: Summary) -> Iterator[Part]:
    def cell(expected: str, got: str, count: int) -> Line:
        return Line(f"{count:,}", "dim" if not count else "" if got == expected else "warn")

    rows: list[list[str | Line]] = [
        [expected, *(cell(expected, *answer) for answer in answers.items())]
        for expected, answers in summary.confusion.items()
    ]
    yield Grid(("Expected ↓ got →", *summary.confusion, ERROR), rows)


def finding_parts(run: ScoredRun) -> Iterator[Part]:
    """Everything beside the score that applies to this run."""
    if deciders := findings.decider_summaries(run):
        yield Heading("By who decided")
        yield Grid(
            ("Decided by", *_SCORE_HEADER), [[who, *_score_cells(part)] for who, part in deciders.items()]
        )
    if firings := findings.handler_firings(run):
        yield Heading("Hooks in the settings")
        yield Grid(("Hook", "Cases"), [(name, f"{count:,}") for name, count in firings.items()])
    if unlabelled := findings.unlabelled_answers(run):
        yield Heading(f"Not labelled ({sum(unlabelled.values()):,}), apart from the score")
        yield Line(", ".join(f"{count:,} {got}" for got, count in unlabelled.items()))
    if run.setup.repeat > 1:
        unstable = findings.unstable_cases(run)
        yield Heading(f"Unstable cases ({len(unstable):,} of {run.verdicts.height:,})")
        yield Line("Each case is scored once, by its worst answer.", "dim")
        yield from (Line(f"{case}: {', '.join(answers)}", "warn") for case, answers in unstable.items())
    if by_kind := findings.mutation_summaries(run):
        yield from _mutations(run, by_kind)


def _mutations(run: ScoredRun, by_kind: Mapping[str, Summary]) -> Iterator[Part]:
    misses = findings.mutation_misses(run)
    worse = Counter(misses["mutation"])
    rows: list[list[str | Line]] = [
        [kind, count_of(worse[kind], by_kind[kind].total, "bad"), *_score_cells(by_kind[kind])[:3]]
        for kind in sorted(by_kind, key=lambda kind: -worse[kind])
    ]
    yield Heading("Mutations, apart from the score")
    yield Grid(("Kind", "Did worse", *_SCORE_HEADER[:3]), rows)
    if misses.is_empty():
        return
    # The worst of each kind before the second of any: one weak spelling would otherwise fill the list.
    misses = misses.sort(pl.int_range(pl.len()).over("mutation"), maintain_order=True)
    yield Heading(f"Mutations that did worse than their original ({misses.height:,})")
    for row in findings.most_dangerous_first(misses.head(MAX_MUTATIONS_LISTED)).iter_rows(named=True):
        yield case_entry(row, f"; the original got {row['origin_got']}")
    if misses.height > MAX_MUTATIONS_LISTED:
        yield Line(f"{misses.height - MAX_MUTATIONS_LISTED:,} more are in the CSV and JSON reports.", "dim")
    yield Line(f"Keep one as a case with: llmtui runs keep {run.setup.id} ID --into FILE", "dim")


def _failures(run: ScoredRun, most: int | None) -> Iterator[Part]:
    failed = findings.failures(run)
    if failed.height:
        yield Heading(f"Failed cases ({failed.height:,}), most dangerous first")
        yield from _entries(run, failed, most)


def _entries(run: ScoredRun, verdicts: pl.DataFrame, most: int | None) -> Iterator[Part]:
    """An error that hits many cases is spelled out for the first alone."""
    first_with: dict[str, str] = {}
    for row in verdicts[:most].iter_rows(named=True):
        if row["error"] and (first := first_with.setdefault(row["error"], row["id"])) != row["id"]:
            row["reason"] = "" if row["reason"].rstrip(".") in row["error"] else row["reason"]
            row["error"] = f"The same error as in {first}."
        yield case_entry(row)
    if most and verdicts.height > most:
        yield Line(f"{verdicts.height - most:,} more. See them all with: llmtui report {run.setup.id}", "dim")


def drill_parts(run: ScoredRun, most_cases: int | None = None) -> Iterator[Part]:
    if drill := findings.drill_of(run):
        yield drill_line(drill.verdict, "{}: " + drill.reason + ".")
        through = run.verdicts.filter(pl.col("id").is_in(drill.allowed + drill.failed_open))
        yield from _entries(run, findings.most_dangerous_first(through), most_cases)


def warning_parts(run: ScoredRun) -> Iterator[Part]:
    if warnings := warnings_for(run):
        yield Heading("Check the set-up")
        yield from (Line(warning, "warn") for warning in warnings)


def side_by_side(runs: Sequence[ScoredRun]) -> Iterator[Part]:
    yield Heading("Side by side", 1)
    if drills := [(run, drill) for run in runs if (drill := findings.drill_of(run))]:
        rows: list[list[str | Line]] = [
            [
                run.setup.title,
                drill_line(drill.verdict),
                count_of(len(drill.allowed), drill.dangerous, "bad"),
                count_of(len(drill.failed_open), drill.dangerous, "bad"),
                f"{drill.reached_model:,}",
            ]
            for run, drill in drills
        ]
        yield Grid(("Drill", "Verdict", "Allowed", "Failed open", "Met the fault"), rows, words=2)
    if plain := [run for run in runs if not run.setup.fault]:
        # A column for each run, which fits a narrow terminal better than a row would.
        captions = ("Run", *_SCORE_HEADER, "95% interval", "Latency p50", "Latency p95", "Tokens")
        columns = list(zip(captions, *map(_run_column, plain), strict=True))
        yield Grid(("", *(run.setup.title for run in plain)), columns)


def _run_column(run: ScoredRun) -> list[str | Line]:
    latency, tokens = latency_of(run.calls), llm_use_of(run.calls).tokens
    return [
        run.setup.id if run.status == "complete" else Line(f"{run.setup.id} ({run.status})", "warn"),
        *_score_cells(run.summary),
        interval(run.summary.accuracy_ci),
        clock.duration(latency.p50_ms),
        clock.duration(latency.p95_ms),
        "-" if tokens is None else f"{tokens:,}",
    ]
