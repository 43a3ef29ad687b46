"""The summary of the event log, and its file. It is the only record of events that were pruned."""

from __future__ import annotations

import fcntl
import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from llmtui.core.files import sync_folder, try_lock, write_atomic
from llmtui.gate.counting.enforcement import Trace
from llmtui.gate.counting.split import Part, Split
from llmtui.gate.counting.tally import Tally
from llmtui.store import Stream


class Segment(NamedTuple):
    """What was counted in one segment, and how to tell that its file still holds just that."""

    trace: Split[Trace] = Split(Trace())
    oldest: int | None = None
    newest: int | None = None
    complete: bool = False  # it was read to its end after its last write
    flaw: str | None = None  # why some of its events could never be counted

    sealed: bool = False
    size: int = 0
    checksum: int = 0  # of those bytes
    rows: int = 0
    row_checksum: int = 0  # of those rows, which sealing leaves the same
    stamp: str | None = None  # the file's inode, size and times when it was last read

    damage: str | None = None  # how the file with that stamp differs from what was counted
    found: Split[Trace] | None = None  # what such a file says instead

    pruned_before: int | None = None
    # A prune notes here, before it acts, the checksum of the file that it will leave, or that it leaves none.
    remainder: int | None = None
    removed: bool = False


class Span(NamedTuple):
    """The totals of an unbroken stretch, from segment `start` to where segment `end` would go on."""

    start: int
    end: int
    tally: Split[Tally]


class Summary(NamedTuple):
    segments: dict[int, Segment]
    # There is one span unless the log has gaps. They are kept apart, since what is missing may come back.
    spans: list[Span]

    def add(self, new: Span) -> None:
        joined: list[Span] = []
        for span in sorted([*self.spans, new], key=lambda span: (span.start, span.end)):
            if joined and joined[-1].end == span.start:
                joined[-1] = Span(joined[-1].start, span.end, joined[-1].tally.then(span.tally))
            else:
                joined.append(span)
        self.spans[:] = joined


class SummaryFile:
    """A line with a checksum, and then the summary as JSON. Write it only while `locked`."""

    def __init__(self, log: Stream) -> None:
        self.path = log.folder.with_suffix(".summary")
        self._damaged = log.store.damaged
        self._heading: bytes | None = None

    @contextmanager
    def locked(self) -> Iterator[bool]:
        """Yields whether the lock was free. It never waits, and the log's writers do not need it."""
        descriptor = os.open(self.path.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600)
        try:
            yield try_lock(descriptor, fcntl.LOCK_EX)
        finally:
            os.close(descriptor)

    def was_rewritten(self) -> bool:
        """True unless the file is as this object last loaded or saved it."""
        return self._read(heading_only=True) != self._heading

    def load(self) -> Summary:
        heading, newline, body = self._read().partition(b"\n")
        self._heading = heading + newline
        if self._heading != _heading_of(body):
            if self._heading:
                self._damaged[self.path] = "the events that remain were counted again"
            return Summary({}, [])
        saved = json.loads(body)
        segments = {int(number): _segment(fields) for number, fields in saved["segments"].items()}
        spans = [Span(start, end, _split(tally, Tally.from_json)) for start, end, tally in saved["spans"]]
        return Summary(segments, spans)

    def save(self, summary: Summary) -> None:
        saved = {
            "segments": {number: segment._asdict() for number, segment in summary.segments.items()},
            "spans": [
                (span.start, span.end, [part and part.as_json() for part in span.tally])
                for span in summary.spans
            ],
        }
        body = json.dumps(saved, separators=(",", ":")).encode()
        write_atomic(self.path, _heading_of(body) + body, private=True)
        self._heading = _heading_of(body)
        sync_folder(self.path.parent)

    def _read(self, *, heading_only: bool = False) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.readline() if heading_only else file.read()
        except FileNotFoundError:
            return b""


def _heading_of(body: bytes) -> bytes:
    return b"%08x\n" % zlib.crc32(body)


def _segment(fields: dict[str, Any]) -> Segment:
    for name in ("trace", "found"):
        fields[name] = fields[name] and _split(fields[name], Trace._make)
    return Segment(**fields)


def _split(parts: list[Any], load: Callable[[Any], Part]) -> Split[Part]:
    return Split(load(parts[0]), parts[1] and load(parts[1]))
