"""The switch that all processes share: two empty files, `off` and `killed`, whose presence is the state.

Nothing is rewritten, so no writer can put back an old state, and a full disk can still be switched off.
"""

import os
from collections.abc import Callable
from typing import Literal, NamedTuple

from llmtui.core import clock
from llmtui.core.errors import StoreError, describe
from llmtui.core.files import make_private_folder, sync_folder
from llmtui.core.folders import Folders
from llmtui.gate import events, reasons
from llmtui.gate.process_tree import SWITCH_VARIABLE, ProcessTree
from llmtui.store import Store

Change = Literal["on", "off", "kill", "revive"]
BEYOND_THE_SWITCH = (
    "This stops calls through the gate, and seals what `llmtui exec` or `llmtui run` starts from now on. "
    "It cannot stop a direct call of a program that is already running, or that is started without llmtui."
)


class SwitchState(NamedTuple):
    """The state of the switch for one process.

    `reason` is None when calls may go out. `toggle_off` and `killed` describe only the shared switch, and
    ignore what the process inherited.
    """

    reason: str | None
    toggle_off: bool
    killed: bool
    source: str  # where the state comes from, in words

    @property
    def enabled(self) -> bool:
        return self.reason is None

    @property
    def word(self) -> str:
        return "killed" if self.killed else "on" if self.enabled else "off"

    def as_json(self) -> dict[str, object]:
        return {"schema_version": 1, "llm_enabled": self.enabled, "state": self.word, **self._asdict()}


def position(toggle_off: bool, killed: bool) -> str:
    return "killed" if killed else "off" if toggle_off else "on"


def _exists(path: str) -> bool:
    try:
        os.lstat(path)
    except FileNotFoundError:
        return False
    return True


class Switch:
    def __init__(self, folders: Folders) -> None:
        self.folder = folders.data / "switch"
        self._folders = folders
        self._off = str(self.folder / "off")
        self._killed = str(self.folder / "killed")

    def refusal(self, tree: ProcessTree) -> str | None:
        """Returns why a call from `tree` may not go out, or None. It reads the switch from disk each time."""
        try:
            if _exists(self._killed):
                return reasons.KILL_SWITCH_ACTIVE
            return reasons.LLM_DISABLED if tree.off_scope or _exists(self._off) else None
        except OSError:
            return reasons.LLM_DISABLED

    def state(self) -> SwitchState:
        """Returns the state of the switch for this process."""
        tree = ProcessTree.inherited()
        try:
            toggle_off, killed = _exists(self._off), _exists(self._killed)
        except OSError as error:
            source = f"the switch cannot be read, which means off ({describe(error)})"
            return SwitchState(reasons.LLM_DISABLED, True, False, source)
        causes = {
            "`llmtui llm kill`, until `llmtui llm revive`": killed,
            "`llmtui llm off`, until `llmtui llm on`": toggle_off,
            f"{SWITCH_VARIABLE} in this environment": tree.off_scope == SWITCH_VARIABLE,
            "an enclosing `llmtui exec` or `llmtui run`": tree.off_scope not in (None, SWITCH_VARIABLE),
        }
        source = "; ".join(cause for cause, holds in causes.items() if holds)
        return SwitchState(self.refusal(tree), toggle_off, killed, source or "nothing has switched them off")

    def change(self, change: Change, store: Store | None = None) -> str | None:
        """Move the switch and log it. If the log fails, `off` and `kill` still work and return a warning."""
        marker = self._off if change in ("on", "off") else self._killed
        if change in ("on", "revive"):
            self._log(change, store, then=lambda: self._remove(marker))
            return None
        # Place the marker at once, without waiting for the log's lock. Place it again under the lock, in case
        # another process switched on meanwhile.
        self._place(marker)
        try:
            self._log(change, store, then=lambda: self._place(marker))
        except StoreError as error:
            return f"The switch is set, but the change could not be logged. {error}"
        return None

    def _log(self, change: Change, store: Store | None, then: Callable[[], None]) -> None:
        # Attempts are admitted under this lock too, so the log's order is the true order.
        with events.event_stream(store or Store(self._folders)).journal() as journal:
            toggle_off = change == "off" or (change != "on" and _exists(self._off))
            killed = change == "kill" or (change != "revive" and _exists(self._killed))
            after = position(toggle_off, killed)
            journal.append({"time": clock.now(), "event": events.SWITCH, "change": change, "position": after})
            then()

    def _place(self, marker: str) -> None:
        make_private_folder(self.folder)
        if not _exists(marker):
            os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))
        sync_folder(self.folder)  # "off" must outlast a power cut

    def _remove(self, marker: str) -> None:
        if _exists(marker):
            os.unlink(marker)
