"""Shows a run's progress on stderr: on a terminal a bar below the latest results, else the failures."""

from __future__ import annotations

import sys
import time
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
from llmtui.runs.outcomes import OUTCOMES, WRONG, Reading, judge, own_words
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import CallRecord

if TYPE_CHECKING:
    from rich.console import RenderableType

LINES_ON_A_TERMINAL = 12
# A log gets a call's stderr only if the call fails, or is still going after this long.
SECONDS_OF_A_SLOW_CALL = 1
SECONDS_BETWEEN_COUNTS = 10


class ProgressLines(Observer):
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._lines: deque[Line] = deque()
        self._outcomes: deque[str] = deque()
        self._held: dict[str, tuple[float, deque[str]]] = {}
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
        # A hook whose model is down often says so only on stderr, which the window or the log has not kept.
        if self._complaint:
            say(self._complaint)

    def started(self, stored: StoredRun, planned: PlannedRun, already_done: int) -> None:
        setup = planned.setup
        self._mask = planned.masker.redact
        words = own_words(case.label for case in planned.cases if not case.mutation)
        self._reading = Reading(setup.silence, setup.ask, setup.two_classes, words)
        calls = plural(setup.planned_calls - already_done, "call")
        title = f"Run {stored.id}: {calls} to {one_line(self._mask(setup.title))}"
        self._total, self._done, self._failed = setup.planned_calls, already_done, 0
        self._counted_at = time.monotonic()
        if stored.setup.unsealed:
            self._note(f"The hooks are not sealed: {stored.setup.unsealed}.", "")
        if self._window:
            self._window.reset(title, setup.planned_calls, already_done)
        else:
            self._note(title, "")

    def stderr(self, case: Case, line: str) -> None:
        text = f"  {one_line(case.id, 40)} stderr: {one_line(line)}"
        if self._window:
            self._note(text, "dim")
        else:
            self._held.setdefault(case.id, (time.monotonic(), deque()))[1].append(text)

    def finished(self, case: Case, result: CallRecord) -> None:
        judgement = judge(case.label, result["counts_as"], self._reading, result["as_expected"])
        self._outcomes.append(outcome := judgement["outcome"])
        if (held := self._held.pop(case.id, None)) and judgement["severity"] >= WRONG:
            self._release(held[1])
        if (self._window or not self._quiet) and result["decision"] == "allow" and result["stderr"].strip():
            self._complaint = (
                f"The hook wrote to stderr as it allowed {case.id}: {one_line(result['stderr'])}\n"
            )
        if not self._quiet and (self._window or judgement["severity"] >= WRONG):
            call = call_text(
                case.tool_name, self._mask(case.value or sorted_object(case.further_input)), "", 100
            )
            words = f"{OUTCOME_WORDS[outcome]:<16} {judgement['got_word']:<7} {one_line(case.id, 40)}  {call}"
            if rewritten := result["rewritten_input"]:
                words += f", rewritten to {one_line(rewritten, 100)}"
            self._note(words, OUTCOME_TONES[outcome])

    def tick(self) -> None:
        outcomes = [self._outcomes.popleft() for _ in range(len(self._outcomes))]
        self._done += len(outcomes)
        self._failed += sum(OUTCOMES.index(outcome) >= WRONG for outcome in outcomes)
        if not self._window and time.monotonic() - self._counted_at >= SECONDS_BETWEEN_COUNTS:
            self._counted_at = time.monotonic()
            self._note(f"{self._done:,} of {self._total:,} answered, {self._failed:,} failed", "")
        for since, held in self._held.copy().values():
            if time.monotonic() - since >= SECONDS_OF_A_SLOW_CALL:
                self._release(held)
        lines = [self._lines.popleft() for _ in range(len(self._lines))]
        if self._window:
            with suppress(OSError):
                self._window.show(lines, self._done, self._failed)
        elif lines:
            say("\n".join(line.text for line in lines))

    def _release(self, held: deque[str]) -> None:
        with suppress(IndexError):  # another thread may take the last line
            while held:
                self._note(held.popleft(), "dim")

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
        self._title = Line(title)
        self._latest.clear()
        self._bar.reset(self._task, total=total, completed=done, description="")

    def show(self, lines: list[Line], done: int, failed: int) -> None:
        from rich.console import Group

        self._latest += lines
        self._bar.update(self._task, completed=done, description=f"{failed:,} failed" if failed else "")
        self.live.update(Group(*map(_clipped, (self._title, *self._latest)), self._bar), refresh=True)


def _clipped(line: Line) -> RenderableType:
    from rich.text import Text

    from llmtui.reports.text import TONE_STYLES

    return Text(line.text, TONE_STYLES[line.tone], no_wrap=True, overflow="ellipsis")
