"""Reads a reply as it is relayed, to find its token counts and whether it ended properly."""

import json
import re
from contextlib import suppress

from llmtui.core.files import MB
from llmtui.gate.usage import Usage

# Decoding JSON can take thirty times its size in memory. Anything larger is relayed unread.
MAX_DECODED_BYTES = 4 * MB

# Inside a JSON string these quotes would be escaped, so a model's text cannot match.
_COUNTS = re.compile(rb'(?:_tokens|eval_count)":')
_LAST_EVENT = re.compile(
    rb'"(?:finish_reason": ?"[^"]|type": ?"(?:response\.(?:in)?completed?|message_stop)"|done": ?true)'
)
_DONE = re.compile(rb"^data: ?\[DONE\]", re.MULTILINE)
# Some servers report a failure under status 200, and then end the stream as usual.
_ERROR = re.compile(
    rb'^(?:data: ?)?\{"(?:error": ?[{"]|type": ?"error")|"finish_reason": ?"error"', re.MULTILINE
)
# Floats are not converted: none is needed, and they are most of the work in a reply with embeddings.
_decode = json.JSONDecoder(parse_float=bool).decode


def decoded(data: bytes | bytearray) -> object:
    if len(data) <= MAX_DECODED_BYTES:
        with suppress(ValueError, RecursionError):
            return _decode(data.decode("utf-8-sig"))
    return None


class Meter:
    def __init__(self, *, streamed: bool) -> None:
        self.usage = Usage()
        self.streamed = streamed
        self.saw_the_end = False
        self.saw_an_error = False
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
        if len(self._pending) > MAX_DECODED_BYTES and not self.streamed:
            self.saw_the_end = True
        elif not self.streamed and isinstance(whole := decoded(self._pending), dict):
            self.usage.read(whole)
            self.saw_the_end, self.saw_an_error = True, bool(whole.get("error"))
        else:  # the last line of a stream, or one that came under another content type
            self._read_lines(self._pending)

    def _read_lines(self, lines: bytearray) -> None:
        # Test with `in` first, since a pattern that starts with an anchor is slow: it is tried at every byte.
        if _LAST_EVENT.search(lines) or (b"[DONE]" in lines and _DONE.search(lines)):
            self.saw_the_end = True
        if b'"error"' in lines and _ERROR.search(lines):
            self.saw_an_error = True
        if _COUNTS.search(lines):
            for line in filter(_COUNTS.search, lines.splitlines()):
                self.usage.read(decoded(line.removeprefix(b"data:")))
