"""Brings llmtui's own index up to date."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from llmtui.core import clock
from llmtui.core.errors import LlmtuiError
from llmtui.core.text import plural, storable
from llmtui.rag.entries import Entry
from llmtui.rag.index_file import SCHEMA_VERSION, Index, IndexFile
from llmtui.rag.status import IndexStatus
from llmtui.rag.survey import Survey

_WAIT_SECONDS = 0.05


class Cancelled(LlmtuiError):
    """The build was cancelled. The index is as it was, and no worker is left."""


class Progress(NamedTuple):
    phase: str
    """One of: waiting (for another build), scanning, parsing or writing."""
    done: int = 0
    total: int = 0
    """`done` and `total` count files, and are 0 until parsing begins."""


class BuildReport(NamedTuple):
    status: IndexStatus
    files: int
    """The number of source files in the index."""
    parsed: int
    """How many of them this build had to parse."""
    removed: int
    skipped: dict[str, str]
    """Each file that was left out, with the cause."""
    index_bytes: int
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "status": self.status.to_dict()}

    def summary(self) -> str:
        work = f"{self.parsed:,} parsed, {self.removed:,} removed, in {clock.duration(self.seconds * 1000)}"
        return f"Indexed {plural(self.files, 'file')}: {work}. {count_skipped(self.skipped.values())}".strip()


def count_skipped(causes: Iterable[str]) -> str:
    """Returns a sentence that counts the skipped files by cause, or "" if there are none."""
    counts = Counter(causes)
    each = ", ".join(f"{count:,} {cause}" for cause, count in sorted(counts.items()))
    return f"Skipped {plural(counts.total(), 'file')} ({each})." if counts else ""


def build_index(
    index_file: IndexFile,
    take_survey: Callable[[], tuple[Survey, dict[str, Entry]]],
    on_progress: Callable[[Progress], object],
    cancel: threading.Event,
) -> BuildReport:
    """Build and save the index. `take_survey` returns a survey of the disk, and the reusable entries."""
    from llmtui.rag.fulltext.table import PassageTable
    from llmtui.rag.workers import parse_files

    def report(progress: Progress) -> None:
        on_progress(progress)
        if cancel.is_set():
            raise Cancelled("Indexing was cancelled. The index is as it was.")

    def wait() -> None:
        report(Progress("waiting"))
        time.sleep(_WAIT_SECONDS)

    began = time.perf_counter()
    with index_file.building(wait):
        report(Progress("scanning"))
        surveyed_at = clock.iso(clock.now())
        survey, entries = take_survey()
        table = PassageTable(index_file.folder)
        table.keep_only(entries)
        wanted = [(path, stamp) for path, stamp in survey.files.items() if path not in table.files]
        total = len(wanted)
        parsed = parse_files(
            survey.root, wanted, table.add, lambda done: report(Progress("parsing", done, total))
        )
        entries |= {entry.path: entry for entry in parsed}
        report(Progress("writing", total, total))
        table.save()
        status = IndexStatus(storable(str(survey.root)), "fresh", surveyed_at, survey.head, SCHEMA_VERSION)
        index_file.save(Index(status, survey.listing, {path: entries[path] for path in survey.files}))
        size = index_file.path.stat().st_size + table.path.stat().st_size
    index_file.drop_orphans()
    skipped = {path: entries[path].skipped for path in survey.files if entries[path].skipped}
    return BuildReport(
        status=status,
        files=len(entries) - len(skipped),
        parsed=sum(not entry.skipped for entry in parsed),
        removed=list(survey.changes.values()).count("removed"),
        skipped=skipped,
        index_bytes=size,
        seconds=round(time.perf_counter() - began, 3),
    )
