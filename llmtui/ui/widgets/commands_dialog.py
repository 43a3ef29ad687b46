"""Shows the commands that settings would start, and asks whether they may."""

import time
from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from llmtui.ui.widgets.content import command_line, stacked, toned
from llmtui.ui.widgets.dialogs import Dialog

_QUESTION = "The settings name these hooks. A test starts them as you, so read them first."


class CommandsDialog(Dialog[bool]):
    def __init__(self, commands: Sequence[str]) -> None:
        super().__init__()
        self._list = VerticalScroll(Static(stacked(map(command_line, commands))))
        self._opened_at = time.monotonic()

    def compose(self) -> ComposeResult:
        with self.frame("Start these commands?", "`y` start them  `Esc` cancel", "form"):
            yield from (Static(toned(_QUESTION), classes="question"), self._list)

    def on_key(self, event: events.Key) -> None:
        if event.key != "y" or event.time < self._opened_at:  # a key that was typed ahead is no answer
            return
        event.stop()
        if self._list.scroll_y < self._list.max_scroll_y:
            self._list.scroll_page_down(animate=False)
            self.notify("There is more to read. Press y again at the end.", timeout=2)
        else:
            self.dismiss(True)
