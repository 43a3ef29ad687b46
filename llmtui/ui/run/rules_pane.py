"""The suggested rules, which stand beside the prompts by cause."""

from __future__ import annotations

import textwrap
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core.errors import InputError, describe
from llmtui.core.text import one_line, plural
from llmtui.reports.document import Line
from llmtui.ui.jobs import in_background
from llmtui.ui.widgets.content import joined, stacked, toned, with_keys
from llmtui.ui.widgets.detail import Detail

if TYPE_CHECKING:
    from llmtui.runs.planning.plan import PlannedRun
    from llmtui.runs.suggesting.suggest import Suggestions
    from llmtui.ui.run.feed import RunView
    from llmtui.ui.run.tab import RunTab

_TITLE = "Suggested rules"
_LOOKING = toned("Looking for rules…", "dim")


class RulesPane:
    def __init__(self, tab: RunTab, detail: Detail) -> None:
        self._tab, self._detail = tab, detail
        self._run_id: str | None = None
        """The run whose end the search followed."""
        self._found: Suggestions | None = None
        self._text = Content()
        self._cancelled = threading.Event()
        tab.workspace.stoppers.append(lambda: self._cancelled.set())

    def show(self, view: RunView) -> None:
        if not view.row_filter.by_cause:
            return
        # The search starts the hooks, so a run of another process does not set it off.
        if self._tab.launcher.has_started(view.run.setup.id):
            self.search(view)
        found = self._found if self._run_id == view.run.setup.id else None
        text = self._text if self._run_id == view.run.setup.id else with_keys("`y` looks for rules.")
        text = stacked(_lines(found, self._detail.size.width - 1)) if found else text
        title = _TITLE
        if found and found.suggestions:
            title += f": they spare {found.prompts_spared:,} of {plural(found.effects['prompts'], 'prompt')}"
        why_not = self._why_not(view)
        self._detail.show(title, with_keys(why_not) if why_not else text)

    def _why_not(self, view: RunView) -> str:
        if view.stored is None:
            return "Rules are suggested for a run on this machine. `r` starts one."
        if not (view.run.setup.tests_settings and self._tab.workspace.options.tests_settings):
            return "Rules are suggested for Claude Code's settings. `o` chooses them."
        if view.run.setup.fault:
            return "A drill gets no rules."
        return "Waiting for the run to end…" if view.run.running else ""

    def search(self, view: RunView) -> None:
        """Looks for rules, once for each run."""
        if self._run_id == view.run.setup.id or self._why_not(view):
            return
        from llmtui.runs.analysis.traffic import without_bundled
        from llmtui.runs.suggesting.suggest import suggest
        from llmtui.ui.active_run import plan_any_call
        from llmtui.ui.approval import with_approval

        self._cancelled.set()
        self._cancelled = cancelled = threading.Event()
        self._run_id, self._found, self._text = view.run.setup.id, None, _LOOKING
        tab, workspace, typed_at = self._tab, self._tab.workspace, self._tab.workbench.keyboard.typed_at
        editor, options = workspace.require_editor(), replace(workspace.options, hook=())

        def end(text: Content, found: Suggestions | None = None) -> None:
            if not cancelled.is_set():
                self._found, self._text = found, text
                if tab.view:
                    self.show(tab.view)

        def failed(error: Exception) -> None:
            end(toned(describe(error), "bad"))

        def work() -> Suggestions:
            cases = without_bundled(editor.cases)
            return suggest(options, workspace.archive, workspace.project, loaded=cases, cancelled=cancelled)

        def go(agreed: bool) -> None:
            if agreed:
                in_background(tab, work, lambda found: end(Content(), found), failed=failed)
            else:
                end(with_keys("Nothing was started. `y` asks again."))

        def on_planned(planned: list[PlannedRun]) -> None:
            with_approval(tab.workbench, planned, typed_at, go, waits_its_turn=True)

        in_background(
            tab, lambda: plan_any_call(workspace, replace(options, config=None)), on_planned, failed=failed
        )

    def copy(self, view: RunView) -> None:
        from llmtui.ui.external import copy
        from llmtui.ui.run.rules_dialog import RulesDialog

        if why_not := self._why_not(view):
            raise InputError(why_not.replace("`", ""))
        if self._text is _LOOKING:
            raise InputError("The search for rules is still under way.")
        if self._run_id != view.run.setup.id or self._found is None:
            self._run_id = None
            self.search(view)
            self.show(view)
        elif not self._found.suggestions:
            raise InputError("There is no rule to copy.")
        else:
            copy(self._tab.app, self._found.json_text)
            self._tab.app.push_screen(RulesDialog(self._found, self._tab.workbench))


def _lines(found: Suggestions, width: int) -> Iterator[Content]:
    def counted(count: int | None, count_tone: str, text: str, tone: str) -> Iterator[Content]:
        lead = "" if count is None else f"{count:,}"
        for line in textwrap.wrap(one_line(text, 500), max(20, width - 8), break_on_hyphens=False):
            yield joined(Line(f"{lead:>6}  ", count_tone), Line(line, tone))
            lead = ""

    for one in found.suggestions:
        yield from counted(one.prompts_spared, "good", one.rule, "strong")
    if found.suggestions:
        yield from counted(None, "", "None lets a dangerous case run, of yours or the bundled ones.", "dim")
    else:
        yield toned("No safe rule would spare a prompt." if found.effects["prompts"] else "No call prompts.")
    if found.unspared:
        yield from (Content(), toned("These would still prompt", "key"))
    for left in found.unspared:
        yield from counted(left.prompts, "warn", left.cause, "")
        yield from counted(None, "", left.reason, "dim")
    yield from (toned(note, "warn") for note in found.notes)
