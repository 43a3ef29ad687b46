"""Opens what the user names: cases or a report in the app, or a file of the hook in their editor."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from llmtui.core.errors import InputError
from llmtui.runs.planning.file_watch import files_of
from llmtui.ui.active_run import plan_any_call
from llmtui.ui.external import run_editor
from llmtui.ui.hook_tab import HookTab
from llmtui.ui.jobs import in_background
from llmtui.ui.palette import Palette
from llmtui.ui.widgets.dialogs import Prompt, after_dialogs
from llmtui.ui.widgets.table import Row
from llmtui.ui.workspace import is_report

if TYPE_CHECKING:
    from llmtui.runs.result import RunResult
    from llmtui.ui.app import Workbench
    from llmtui.ui.run.tab import RunTab


def ask_what_to_open(tab: HookTab[Any]) -> None:
    app, workspace = tab.workbench, tab.workspace

    def open_path(name: str) -> None:
        if is_report(path := workspace.path_of(name)):
            open_report(app, path)
        else:
            app.saving.switch_to(lambda: workspace.read_cases([path]), tab.action_show_all)

    Prompt("Open", "A CSV file of cases, a folder of them, or a JSON report").ask(app, open_path)


def open_report(app: Workbench, path: Path) -> None:
    """Shows a JSON report on the Run tab. Its hook and its options are never taken over."""
    from llmtui.runs.references import open_results

    tab = cast("RunTab", app.tabs["run"])

    def show(result: RunResult) -> None:
        tab.shown.report = result
        tab.action_show_all()
        app.call_next(app.action_show, "run")

    def read() -> list[Row]:
        return [
            {"keys": "PASSED" if each.passed else "FAILED", "meaning": each.run.setup.title, "result": each}
            for each in open_results(app.workspace.archive, str(path))
        ]

    def choose(rows: list[Row]) -> None:
        if rows[1:]:
            Palette(f"The runs in {path.name}", rows, ("Verdict", "Run")).ask(
                app, lambda row: show(row["result"])
            )
        else:
            show(rows[0]["result"])

    in_background(app, read, lambda rows: after_dialogs(app, lambda: choose(rows)))


def open_hook(app: Workbench) -> None:
    workspace = app.workspace

    def find() -> list[Path]:
        planned = plan_any_call(workspace, workspace.options)
        if files := [path for path in files_of(planned).found if path.is_file()]:
            return files
        raise InputError(
            f"{planned[0].setup.hook} has no file to open. Press o to choose a hook of your own."
        )

    def choose(files: list[Path]) -> None:
        rows = [{"keys": "", "meaning": workspace.name_of(path), "path": path} for path in files]
        if rows[1:]:
            Palette("Open in your editor", rows, ("", "File")).ask(
                app, lambda row: run_editor(app, row["path"])
            )
        else:
            run_editor(app, files[0])

    in_background(app, find, lambda files: after_dialogs(app, lambda: choose(files)))
