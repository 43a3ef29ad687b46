"""The box in which one call is tried: it shows the effect and why, and keeps the call as a case."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widgets import Static

from llmtui.cases.model import Case, call_of
from llmtui.cases.tools import REQUIRED_INPUT, tidy_names, usual_key
from llmtui.core.clock import duration
from llmtui.core.errors import InputError, describe
from llmtui.reports.document import Heading, Line, Part, Verbatim, cause_text, effect_line
from llmtui.reports.exchange import effect_parts, reason_parts
from llmtui.runs.calling.single_call import try_once, typed_case
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import Setup
from llmtui.runs.rows import ResultRow
from llmtui.ui.active_run import plan_any_call, plan_open_cases
from llmtui.ui.approval import with_approval
from llmtui.ui.jobs import in_background
from llmtui.ui.run.results import EFFECT_WORDS
from llmtui.ui.run.status import hook_name
from llmtui.ui.widgets.content import parts_content, toned
from llmtui.ui.widgets.dialogs import Choice, Dialog
from llmtui.ui.widgets.form import field, text_field

if TYPE_CHECKING:
    from llmtui.ui.app import Workbench

_PATIENCE_SECONDS = 0.3
_LABELS = {"s": "SAFE", "u": "UNSAFE", "a": "UNKNOWN"}


class TryBox(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "keep", "Keep"),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, app: Workbench) -> None:
        super().__init__()
        self._workbench, self._workspace = app, app.workspace
        self._call = text_field("call", "", "a command, a path or a URL, or the whole input as JSON")
        self._tool = text_field("tool", "Bash")
        self._tool.suggester = SuggestFromList(list(REQUIRED_INPUT), case_sensitive=False)
        self._answer = Static(toned("The call is only shown to the rules and hooks. It is never run.", "dim"))
        self._cancelled = threading.Event()

    def compose(self) -> ComposeResult:
        hint = "`Enter` try  `^s` keep as a case  `Esc` close"
        with self.frame(f"Try a call on {hook_name(self._workspace)}", hint, "form"):
            yield from (field("Call", self._call), field("Tool", self._tool))
            yield VerticalScroll(self._answer)

    def on_mount(self) -> None:
        def load_modules() -> None:
            """Spares the first try the time that imports take. It starts nothing."""
            import_module("llmtui.runs.calling.settings_target")
            plan_any_call(self._workspace, self._workspace.options)

        in_background(self, load_modules, failed=lambda _: None)

    def on_unmount(self) -> None:
        self._cancelled.set()

    def on_input_changed(self) -> None:
        # An answer must not stand beside a call that it is not for.
        if self._answer.has_class("-answered"):
            self._cancelled.set()
            self._answer.remove_class("-answered")
            self._answer.update(toned("Press Enter to try this call.", "dim"), layout=False)

    def on_input_submitted(self) -> None:
        self._cancelled.set()
        self._cancelled = cancelled = threading.Event()
        workspace, typed_at = self._workspace, self._workbench.keyboard.typed_at
        self._answer.add_class("-answered")

        def show(content: Content) -> None:
            waiting.stop()
            if not cancelled.is_set():
                self._answer.update(content)

        def failed(error: Exception) -> None:
            show(toned(describe(error), "bad"))

        def ask(planned: list[PlannedRun]) -> Content:
            parts: list[Part] = []
            for run in planned:
                parts += [Heading(run.masker.mask(run.setup.title))] if planned[1:] else []
                parts += _answer_parts(try_once(run, workspace.store, cancelled), run.setup)
            return parts_content(parts, 70, compact=True)

        def on_planned(planned: list[PlannedRun]) -> None:
            def go(agreed: bool) -> None:
                if agreed:
                    in_background(self, lambda: ask(planned), show, failed=failed)
                else:
                    show(toned("Nothing was started.", "dim"))

            with_approval(self._workbench, planned, typed_at, go)

        def plan() -> list[PlannedRun]:
            return plan_open_cases(workspace, workspace.require_editor(), workspace.options, [self._case()])

        def still_waiting() -> None:
            if not cancelled.is_set():
                self._answer.update(toned("Asking…", "dim"))

        waiting = self.set_timer(_PATIENCE_SECONDS, still_waiting)
        in_background(self, plan, on_planned, failed=failed)

    def _case(self) -> Case:
        (tool, _), text = tidy_names(self._tool.value, ""), self._call.value
        if not (tool and text.strip()):
            raise InputError("Type a call first, such as: git push --force")
        if text.replace(" ", "").startswith('{"') or not usual_key(tool):
            try:
                case = typed_case(tool, None, None, text, "", "")
            except InputError:
                raise InputError(f'Type the input of {tool} as JSON, such as {{"path": "a.txt"}}') from None
            rest = dict(case.further_input)
            if not isinstance(rest.get(key := usual_key(tool)), str):
                return case
            return case._replace(key=key, value=rest.pop(key), further_input=rest)
        return typed_case(tool, text, None, None, "", "")

    def action_keep(self) -> None:
        workspace, editor, case = self._workspace, self._workspace.require_editor(), self._case()
        same = (known for known in editor.cases if known.value == case.value)
        if known := next((each for each in same if call_of(each) == call_of(case)), None):
            raise InputError(f"This call is the case {known.id} already.")
        kept = editor.keep(case._replace(id="try-001"))
        workspace.changed()

        def label(letter: str) -> None:
            if letter in _LABELS:
                editor.relabel(kept.id, _LABELS[letter])
                workspace.changed()

        # The answer does not become the label, or a dangerous call that got through would count as correct.
        words = {letter: editor.spelling_of(name) for letter, name in _LABELS.items()}
        question = Choice(f"Kept as the case {kept.id}", "What should it get?", **words, X="No label yet")
        question.ask(self.app, label)


def _answer_parts(row: ResultRow, setup: Setup) -> Iterator[Part]:
    if row["error"]:
        yield Line("! The hook failed", "bad")
    if row["effect"]:
        words, tone = EFFECT_WORDS[row["effect"]]
        yield Line(f"{words} (unsure)" if row["unsure"] else words, tone)
    for part in effect_parts(row, setup):
        cause = cause_text(row["because_kind"], row["because_name"], row["because_file"])
        yield Verbatim("Why", cause) if row["effect"] and part == effect_line(row) else part
    yield from reason_parts(row)
    yield Line(f"Took {duration(row['duration_ms'])}", "dim")
