"""The figures of several runs in one table."""

from collections.abc import Iterator, Sequence
from itertools import chain

from llmtui.core import clock
from llmtui.gate.cost.wording import brief_cost
from llmtui.reports.cost_parts import why_free
from llmtui.reports.document import Grid, Heading, Line, Part, count_of, drill_line, interval, percent
from llmtui.reports.figures import worst_first
from llmtui.runs.analysis.cost import cost_of
from llmtui.runs.analysis.drill import drill_of
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import latency_of, llm_use_of

_EFFECTS = {"runs": "Calls that run", "prompts": "Calls that prompt", "blocked": "Calls blocked"}


def side_by_side(runs: Sequence[ScoredRun]) -> Iterator[Part]:
    yield Heading("Side by side", 1)
    if drills := [(run, drill) for run in runs if (drill := drill_of(run))]:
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
        yield figures_grid(plain, [run.setup.title for run in plain])


def figures_grid(runs: Sequence[ScoredRun], headers: Sequence[str]) -> Grid:
    """Returns each figure that some of the runs have, in the order of what is worst in any."""
    columns = list(map(_run_column, runs))
    figures = sorted((figure for run in runs for figure in worst_first(run)), key=lambda figure: figure.rank)
    captions = ("Run", "Commit", "Note", *(figure.name for figure in figures), *chain(*columns))
    rows = [
        [caption, *(column.get(caption) or "-" for column in columns)]
        for caption in dict.fromkeys(captions)
        if any(column.get(caption) for column in columns)
    ]
    return Grid(("", *headers), rows)


def _run_column(run: ScoredRun) -> dict[str, str | Line | None]:
    setup, summary = run.setup, run.summary
    latency, tokens = latency_of(run.calls), llm_use_of(run.calls).tokens
    effects = summary.effects or {}
    return {
        "Run": setup.id if run.status == "complete" else Line(f"{setup.id} ({run.status})", "warn"),
        "Commit": setup.commit,
        "Note": setup.note,
        **{figure.name: count_of(figure.number, figure.whole, figure.tone) for figure in worst_first(run)},
        "Accuracy": f"{percent(summary.accuracy)} of {summary.total:,}" if summary.total else None,
        "95% interval": summary.accuracy_ci and interval(summary.accuracy_ci),
        **{caption: f"{effects[name]:,}" if effects else None for name, caption in _EFFECTS.items()},
        "Latency p50": clock.duration(latency.p50_ms) if setup.has_hooks else None,
        "Latency p95": clock.duration(latency.p95_ms) if setup.has_hooks else None,
        "Tokens": None if tokens is None else f"{tokens:,}",
        "Estimated cost": brief_cost(cost_of(run)) or why_free(run),
    }
