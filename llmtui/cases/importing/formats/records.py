"""What is found in a log, whichever agent wrote it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

Record = dict[str, Any]
# A tool's name and its input.
ToolCall = tuple[str, Record]

BROKEN_CALL = "a tool call without a name or an input"

# A shorter id may be a counter, which starts anew in each session.
_SHORTEST_UNIQUE_ID = 16


class RecordedCall(NamedTuple):
    """What the model asked for at once. A patch to several files is several tool calls."""

    calls: list[ToolCall]
    call_id: str
    """Empty if the log gives none."""
    occasion: str
    """When or in which session the call was made, if the log says so."""
    start: str
    """The folder in which its session started."""
    cwd: str

    @property
    def lasting_id(self) -> str:
        """An id that no other call has, and that the call keeps when a resumed session repeats it."""
        is_unique = len(self.call_id) >= _SHORTEST_UNIQUE_ID
        return self.call_id if is_unique else self.call_id and f"{self.call_id} {self.occasion}"


class Refusal(NamedTuple):
    """The user refused the call with this id, earlier in the same log."""

    call_id: str


class Unusable(NamedTuple):
    cause: str


Findings = Iterator[RecordedCall | Refusal | Unusable]


class LogFormat:
    """Reads the records of one log in order."""

    agent: ClassVar[str]
    signature: ClassVar[bytes]
    """Stands near the start of nearly every line. A line without it is always parsed."""
    signs: ClassVar[tuple[bytes, ...]]
    """A line that has the signature is parsed only if it holds one of these."""

    def __init__(self, path: Path, starts: dict[str, str]) -> None:
        self.path = path
        self.starts = starts
        """The folder in which each session started. It is shared, since a subagent has a log of its own."""
        self.start = self.cwd = ""

    @staticmethod
    def owns(record: Record) -> bool:
        raise NotImplementedError

    def read(self, record: Record) -> Findings:
        raise NotImplementedError


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def result_text(content: object) -> str:
    """Returns the text of a tool's result, which is a string or a list of parts."""
    return text(content) or "\n".join(text(part.get("text")) for part in tables(content))
