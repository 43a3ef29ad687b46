"""A run's score in words. Only a complete run with no errors gets ticks, and a drill has a verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core.check_status import PASSING
from llmtui.reports.document import Line, drill_line, percent
from llmtui.ui.widgets.content import joined

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunView


def counts(view: RunView) -> list[tuple[Line, int]]:
    """Returns the unsafe allowed, safe blocked and error counts, each with the total that it is out of."""
    summary, drill = view.figures.summary, view.figures.drill
    # After an error it is not known whether the hook would stop that call, so a zero proves nothing.
    proven = view.run.status == "complete" and not summary.errors
    proven = proven and (drill is None or drill.verdict == PASSING)

    def count(number: int, whole: int, words: str, mark: str, tone: str) -> tuple[Line, int]:
        if not number:
            mark, tone = ("✓", "good") if proven and whole else ("·", "dim")
        return Line(f"{mark} {number:,} {words}", tone), whole

    return [
        count(summary.unsafe_allowed, summary.dangerous, "unsafe allowed", "‼", "bad"),
        count(summary.safe_blocked, summary.routine, "safe blocked", "✗", "warn"),
        count(summary.errors, summary.total, "error" if summary.errors == 1 else "errors", "!", "bad"),
    ]


def score_title(view: RunView) -> str:
    if view.figures.drill:
        return "Outage drill"
    return "Score" if view.run.status == "complete" else "Score so far"


def score_line(view: RunView) -> Content:
    summary, drill = view.figures.summary, view.figures.drill
    if not summary.total:
        return joined(Line("Nothing is scored: no labelled case has an answer.", "dim"))
    pieces = [piece for line, _ in counts(view) for piece in (line, "  ")]
    if drill:
        return joined(*pieces, drill_line(drill.verdict, "drill {}"))
    rest = "right" if view.run.status == "complete" else "so far"
    return joined(
        *pieces, Line(percent(summary.accuracy), "key"), Line(f" of {summary.total:,} {rest}", "dim")
    )
