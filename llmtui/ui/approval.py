"""Starts nothing that a project's settings name before the user has seen it and pressed a key."""

from __future__ import annotations

import hashlib
import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core.files import write_atomic
from llmtui.core.secret_positions import MARKER
from llmtui.core.secrets import Masker

if TYPE_CHECKING:
    from llmtui.runs.planning.plan import PlannedRun
    from llmtui.ui.app import Workbench


_SHELL_SYNTAX = r"[`;|<>\s]|\$\(|&&"


class Approvals:
    """The commands that the user has started in a project. A file named by its hash remembers each."""

    def __init__(self, folder: Path, project: Path) -> None:
        self._folder, self._project = folder, project
        self._shown_at: dict[str, float] = {}

    def note_shown(self, commands: Iterable[str], when: float) -> None:
        self._shown_at = dict.fromkeys(commands, when) | self._shown_at

    def is_known(self, command: str, typed_at: float) -> bool:
        """True if it was approved before, or was on the screen when the key was typed."""
        return self._shown_at.get(command, typed_at) < typed_at or self._path(command).exists()

    def approve(self, commands: Sequence[str]) -> None:
        self.note_shown(commands, time.monotonic())
        for path in map(self._path, commands):
            with suppress(OSError):  # the user is then asked again at the next start
                if not path.exists():
                    write_atomic(path, b"", private=True)

    def _path(self, command: str) -> Path:
        return self._folder / hashlib.sha256(ascii((str(self._project), command)).encode()).hexdigest()


def as_shown(command: str, masker: Masker) -> str:
    """Masks a command's secrets, unless that would hide words that the shell may run."""
    masked = masker.including(command).redact(command)
    hides_nothing = re.findall(_SHELL_SYNTAX, re.sub(MARKER, "", masked)) == re.findall(
        _SHELL_SYNTAX, command
    )
    return masked if hides_nothing else command


def with_approval(
    app: Workbench,
    planned: Sequence[PlannedRun],
    typed_at: float,
    then: Callable[[bool], object],
    *,
    waits_its_turn: bool = False,
) -> None:
    """Calls `then` with whether the runs may start. It asks first if they have a command that is new.

    With `waits_its_turn` it does not ask over a dialog, in which the user may be typing.
    """
    wirings = [run.wiring for run in planned if run.wiring]
    if not wirings:
        then(True)
        return
    from llmtui.runs.planning.project_settings import commands_of
    from llmtui.ui.widgets.commands_dialog import CommandsDialog
    from llmtui.ui.widgets.dialogs import after_dialogs

    approvals = app.workspace.approvals
    commands = list(dict.fromkeys(command for wiring in wirings for command in commands_of(wiring)))
    new = [command for command in commands if not approvals.is_known(command, typed_at)]

    def answered(agreed: bool | None) -> None:
        if agreed:
            approvals.approve(commands)
        then(bool(agreed))

    def ask() -> None:
        masker = planned[-1].masker
        app.push_screen(CommandsDialog([as_shown(command, masker) for command in new]), answered)

    if not new:
        answered(True)
    elif waits_its_turn:
        after_dialogs(app, ask)
    else:
        ask()
