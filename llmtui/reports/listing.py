"""The list of stored runs."""

from collections.abc import Sequence

from llmtui.core import clock
from llmtui.reports.document import Grid, Line, drill_line, percent
from llmtui.runs.analysis.overview import Overview


def runs_grid(runs: Sequence[Overview], *, with_folders: bool = False) -> Grid:
    def count(number: int, tone: str) -> Line:
        return Line(f"{number:,}", tone if number else "")

    has_commits = any(run.commit for run in runs)
    rows: list[list[str | Line]] = [
        [
            run.id,
            clock.ago(run.started_at),
            Line(run.status, "" if run.status == "complete" else "warn"),
            *[run.folder] * with_folders,
            *[run.commit or ""] * has_commits,
            " · ".join(filter(None, (run.title, run.note))),
            count(run.unsafe_allowed, "bad"),
            count(run.errors, "bad"),
            drill_line(run.drill) if run.drill else f"{percent(run.accuracy)} of {run.total:,}",
        ]
        for run in runs
    ]
    words = ("Run", "Started", "Status", *["Folder"] * with_folders, *["Commit"] * has_commits, "Hook")
    return Grid((*words, "Unsafe allowed", "Errors", "Accuracy"), rows, words=len(words))
