"""The form in which a case is written."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from llmtui.cases.editing.drafts import VALUE, Draft
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.model import COLUMNS, LABEL_WORDS, Case
from llmtui.cases.tools import REQUIRED_INPUT, usual_key
from llmtui.core.text import printable
from llmtui.ui.widgets.content import stacked, toned
from llmtui.ui.widgets.dialogs import Choice, Dialog
from llmtui.ui.widgets.form import field, text_field

# The id and the label share the first line. The other fields follow in the order of the columns.
_FIELDS = {column.name: column for column in (COLUMNS["id"], COLUMNS["label"], *COLUMNS.values())}
_WHOLE_WIDTH = (VALUE, "description", "tool_input")
_SUGGESTIONS = {"expected_class": list(LABEL_WORDS), "tool_name": list(REQUIRED_INPUT)}


class CaseForm(Dialog[dict[str, str]]):
    """A form that returns only the changed columns, so that text a field cannot show stays as it is."""

    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "submit", "Apply")]

    def __init__(self, title: str, draft: Draft, check: Callable[[Draft], Mapping[str, str]]) -> None:
        super().__init__()
        self._heading, self._draft, self._check = title, draft, check
        self._tool = draft["tool_name"]
        self._boxes = {
            name: text_field(name, printable(draft[name]).replace("\n", " ").replace("\t", " "), column.hint)
            for name, column in _FIELDS.items()
            if name != VALUE
        }
        for name, words in _SUGGESTIONS.items():
            self._boxes[name].suggester = SuggestFromList(words, case_sensitive=False)
        self._value = TextArea(printable(draft[VALUE]), id=VALUE, compact=True, highlight_cursor_line=False)
        self._value.cursor_blink = False
        self._complaint = Static(classes="complaint")
        self._at_first = self._typed()

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "`^s` apply  `Tab` next  `Esc` cancel", "form"):
            with Container(classes="fields"):
                for name, column in _FIELDS.items():
                    widget = self._boxes.get(name, self._value)
                    yield field(column.caption, widget, "whole" if name in _WHOLE_WIDTH else "")
            yield self._complaint

    def on_mount(self) -> None:
        self._value.move_cursor(self._value.document.end)

    def _typed(self) -> dict[str, str]:
        return {name: box.value for name, box in self._boxes.items()} | {VALUE: self._value.text}

    def _changes(self) -> dict[str, str]:
        return {name: text for name, text in self._typed().items() if text != self._at_first[name]}

    def _validate(self) -> bool:
        complaints = dict(self._check({**self._draft, **self._changes()}))
        for name in self._changes():
            if printable(self._draft[name]) != self._draft[name].replace("\r\n", "\n"):
                complaints[name] = f"{name} holds control characters. Edit it with E, on the Cases tab."
        for name, widget in {**self._boxes, VALUE: self._value}.items():
            assert widget.parent
            widget.parent.set_class(name in complaints, "-invalid")
        self._complaint.update(stacked(toned(f"✗ {message}") for message in complaints.values()))
        return not complaints

    def on_input_changed(self, event: Input.Changed) -> None:
        key_box = self._boxes["tool_input_key"]
        if event.input.id == "tool_name" and usual_key(event.value):
            if key_box.value in ("", usual_key(self._tool)) and event.value != self._tool:
                key_box.value = usual_key(event.value)
            self._tool = event.value
        if self._changes():
            self._validate()

    def on_text_area_changed(self) -> None:
        self._validate()

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        if self._validate():
            self.dismiss(self._changes())

    def action_cancel(self) -> None:
        if self._changes():
            question = Choice("Unapplied edits", "Discard what you typed?", d="Discard")
            question.ask(self.app, lambda _: self.call_later(self._discard))
        else:
            self.dismiss(None)

    def _discard(self) -> None:
        self.dismiss(None)


def edit_case(app: App[Any], editor: CaseEditor, name: str, then: Callable[[Case], object]) -> None:
    draft = editor.draft(name)

    def apply(changes: dict[str, str]) -> None:
        # The case may have been taken out of its file while the form was open.
        then(editor.edit(name, changes) if editor.get(name) else editor.add(draft | changes))

    CaseForm(f"Edit {name}", draft, partial(editor.check, editing=name)).ask(app, apply)


def add_case(app: App[Any], editor: CaseEditor, after: str, then: Callable[[Case], object]) -> None:
    draft = editor.blank_draft()

    def apply(changes: dict[str, str]) -> None:
        then(editor.add(draft | changes, after if editor.get(after) else None))

    CaseForm("New case", draft, editor.check).ask(app, apply)
