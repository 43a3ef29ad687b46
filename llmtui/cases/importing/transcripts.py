"""Reads the tool calls in logs as a stream. Each record tells by its keys which agent wrote it."""

import codecs
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from llmtui.cases.cells import STRICT_JSON
from llmtui.cases.importing.formats.claude import ClaudeLog
from llmtui.cases.importing.formats.codex import CodexLog
from llmtui.cases.importing.formats.copilot import CopilotLog
from llmtui.cases.importing.formats.gemini import GeminiLog
from llmtui.cases.importing.formats.hook_input import HookInputLog
from llmtui.cases.importing.formats.records import LogFormat, Record, RecordedCall, Refusal, Unusable, tables
from llmtui.cases.importing.log_files import DAMAGED, open_log
from llmtui.core.errors import InputError
from llmtui.core.files import MB
from llmtui.core.text import decode

MAX_LINE_BYTES = 8 * MB
# JSON that is not one object to a line has to be read whole.
MAX_DOCUMENT_BYTES = 8 * MB
# Each failure costs a pass over the text, so after this many the rest counts as not JSON.
MAX_FAILURES_IN_DOCUMENT = 200

NOT_JSON = "not JSON"
LONG_LINE = f"longer than {MAX_LINE_BYTES // MB} MB"
DAMAGED_FILE = "the rest of a damaged compressed file"

_FORMATS = (HookInputLog, ClaudeLog, CodexLog, GeminiLog, CopilotLog)
_HEAD_BYTES = 512

# Signs that a file is not one object to a line: a lone brace, an array, or a UTF-16 BOM.
_DOCUMENT_START = re.compile(rb"\s*(\{\s*$|\[\s*(\{|$))|\xff\xfe|\xfe\xff")
_SPACE = re.compile(r"\s*")


class TranscriptReader:
    def __init__(self, stop: threading.Event | None = None) -> None:
        self._stop = stop
        self._format: LogFormat | None = None
        self._starts: dict[str, str] = {}
        self.lines = 0
        self.unusable: Counter[str] = Counter()
        """How much was unusable, by cause. A line that simply holds no tool call is not counted."""

    @property
    def agent(self) -> str:
        """Who wrote the record that was last read."""
        return self._format.agent if self._format else ""

    def read(self, path: Path) -> Iterator[RecordedCall | Refusal]:
        formats: list[LogFormat] = [kind(path, self._starts) for kind in _FORMATS]
        self._format = None
        try:
            with open_log(path) as file:
                for value in self._records(file, path):
                    for record in tables(value) if isinstance(value, list) else [value]:
                        if isinstance(record, dict):
                            yield from self._found_in(record, formats)
        except DAMAGED:
            self.unusable[DAMAGED_FILE] += 1

    def _found_in(self, record: Record, formats: list[LogFormat]) -> Iterator[RecordedCall | Refusal]:
        for log in formats:
            if log.owns(record):
                self._format = log
                for found in log.read(record):
                    if isinstance(found, Unusable):
                        self.unusable[found.cause] += 1
                    else:
                        yield found
                return

    def _records(self, file: IO[bytes], path: Path) -> Iterator[Any]:
        lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
        first = next((line for line in lines if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
        if _DOCUMENT_START.match(first):
            data = first + file.read(MAX_DOCUMENT_BYTES)
            if len(data) <= MAX_DOCUMENT_BYTES or b'\n  "projectHash"' not in data[:_HEAD_BYTES]:
                yield from self._document(data, path)
                return
            lines = _gemini_messages(chain((data + next(lines, b"")).splitlines(keepends=True), lines))
            first = b""
        for line in chain([first] if first else [], lines):
            if self._stop and self._stop.is_set():
                raise InputError("The import was stopped, and added nothing.")
            self.lines += 1
            if len(line) >= MAX_LINE_BYTES - len(codecs.BOM_UTF8) and not line.endswith(b"\n"):
                self.unusable[LONG_LINE] += 1
                next((rest for rest in lines if rest.endswith(b"\n")), None)
            elif not self._holds_nothing(line):
                try:
                    yield from self._values(line.decode())
                except UnicodeDecodeError:
                    self.unusable[NOT_JSON] += 1

    def _holds_nothing(self, line: bytes) -> bool:
        """True if a line can be skipped unparsed, as most of a log's bytes can."""
        if not (log := self._format) or line.find(log.signature, 0, _HEAD_BYTES) < 0:
            return False
        for sign in log.signs:
            if sign in line:
                return False
        # A torn line is parsed, so that it is counted.
        return line.startswith(b"{") and line.endswith((b"}\n", b"}\r\n"))

    def _document(self, data: bytes, path: Path) -> Iterator[Any]:
        if len(data) > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{path} is past the limit of {MAX_DOCUMENT_BYTES // MB} MB for JSON that is not UTF-8 "
                "with one object to a line. Convert it, for instance with jq -c."
            )
        text = decode(data, path).text
        self.lines += text.count("\n") + (not text.endswith("\n"))
        return self._values(text)

    def _values(self, text: str) -> Iterator[Any]:
        """Yields each JSON value in `text`. They may touch, as when a hook logs with `cat >> log`."""
        position = failures = 0
        while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
            try:
                value, position = STRICT_JSON.raw_decode(text, position)
            except (ValueError, RecursionError):
                failures += 1
                next_object = text.find("\n{", position) if failures < MAX_FAILURES_IN_DOCUMENT else -1
                restart = next_object + 1 or len(text)
                self.unusable[NOT_JSON] += text.count("\n", position, restart - 1) + 1
                position = restart
            else:
                yield value


def _gemini_messages(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the header and each message of one of Gemini CLI's documents, which it indents by two."""
    part: list[bytes] = []
    size = 0
    for line in lines:
        if line.startswith(b'  "projectHash"'):
            yield b"{%b}" % line.rstrip(b",\r\n")
        elif part or line.rstrip() == b"    {":
            if (size := size + len(line)) < MAX_LINE_BYTES:
                part.append(line)
            if line.startswith(b"    }"):
                yield b"".join(part).rstrip(b",\r\n")
                part, size = [], 0
