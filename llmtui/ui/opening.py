"""Opens what the user names: cases or a report in the app, or a file of the hook in their editor."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.runs.planning.file_watch import files_of
from llmtui.ui.active_run import plan_any_call
from llmtui.ui.external import run_editor
from llmtui.ui.hook_tab import HookTab
from llmtui.ui.jobs import in_background
from llmtui.ui.palette import Palette
from llmtui.ui.widgets.dialogs import Prompt, after_dialogs

if TYPE_CHECKING:
    from llmtui.ui.app import Workbench



def ask_what_to_open(tab: HookTab[Any]) -> None:
    app, workspace = tab.workbench, tab.workspace

    def open_path(name: str) -> None:
        path = workspace.path_of(name)
        app.saving.switch_to(lambda: workspace.read_cases([path]), tab.action_show_all)

    Prompt("Open", "A CSV file of cases, a folder of them, or a JSON report").ask(app, open_path)


def open_hook(app: Workbench) -> None:
    workspace = app.workspace

    def find() -> list[Path]:
        planned = plan_any_call(workspace, workspace.options)
        if files := [path for path in files_of(planned).found if path.is_file()]:
            return files
        raise InputError(f"{planned[0].setup.hook} has no file to open. Press o to choose a hook of your own.")

    def choose(files: list[Path]) -> None:
        rows = [{"keys": "", "meaning": workspace.name_of(path), "path": path} for path in files]
        if rows[1:]:
            Palette("Open in your editor", rows).ask(app, lambda row: run_editor(app, row["path"]))
        else:
            run_editor(app, files[0])

    in_background(app, find, lambda files: after_dialogs(app, lambda: choose(files)))
