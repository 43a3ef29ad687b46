"""Watches a reply go by, for its token counts and for whether it came to a proper end."""

import json
import re
from contextlib import suppress

from llmtui.core.files import MB
from llmtui.gate.usage import Usage

# Decoding JSON can take thirty times its size in memory. Anything larger is relayed unread.
MAX_DECODED_BYTES = 4 * MB

# Inside a JSON string these quotes would be escaped, so a model's text cannot match.
_COUNTS = re.compile(rb'(?:_tokens|eval_count)":')
_END = re.compile(
    rb'^data: ?\[DONE\]|"finish_reason": ?"'
    rb'|"type": ?"(?:response\.(?:in)?completed?|message_stop)"|"done": ?true',
    re.MULTILINE,
)


def decoded(data: bytes | bytearray) -> object:
    if len(data) <= MAX_DECODED_BYTES:
        with suppress(ValueError, RecursionError):
            return json.loads(data)
    return None


class Meter:
    def __init__(self, *, streamed: bool) -> None:
        self.usage = Usage()
        self.streamed = streamed
        self.saw_the_end = False
        self._pending = bytearray()

    @property
    def in_mid_line(self) -> bool:
        return bool(self._pending)

    def feed(self, chunk: bytes) -> None:
        if self.streamed and (whole := chunk.rfind(b"\n") + 1):
            self._read_lines(self._pending + chunk[:whole])
            self._pending = bytearray(chunk[whole:])
        elif len(self._pending) <= MAX_DECODED_BYTES:
            self._pending += chunk

    def finish(self) -> None:
        if self.streamed:
            self._read_lines(self._pending)
        else:
            self.usage.read(decoded(self._pending))

    def _read_lines(self, lines: bytearray) -> None:
        self.saw_the_end = self.saw_the_end or bool(_END.search(lines))
        if _COUNTS.search(lines):
            for line in filter(_COUNTS.search, lines.splitlines()):
                self.usage.read(decoded(line.removeprefix(b"data:")))
