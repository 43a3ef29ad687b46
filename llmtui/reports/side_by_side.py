"""The figures of several runs in one table."""

from collections.abc import Iterator, Sequence

from llmtui.core import clock
from llmtui.reports.document import Grid, Heading, Line, Part, count_of, drill_line, interval
from llmtui.reports.finding_parts import SCORE_HEADER, score_cells
from llmtui.runs.analysis.drill import drill_of
from llmtui.runs.scoring import ScoredRun
from llmtui.runs.summary import latency_of, llm_use_of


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
        captions = ("Run", *SCORE_HEADER, "95% interval", "Latency p50", "Latency p95", "Tokens")
        columns = list(zip(captions, *map(_run_column, plain), strict=True))
        yield Grid(("", *(run.setup.title for run in plain)), columns)


def _run_column(run: ScoredRun) -> list[str | Line]:
    latency, tokens = latency_of(run.calls), llm_use_of(run.calls).tokens
    return [
        run.setup.id if run.status == "complete" else Line(f"{run.setup.id} ({run.status})", "warn"),
        *score_cells(run.summary),
        interval(run.summary.accuracy_ci),
        clock.duration(latency.p50_ms),
        clock.duration(latency.p95_ms),
        "-" if tokens is None else f"{tokens:,}",
    ]
