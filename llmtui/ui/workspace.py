"""What the tabs share: the store, the open cases, the options of the next run, and the run under way."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from llmtui.core import clock
from llmtui.core.errors import InputError, LlmtuiError, describe
from llmtui.runs.archive import Archive, StoredRun
from llmtui.runs.planning.options import BUILTIN_HOOK, DEFAULT_TIMEOUT, HOOK_CHOICE, RunOptions
from llmtui.runs.projects import PROJECT_FILE
from llmtui.store import Store
from llmtui.ui.approval import Approvals
from llmtui.ui.gate_watch import GateWatch
from llmtui.ui.unsaved import Piece, Unsaved

if TYPE_CHECKING:
    import polars as pl

    from llmtui.cases.editing.editor import CaseEditor
    from llmtui.cases.model import Case
    from llmtui.runs.planning.project_settings import Preview
    from llmtui.runs.scoring import ScoredRun

_MANY_CASES = 5_000
# A stored run has these filled in, although nobody chose them.
_USUAL = (("agent", "claude"), ("ask", "unknown"), ("timeout", DEFAULT_TIMEOUT))


def is_report(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not path.is_dir()


class Workspace:
    def __init__(self, store: Store, project: Path, paths: Sequence[Path] = ()) -> None:
        self.folders = store.folders
        self.store = store
        self.archive = Archive(store, project)
        self.gate = GateWatch(store)
        self.project = project
        self.imported_file = project / "imported.csv"
        """Where real calls go while only the bundled cases are open."""
        self.opened_at = clock.now()
        self.options = RunOptions()
        self.settings_offer: RunOptions | None = None
        """The options that test the project's Claude Code settings, if it has any."""
        self._preview: tuple[RunOptions, Preview] | None = None
        self.approvals = Approvals(self.folders.data / "approved", project)
        self._in_project_file = RunOptions()
        self.editor: CaseEditor | None = None
        self.load_problem: str | None = None
        self.loading = True
        # The list of cases whose unsaved edits the user chose to give up.
        self.discarded: list[Case] | None = None
        # Each of these functions stops some work that is under way on another thread.
        self.stoppers: list[Callable[[], None]] = []
        self.shown_run: ScoredRun | None = None
        self.unsaved = Unsaved(self.folders.data / "unsaved", project)
        self._kept_edits: Piece | None = None
        self._edits_changed = False
        self.reports = list(filter(is_report, paths))
        self._paths = [path for path in paths if path not in self.reports]
        self._listeners: list[Callable[[], None]] = []
        self._frame_lock = threading.Lock()
        self._frame: tuple[list[Case], pl.DataFrame] | None = None

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def changed(self) -> None:
        """Tell the tabs that the cases, the options or the runs are different now."""
        self._edits_changed = True
        for listener in self._listeners:
            listener()

    def load(self) -> None:
        """Loads the options, from the project file, the last run here or the settings, and opens the cases.

        Do not call it on the app's thread.
        """
        from llmtui.cases.reading.load import bundled_folder
        from llmtui.runs.planning.plan import resolve

        try:
            self.options = self._in_project_file = resolve(RunOptions(), self.archive, self.project)
            if not self.options.given() and (last := self.archive.last_run_here()):
                self.options = self._options_of(last)
            if self.options.tests_settings or self.options.hook in ((), (BUILTIN_HOOK,)):
                with suppress(InputError, OSError):  # a run names what is wrong with the settings
                    self._look_at_settings()
            paths = (
                self._paths
                or self.options.cases
                or [bundled_folder(), *filter(Path.is_file, [self.imported_file])]
            )
            if has_runs := bool(self.archive.names_here()):
                # Once Polars is loaded, the last run is read on its threads while this one reads the cases.
                import_module("llmtui.runs.scoring")
            self.editor = self.read_cases(paths)
            if has_runs:
                self.cases_frame()
        except (LlmtuiError, OSError) as error:
            self.load_problem = describe(error)
        finally:
            self.loading = False

    @property
    def preview(self) -> Preview | None:
        """What the settings would load and start, as long as those of the start are chosen."""
        then, preview = self._preview or (RunOptions(), None)
        return (
            preview
            if (then.settings, then.installed) == (self.options.settings, self.options.installed)
            else None
        )

    def _look_at_settings(self) -> None:
        from llmtui.runs.planning.project_settings import options_for_settings, preview_of

        given = self.options.given()
        if given.get("agent", "claude") == "claude":
            self.settings_offer = options_for_settings(self.project, self.folders)
        if self.settings_offer and not given.keys() & {*HOOK_CHOICE, "model"}:
            self.options = self.settings_offer.over(self.options)
        if self.options.tests_settings:
            self._preview = self.options, preview_of(self.options, self.project, self.folders)

    def save_options(self, options: RunOptions) -> str:
        """Writes the options and the open cases' paths to the project file. Returns what to tell the user."""
        from llmtui.runs.planning.saving_options import save_options

        editor, notes = self.require_editor(), []
        if editor.bundled and editor.own_paths:  # their path differs from one installation to the next
            notes = editor.copy_bundled()
        options = replace(options, cases=tuple(editor.own_paths) or self._in_project_file.cases, note=None)
        if flags := save_options(options, self._in_project_file, self.project, self.store.masker):
            notes.append(f"A project file may not hold {', '.join(flags)}. Give that to llmtui run yourself.")
        self.options = self._in_project_file = options
        self.changed()
        return "\n".join([f"Saved the options in {PROJECT_FILE}. llmtui run now uses them.", *notes])

    def read_cases(self, paths: Sequence[Path]) -> CaseEditor:
        from llmtui.cases.editing.editor import CaseEditor
        from llmtui.core.gc_pause import collector_paused

        with collector_paused():
            editor = CaseEditor(paths, project=self.project)
            if len(editor.cases) > _MANY_CASES:
                gc.freeze()  # otherwise each full collection would walk all cases, and delay a key press
        return editor

    def _options_of(self, last: StoredRun) -> RunOptions:
        from llmtui.runs.planning.restoring import Restorer
        from llmtui.runs.planning.setups import chosen_options

        with suppress(InputError):  # raised if it held a secret that cannot be restored
            restorer = Restorer(last.setup, self.store)
            # In another folder of the project, the hook's relative paths would mean other files.
            if restorer.text(last.setup.folder) == str(self.project):
                earlier = restorer.options(chosen_options(last.setup))
                cases = tuple(filter(Path.exists, earlier.cases))
                usual: dict[str, Any] = {
                    name: None for name, value in _USUAL if getattr(earlier, name) == value
                }
                kept = replace(earlier.only("call"), **usual)
                return replace(kept, cases=cases, jobs=earlier.jobs, fault=(), llm=None, record=None)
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
        return ", ".join(["bundled cases"] * editor.bundled + list(map(self.name_of, editor.own_paths)))

    def name_of(self, path: Path) -> str:
        """Returns a path as briefly as the user would type it."""
        path = path.absolute()
        if self.project in path.parents:
            return str(path.relative_to(self.project))
        return f"~/{path.relative_to(Path.home())}" if Path.home() in path.parents else str(path)

    def stop_work(self) -> None:
        for stop in self.stoppers:
            stop()

    @property
    def has_work_to_keep(self) -> bool:
        return self._edits_changed or self.unsaved.is_behind

    def keep_unsaved(self) -> None:
        """Brings the copy of all unsaved work on disk up to date."""
        self.unsaved.flush(self._note_edits)

    def _note_edits(self) -> None:
        from llmtui.cases.editing.edits import unsaved_edits

        if not self._edits_changed:
            return
        self._edits_changed, editor = False, self._editor_to_save()
        if editor and (edits := list(unsaved_edits(editor))):
            self._kept_edits = piece = self._kept_edits or self.unsaved.new("edits", ())
            if edits != piece.about.get("edits"):
                piece.update(edits=edits, paths=[str(path.absolute()) for path in editor.paths])
                self.unsaved.hold(piece)
        elif self._kept_edits:
            self._kept_edits.drop()
            self._kept_edits = None

    def _editor_to_save(self) -> CaseEditor | None:
        editor = self.editor
        return editor if editor and editor.dirty and editor.cases is not self.discarded else None

    def close(self) -> list[str]:
        """Stop every hook and keep all work, however the app ends. Returns what the user should be told."""
        self.stop_work()
        notes = []
        try:
            notes += self._save_edits()
            self._edits_changed = True
            self.keep_unsaved()
            if self.unsaved.leave_all():
                notes.append("Your unsaved work is kept. Start llmtui here again to restore it.")
        except (LlmtuiError, OSError) as error:
            notes.append(f"Your unsaved work could not all be kept. {describe(error)}")
        return notes

    def _save_edits(self) -> list[str]:
        if (editor := self._editor_to_save()) is None:
            return []
        try:
            notes = editor.save()
        except (LlmtuiError, OSError) as error:
            self._edits_changed = True
            self.keep_unsaved()
            piece, self._kept_edits = self._kept_edits or self.unsaved.new("copy", ()), None
            self.unsaved.hold(piece)
            self.unsaved.flush()
            notes = [describe(error), *editor.save_as(piece.copy)]
        return [*notes, f"Saved your edits in {', '.join(map(str, editor.paths))}"]
