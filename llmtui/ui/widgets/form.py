"""Labelled fields for dialogs."""

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label


class _Field(Horizontal):
    """Marks itself while it has the focus. Textual restyles `:focus-within` only for some moves of it."""

    def on_descendant_focus(self) -> None:
        self.add_class("-focused")

    def on_descendant_blur(self) -> None:
        self.set_class(self.has_focus_within, "-focused")


def field(caption: str, widget: Widget, classes: str = "") -> Horizontal:
    return _Field(Label(caption), widget, classes=f"field {classes}")


def text_field(name: str, value: str, placeholder: str = "") -> Input:
    box = Input(value, placeholder, id=name, compact=True)
    box.cursor_blink = False
    return box
