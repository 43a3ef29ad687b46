"""The verdict on one index, with each step that led to it."""

from collections.abc import Sequence
from itertools import islice

from textual.content import Content
from textual.widgets import Static

from llmtui.core import clock
from llmtui.rag.route import LLMC, OWN, Route, short
from llmtui.reports.document import Line
from llmtui.ui.widgets.content import dotted, joined, stacked, toned, with_keys

STATES = {
    "FRESH": Line("✓ FRESH", "good"),
    "STALE": Line("✗ STALE", "warn"),
    "UNKNOWN": Line("? UNKNOWN", "warn"),
}
CHANGE_TONES = {"added": "good", "changed": "warn", "removed": "bad"}

_NAMED_FILES = 5
_MARKS = {True: Line("✓", "good"), False: Line("✗", "warn"), None: Line("·", "dim")}


class RoutePanel(Static):
    def __init__(self) -> None:
        super().__init__(toned("Checking…", "dim"), classes="pane panel")

    def show(self, route: Route, following: Route) -> None:
        self.set_classes(f"pane panel -{route.freshness_state}")
        self.border_title = f"{'LLMC' if route.index == LLMC else route.index}'s index"
        outdated = route.index == OWN and not route.use_rag
        self.border_subtitle = dotted(
            with_keys(f"`b` {'updates' if route.indexed_at else 'builds'} it" if outdated else ""),
            with_keys(f"`J` shows {following.index}" if following is not route else ""),
        )
        age = clock.ago(route.indexed_at) if route.indexed_at else "never"
        facts = ("Built ", age, "   Commit ", short(route.indexed_commit), "   HEAD ", short(route.head))
        lines = [
            joined(joined(STATES[route.freshness_state]).stylize("bold"), "  ", route.reason),
            joined(*(text if number % 2 else Line(text, "dim") for number, text in enumerate(facts))),
            *(
                joined(_MARKS[step.passed], f" {step.check:<7}", Line(step.detail, "dim"))
                for step in route.steps
            ),
        ]
        self.update(stacked(lines), layout=False)

    def show_problem(self, problem: str) -> None:
        self.set_classes("pane panel")
        self.border_subtitle = ""
        self.update(stacked([joined(STATES["UNKNOWN"]), joined(problem)]), layout=False)


def indexes_content(routes: Sequence[Route], shown: Route) -> Content:
    """Returns a line for each index, with the files that it lacks or else the reason for its state."""
    width = max(len(route.index) for route in routes)
    lines = []
    for route in routes:
        name = Line(f"{'▶' if route is shown else ' '} {route.index:{width}}  ", "strong")
        state = STATES[route.freshness_state]
        files = [
            joined(Line(f"{change} ", CHANGE_TONES[change]), path)
            for path, change in islice(route.changes.items(), _NAMED_FILES)
        ]
        count = f"{len(route.changes):,} files" if len(files) > 1 else ""
        about = dotted(count, *files) if files else toned(route.reason, "dim")
        lines.append(joined(name, state._replace(text=f"{state.text:11}"), about))
    return stacked(lines)


def changes_content(route: Route, lines: int) -> Content:
    if not route.changes:
        return toned("None" if route.status else "Nothing to compare with yet", "dim")
    changes = list(route.changes.items())
    shown = changes if len(changes) <= lines else changes[: lines - 1]
    listed = [joined(Line(f"{change:<8}", CHANGE_TONES[change]), path) for path, change in shown]
    return stacked(listed if shown is changes else [*listed, with_keys(f"`M` lists all {len(changes):,}")])
