"""The mode that `exec` or `run` asks for, and the recording behind it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.gate.faults import FAULTS
from llmtui.gate.mode import Mode

if TYPE_CHECKING:
    from llmtui.gate.replay.tape import Entry


class Wish(NamedTuple):
    """The flags that choose a mode."""

    fault: str | None = None
    record: Path | None = None
    replay: Path | None = None

    def check(self, *, is_off: bool) -> list[Entry]:
        """Refuses what cannot be done, and returns the replies to replay."""
        if self.fault is not None and self.fault not in FAULTS:
            raise InputError(f"Unknown fault {self.fault!r}. {suggestion(self.fault, list(FAULTS))}")
        if not (self.record or self.replay):
            return []
        if len(given := [f"--{name}" for name, value in self._asdict().items() if value]) > 1:
            raise InputError(f"{given[0]} and {given[1]} cannot go together, since each says who answers.")
        if is_off:
            raise InputError(
                f"{given[0]} cannot go with --llm off or --expect-no-calls, which refuse each call."
            )
        from llmtui.gate.replay.recording import check_recordable, read_recording

        if self.record:
            check_recordable(self.record)
        return read_recording(self.replay) if self.replay else []

    def mode_under(self, outer: Mode, *, is_off: bool) -> Mode:
        """Returns the mode, without the tape of a new recording. Nothing overrules an enclosing drill."""
        if self.fault or outer.fault:
            return Mode("fault", self.fault) if self.fault else outer
        if self.replay:
            return Mode("replay")
        if outer.kind == "replay":
            return Mode() if is_off else outer
        return Mode("record") if self.record else outer
