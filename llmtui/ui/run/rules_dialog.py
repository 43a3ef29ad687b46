"""Shows the rules that were copied, and where they go. The user pastes them: llmtui edits no settings."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from llmtui.reports.document import Line
from llmtui.ui.external import copy, run_editor
from llmtui.ui.widgets.content import joined, toned, with_keys
from llmtui.ui.widgets.dialogs import Dialog

if TYPE_CHECKING:
    from llmtui.runs.suggesting.suggest import Suggestions
    from llmtui.ui.app import Workbench


class RulesDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("H", "open", "Open"),
        Binding("y", "copy_lines", "Copy"),
        Binding("r", "run", "Run"),
        Binding("q,enter", "cancel", "Close"),
    ]

    def __init__(self, found: Suggestions, app: Workbench) -> None:
        super().__init__()
        self._found, self._workbench = found, app
        self._path = app.workspace.path_of(found.file)

    def compose(self) -> ComposeResult:
        name = Line(self._found.file, "strong")
        advice = joined("Paste this as the new file ", name, ".")
        if self._path.exists():
            lines_only = with_keys('\n`y` copies just their lines, to paste right after its "allow": [')
            advice = joined("Add these rules to ", name, ".") + lines_only
        with self.frame("Copied the rules", "`H` open that file  `r` run again  `Esc` close", "form"):
            yield Static(advice, classes="question")
            yield VerticalScroll(Static(toned(self._found.json_text)))

    def action_copy_lines(self) -> None:
        copy(self.app, "".join(f"      {json.dumps(one.rule)},\n" for one in self._found.suggestions))
        self.notify("Copied the lines. If no rule follows them, leave out the last comma.")

    def action_open(self) -> None:
        self._path.parent.mkdir(exist_ok=True)
        run_editor(self.app, self._path)

    async def action_run(self) -> None:
        self.dismiss(None)
        await self.app.run_action("run", self._workbench.tabs["run"])
