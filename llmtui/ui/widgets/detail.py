"""The pane that shows the selected row in full."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from llmtui.reports.document import Part
from llmtui.ui.widgets.content import joined, parts_content


class Detail(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self.text = Static(markup=False)
        self._title = ""

    def compose(self) -> ComposeResult:
        yield self.text

    def show(self, title: str, content: Content) -> None:
        if title != self._title:
            self._title = title
            self.border_title = joined(title)
            self.scroll_to(y=0, animate=False, immediate=True)
        self.text.update(content)

    def show_parts(self, title: str, parts: Iterable[Part]) -> None:
        self.show(
            title,
            parts_content(parts, max(self.size.width - 2, 40), compact=self.screen.has_class("-narrow")),
        )
