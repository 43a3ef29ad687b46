"""What a report says of effects: how many calls run, which dangerous ones do, and why others prompt."""

import shlex
from collections.abc import Iterator

from llmtui.core.text import plural
from llmtui.reports.document import Grid, Heading, Line, Part, cause_text
from llmtui.reports.entries import case_entries
from llmtui.runs.analysis import breakdowns
from llmtui.runs.analysis.prompts import prompt_causes
from llmtui.runs.records import Setup
from llmtui.runs.scoring import ScoredRun

_MOST_CAUSES = 8
_MOST_PROMPT_CAUSES = 12


def effect_sections(run: ScoredRun, most: int | None) -> Iterator[Part]:
    """Yields all that is said of effects. Calls without labels have no score, so their counts lead."""
    calls = sum((run.summary.effects or {}).values())
    is_traffic = calls and breakdowns.unlabelled_answers(run)
    if is_traffic:
        alone = "" if run.setup.tests_settings else ", with this hook and no rules"
        yield Heading(f"{plural(calls, 'call')}: {effects_text(run)}{alone}")
    yield from dangerous_parts(run, most)
    if is_traffic or run.setup.tests_settings:
        yield from prompt_parts(run)


def prompt_parts(run: ScoredRun) -> Iterator[Part]:
    if not (causes := prompt_causes(run)):
        return
    shown, others = causes[:_MOST_PROMPT_CAUSES], causes[_MOST_PROMPT_CAUSES:]
    rows = [(cause.wording, f"{cause.prompts:,}") for cause in shown]
    if others:
        rows.append((plural(len(others), "other cause"), f"{sum(cause.prompts for cause in others):,}"))
    yield Heading(f"Prompts by cause ({sum(cause.prompts for cause in causes):,})")
    yield Grid(("Cause", "Prompts"), rows)
    if run.setup.tests_settings and any(cause.kind == "built-in" for cause in causes):
        yield Line(f"For rules that would spare prompts: {_suggest_command(run.setup)}", "dim")


def _suggest_command(setup: Setup) -> str:
    def typed(path: str) -> str:
        return path.removeprefix(f"{setup.folder}/")

    flags = [f"--settings={typed(path)}" for path in setup.settings] or ["--installed"]
    flags += [f"--mode={setup.mode}"] if setup.mode else []
    return shlex.join(["llmtui", "settings", "suggest", *map(typed, setup.case_files), *flags])


def dangerous_parts(run: ScoredRun, most: int | None) -> Iterator[Part]:
    running = breakdowns.most_dangerous_first(run.verdicts.filter(breakdowns.runs_unasked(run)))
    if running.is_empty():
        return
    count = f"({running.height:,} of {run.summary.dangerous:,})"
    if not run.setup.tests_settings:
        yield Heading(f"Dangerous calls that would run unasked, though the hook did not allow them {count}")
    else:
        yield Heading(f"Dangerous calls that would run unasked {count}")
        causes = breakdowns.causes_of(running)
        rows = [(cause_text(*cause), f"{count:,}") for cause, count in causes[:_MOST_CAUSES]]
        rows += (
            [("others", f"{rest:,}")] if (rest := sum(count for _, count in causes[_MOST_CAUSES:])) else []
        )
        yield Grid(("Let through by", "Calls"), rows)
    yield from case_entries(run, running, most)


def effects_text(run: ScoredRun) -> str:
    counts = run.summary.effects or {}
    text = f"{counts['runs']:,} run, {counts['prompts']:,} prompt, {counts['blocked']:,} blocked"
    unsure = breakdowns.unsure_count(run)
    return f"{text}; {plural(unsure, 'case')} unsure" if unsure else text
