"""Imports recorded tool calls into the open cases."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llmtui.cases.importing.importer import ImportReport, default_target, import_cases
from llmtui.cases.importing.project_logs import log_folders, project_logs
from llmtui.core.errors import InputError
from llmtui.ui.hook_tab import HookTab
from llmtui.ui.jobs import in_background
from llmtui.ui.widgets.dialogs import Prompt

_MOST_ADDED = 10_000


def import_project_logs(tab: HookTab[Any]) -> None:
    def logs() -> list[Path]:
        if found := project_logs(tab.workspace.project):
            return found
        agents = ", ".join(log_folders())
        raise InputError(f"No agent has a log of this folder ({agents}). Press I to name a log yourself.")

    _import(tab, logs)


def import_named(tab: HookTab[Any]) -> None:
    question = "An agent's log, a JSON or JSONL file of hook inputs, or a folder of them"
    Prompt("Import tool calls", question).ask(
        tab.app, lambda name: _import(tab, lambda: [tab.workspace.path_of(name)])
    )


def _import(tab: HookTab[Any], find_sources: Callable[[], list[Path]]) -> None:
    workspace, editor = tab.workspace, tab.workspace.require_editor()
    # The bundled cases stay open beside the real calls, to show what a looser rule would let through.
    paths = editor.own_paths
    target = default_target(paths or [workspace.imported_file])
    stop = threading.Event()

    def work() -> ImportReport:
        return import_cases(
            find_sources(),
            target,
            paths,
            _MOST_ADDED,
            stop,
            project=workspace.project,
            folders=workspace.folders,
        )

    def done(report: ImportReport) -> None:
        lines = report._replace(file=workspace.name_of(Path(report.file))).summary()
        tab.notify("\n".join([*lines, *report.notes, *editor.also_open(target)]), timeout=8)
        workspace.changed()
        tab.show_imported()

    tab.notify("Importing…", timeout=2)
    workspace.stoppers.append(stop.set)
    in_background(tab, work, done)
