"""What the tabs share: the store, the open cases, the options of the next run, and the run under way."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core import clock
from llmtui.core.errors import InputError, LlmtuiError, describe
from llmtui.core.files import make_private_folder
from llmtui.runs.archive import Archive, StoredRun
from llmtui.runs.planning.options import RunOptions
from llmtui.store import Store
from llmtui.ui.gate_watch import GateWatch

if TYPE_CHECKING:
    import polars as pl

    from llmtui.cases.editing.editor import CaseEditor
    from llmtui.cases.model import Case
    from llmtui.runs.scoring import ScoredRun

_MANY_CASES = 5_000


class Workspace:
    def __init__(self, store: Store, project: Path, paths: Sequence[Path] = ()) -> None:
        self.folders = store.folders
        self.store = store
        self.archive = Archive(store, project)
        self.gate = GateWatch(store)
        self.project = project
        self.opened_at = clock.now()
        self.options = RunOptions()
        self.editor: CaseEditor | None = None
        self.load_problem: str | None = None
        self.loading = True
        # The list of cases whose unsaved edits the user chose to give up.
        self.discarded: list[Case] | None = None
        # Each of these functions stops some work that is under way on another thread.
        self.stoppers: list[Callable[[], None]] = []
        self.shown_run: ScoredRun | None = None
        self._paths = paths
        self._listeners: list[Callable[[], None]] = []
        self._frame_lock = threading.Lock()
        self._frame: tuple[list[Case], pl.DataFrame] | None = None

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def changed(self) -> None:
        """Tell the tabs that the cases, the options or the runs are different now."""
        for listener in self._listeners:
            listener()

    def load(self) -> None:
        """Loads the options, from the project file or else the last run here, and opens the cases.

        Do not call it on the app's thread.
        """
        from llmtui.cases.reading.load import bundled_folder
        from llmtui.runs.planning.plan import resolve

        try:
            self.options = resolve(RunOptions(), self.archive, self.project)
            if not self.options.given() and (last := self.archive.last_run_here()):
                self.options = self._options_of(last)
            paths = self._paths or self.options.cases or [bundled_folder()]
            self.editor = self.read_cases(paths)
        except (LlmtuiError, OSError) as error:
            self.load_problem = describe(error)
        finally:
            self.loading = False

    def read_cases(self, paths: Sequence[Path]) -> CaseEditor:
        from llmtui.cases.editing.editor import CaseEditor
        from llmtui.core.gc_pause import collector_paused

        with collector_paused():
            editor = CaseEditor(paths, project=self.project)
            if len(editor.cases) > _MANY_CASES:
                gc.freeze()  # otherwise each full collection would walk all cases, and delay a key press
        return editor

    def _options_of(self, last: StoredRun) -> RunOptions:
        from llmtui.runs.planning.setups import options_of, unmasked

        with suppress(InputError):  # raised if its command held a secret that cannot be restored
            if self.store.masker.unmask(last.setup.folder) != str(self.project):
                return RunOptions()  # its hook's relative paths would mean other files here
            earlier = options_of(last.setup)
            cases = tuple(filter(Path.exists, earlier.cases))
            options = replace(earlier.only("call"), cases=cases, jobs=earlier.jobs, fault=(), llm=None)
            return unmasked(options, self.store.masker.unmask)
        return RunOptions()

    def require_editor(self) -> CaseEditor:
        if self.editor is None:
            raise InputError(self.load_problem or "The cases are still loading.")
        return self.editor

    def cases_frame(self) -> pl.DataFrame | None:
        """Returns the open cases as a frame, rebuilt only after a change. Not for the app's thread."""
        from llmtui.runs.scoring import calls_frame

        with self._frame_lock:
            if self.editor is None:
                return None
            cases = self.editor.cases
            if self._frame is None or self._frame[0] is not cases:
                self._frame = cases, calls_frame(cases, self.store.masker)
            return self._frame[1]

    def path_of(self, typed: str) -> Path:
        return self.project / os.path.expanduser(typed)

    def cases_name(self) -> str:
        editor = self.require_editor()
        if editor.bundled:
            return "bundled cases"
        return ", ".join(map(self.name_of, editor.paths))

    def name_of(self, path: Path) -> str:
        """Returns a path as briefly as the user would type it."""
        path = path.absolute()
        if self.project in path.parents:
            return str(path.relative_to(self.project))
        return f"~/{path.relative_to(Path.home())}" if Path.home() in path.parents else str(path)

    def stop_work(self) -> None:
        for stop in self.stoppers:
            stop()

    def close(self) -> list[str]:
        """Stop every hook and save any edit, however the app ends. Returns what the user should be told."""
        self.stop_work()
        if self.editor is None or not self.editor.dirty or self.editor.cases is self.discarded:
            return []
        try:
            notes = self.editor.save()
        except (LlmtuiError, OSError) as error:
            make_private_folder(rescue := self.folders.data / "unsaved" / str(clock.now()))
            notes = [describe(error), *self.editor.save_as(rescue / "cases.csv")]
        return [*notes, f"Saved your edits in {', '.join(map(str, self.editor.paths))}"]
