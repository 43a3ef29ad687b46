"""Hands keys and clicks to the app one at a time, each once the one before has had its effect.

Textual gives a key to the focused widget at once, while earlier keys are still on their way to their actions.
So of `/sudo`, typed quickly or over a slow connection, the letters would miss the filter that `/` opens.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.widgets import Input

from llmtui.core.text import printable

_LONGEST_WAIT = 3.0
_Held = events.Key | events.Paste | events.MouseDown | events.MouseUp


class Keyboard:
    def __init__(self, app: App[Any], is_behind: Callable[[], bool]) -> None:
        """`is_behind` returns True while the rows on the screen are not yet the ones that were asked for."""
        self.waiting: asyncio.Queue[_Held] = asyncio.Queue()
        self.typed_at = 0.0
        """When the key or click that is having its effect arrived, which may be long before."""
        self._app = app
        self._is_behind = is_behind
        self._released: events.Event | None = None
        self._waited_in_vain = False

    def holds_back(self, event: events.Event) -> bool:
        if not isinstance(event, _Held) or event.is_forwarded or event is self._released:
            return False
        if isinstance(event, events.Paste):
            event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        self.waiting.put_nowait(event)
        return True

    async def deliver(self) -> None:
        while True:
            event = await self.waiting.get()
            await self._catch_up()
            self._released, self.typed_at = event, event.time
            self._app.post_message(event)
            await self._settle()
            self.waiting.task_done()

    async def finish_typing(self) -> None:
        """Waits briefly for the keys that are still on their way into a dialog."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT if len(self._app.screen_stack) > 1 else 0):
                await self.waiting.join()

    async def _catch_up(self) -> None:
        """Waits for the list to update, so that a key deletes or labels the row that the user expects."""
        if not self._is_behind():
            self._waited_in_vain = False
            return
        # A list that cannot be read must not slow down every key.
        if self._waited_in_vain or isinstance(self._app.focused, Input):
            return
        deadline = time.monotonic() + _LONGEST_WAIT
        while self._is_behind() and time.monotonic() < deadline:
            await asyncio.sleep(0.005)
        self._waited_in_vain = self._is_behind()
        await self._settle()

    async def _settle(self) -> None:
        """Waits until the last key has had its effect.

        The key bubbles up to its action, whose message bubbles up in turn and may move the focus.
        """
        quiet_rounds = 0
        while quiet_rounds < 2 and self._app.is_running and self._app.screen_stack:
            before = self._app.focused or self._app.screen
            for node in (self._app, *before.ancestors_with_self):
                reached = asyncio.Event()
                if node.call_later(reached.set):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_LONGEST_WAIT):
                            await reached.wait()
            moved = self._app.screen_stack and before is not (self._app.focused or self._app.screen)
            quiet_rounds = 0 if moved else quiet_rounds + 1
