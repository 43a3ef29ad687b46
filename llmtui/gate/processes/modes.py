"""The mode that `exec` or `run` asks for, and the recording behind it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker
from llmtui.core.text import suggestion
from llmtui.gate.faults import FAULTS
from llmtui.gate.mode import Mode

if TYPE_CHECKING:
    from llmtui.gate.replay.tape import Entry, Take


class Answering:
    """Who answers the children of one session. What cannot be done is refused at once."""

    def __init__(
        self, fault: str | None, record: Path | None, replay: Path | None, outer: Mode, *, is_off: bool
    ) -> None:
        if fault is not None and fault not in FAULTS:
            raise InputError(f"Unknown fault {fault!r}. {suggestion(fault, list(FAULTS))}")
        flags = [
            flag for flag, value in (("--fault", fault), ("--record", record), ("--replay", replay)) if value
        ]
        if len(flags) > 1:
            raise InputError(f"{flags[0]} and {flags[1]} cannot go together, since each says who answers.")
        self.recorded: int | None = None
        """How many replies were added to the recording, once the session has ended."""
        self._record, self._folder = record, ""
        self._replies: list[Entry] = []
        if record or replay:
            from llmtui.gate.replay.recording import check_recordable, read_recording

            if is_off:
                raise InputError(f"{flags[0]} cannot go with --llm off or --expect-no-calls.")
            if record:
                check_recordable(record)
            self._replies = read_recording(replay) if replay else []
        # Nothing overrules an enclosing drill, and nothing turns an enclosing replay into live calls.
        if fault or outer.fault:
            self.mode = Mode("fault", fault) if fault else outer
        elif replay:
            self.mode = Mode("replay")
        elif outer.kind == "replay":
            self.mode = Mode() if is_off else outer
        else:
            self.mode = Mode("record") if record else outer

    @contextmanager
    def kept_in(self, folder: str, masker: Masker) -> Iterator[None]:
        """Lets both doors find the replies in a temporary folder, or leave them there."""
        self._folder = folder
        if self._replies or self._record:
            from llmtui.gate.replay.recording import add_recorded, unpack

            unpack(self._replies, Path(folder), masker)
        try:
            yield
        finally:
            if self._record:
                self.recorded = add_recorded(Path(folder), self._record, masker)

    def mode_of(self, child: str, take: Callable[[], Take] | None) -> Mode:
        """Returns a child's mode, with its tape. Under an enclosing recording, only a hook gets a new one."""
        mode = self.mode
        if mode.kind not in ("record", "replay") or (mode.subject and not take):
            return mode
        from llmtui.gate.replay.tape import Take, Tape

        tape = Tape(
            mode.tape.folder if mode.subject else self._folder, child, take() if take else Take.here()
        )
        return mode._replace(subject=tape.as_text())
