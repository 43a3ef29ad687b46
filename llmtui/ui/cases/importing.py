"""Importing recorded tool calls from the Cases tab."""

import threading
from collections.abc import Callable
from pathlib import Path

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.importing.importer import ImportReport, default_target, import_cases
from llmtui.core.errors import InputError
from llmtui.ui.jobs import in_background
from llmtui.ui.tab import Tab
from llmtui.ui.widgets.dialogs import Prompt

_MOST_ADDED = 10_000


def import_calls(tab: Tab, editor: CaseEditor, then: Callable[[], object]) -> None:
    workspace = tab.workspace
    if editor.bundled:
        raise InputError("Imported calls need a file of your own. Press N to create one, or o to open one.")

    def done(report: ImportReport) -> None:
        lines = report._replace(file=workspace.name_of(Path(report.file))).summary()
        tab.notify("\n".join([*lines, *report.notes, *editor.refresh()]), timeout=10)
        workspace.changed()
        then()

    def start(name: str) -> None:
        tab.notify("Importing…", timeout=2)
        source, paths = workspace.path_of(name), list(editor.paths)
        target, stop = default_target(paths), threading.Event()
        workspace.stoppers.append(stop.set)
        in_background(tab, lambda: import_cases([source], target, paths, _MOST_ADDED, stop), done)

    question = "A Claude Code transcript, a JSON or JSONL file of hook inputs, or a folder of them"
    Prompt("Import tool calls", question).ask(tab.app, start)
