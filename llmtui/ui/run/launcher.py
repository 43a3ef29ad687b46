"""The ways to start a run from the Run tab. What they need is imported on first use, not at start-up."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.widget import Widget

from llmtui.core.errors import InputError
from llmtui.runs.archive import StoredRun
from llmtui.runs.planning.options import RunOptions
from llmtui.ui.jobs import Poller
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.runs.planning.file_watch import FileWatch
    from llmtui.runs.planning.plan import PlannedRun
    from llmtui.runs.scoring import ScoredRun
    from llmtui.ui.active_run import ActiveRun


class Launcher:
    def __init__(
        self, owner: Widget, workspace: Workspace, on_started: Callable[[StoredRun], object]
    ) -> None:
        self.watching = False
        self._owner = owner
        self._workspace = workspace
        self._on_started = on_started
        self._active_run: ActiveRun | None = None
        self._files: FileWatch | None = None
        self._watcher: Poller[bool] | None = None

    @property
    def active_run(self) -> ActiveRun | None:
        return self._active_run if self._active_run and self._active_run.active else None

    @property
    def busy(self) -> bool:
        return self.active_run is not None

    def run(self, *, failures_first: bool = False) -> None:
        from llmtui.runs.planning.file_watch import FileWatch
        from llmtui.runs.planning.restoring import Restorer
        from llmtui.runs.planning.selection import failed_ids
        from llmtui.ui.active_run import plan_open_cases

        workspace, editor, last = self._workspace, self._workspace.require_editor(), self._workspace.shown_run

        def plan() -> list[PlannedRun]:
            planned = plan_open_cases(workspace, editor, workspace.options)
            self._files = FileWatch(planned, editor.files)
            urgent: frozenset[str] = frozenset()
            if failures_first and last:
                with suppress(InputError):  # only the order of the calls depends on this
                    urgent = frozenset(failed_ids(last, Restorer(last.setup, workspace.store)))
            return [run._replace(urgent=urgent) for run in planned]

        self._start(plan)

    def run_with(self, options: RunOptions) -> None:
        self._workspace.options = options
        self._workspace.changed()
        self.run()

    def run_failures(self, run: ScoredRun) -> None:
        from llmtui.runs.planning.restoring import Restorer
        from llmtui.runs.planning.selection import failed_ids
        from llmtui.ui.active_run import plan_open_cases

        workspace, editor = self._workspace, self._workspace.require_editor()
        if not (ids := tuple(filter(editor.get, failed_ids(run, Restorer(run.setup, workspace.store))))):
            raise InputError("None of the open cases failed in this run.")
        self._start(
            lambda: plan_open_cases(workspace, editor, replace(workspace.options, id=ids, sample=None))
        )

    def resume(self, run: ScoredRun) -> None:
        from llmtui.runs.planning.plan import plan_resume

        if run.status != "interrupted":
            raise InputError(f"This run is {run.status}, so there is nothing to go on with.")
        self._start(lambda: [plan_resume(run.setup.id, RunOptions(), self._workspace.archive)])

    def stop(self) -> None:
        if self._active_run:
            self._active_run.cancel()

    def toggle_watch(self) -> None:
        self._workspace.require_editor()
        self.watching = not self.watching
        self._watcher = self._watcher or Poller(
            self._owner, self._has_news, self._run_again, 0.5, wanted=lambda: self.watching and not self.busy
        )
        self._workspace.changed()
        if self.watching and not self.busy:
            self.run(failures_first=True)

    def runs_to_compare(self, shown: StoredRun) -> list[StoredRun]:
        together = self._active_run.stored if self._active_run else []
        if len(together) > 1 and shown.id in (run.id for run in together):
            return list(together)
        previous = self._workspace.archive.comparable_before(shown)
        if previous is None:
            raise InputError("This project has no earlier run to compare with. h lists its runs.")
        return [previous, shown]

    def _has_news(self) -> bool | None:
        return (self._files is not None and self._files.changed()) or None

    def _run_again(self, _: bool) -> None:
        if self.busy or not self.watching:
            return
        # Mark the change as seen, so that a hook that no longer starts is reported once, and tried again at
        # its next change.
        if self._files:
            self._files.catch_up()
        for note in self._workspace.require_editor().refresh():
            self._owner.notify(note, severity="warning")
        self.run(failures_first=True)

    def _start(self, plan: Callable[[], list[PlannedRun]]) -> None:
        from llmtui.ui.active_run import ActiveRun

        if self.busy:
            raise InputError("A run is under way. Press x to stop it.")
        self._active_run = ActiveRun(self._workspace, self._on_started)
        self._active_run.start(self._owner, plan)
        self._workspace.changed()
