"""Starts runs from the app, and follows the one under way."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from llmtui.cases.model import Case
from llmtui.runs import runner
from llmtui.runs.archive import StoredRun
from llmtui.runs.calling.execution import Observer
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.plan import PlannedRun, plan_runs
from llmtui.runs.records import CallRecord
from llmtui.ui.approval import with_approval
from llmtui.ui.jobs import in_background, show_error
from llmtui.ui.tab import Tab
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.cases.editing.editor import CaseEditor


def plan_open_cases(
    workspace: Workspace, editor: CaseEditor, options: RunOptions, only: Sequence[Case] | None = None
) -> list[PlannedRun]:
    """Plans the runs for the cases as they are in the app, saved or not."""
    options = replace(options, cases=tuple(editor.paths) if editor.own_paths else ())
    return plan_runs(options, workspace.archive, workspace.project, loaded=editor.cases, only=only)


def plan_any_call(workspace: Workspace, options: RunOptions) -> list[PlannedRun]:
    """Plans runs only to learn which hooks and files these options stand for."""
    return plan_open_cases(
        workspace, workspace.require_editor(), options, [Case("any", "Bash", "command", "true")]
    )


class ActiveRun(Observer):
    """Follows the runs of one key press, from planning to their end. The app's thread reads its fields."""

    def __init__(self, workspace: Workspace, on_started: Callable[[StoredRun], object] | None = None) -> None:
        self.active = True
        self.stored: list[StoredRun] = []
        self.last_stderr = ""
        self._workspace = workspace
        self._on_started = on_started
        self._cancelled = threading.Event()
        self._in_flight: dict[int, Case] = {}
        self._pace = (time.monotonic(), 0)

    def start(
        self, owner: Tab, plan: Callable[[], list[PlannedRun]], then: Callable[[], object] = lambda: None
    ) -> None:
        """Plans the runs and, if the user agrees to their commands, makes them. Then it calls `then`."""
        app = owner.workbench
        typed_at = app.keyboard.typed_at

        def on_planned(planned: list[PlannedRun]) -> None:
            def work() -> None:
                runner.run(planned, self._workspace.archive, self, self._cancelled)

            def go(agreed: bool) -> None:
                if agreed:
                    in_background(owner, work, finish, failed=finish)
                else:
                    finish(None)

            with_approval(app, planned, typed_at, go, waits_its_turn=True)

        def finish(error: Exception | None) -> None:
            self.active = False
            self._workspace.stoppers.remove(self.cancel)
            if error:
                show_error(app, error)
            if len(self.stored) > 1:
                app.notify(f"{len(self.stored)} runs have ended. On the Run tab, c compares them.")
            self._workspace.changed()
            then()

        self._workspace.stoppers.append(self.cancel)
        in_background(owner, plan, on_planned, failed=finish)

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def in_flight(self) -> list[Case]:
        return list(self._in_flight.copy().values())

    def seconds_left(self, done: int, planned: int) -> float | None:
        since, done_then = self._pace
        return (
            (time.monotonic() - since) / (done - done_then) * (planned - done) if done > done_then else None
        )

    def started(self, stored: StoredRun, planned: PlannedRun, already_done: int) -> None:
        self._pace = (time.monotonic(), already_done)
        # A warm run that has gone cold was deleted before it started again.
        self.stored = [*(earlier for earlier in self.stored if earlier.folder.exists()), stored]
        if self._on_started:
            self._on_started(stored)

    def calling(self, case: Case) -> None:
        self._in_flight[threading.get_ident()] = case

    def finished(self, case: Case, result: CallRecord) -> None:
        del self._in_flight[threading.get_ident()]

    def stderr(self, case: Case, line: str) -> None:
        self.last_stderr = f"{case.id}: {line}"
