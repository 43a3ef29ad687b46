"""Reads a reply as it is relayed, to find its token counts and whether it ended properly."""

import json
import re
from contextlib import suppress
from typing import Any

from llmtui.core.files import MB
from llmtui.gate.error_replies import states_an_error
from llmtui.gate.usage import Usage

# Decoding JSON can take thirty times its size in memory. Anything larger is relayed unread.
MAX_DECODED_BYTES = 4 * MB

# Inside a JSON string these quotes would be escaped, so a model's text cannot match.
_COUNTS = re.compile(rb'(?:_tokens|eval_count)":')
_LAST_EVENT = re.compile(
    rb'"(?:finish_reason": ?"[^"]|done": ?true'
    rb'|type": ?"(?:response\.(?:completed|incomplete|failed)|message_stop)")'
)
_DONE = re.compile(rb"^data: ?\[DONE\]", re.MULTILINE)
_NOTABLE = re.compile(rb'"(?:error"(?!: ?null)|response\.(?:created|failed)")')
# Some servers report a failure under status 200, and then end the stream as usual.
_ERROR = re.compile(rb'^event: ?error\s*$|"finish_reason": ?"error"', re.MULTILINE)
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
        self.response_id: str | None = None  # of OpenAI's Responses API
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
            self._read(whole)
            self.saw_the_end = True
        else:  # the last line of a stream, or one that came under another content type
            self._read_lines(self._pending)

    def _read_lines(self, lines: bytearray) -> None:
        # Test with `in` first, since a pattern that starts with an anchor is slow: it is tried at every byte.
        if _LAST_EVENT.search(lines) or (b"[DONE]" in lines and _DONE.search(lines)):
            self.saw_the_end = True
        if b"error" in lines and _ERROR.search(lines):
            self.saw_an_error = True
        if _worth_decoding(lines):
            for line in filter(_worth_decoding, lines.splitlines()):
                if isinstance(event := decoded(line.removeprefix(b"data:")), dict):
                    self._read(event)

    def _read(self, message: dict[str, Any]) -> None:
        self.usage.read(message)
        self.saw_an_error |= states_an_error(message)
        response = message.get("response", message)
        if isinstance(response, dict) and isinstance(name := response.get("id"), str):
            self.response_id = name


def _worth_decoding(lines: bytearray) -> bool:
    return bool(_COUNTS.search(lines) or _NOTABLE.search(lines))
