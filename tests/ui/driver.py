"""Drives the app with keys, and reads its screen."""

import asyncio
import time
import traceback
from contextlib import asynccontextmanager
from pathlib import Path

from textual.events import Key, MouseDown, MouseUp
from textual.keys import _character_to_key, key_to_character

from llmtui.core.folders import Folders
from llmtui.store import Store
from llmtui.ui.app import Workbench
from llmtui.ui.workspace import Workspace


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.workspace = pilot, pilot.app, pilot.app.workspace
        self.internal_errors = []
        notify = self.app.notify

        def noting(message, **options):
            if options.get("title", "").startswith("Internal error"):
                self.internal_errors.append(f"{message}\n{traceback.format_exc()}")
            notify(message, **options)

        self.app.notify = noting

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips)

    @property
    def table(self):
        return self.app.tab.table

    @property
    def listed(self):
        return [self.table.row(number)["id"] for number in range(self.table.row_count)]

    def send(self, *keys):
        """All at once, as from a quick typist or a slow connection."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key)
            self.app.post_message(Key(key if len(key) > 1 else _character_to_key(key), character))

    async def press(self, *keys):
        """Sends keys, and waits until they have had their effect."""
        self.send(*keys)
        await self.pilot.pause(0)
        delivered = asyncio.create_task(self.app.keyboard.waiting.join())
        await self.until(lambda: delivered.done() or self.app._exit or self.app._exception)
        delivered.cancel()

    def click(self, x, y, times=1):
        """Clicks as a terminal reports it, with no pause between the clicks."""
        for kind in (MouseDown, MouseUp) * times:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))

    async def fill(self, text):
        """Replaces the text of the focused field."""
        self.app.focused.value = text
        await self.pilot.pause(0)

    async def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, f"The condition never held. The screen:\n{self.screen}"
            await asyncio.sleep(0.01)
        await self.pilot.pause(0)
        return value

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def lists(self, *ids):
        await self.until(lambda: self.listed == list(ids))

    async def told(self, text):
        await self.until(lambda: any(text in toast.message for toast in self.app._notifications))
        self.app.clear_notifications()

    async def run(self, *keys):
        """Presses keys that start a run, and waits for its end to be shown."""
        tab = self.app.tabs["run"]
        before = set(self.workspace.archive.names())
        await self.press(*keys or "r")
        await self.until(lambda: set(self.workspace.archive.names()) - before and not tab.launcher.busy)
        newest = self.workspace.archive.names()[0]
        await self.until(
            lambda: tab.view and newest.endswith(tab.view.run.setup.id) and not tab.view.run.running
        )


@asynccontextmanager
async def open_app(*paths, size=(80, 24), toasts=False):
    folders = Folders.locate()
    workspace = Workspace(Store(folders), Path.cwd(), [Path(path) for path in paths])
    async with Workbench(workspace).run_test(size=size, notifications=toasts) as pilot:
        driver = Driver(pilot)
        await driver.until(lambda: workspace.gate.poller)
        yield driver
        assert not driver.internal_errors
