"""The permission mode that a call is made in."""

from typing import NamedTuple

from llmtui.agents.effects import Cause
from llmtui.agents.loaded_settings import Settings, value_in
from llmtui.cases.cells import PERMISSION_MODES

# A cloned project must not switch these on, so Claude Code ignores them in its files.
_NOT_FROM_A_PROJECT = ("auto", "bypassPermissions")
_SWITCHED_OFF_BY = {"auto": "disableAutoMode", "bypassPermissions": "disableBypassPermissionsMode"}


class Mode(NamedTuple):
    name: str
    file: str | None = None
    """The settings file whose defaultMode it is."""
    may_ask_a_model: bool = False
    """True if the vendor's model, and not the user, may be asked about what nothing approves."""

    @property
    def cause(self) -> Cause:
        return Cause("mode", self.name, self.file)

    @property
    def approval_of_edits(self) -> Cause | None:
        return self.cause if self.name in ("acceptEdits", "auto") else None


def mode_in(settings: Settings, chosen: str | None) -> Mode:
    """Returns the chosen mode, or else the files' default.

    A mode that the files switch off gives `default`.
    """
    mode = Mode(chosen) if chosen else _default_mode(settings)
    if _is_switched_off(settings, mode.name):
        return Mode("default")
    plans_with_auto = (
        not _is_switched_off(settings, "auto") and settings.value("useAutoModeDuringPlan") is not False
    )
    return mode._replace(may_ask_a_model=mode.name == "auto" or (mode.name == "plan" and plans_with_auto))


def _default_mode(settings: Settings) -> Mode:
    for file in reversed(settings.files):
        name = value_in(file.data, "permissions", "defaultMode")
        if name and not (name in _NOT_FROM_A_PROJECT and file.level in ("project", "local")):
            return Mode(name if name in PERMISSION_MODES else "default", file.name)
    return Mode("default")


def _is_switched_off(settings: Settings, name: str) -> bool:
    key = _SWITCHED_OFF_BY.get(name)
    return key is not None and "disable" in (settings.value("permissions", key), settings.value(key))
