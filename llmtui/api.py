"""Runs hooks from Python, with the options and the results of `llmtui run`."""

import csv
import os
from collections.abc import Iterable
from pathlib import Path

from llmtui.core.errors import InputError, LlmtuiError
from llmtui.core.folders import Folders
from llmtui.runs import runner
from llmtui.runs.archive import Archive
from llmtui.runs.planning.options import OPTIONS, RunOptions
from llmtui.runs.planning.plan import plan
from llmtui.runs.planning.project_file import checked_options
from llmtui.runs.result import RunResult
from llmtui.store import Store

__all__ = ["InputError", "LlmtuiError", "RunResult", "run"]

PathText = str | os.PathLike[str]


def run(
    cases: PathText | Iterable[PathText] = (),
    *,
    project: PathText | None = None,
    home: PathText | None = None,
    **options: object,
) -> list[RunResult]:
    """Runs the cases, and returns a result for each hook, model and fault, whether it passed or not.

    `options` are the flags of `llmtui run`, with underscores. Those left out come from `llmtui.toml`.
    `project` is the folder in which the command would be typed, by default the current one.
    `home` names an installation as LLMTUI_HOME does: the run and its hooks use only its store and switch.
    Raises InputError for bad input, and LlmtuiError if llmtui cannot go on. A hook command that cannot
    start may show that only at its first call, when earlier hooks have been run and stored.
    """
    folder = Path(project).expanduser().resolve() if project else Path.cwd()
    if not folder.is_dir():
        raise InputError(f"The project {folder} is not a folder.")
    typed = {name: _plain(value) for name, value in {"cases": cases, **options}.items() if value is not None}
    given = RunOptions(**checked_options(typed, OPTIONS, folder, "llmtui.api.run"))
    archive = Archive(
        Store(Folders.under(Path(home).expanduser().absolute()) if home else Folders.locate()), folder
    )
    # Reading cases sets this limit for the whole process, which here is the caller's.
    field_limit = csv.field_size_limit()
    try:
        planned = plan(given, archive, folder)
    finally:
        csv.field_size_limit(field_limit)
    return runner.run(planned, archive)


def _plain(value: object) -> object:
    """Returns a value as TOML would hold it: a path as text, and any collection as a list."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return list(map(_plain, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value
