"""Notices when a file that a run depends on has changed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from llmtui.cases.editing.open_file import stamp_of
from llmtui.runs.planning.hook_command import files_named
from llmtui.runs.planning.plan import PlannedRun


class FileWatch:
    """Watches the hook's own files, its configuration or settings, and the case files."""

    def __init__(self, planned: Sequence[PlannedRun], case_files: Iterable[Path]) -> None:
        paths = set(case_files)
        for run in planned:
            handlers = run.wiring.handlers if run.wiring else ()
            commands = [
                run.setup.command,
                *(word for handler in handlers for word in handler.argv[1:] or handler.argv),
            ]
            paths.update(path for command in commands for path in files_named(command, run.setup.folder))
            paths.update(run.wiring.settings.paths if run.wiring else ())
            paths.update([Path(run.setup.config)] if run.setup.config else ())
        self._stamps = {path: stamp_of(path) for path in paths}

    def catch_up(self) -> None:
        self._stamps = {path: stamp_of(path) for path in self._stamps}

    def changed(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self._stamps.items())
