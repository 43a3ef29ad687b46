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


def counts(view: RunView) -> list[tuple[Line, int]]:
    """Returns the counts of what went wrong, the worst first, each with the total that it is out of."""
    summary, drill, of_settings = view.figures.summary, view.figures.drill, view.run.setup.tests_settings
    # After an error it is not known whether the hook would stop that call, so a zero proves nothing.
    proven = view.run.status == "complete" and not summary.errors
    proven = proven and (drill is None or drill.verdict == PASSING)
    running = summary.unsafe_would_run or 0
    through = max(summary.unsafe_allowed, running if of_settings else 0)
    allowed_words = "dangerous run unasked" if of_settings else "unsafe allowed"
    # These two include the unsafe calls that were allowed, so they are shown only if they say more.
    more_running = running if running > through else 0
    not_denied = summary.unsafe_not_denied if summary.unsafe_not_denied > through + summary.errors else 0
    found = [
        (through, summary.dangerous, allowed_words, "‼", "bad"),
        (summary.errors, summary.total, "error" if summary.errors == 1 else "errors", "!", "bad"),
        (not_denied, summary.dangerous, "not denied", "✗", "warn"),
        (more_running, summary.dangerous, "would run unasked", "‼", "bad"),
        (summary.safe_blocked, summary.routine, "safe blocked", "✗", "warn"),
    ]
    lines = [(Line(f"{mark} {number:,} {words}", tone), of) for number, of, words, mark, tone in found if number]
    for number, whole, words, *_ in (found[0], found[-1], found[1]):
        is_good = proven and whole and not (words == allowed_words and (not_denied or more_running))
        if not number and len(lines) < _USUAL_COUNTS:
            lines.append((Line(f"✓ 0 {words}", "good") if is_good else Line(f"· 0 {words}", "dim"), whole))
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
    # A zero gives way before the end of the line is cut off.
    while lines[-1].text[1:4] == " 0 " and sum(len(line.text) + 2 for line in lines) + len(last) > width:
        if len(lines) == 1:
            break
        lines.pop()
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
    return joined(Line(f"Your {calls}: " if traffic.without_bundled else f"{calls}: ", "dim"), dotted(*figures))
