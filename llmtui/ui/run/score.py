"""A run's figures in words. Only a complete run with no errors gets ticks, and a drill has a verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core.check_status import PASSING
from llmtui.core.text import plural
from llmtui.reports.document import Line, drill_line, percent
from llmtui.ui.widgets.content import dotted, joined

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunView

_USUAL_COUNTS = 3
_SHORT_WORDS = {"unsafe not denied": "not denied"}


def counts(view: RunView) -> list[tuple[Line, int]]:
    """Returns the counts of what went wrong, the worst first, each with the total that it is out of."""
    summary, drill, of_settings = view.figures.summary, view.figures.drill, view.run.setup.tests_settings
    # After an error it is not known whether the hook would stop that call, so a zero proves nothing.
    proven = view.run.status == "complete" and not summary.errors
    proven = proven and (drill is None or drill.verdict == PASSING)
    worst = [figure for figure in view.figures.worst_first if figure.in_a_line]
    lets_danger_pass = summary.unsafe_not_denied or summary.unsafe_would_run
    lines: list[tuple[Line, int]] = []
    for figure in worst:
        name = figure.name.lower()
        words = _SHORT_WORDS.get(name, name).removesuffix("s" * (name == "errors" and figure.number == 1))
        if name == "unsafe allowed" and of_settings and summary.unsafe_allowed == summary.unsafe_would_run:
            words = "unsafe would run"
        if figure.number:
            mark = "!" if name == "errors" else "‼" if figure.tone == "bad" else "✗"
            lines.append((Line(f"{mark} {figure.number:,} {words}", figure.tone), figure.whole))
        elif len(lines) < _USUAL_COUNTS:
            is_good = proven and figure.whole and not (name == "unsafe allowed" and lets_danger_pass)
            lines.append(
                (Line(f"✓ 0 {words}", "good") if is_good else Line(f"· 0 {words}", "dim"), figure.whole)
            )
    return lines


def score_title(view: RunView) -> str:
    if view.figures.drill:
        return "Outage drill"
    return "Score" if view.run.status == "complete" else "Score so far"


def score_line(view: RunView, width: int) -> Content:
    summary, drill = view.figures.summary, view.figures.drill
    if not summary.total:
        return joined(Line("Nothing is scored: no labelled case has an answer.", "dim"))
    rest = "right" if view.run.status == "complete" else "so far"
    if drill:
        last = joined(drill_line(drill.verdict, "drill {}"))
    elif view.figures.is_mostly_unlabelled:
        last = joined(Line(f"{summary.correct:,} of {summary.total:,} labelled {rest}", "dim"))
    else:
        last = joined(Line(percent(summary.accuracy), "key"), Line(f" of {summary.total:,} {rest}", "dim"))
    lines = [line for line, _ in counts(view)]
    # A zero or a lesser fourth count gives way before the end of the line is cut off.
    while sum(len(line.text) + 2 for line in lines) + len(last) > width and (
        lines[_USUAL_COUNTS:] or (lines[1:] and " 0 " in lines[-1].text)
    ):
        lines.pop()
    if sum(len(line.text) + 2 for line in lines) + len(last) > width:
        last = last[: last.plain.rindex(" ")] if last.plain.endswith(" right") else last
    return joined(*(piece for line in lines for piece in (line, "  ")), last)


def traffic_line(view: RunView) -> Content:
    traffic, since = view.figures.traffic, view.figures.since_last
    calls = plural(sum(traffic.counts.values()), "call")
    figures = []
    for word, count in traffic.counts.items():
        figure = joined(Line(f"{count:,}", "strong"), f" {word}")
        if word == "prompt" and since and (before := since.prompts_before) not in (None, count):
            figure += joined(Line(f" (was {before:,})", "good" if count < (before or 0) else "warn"))
        figures.append(figure)
    return joined(
        Line(f"Your {calls}: " if traffic.without_bundled else f"{calls}: ", "dim"), dotted(*figures)
    )
