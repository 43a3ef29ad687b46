"""The tool calls in Claude Code transcripts and in logs of hook input, read as a stream."""

import codecs
import re
import threading
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from llmtui.cases.cells import STRICT_JSON
from llmtui.core.errors import InputError
from llmtui.core.files import MB
from llmtui.core.text import decode

SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_LINE_BYTES = 8 * MB
# JSON that is not one object to a line has to be read whole.
MAX_DOCUMENT_BYTES = 8 * MB
# Each failure costs a pass over the text, so after this many the rest counts as not JSON.
MAX_FAILURES_IN_DOCUMENT = 200

NOT_JSON = "not JSON"
LONG_LINE = f"longer than {MAX_LINE_BYTES // MB} MB"
BROKEN_CALL = "a tool call without a name or an input"

# Signs that a file is not one object to a line: a lone brace, an array, or a UTF-16 BOM.
_DOCUMENT_START = re.compile(rb"\s*(\{\s*$|\[\s*(\{|$))|\xff\xfe|\xfe\xff")
_SPACE = re.compile(r"\s*")


class RecordedCall(NamedTuple):
    tool_name: str
    tool_input: dict[str, Any]
    cwd: str
    call_id: str


class TranscriptReader:
    def __init__(self, stop: threading.Event | None = None) -> None:
        self._stop = stop
        self.lines = 0
        self.unusable: Counter[str] = Counter()
        """How much was unusable, by cause. A line that simply holds no tool call is not counted."""

    def calls_in(self, path: Path) -> Iterator[RecordedCall]:
        with path.open("rb", buffering=MB) as file:
            for record in self._records(file, path):
                for item in record if isinstance(record, list) else [record]:
                    if isinstance(item, dict):
                        yield from self._calls_of(item)

    def _records(self, file: IO[bytes], path: Path) -> Iterator[Any]:
        lines = iter(lambda: file.readline(MAX_LINE_BYTES), b"")
        first = next((line for line in lines if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
        if _DOCUMENT_START.match(first):
            yield from self._document(first + file.read(MAX_DOCUMENT_BYTES), path)
            return
        for line in chain([first] if first else [], lines):
            if self._stop and self._stop.is_set():
                raise InputError("The import was stopped, and added nothing.")
            self.lines += 1
            if len(line) >= MAX_LINE_BYTES - len(codecs.BOM_UTF8) and not line.endswith(b"\n"):
                self.unusable[LONG_LINE] += 1
                next((rest for rest in lines if rest.endswith(b"\n")), None)
            elif b'"tool_use"' in line or b'"tool_name"' in line or not _looks_whole(line):
                try:
                    yield from self._values(line.decode())
                except UnicodeDecodeError:
                    self.unusable[NOT_JSON] += 1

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

    def _calls_of(self, record: dict[str, Any]) -> Iterator[RecordedCall]:
        message = record.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
        found = [
            (block.get("name"), block.get("input"), block.get("id"))
            for block in blocks
            if block.get("type") == "tool_use"
        ]
        if "tool_name" in record:
            found.append((record["tool_name"], record.get("tool_input"), record.get("tool_use_id")))
        for name, tool_input, call_id in found:
            if isinstance(name, str) and name.strip() and isinstance(tool_input, dict):
                yield RecordedCall(name.strip(), tool_input, _text(record.get("cwd")), _text(call_id))
            else:
                self.unusable[BROKEN_CALL] += 1


def _looks_whole(line: bytes) -> bool:
    """True if the line looks like a complete object. One that names no tool is then skipped unparsed."""
    return line.startswith(b"{") and line.endswith((b"}\n", b"}\r\n"))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""
