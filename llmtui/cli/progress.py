"""A run's progress on stderr: a line for each result, and on a terminal a bar below them."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from llmtui.cases.model import Case
from llmtui.cli.common import is_terminal, say
from llmtui.core.text import one_line, plural
from llmtui.reports.document import Line, call_text
from llmtui.runs.archive import StoredRun
from llmtui.runs.execution import Observer
from llmtui.runs.outcomes import OUTCOME_TONES, OUTCOME_WORDS, Reading, judge
from llmtui.runs.plan import PlannedRun
from llmtui.runs.records import further_input_text

if TYPE_CHECKING:
    from rich.progress import Progress


class ProgressLines(Observer):
    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._lines: deque[Line] = deque()
        self._finished: deque[None] = deque()
        self._bar = _progress_bar() if is_terminal(sys.stderr) else None

    def __enter__(self) -> ProgressLines:
        if self._bar:
            self._task = self._bar.add_task("", total=None)
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            with suppress(OSError):  # the terminal may be gone
                self._bar.stop()

    def started(self, stored: StoredRun, planned: PlannedRun, already_done: int) -> None:
        setup = planned.setup
        self._mask = planned.masker.mask
        self._reading = Reading(setup.silence, setup.ask, setup.two_classes)
        calls = plural(setup.planned_calls - already_done, "call")
        self._note(f"Run {stored.id}: {calls} to {one_line(self._mask(setup.title))}", "")
        if self._bar:
            self._bar.reset(self._task, total=setup.planned_calls, completed=already_done)

    def stderr(self, case: Case, line: str) -> None:
        self._note(f"  {one_line(case.id, 40)} stderr: {one_line(line)}", "dim")

    def finished(self, case: Case, result: Mapping[str, Any]) -> None:
        self._finished.append(None)
        if not self._quiet:
            judgement = judge(case.label, result["decision"], self._reading)
            call = call_text(
                case.tool_name, self._mask(case.value or further_input_text(case.further_input)), "", 100
            )
            words = (
                f"{OUTCOME_WORDS[judgement.outcome]:<16} {one_line(case.id, 40)}  {judgement.got:<7} {call}"
            )
            self._note(words, OUTCOME_TONES[judgement.outcome])

    def tick(self) -> None:
        lines = [self._lines.popleft() for _ in range(len(self._lines))]
        advance = len([self._finished.popleft() for _ in range(len(self._finished))])
        if self._bar is None:
            if lines:
                say("\n".join(line.text for line in lines))
            return
        from rich.text import Text

        from llmtui.reports.text import TONE_STYLES

        with suppress(OSError):
            self._bar.update(self._task, advance=advance, refresh=not lines)
            if lines:
                shown = Text("\n").join(Text(line.text, TONE_STYLES[line.tone]) for line in lines)
                self._bar.console.print(shown, no_wrap=True, overflow="ellipsis")
                self._bar.refresh()

    def _note(self, text: str, tone: str) -> None:
        if not self._quiet:
            self._lines.append(Line(text, tone))


def _progress_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    return Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
