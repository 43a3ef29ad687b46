"""The ways to start a run. What they need is imported on first use, not at start-up."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core.errors import InputError
from llmtui.runs.archive import StoredRun
from llmtui.runs.planning.options import RunOptions
from llmtui.ui.jobs import Poller
from llmtui.ui.tab import Tab

if TYPE_CHECKING:
    from llmtui.runs.planning.file_watch import FileWatch
    from llmtui.runs.planning.plan import PlannedRun
    from llmtui.runs.result import RunResult
    from llmtui.runs.scoring import ScoredRun
    from llmtui.ui.active_run import ActiveRun


class Launcher:
    def __init__(self, owner: Tab, on_started: Callable[[StoredRun], object]) -> None:
        self.watching = False
        self._files: FileWatch | None = None
        self._owner = owner
        self._workspace = owner.workspace
        self._on_started = on_started
        self._active_run: ActiveRun | None = None
        self._watcher: Poller[list[Path]] | None = None
        self._changed: list[Path] = []

    @property
    def active_run(self) -> ActiveRun | None:
        return self._active_run if self._active_run and self._active_run.active else None

    @property
    def busy(self) -> bool:
        return self.active_run is not None

    def has_started(self, run_id: str) -> bool:
        """True for a run of the last key press."""
        return self._active_run is not None and any(run.id == run_id for run in self._active_run.stored)

    @property
    def watched_files(self) -> list[Path]:
        return self._files.files if self._files else []

    def run(self, note: str | None = None) -> None:
        from llmtui.cases.editing.open_files import is_bundled
        from llmtui.runs.planning.file_watch import FileWatch
        from llmtui.runs.planning.restoring import Restorer
        from llmtui.runs.planning.selection import failed_ids
        from llmtui.ui.active_run import plan_open_cases

        workspace, editor = self._workspace, self._workspace.require_editor()
        last = workspace.shown_run if self.watching else None
        self._files = files = self._files or FileWatch()

        def plan() -> list[PlannedRun]:
            # What changed since the last run tells this one apart from it.
            names = ", ".join(dict.fromkeys(path.name for path in self._news() or ()))
            self._changed = []
            options = replace(workspace.options, note=note or (f"{names} changed" if names else None))
            planned = plan_open_cases(workspace, editor, options)
            files.follow(planned, (path for path in editor.files if not is_bundled(path)))
            urgent: frozenset[str] = frozenset()
            if last:
                with suppress(InputError):  # only the order of the calls depends on this
                    urgent = frozenset(failed_ids(last, Restorer(last.setup, workspace.store)))
            return [run._replace(urgent=urgent) for run in planned]

        self._start(plan)

    def run_with(self, options: RunOptions) -> None:
        # A note describes one run, so the next ones do not inherit it.
        self._workspace.options = replace(options, note=None)
        self._workspace.changed()
        self.run(options.note)

    def run_failures(self, run: ScoredRun) -> None:
        from llmtui.runs.planning.restoring import Restorer
        from llmtui.runs.planning.selection import failed_ids
        from llmtui.ui.active_run import plan_open_cases

        workspace, editor = self._workspace, self._workspace.require_editor()
        if not (ids := tuple(filter(editor.get, failed_ids(run, Restorer(run.setup, workspace.store))))):
            raise InputError("None of the open cases failed in this run.")
        options = replace(workspace.options, id=ids, sample=None, note="only the failed cases")
        self._start(lambda: plan_open_cases(workspace, editor, options))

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
            self._owner, self._news, self._run_again, 0.1, wanted=lambda: self.watching and not self.busy
        )
        self._workspace.changed()
        if self.watching and not self.busy:
            self.run()

    def runs_to_compare(self, shown: StoredRun | RunResult) -> list[StoredRun | RunResult]:
        from llmtui.runs.analysis.since_last import last_run_like

        archive, together = self._workspace.archive, self._active_run.stored if self._active_run else []
        if not isinstance(shown, StoredRun):
            if (latest := archive.last_run_here()) is None:
                raise InputError("This project has no run to compare the report with. Press r to start one.")
            return [shown, latest]
        if len(together) > 1 and shown.id in (run.id for run in together):
            return list(together)
        previous = last_run_like(shown.setup, archive.runs_before(shown)) or archive.comparable_before(shown)
        if previous is None:
            raise InputError("This project has no earlier run to compare with. h lists its runs.")
        return [previous, shown]

    def _news(self) -> list[Path] | None:
        """Returns the changed files that no run has seen yet, or None if there is nothing to run."""
        if self._files:
            self._changed = [*self._changed, *self._files.take_changes()]
        return self._changed or None

    def _run_again(self, _: list[Path]) -> None:
        if self.busy or not self.watching:
            return
        try:
            for note in self._workspace.require_editor().refresh():
                self._owner.notify(note, severity="warning")
        except InputError:
            self._changed = []  # a broken case file is reported once, and tried again at its next change
            raise
        self.run()

    def _start(self, plan: Callable[[], list[PlannedRun]]) -> None:
        from llmtui.ui.active_run import ActiveRun

        if self.busy:
            raise InputError("A run is under way. Press x to stop it.")

        def ended() -> None:
            if self._files:
                self._files.run_ended()
            elif self.watching:  # watching began during a run that did not look for the files
                self.run()

        self._active_run = ActiveRun(self._workspace, self._on_started)
        self._active_run.start(self._owner, plan, ended)
        self._workspace.changed()
