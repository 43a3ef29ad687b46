"""The whole event log, known through its summary. Each look checks every segment's file against it."""

import os
import sys
import time
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import BinaryIO

from llmtui.core.errors import describe
from llmtui.gate.counting.enforcement import LOST, Gap, Trace
from llmtui.gate.counting.reading import read_segment
from llmtui.gate.counting.split import Split
from llmtui.gate.counting.summary import Segment, Span, Summary, SummaryFile
from llmtui.gate.counting.tally import Tally
from llmtui.gate.events import event_stream
from llmtui.store import Store
from llmtui.store.segments import (
    journal_path,
    last_begun,
    note_begun,
    open_segment,
    sealed_path,
    segment_numbers,
)

# A file system's clock may tick this slowly, so a file this young can change and keep its stamp.
_SETTLED_SECONDS = 2


class History:
    """For one thread at a time. It loads Polars only for events that no process has counted yet."""

    def __init__(self, store: Store) -> None:
        self.log = event_stream(store)
        self.file = SummaryFile(self.log)
        self.summary = Summary({}, [])
        self.gaps: list[Gap] = []
        self.unsaved = False
        self._surveyed: list[object] | None = None

    def update(self) -> bool:
        """Seal full journals and count what is new. Says whether anything changed."""
        stamps = self._stamps()
        if stamps and stamps == self._surveyed and not self.file.was_rewritten():
            return False
        before = self._facts()
        while True:
            if self.file.was_rewritten():
                self.summary, self.unsaved = self.file.load(), False
            self._survey()
            # A prune saves the summary before it touches a file, so what it removed meanwhile is no gap.
            if not (self.gaps and self.file.was_rewritten()):
                self._surveyed = stamps
                return self._facts() != before

    def save(self) -> None:
        """Write the summary. The caller holds its lock."""
        self.file.save(self.summary)
        note_begun(self.log.folder, max(self.summary.segments, default=0))
        self.unsaved = False

    def save_if_free(self) -> None:
        """Write the summary, unless another process is doing so or the store cannot be written."""
        if self.unsaved:
            with suppress(OSError), self.file.locked() as free:
                if free and not self.file.was_rewritten():
                    self.save()

    def tally(self) -> Split[Tally]:
        return reduce(Split.then, (span.tally for span in self.summary.spans), Split(Tally()))

    def violations(self) -> tuple[int, int]:
        """Returns how many attempts began while the switch was off: ever, and since the last reset."""
        # Changed files can add to what was counted in them, but never take from it.
        traces = (self.trace(), self.trace(as_found=True))
        return (
            max(trace.whole().violations for trace in traces),
            max(
                trace.whole().violations - (trace.before.violations if trace.after else 0) for trace in traces
            ),
        )

    def trace(self, *, as_found: bool = False, below: int | None = None) -> Split[Trace]:
        """Returns the trace of the whole log, or of the segments with a number `below` this one."""
        trace, expected = Split(Trace()), 1
        for number, segment in sorted(self.summary.segments.items()):
            if number != expected:
                trace = trace.then(Split(LOST))
            if number == below:
                break
            found = segment.found if as_found else None
            trace = trace.then(found or segment.trace)
            expected = number + 1 if found or segment.complete else number
        return trace

    def last_reset(self) -> int:
        """Returns the number of the segment that holds the last reset, or 0."""
        return max(
            (number for number, known in self.summary.segments.items() if known.trace.after), default=0
        )

    def _facts(self) -> object:
        return self.gaps, {number: known.rows for number, known in self.summary.segments.items()}

    def _stamps(self) -> list[object] | None:
        """Returns a value that stays equal while the log's files do, or None if that cannot be told."""
        with suppress(OSError), os.scandir(self.log.folder) as entries:
            stamps = {entry.name: _stamp(entry.name, entry.stat()) for entry in entries}
            return [stamps, last_begun(self.log.folder)] if all(stamps.values()) else None
        return None

    def _survey(self) -> None:
        folder = self.log.folder
        self.log.seal()
        # Both are read before any segment is: once a later segment has begun, an earlier one is complete.
        begun = last_begun(folder)
        try:
            numbers = sorted({*segment_numbers(folder), *self.summary.segments})
        except OSError as error:
            self.gaps = [Gap(folder, sys.maxsize, _cannot_open(error))]
            return
        last = max([begun, *numbers])
        self.gaps, expected = [], 1
        for number in [*numbers, last + 1]:
            if number > expected:
                more = f", as are those up to {number - 1:06d}" if number - 1 > expected else ""
                self.gaps.append(Gap(sealed_path(folder, expected), number - 1, f"is missing{more}"))
            if number <= last and (gap := self._check(number, is_last=number == last)):
                self.gaps.append(gap)
            expected = number + 1

    def _check(self, number: int, *, is_last: bool) -> Gap | None:
        folder = self.log.folder
        known = self.summary.segments.get(number, Segment())
        path = (sealed_path if known.sealed or not known.size else journal_path)(folder, number)
        try:
            path, known = self._read(number, known, is_last)
        except FileNotFoundError:
            if not known.removed:
                return Gap(path, number, "is missing")
        except OSError as error:
            return Gap(path, number, _cannot_open(error))
        else:
            if known.damage:
                self.log.store.damaged[path] = "it does not hold the events that were written to it"
                return Gap(path, number, known.damage)
        return Gap(path, number, known.flaw) if known.flaw else None

    def _read(self, number: int, known: Segment, is_last: bool) -> tuple[Path, Segment]:
        file, sealed = open_segment(self.log.folder, number)
        with file:
            path, stamp = Path(file.name), _stamp(file.name, os.fstat(file.fileno()))
            now, new = known, None
            if stamp is None or stamp != known.stamp:
                now, new = read_segment(known, path, file.read() if sealed else self._whole_lines(file))
        complete = known.complete or (not now.damage and (sealed or not is_last))
        # A file that could not be parsed is tried again later, since memory may just have been short.
        trusted = now.found or not now.damage
        now = now._replace(stamp=stamp if trusted else None, complete=complete)
        if not known.complete and (new or complete):
            self.summary.add(Span(number, number + complete, new or Split(Tally())))
        if now != known:
            self.summary.segments[number], self.unsaved = now, True
        return path, now

    def _whole_lines(self, journal: BinaryIO) -> bytes:
        lines = journal.read()
        if lines[-1:] not in b"\n":
            with self.log.journal():  # a writer may be in mid-line
                lines += journal.read()
        # A line that is still open is torn. End it as the next writer will, so that it is a gap at once.
        return lines if lines[-1:] in b"\n" else lines + b"\n"


def _stamp(name: str, status: os.stat_result) -> str | None:
    """Returns text that changes whenever the file does, or None if the file is too young for that."""
    # A journal grows with each write, so its stamp changes however slow the clock is.
    if name.endswith(".jsonl") or abs(time.time() - status.st_ctime) > _SETTLED_SECONDS:
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None


def _cannot_open(error: OSError) -> str:
    return f"cannot be opened: {error.strerror or describe(error)}"
