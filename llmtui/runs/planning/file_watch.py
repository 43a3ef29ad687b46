"""Notices when a file that a run depends on has changed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from llmtui.cases.editing.open_file import Stamp, stamp_of
from llmtui.runs.planning.hook_command import is_builtin
from llmtui.runs.planning.hook_files import HookFiles, is_code
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.planning.project_settings import command_of


def files_of(planned: Sequence[PlannedRun]) -> HookFiles:
    """Returns the settings, the configuration and the hooks' own files of some runs."""
    files = HookFiles(Path(planned[0].setup.folder))
    for run in planned:
        if run.wiring:
            files.found |= dict.fromkeys(file.path for file in reversed(run.wiring.settings.files))
            for handler in run.wiring.handlers:
                files.add_command(command_of(handler) if handler.argv else "", handler.env)
            files.found |= dict.fromkeys(run.wiring.settings.paths)
        elif not is_builtin(run.setup.command):
            files.add_command(run.setup.command, {})
        files.found |= dict.fromkeys([Path(run.setup.config)] if run.setup.config else ())
    return files


class FileWatch:
    """Watches the hook's own files, its configuration or settings, and the case files."""

    def __init__(self) -> None:
        self._planned: Sequence[PlannedRun] = ()
        self._case_files: list[Path] = []
        self._stamps: dict[Path, Stamp] = {}
        self._folder_stamps: dict[Path, Stamp] = {}
        self._changed_in_last_run: set[Path] = set()
        self._written_by_hook: set[Path] = set()

    @property
    def files(self) -> list[Path]:
        """The watched files that exist. Settings files that could be added are watched too."""
        return [path for path, stamp in self._stamps.items() if stamp]

    def follow(self, planned: Sequence[PlannedRun], case_files: Iterable[Path]) -> None:
        """Takes the files of these runs as they are now."""
        self._planned, self._case_files = planned, list(case_files)
        self._stamps = {path: stamp_of(path) for path in self._search()}

    def run_ended(self) -> None:
        """Stops watching data that changed during two runs in a row, since the hook must be writing it."""
        settings = {path for run in self._planned if run.wiring for path in run.wiring.settings.paths}
        changed = {path for path, stamp in self._stamps.items() if stamp_of(path) != stamp}
        changed = {path for path in changed - settings - set(self._case_files) if not is_code(path)}
        self._written_by_hook |= changed & self._changed_in_last_run
        self._changed_in_last_run = changed
        self._stamps = {path: old for path, old in self._stamps.items() if path not in self._written_by_hook}

    def take_changes(self) -> list[Path]:
        """Returns the files that were changed, added or removed since the last call."""
        paths = list(self._stamps)
        if any(stamp_of(folder) != stamp for folder, stamp in self._folder_stamps.items()):
            paths += self._search()
        before, self._stamps = self._stamps, {path: stamp_of(path) for path in paths}
        return [path for path, stamp in self._stamps.items() if stamp != before.get(path)]

    def _search(self) -> list[Path]:
        files = files_of(self._planned)
        self._folder_stamps = {folder: stamp_of(folder) for folder in files.searched}
        return [path for path in (*files.found, *self._case_files) if path not in self._written_by_hook]
