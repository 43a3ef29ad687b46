"""The form in which a case is written."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static, TextArea

from llmtui.cases.editing.drafts import VALUE
from llmtui.cases.editing.edits import Edit, apply_edit, begin_edit, complaints_against
from llmtui.cases.model import CLASSES, COLUMNS, LABEL_WORDS, Case
from llmtui.cases.tools import REQUIRED_INPUT, usual_key
from llmtui.core.errors import InputError
from llmtui.core.text import printable
from llmtui.ui.unsaved import Piece
from llmtui.ui.widgets.content import stacked, toned
from llmtui.ui.widgets.dialogs import Choice, Dialog
from llmtui.ui.widgets.form import field, text_field
from llmtui.ui.workspace import Workspace

# The id and the label share the first line. The other fields follow in the order of the columns.
_FIELDS = {column.name: column for column in (COLUMNS["id"], COLUMNS["label"], *COLUMNS.values())}
_WHOLE_WIDTH = (VALUE, "description", "tool_input")
_SUGGESTIONS = {"expected_class": list(LABEL_WORDS), "tool_name": list(REQUIRED_INPUT)}


class CaseForm(Dialog[None]):
    """A form that applies only the changed columns, so that text a field cannot show stays as it is."""

    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "submit", "Apply")]

    def __init__(self, workspace: Workspace, piece: Piece, then: Callable[[Case], object]) -> None:
        """`piece` holds the edit to begin with, and keeps what is typed until the form is closed."""
        super().__init__()
        self._workspace, self._piece, self._then = workspace, piece, then
        self._edit = Edit(*piece.about["edit"])
        self._heading = f"Edit {self._edit.name}" if self._edit.before else "New case"
        self._draft = draft = self._edit.after
        self._boxes = {
            name: text_field(name, printable(draft[name]).replace("\n", " ").replace("\t", " "), column.hint)
            for name, column in _FIELDS.items()
            if name != VALUE
        }
        words = map(workspace.require_editor().spelling_of, CLASSES)
        self._boxes["expected_class"].placeholder = "{}, {} or {}".format(*words)
        for name, choices in _SUGGESTIONS.items():
            self._boxes[name].suggester = SuggestFromList(choices, case_sensitive=False)
        self._value = TextArea(printable(draft[VALUE]), id=VALUE, compact=True, highlight_cursor_line=False)
        self._value.cursor_blink = False
        self._complaint = Static(classes="complaint")
        self._at_first = self._typed()
        self._tool = draft["tool_name"]

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "`^s` apply  `Tab` next  `Esc` cancel", "form"):
            with Container(classes="fields"):
                for name, column in _FIELDS.items():
                    widget = self._boxes.get(name, self._value)
                    yield field(column.caption, widget, "whole" if name in _WHOLE_WIDTH else "")
            yield self._complaint

    def on_mount(self) -> None:
        typed = self._piece.about.get("typed", {})
        self._tool = typed.get("tool_name", self._tool)
        for name in typed.keys() & self._boxes.keys():
            self._boxes[name].value = typed[name]
        if VALUE in typed:
            self._value.text = typed[VALUE]
        self._value.move_cursor(self._value.document.end)

    def _typed(self) -> dict[str, str]:
        return {name: box.value for name, box in self._boxes.items()} | {VALUE: self._value.text}

    def _changes(self) -> dict[str, str]:
        return {name: text for name, text in self._typed().items() if text != self._at_first[name]}

    def _validate(self) -> bool:
        complaints = complaints_against(self._workspace.require_editor(), self._edit.changed(self._changes()))
        for name in self._changes():
            if printable(self._draft[name]) != self._draft[name].replace("\r\n", "\n"):
                complaints[name] = f"{name} holds control characters. Edit it with Ctrl+E, on the Cases tab."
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
        self._keep()
        if self._changes():
            self._validate()

    def on_text_area_changed(self) -> None:
        self._keep()
        self._validate()

    def _keep(self) -> None:
        self._workspace.unsaved.keep_typed(self._piece, self._changes())

    def on_input_submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        if not self.is_in_front or not self._validate():
            return
        try:
            apply_typed(self.app, self._workspace, self._edit.changed(self._changes()), self._then)
        except InputError as error:
            self._complaint.update(toned(f"✗ {error}"))
        else:
            self._close()

    def action_cancel(self) -> None:
        if self._changes():
            question = Choice("Unapplied edits", "Discard what you typed?", d="Discard")
            question.ask(self.app, lambda _: self.call_later(self._close))
        else:
            self._close()

    def _close(self) -> None:
        if self.is_in_front:
            self._piece.drop()
            self.dismiss(None)


def apply_typed(app: App[Any], workspace: Workspace, edit: Edit, then: Callable[[Case], object]) -> None:
    """Applies what was typed, and tells the user if someone else has changed the case meanwhile."""
    case, note = apply_edit(workspace.require_editor(), edit)
    if note:
        app.notify(note, title="Changed on disk", severity="warning", timeout=10)
    if case:
        then(case)


def edit_case(app: App[Any], workspace: Workspace, name: str, then: Callable[[Case], object]) -> None:
    _open_form(app, workspace, begin_edit(workspace.require_editor(), name), then)


def add_case(app: App[Any], workspace: Workspace, below: str, then: Callable[[Case], object]) -> None:
    _open_form(app, workspace, Edit({}, workspace.require_editor().blank_draft(), below=below), then)


def _open_form(app: App[Any], workspace: Workspace, edit: Edit, then: Callable[[Case], object]) -> None:
    piece = workspace.unsaved.new("form", workspace.require_editor().paths, edit=edit)
    app.push_screen(CaseForm(workspace, piece, then))
