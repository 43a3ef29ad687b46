"""The lines and the panels above the results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from llmtui.ui.run import status
from llmtui.ui.run.dashboard import Dashboard
from llmtui.ui.run.hints import hint_line
from llmtui.ui.run.launcher import Launcher
from llmtui.ui.run.score import score_line, traffic_line
from llmtui.ui.widgets.content import with_keys
from llmtui.ui.widgets.link import Link
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunView


class RunHeader(Vertical):
    def __init__(self, workspace: Workspace, launcher: Launcher) -> None:
        super().__init__()
        self.dashboard = Dashboard()
        self._workspace, self._launcher = workspace, launcher
        self._view: RunView | None = None
        self._lines = {
            name: Static(classes="line", id=f"{name}-line")
            for name in ("next", "watch", "progress", "score", "traffic", "hint")
        }
        self._to_report = Link(with_keys("`v` report"), "report")

    def compose(self) -> ComposeResult:
        first, watch, progress, *figures = self._lines.values()
        # Link to the report, since a finding can be longer than the line and the report has it in full.
        yield from (first, watch, Horizontal(progress, self._to_report, classes="bar"), *figures)

    def on_resize(self) -> None:
        self.show(self._view)

    def show(self, view: RunView | None) -> None:
        before, self._view = self._view, view
        workspace, launcher, width = self._workspace, self._launcher, self.app.size.width - 2
        texts = {
            "next": status.next_run_line(workspace),
            "progress": status.progress_line(view, launcher.active_run),
            "hint": hint_line(None if launcher.busy else view, workspace, width),
        }
        self._lines["watch"].display = launcher.watching
        if launcher.watching:
            texts["watch"] = status.watch_line(launcher.watched_files, workspace, width)
        self._to_report.display = view is not None and not (launcher.busy or view.run.running)
        if view:
            texts |= {"score": score_line(view, width), "traffic": traffic_line(view)}
            if not self.dashboard.is_mounted and not self.dashboard.is_attached:
                self.mount(self.dashboard, after=self._lines["hint"])
            if before is None or before.run is not view.run:
                self.dashboard.show(view)
        for name, text in texts.items():
            if not text.is_same(self._lines[name].visual):  # type: ignore[arg-type]
                self._lines[name].update(text, layout=name == "watch")
