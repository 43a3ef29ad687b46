"""Shows a run's progress on stderr: a line for each result, or on a terminal a bar below the latest few."""

from __future__ import annotations

import sys
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from llmtui.cases.cells import sorted_object
from llmtui.cases.model import Case
from llmtui.cli.common import say
from llmtui.cli.output import can_redraw
from llmtui.core.text import one_line, plural
from llmtui.reports.document import OUTCOME_TONES, OUTCOME_WORDS, Line, call_text
from llmtui.runs.archive import StoredRun
from llmtui.runs.calling.execution import Observer
from llmtui.runs.outcomes import OUTCOMES, WRONG, Reading, judge
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import CallRecord

if TYPE_CHECKING:
    from rich.console import RenderableType

LINES_ON_A_TERMINAL = 12


class ProgressLines(Observer):
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._lines: deque[Line] = deque()
        self._outcomes: deque[str] = deque()
        self._complaint: str | None = None
        self._window = _Window() if can_redraw(sys.stderr) else None

    def __enter__(self) -> ProgressLines:
        if self._window:
            self._window.live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._window:
            with suppress(OSError):  # the terminal may be gone
                self._window.live.stop()
        # Repeat the hook's stderr now that the window is erased: a hook whose model is down often says so
        # only there.
        if self._complaint:
            say(self._complaint)

    def started(self, stored: StoredRun, planned: PlannedRun, already_done: int) -> None:
        setup = planned.setup
        self._mask = planned.masker.mask
        self._reading = Reading(setup.silence, setup.ask, setup.two_classes)
        calls = plural(setup.planned_calls - already_done, "call")
        title = f"Run {stored.id}: {calls} to {one_line(self._mask(setup.title))}"
        if self._window:
            self._window.reset(title, setup.planned_calls, already_done)
        else:
            self._note(title, "")

    def stderr(self, case: Case, line: str) -> None:
        self._note(f"  {one_line(case.id, 40)} stderr: {one_line(line)}", "dim")

    def finished(self, case: Case, result: CallRecord) -> None:
        judgement = judge(case.label, result["decision"], self._reading)
        self._outcomes.append(outcome := judgement["outcome"])
        if self._window and result["decision"] == "allow" and result["stderr"].strip():
            self._complaint = (
                f"The hook wrote to stderr as it allowed {case.id}: {one_line(result['stderr'])}\n"
            )
        if not self._quiet:
            call = call_text(
                case.tool_name, self._mask(case.value or sorted_object(case.further_input)), "", 100
            )
            words = f"{OUTCOME_WORDS[outcome]:<16} {judgement['got']:<7} {one_line(case.id, 40)}  {call}"
            self._note(words, OUTCOME_TONES[outcome])

    def tick(self) -> None:
        lines = [self._lines.popleft() for _ in range(len(self._lines))]
        outcomes = [self._outcomes.popleft() for _ in range(len(self._outcomes))]
        if self._window:
            with suppress(OSError):
                self._window.show(lines, outcomes)
        elif lines:
            say("\n".join(line.text for line in lines))

    def _note(self, text: str, tone: str) -> None:
        if not self._quiet:
            self._lines.append(Line(text, tone))


class _Window:
    """Shows the latest lines above a progress bar. It is erased when the run ends, before the report."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        console = Console(stderr=True)
        self.live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "{task.description}")
        self._bar = Progress(*columns, console=console)
        self._task = self._bar.add_task("")
        self._latest: deque[Line] = deque(maxlen=min(LINES_ON_A_TERMINAL, max(0, console.height - 3)))

    def reset(self, title: str, total: int, done: int) -> None:
        self._title, self._failed = Line(title), 0
        self._latest.clear()
        self._bar.reset(self._task, total=total, completed=done, description="")

    def show(self, lines: list[Line], outcomes: list[str]) -> None:
        from rich.console import Group

        self._latest += lines
        self._failed += sum(OUTCOMES.index(outcome) >= WRONG for outcome in outcomes)
        failed = f"{self._failed:,} failed" if self._failed else ""
        self._bar.update(self._task, advance=len(outcomes), description=failed)
        self.live.update(Group(*map(_clipped, (self._title, *self._latest)), self._bar), refresh=True)


def _clipped(line: Line) -> RenderableType:
    from rich.text import Text

    from llmtui.reports.text import TONE_STYLES

    return Text(line.text, TONE_STYLES[line.tone], no_wrap=True, overflow="ellipsis")
