"""Judges a file mode by the permissions that it gives, however it is spelled."""

import re

from llmtui.hook.findings import ASK, DENY, OPEN
from llmtui.hook.judges.arguments import Arguments
from llmtui.hook.shell_state import ShellState

_SETUID, _SETGID, _OTHERS_WRITE, _OWNER_READS = 0o4000, 0o2000, 0o002, 0o400


def judge_mode(state: ShellState, mode: str, call: Arguments) -> None:
    given, taken = _bits(mode) or (0, _OWNER_READS)
    recursive = call.has("-R --rec*")
    if given & _SETUID:
        state.note(DENY, "chmod.setuid", "Lets a program run with its owner's rights", mode)
    elif given & _SETGID:  # this is also how a team shares a folder
        state.note(ASK, "chmod.setuid", "Lets a program run with its group's rights", mode)
    elif recursive and _bits(mode) and (given & _OTHERS_WRITE or taken & _OWNER_READS):
        state.note(DENY, "chmod.open-tree", "Opens or locks a whole tree for everyone", mode)
    elif recursive or given & _OTHERS_WRITE or taken & _OWNER_READS:
        state.note(OPEN, "chmod.mode", "The mode is not a routine one", mode)


def judge_target(state: ShellState, path: str, call: Arguments) -> None:
    """Judge a file whose mode changes. Letting others read or change it counts as a write."""
    given, taken = _bits(call.operands[0]) or (0o777, 0)
    with state.at_most(ASK, "" if taken else "chmod.settings"):  # a new hook has to be made executable
        state.access("write" if given & 0o066 else "chmod", path)


def _bits(mode: str) -> tuple[int, int] | None:
    """Returns the permissions that a mode gives and those that it takes away, or None if it is no mode."""
    if re.fullmatch(r"[+=]?[0-7]+", mode):
        number = int(mode.lstrip("+="), 8)
        return number, 0 if mode[0] == "+" else ~number
    given = taken = 0
    for clause in mode.split(","):
        if not (found := re.fullmatch(r"([ugoa]*)((?:[-+=][rwxXst]*)+)", clause)):
            return None
        # With nobody named, the usual umask keeps others from writing.
        classes = {"u": 0o4700, "g": 0o2070, "o": 0o0007, "a": 0o6777, "": 0o6755}
        whom = 0
        for who in found[1] or [""]:
            whom |= classes[who]
        for sign, letters in re.findall(r"([-+=])(\w*)", found[2]):
            bits = whom & sum(
                {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000}.get(x, 0) for x in set(letters)
            )
            given |= 0 if sign == "-" else bits
            taken |= bits if sign == "-" else whom & ~bits if sign == "=" else 0
    return given, taken
