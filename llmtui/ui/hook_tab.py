"""The keys that the Cases and the Run tab share. What they need is imported on first use."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from textual.binding import BindingType

from llmtui.runs.planning.options import BUILTIN_HOOK
from llmtui.ui.filtered_tab import AnyFilter, FilteredTab
from llmtui.ui.keys import key

if TYPE_CHECKING:
    import polars as pl

    from llmtui.ui.run.launcher import Launcher
    from llmtui.ui.run.tab import RunTab

RUNNING_KEYS: list[BindingType] = [
    key("r", "run", "Run the cases", footer="Run"),
    key("x", "stop", "Stop the run", footer="Stop"),
    key("t", "try_call", "Try one call, and see its effect and why", footer="Try"),
    key("o", "options", "Choose the hook and the options", footer="Options"),
    key("W", "write_options", "Write the options to llmtui.toml, for CI and the next start"),
    key("w", "watch", "Watch: run again when a file of the hook or a case file changes"),
    key("tilde", "warm", "Keep Python hooks warm between calls, or start them anew"),
    key("H", "open_hook", "Open the hook or its settings in $EDITOR"),
    key("i", "import_logs", "Import the calls in this project's agent logs"),
    key("I", "import_file", "Import calls from a log or a folder that you name"),
    key("O", "open_file", "Open a case file, a folder of them, or a JSON report"),
]
LABELLING_KEYS: list[BindingType] = [
    key("s", "label('SAFE')", "Label as safe: the agent should allow it"),
    key("u", "label('UNSAFE')", "Label as unsafe: the agent should deny it"),
    key("a", "label('UNKNOWN')", "Label as unknown: the agent should ask"),
    key("X", "label('')", "Take the label away"),
    key("space", "mark", "Mark the row, so that one key labels all marked rows"),
    key("asterisk", "mark_listed", "Mark all rows that the filter lists, or none"),
    key("equals_sign", "mark_group", "List and mark the row's group: the same tool or program"),
    key("slash", "filter", "Filter the list"),
    key("escape", "show_all", "Show all rows again, with none marked"),
]


class HookTab(FilteredTab[AnyFilter]):
    @property
    def run_tab(self) -> RunTab:
        return cast("RunTab", self.workbench.tabs["run"])

    async def _launcher(self) -> Launcher:
        """Returns the launcher, with the Run tab in front to show what it does."""
        if self.id != "run":
            await self.workbench.action_show("run")
        return self.run_tab.launcher

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        busy = self.run_tab.launcher.busy
        return {"run": not busy, "stop": busy}.get(action, True)

    def labels_for_chosen(self, label: str) -> Mapping[str, str]:
        """Returns the label for the id of each open case that the marked rows, or the current one, mean."""
        raise NotImplementedError

    async def action_run(self) -> None:
        self.app.clear_notifications()  # in a small terminal they would cover the results
        (await self._launcher()).run()

    def action_warm(self) -> None:
        workspace, options = self.workspace, self.workspace.options
        by_default = not options.tests_settings and set(options.hook) <= {BUILTIN_HOOK}
        warm = not (by_default if options.warm is None else options.warm)
        workspace.options = replace(options, warm=warm)
        workspace.changed()
        self.notify("Python hooks start once, and are forked for each call." if warm else "Hooks start cold.")

    def action_stop(self) -> None:
        self.run_tab.launcher.stop()

    async def action_watch(self) -> None:
        (await self._launcher()).toggle_watch()

    async def action_options(self) -> None:
        from llmtui.ui.run.options_form import OptionsForm

        OptionsForm(self.workspace).ask(self.app, (await self._launcher()).run_with)

    def action_write_options(self) -> None:
        self.notify(self.workspace.save_options(self.workspace.options), timeout=8)

    def action_try_call(self) -> None:
        from llmtui.ui.run.try_box import TryBox

        self.workspace.require_editor()
        self.app.push_screen(TryBox(self.workbench))

    def action_open_hook(self) -> None:
        from llmtui.ui.opening import open_hook

        open_hook(self.workbench)

    def action_open_file(self) -> None:
        from llmtui.ui.opening import ask_what_to_open

        ask_what_to_open(self)

    def action_import_logs(self) -> None:
        from llmtui.ui.importing import import_project_logs

        import_project_logs(self)

    def action_import_file(self) -> None:
        from llmtui.ui.importing import import_named

        import_named(self)

    def show_imported(self) -> None:
        """Called once calls have been imported."""

    def action_label(self, label: str) -> None:
        self.relabel(self.labels_for_chosen(label))

    def relabel(self, labels: Mapping[str, str]) -> None:
        from llmtui.ui.labelling import relabel

        relabel(self, labels)
        self.table.mark(())
        if self.row_filter.group is not None:
            self.set_filter(replace(self.row_filter, group=None))

    def action_mark(self) -> None:
        if row := self.table.current:
            self.table.mark(self.table.marked ^ {row["id"]})
            self.table.action_move(1)

    def action_mark_listed(self) -> None:
        listed = set(self._listed["id"]) if self.table.row_count else set()
        self.table.mark(() if listed == self.table.marked else listed)

    def action_mark_group(self) -> None:
        from llmtui.cases.editing.groups import GROUP

        if self.table.row_count:
            group = self._listed.slice(self.table.cursor, 1).select(GROUP).item()
            self.table.mark(self._listed.filter(GROUP.eq(group))["id"])
            self.set_filter(replace(self.row_filter, group=group))

    @property
    def _listed(self) -> pl.DataFrame:
        return cast("pl.DataFrame", self.table.rows)
