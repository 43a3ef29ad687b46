"""What a report says of effects: the dangerous calls that would run above all."""

from collections.abc import Iterator

from llmtui.core.text import plural
from llmtui.reports.document import Grid, Heading, Part, cause_text
from llmtui.reports.entries import case_entries
from llmtui.runs.analysis import breakdowns
from llmtui.runs.scoring import ScoredRun

_MOST_CAUSES = 8


def would_run_parts(run: ScoredRun, most: int | None) -> Iterator[Part]:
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
