"""Who answers a call: a provider, a drill or a recording."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from llmtui.gate.faults import FAULTS

if TYPE_CHECKING:
    from llmtui.gate.replay.tape import Tape

FAULT_VARIABLE = "LLMTUI_FAULT"
RECORD_VARIABLE = "LLMTUI_RECORD"
REPLAY_VARIABLE = "LLMTUI_REPLAY"
_VARIABLES = {"fault": FAULT_VARIABLE, "replay": REPLAY_VARIABLE, "record": RECORD_VARIABLE}


class Mode(NamedTuple):
    kind: Literal["live", "record", "fault", "replay"] = "live"
    subject: str = ""
    """The name of the fault, or the tape as text."""

    @property
    def is_live(self) -> bool:
        """True if calls go to a provider. Otherwise nothing is sent, and the real counters are left alone."""
        return self.kind in ("live", "record")

    @property
    def fault(self) -> str | None:
        return self.subject if self.kind == "fault" else None

    @property
    def tape(self) -> Tape:
        """The tape of the modes `record` and `replay`."""
        from llmtui.gate.replay.tape import Tape

        try:
            return Tape.from_text(self.subject)
        except (ValueError, TypeError):  # the variable was set by hand, so there is nothing on the tape
            return Tape("/dev/null/none", "")

    @classmethod
    def inherited(cls, value: Callable[[str], str | None]) -> Mode:
        """Returns the mode that these variables name. One that sends nothing wins."""
        if fault := value(FAULT_VARIABLE):
            return cls("fault", fault if fault in FAULTS else "error")  # a drill was meant in any case
        if tape := value(REPLAY_VARIABLE):
            return cls("replay", tape)
        return cls("record", tape) if (tape := value(RECORD_VARIABLE)) else cls()

    def variables(self) -> dict[str, str]:
        return {_VARIABLES[self.kind]: self.subject} if self.subject else {}
