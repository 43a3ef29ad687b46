"""Labelled fields for dialogs."""

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label


def field(caption: str, widget: Widget, classes: str = "") -> Horizontal:
    return Horizontal(Label(caption), widget, classes=f"field {classes}")


def text_field(name: str, value: str, placeholder: str = "") -> Input:
    box = Input(value, placeholder, id=name, compact=True)
    box.cursor_blink = False
    return box
