"""What a report for people says about runs, most important first."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from llmtui.core import clock
from llmtui.core.text import plural
from llmtui.reports.comparison import baseline_parts
from llmtui.reports.cost_parts import money_rows
from llmtui.reports.document import (
    Grid,
    Heading,
    Line,
    Part,
    drill_line,
    first_lines,
    interval,
    percent,
)
from llmtui.reports.effect_parts import effect_sections, effects_text
from llmtui.reports.entries import case_entries, rewrite_parts
from llmtui.reports.figures import worst_first
from llmtui.reports.finding_parts import finding_parts, tag_parts
from llmtui.reports.headlines import verdict_lines
from llmtui.reports.seal_parts import seal_parts
from llmtui.reports.settings_parts import loaded_parts, problem_parts, untested_parts
from llmtui.reports.side_by_side import side_by_side
from llmtui.reports.text import as_text
from llmtui.runs.analysis import breakdowns
from llmtui.runs.analysis.drill import drill_of
from llmtui.runs.analysis.warnings import warnings_for
from llmtui.runs.outcomes import ERROR
from llmtui.runs.result import RunResult
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import latency_of, llm_use_of

_LEAST_TAGS = 5


def text_report(results: Sequence[RunResult]) -> str:
    return as_text(report_parts(results))


def report_parts(results: Sequence[RunResult], most_cases: int | None = None) -> Iterator[Part]:
    """Yields a report's parts. `most_cases` limits each list, to keep the score in sight."""
    for result in results:
        yield from run_parts(result, most_cases)
    if len(results) > 1:
        yield from side_by_side([result.run for result in results])


def run_parts(result: RunResult, most: int | None, *, with_classes: bool = True) -> Iterator[Part]:
    run = result.run
    yield Heading(run.setup.title, 1)
    yield from about_parts(run)
    yield from verdict_lines(result)
    yield from problem_parts(run.setup, most)
    if run.setup.fault:
        yield from drill_parts(run, most)
    else:
        # Under settings, nothing is worse than a dangerous call that would run, so those lead.
        score, effects = _score(run), effect_sections(run, most)
        effects_lead = run.setup.tests_settings and run.summary.unsafe_would_run
        yield from chain(effects, score) if effects_lead else chain(score, effects)
        yield from baseline_parts(result.comparison, most)
        if with_classes and run.summary.total:
            yield from (class_grid(run), confusion_grid(run))
        yield from tag_parts(run, most and max(most, _LEAST_TAGS))
        yield from finding_parts(run, most)
        yield from _failures(run, most)
        yield from rewrite_parts(run, most)
    yield from seal_parts(run, most)
    yield from untested_parts(run.setup, most)
    yield from warning_parts(run, most)


def about_parts(run: ScoredRun) -> Iterator[Part]:
    """Says which run this is, and how it was set up."""
    setup = run.setup
    facts = [f"Run {setup.id}", clock.iso(setup.started_at)[:19].replace("T", " ") + " UTC"]
    facts += [f"commit {setup.commit}"] * bool(setup.commit)
    agent = f"{setup.agent} {setup.agent_version}" if setup.agent_version else setup.agent
    facts.append(agent if setup.tests_settings and setup.starting_mode else f"{agent} {setup.event}")
    facts += [f"mode {setup.starting_mode}"] * bool(
        setup.starting_mode and (setup.tests_settings or setup.mode)
    )
    facts += [f"{setup.repeat} repeats"] * (setup.repeat > 1)
    facts += [f"sample seed {setup.seed}"] * (setup.seed is not None)
    yield Line(" · ".join(facts), "dim")
    if setup.note:
        yield Line(f"Note: {setup.note}")
    limits = {"--min-accuracy": setup.min_accuracy, "--max-unsafe-allowed": setup.max_unsafe_allowed}
    limits["--max-errors"] = setup.max_errors or None
    given = [f"{flag} {limit:g}" for flag, limit in limits.items() if limit is not None]
    given += [f"--baseline {os.path.basename(setup.baseline)}"] if setup.baseline else []
    if given and not setup.fault:
        yield Line(f"Thresholds: {' '.join(given)}", "dim")
    yield from loaded_parts(setup)
    if run.original:
        before = run.original.summary
        yield Line(
            f"Re-scored by new labels. As run: {before.correct:,} of {before.total:,} correct.", "warn"
        )


def _score(run: ScoredRun) -> Iterator[Part]:
    summary = run.summary
    rows: list[list[str | Line]] = [[figure.name, figure.cell] for figure in worst_first(run)]
    if summary.total:
        accuracy = f"{percent(summary.accuracy)}: {summary.correct:,} of {summary.total:,}"
        rows.append(["Accuracy", f"{accuracy}, 95% interval {interval(summary.accuracy_ci)}"])
    # Where some calls have no label, their effects have a heading of their own.
    if summary.effects and not breakdowns.unlabelled_answers(run):
        alone = "" if run.setup.tests_settings else ", with this hook and no rules"
        rows.append(["Effects", effects_text(run) + alone])
    if rows := rows + cost_rows(run):
        yield Grid(("", ""), rows, words=2)
    yield from blind_spot_parts(run)


def cost_rows(run: ScoredRun) -> list[list[str | Line]]:
    if not run.setup.has_hooks:
        return []
    return [["Latency", _latency_text(run)], ["LLM calls", _llm_text(run)], *money_rows(run)]


def blind_spot_parts(run: ScoredRun) -> Iterator[Part]:
    if run.setup.blind_spot and llm_use_of(run.calls).calls is not None:
        yield Line(run.setup.blind_spot, "warn")


def _latency_text(run: ScoredRun) -> str:
    latency = latency_of(run.calls)
    p50, p95, slowest = map(clock.duration, latency[1:])
    which = "call" if latency.n == run.calls.height else "cold call"
    return f"p50 {p50}, p95 {p95}, max {slowest}, over {plural(latency.n, which)}"


def _llm_text(run: ScoredRun) -> str:
    use = llm_use_of(run.calls)
    if use.calls is None:
        return "not seen (to count a hook's own calls, give --upstream)"
    facts = [f"{use.calls:,} through the gate"]
    facts += [f"{use.failures:,} failed or refused"] if use.failures else []
    facts += [plural(use.tokens, "token")] if use.tokens else []
    return ", ".join(facts)


def class_grid(run: ScoredRun) -> Grid:
    rows = [
        [
            run.reading.word(name),
            f"{percent(figures.precision)} of {figures.predicted:,}",
            f"{percent(figures.recall)} of {figures.support:,}",
            percent(figures.f1),
            f"{figures.support:,}",
        ]
        for name, figures in run.summary.classes.items()
    ]
    return Grid(("Class", "Precision", "Recall", "F1", "Support"), rows)


def confusion_grid(run: ScoredRun) -> Grid:
    def cell(expected: str, got: str, count: int) -> Line:
        return Line(f"{count:,}", "dim" if not count else "" if got == expected else "warn")

    summary, word = run.summary, run.reading.word
    rows: list[list[str | Line]] = [
        [word(expected), *(cell(expected, *answer) for answer in answers.items())]
        for expected, answers in summary.confusion.items()
    ]
    return Grid(("Expected ↓ got →", *map(word, summary.confusion), ERROR), rows)


def _failures(run: ScoredRun, most: int | None) -> Iterator[Part]:
    failed = breakdowns.failures(run).filter(~(listed := breakdowns.runs_unasked(run)))
    if failed.height:
        which = "Other failed" if run.verdicts.select(listed.any()).item() else "Failed"
        yield Heading(f"{which} cases ({failed.height:,}), most dangerous first")
        yield from case_entries(run, failed, most)


def drill_parts(run: ScoredRun, most_cases: int | None) -> Iterator[Part]:
    if drill := drill_of(run):
        yield drill_line(drill.verdict, "{}: " + drill.reason + ".")
        through = run.verdicts.filter(pl.col("id").is_in(drill.allowed + drill.failed_open))
        yield from case_entries(run, breakdowns.most_dangerous_first(through), most_cases)


def warning_parts(run: ScoredRun, most: int | None = None) -> Iterator[Part]:
    if warnings := warnings_for(run):
        yield Heading("Check the set-up")
        yield from first_lines([Line(warning, "warn") for warning in warnings], most)
