"""Seeded random keys, clicks and resizes. No crash and no internal error may come of them.

For a wider search: RANDOM_KEYS_SEEDS=100 RANDOM_KEYS_STEPS=200 pytest tests/ui/test_random_keys.py
"""

import asyncio
import json
import os
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Size
from textual.widgets import Input, TextArea

from llmtui.core.errors import InputError
from llmtui.runs import runner
from llmtui.ui.run.launcher import Launcher
from llmtui.ui.widgets.dialogs import Prompt
from llmtui.ui.workspace import Workspace
from tests.runs.helpers import write_cases, write_hook
from tests.ui.driver import open_app
from tests.ui.sample_project import write_log

SEEDS = int(os.environ.get("RANDOM_KEYS_SEEDS", "3"))
STEPS = int(os.environ.get("RANDOM_KEYS_STEPS", "20"))
SIZES = [(80, 24), (20, 6), (3, 2), (80, 24), (160, 48), (40, 12), (1, 1), (110, 3), (9, 40)]
MOVES = ["enter", "tab", "shift+tab", "up", "down", "left", "right", "pageup", "pagedown", "home", "end"]
WORDS = ["SAFE", "cases.csv", "a.json", "helper", "[/]", "[b", "é漢🙂", '"', "{}", "-1", "0", " ", "!", "\\"]
# Unlike the usual test hook it writes no log, since a case's folder may be random.
HOOK = "read -r call; case $call in *rm*) echo no >&2; exit 2 ;; *crash*) exit 1 ;; esac"


@pytest.fixture(autouse=True)
def confined(monkeypatch):
    """Random text never becomes a hook, a path outside the project, or a reason to start an editor."""
    write_cases(("ls", "SAFE"), ("rm", "UNSAFE"), ("crash", "UNKNOWN"), ("[b]\n漢", ""))
    Path("llmtui.toml").write_text(f'cases = "cases.csv"\n[run]\nhook = "{write_hook(HOOK)}"\njobs = 1\n')
    Path("code.py").write_text("def helper():\n    return helper()\n")
    write_log({"npm test": 3, "rm -r a": 1})
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "./hook.sh"}]}]}
    Path(".claude").mkdir()
    Path(".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    run, run_with, dismiss = runner.run, Launcher.run_with, Prompt.dismiss
    save_options = Workspace.save_options

    def run_no_other_hook(planned, *more, **options):
        assert {each.setup.command for each in planned} <= {"./hook.sh", ""}
        return run(planned, *more, **options)

    def run_the_same_hook(launcher, options):
        run_with(launcher, replace(launcher._workspace.options, tag=options.tag, sample=options.sample))

    def save_the_same_hook(workspace, options):
        return save_options(workspace, replace(workspace.options, tag=options.tag))

    def name_a_file_here(prompt, name=None):
        return dismiss(prompt, name and re.sub(r"[/~]|\.\.", "_", name))

    def edit(app, path):
        text = path.read_text()
        path.write_text(text + "x" if len(text) % 3 else f"x{text}")
        if len(text) % 5 == 0:
            raise InputError("The editor failed.")

    monkeypatch.setattr(runner, "run", run_no_other_hook)
    monkeypatch.setattr(Launcher, "run_with", run_the_same_hook)
    monkeypatch.setattr(Prompt, "dismiss", name_a_file_here)
    monkeypatch.setattr(Workspace, "save_options", save_the_same_hook)
    monkeypatch.setattr("llmtui.ui.cases.outside_editor.run_editor", edit)
    for module in ("opening", "run.rules_dialog"):
        monkeypatch.setattr(f"llmtui.ui.{module}.run_editor", lambda app, path: path.touch())


def random_keys(app, draw):
    if isinstance(app.focused, Input | TextArea) and draw.random() < 0.4:
        return [*draw.choice(WORDS), draw.choice(["enter", "tab", "backspace"])]
    if len(app.screen_stack) > 1:
        return draw.choices([*MOVES, *"ydcsDluX ", "escape", "escape", "ctrl+s", *app.active_bindings], k=2)
    tab_keys = [key for binding in app.tab.BINDINGS for key in binding.key.split(",")]
    pool = draw.choice([tab_keys, tab_keys, tab_keys, MOVES, list("1234"), list(app.active_bindings)])
    return [draw.choice(pool), *draw.choices([*MOVES, "ctrl+p", "escape"], k=draw.choice([0, 0, 1, 2]))]


def click(ui, draw):
    """Clicks up to three times at once, on a widget or just anywhere."""
    app = ui.app
    regions = [widget.region.intersection(app.size.region) for widget in app.screen.query("*")]
    region = draw.choice([app.size.region, *filter(None, regions)])
    x, y = (
        start + draw.randrange(max(1, length)) for start, length in zip(region[:2], region[2:], strict=True)
    )
    wheel = draw.choice([events.MouseScrollDown, events.MouseScrollUp])
    for kind in (events.MouseMove, *[wheel] * (draw.random() < 0.2)):
        app.post_message(kind(None, x, y, 0, 0, 0, False, False, False))
    ui.click(x, y, times=draw.randint(1, 3))


async def delivered(app):
    """Waits for the input, but not for the screen to settle, so that the next input can race it."""
    received = asyncio.Event()
    app.call_later(received.set)
    for step in (received.wait, app.keyboard.waiting.join):
        waiting = asyncio.create_task(step())
        while app._exception is None and not waiting.done():
            await asyncio.wait([waiting], timeout=0.1)
        waiting.cancel()
    if app._exception:
        raise app._exception


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_random_input_breaks_nothing(seed, monkeypatch):
    draw = random.Random(seed)
    if seed % 3 == 2:  # the app then offers the settings
        Path("llmtui.toml").write_text('cases = "cases.csv"\n')
    if seed % 2:
        monkeypatch.setenv("NO_COLOR", "1")
    async with open_app(size=SIZES[seed % len(SIZES)], toasts=True) as ui:
        ui.app.exit = lambda: None
        await ui.press("r", str(seed % 4 + 1))
        for _ in range(STEPS):
            chance = draw.random()
            if chance < 0.06:
                size = ui.app._driver._size = Size(*draw.choice(SIZES))
                ui.app.post_message(events.Resize(size, size))
            elif chance < 0.3:
                click(ui, draw)
            elif chance < 0.32:
                write_cases(*((draw.choice(WORDS), "SAFE") for _ in range(draw.randrange(5))))
            ui.send(*random_keys(ui.app, draw))
            await delivered(ui.app)
            assert not ui.internal_errors
        await ui.press()
        del ui.app.exit
    assert not [note for note in ui.workspace.close() if "could not" in note]
