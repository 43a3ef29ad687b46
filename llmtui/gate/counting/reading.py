"""Holds a segment's file against what was counted in it, and counts what is new."""

from __future__ import annotations

import io
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from llmtui.core.text import plural
from llmtui.gate.cost import ledger
from llmtui.gate.counting.enforcement import Trace
from llmtui.gate.counting.split import Split, split
from llmtui.gate.counting.summary import Segment
from llmtui.gate.counting.tally import Tally
from llmtui.gate.events import LLM_EVENTS

if TYPE_CHECKING:
    import polars as pl

_JUDGED = ("time", "event", "reason", "scope", "position")
_OF_THE_SEAL = ("host", "coverage", "verdict")
COUNTED = tuple(dict.fromkeys((*_JUDGED, *_OF_THE_SEAL, *ledger.COLUMNS, "duration_ms")))


def read_segment(known: Segment, path: Path, data: bytes) -> tuple[Segment, Split[Tally] | None]:
    """Returns what is known now that the file at `path` holds `data`, and the totals of any new events."""
    sealed = path.suffix == ".parquet"
    checksum = zlib.crc32(data)
    intact = known._replace(sealed=sealed, size=len(data), checksum=checksum, damage=None, found=None)
    if sealed == known.sealed and checksum in (known.checksum, known.remainder):
        return intact, None

    import polars as pl

    grew = not sealed and not known.sealed and zlib.crc32(memoryview(data)[: known.size]) == known.checksum
    try:
        rows, flaw = _parse(data[known.size :] if grew else data, sealed)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return known._replace(damage="is damaged", found=None), None
    new = rows if grew else rows.slice(known.rows)
    goes_on = grew or (not known.sealed and _checksum(rows.head(known.rows)) == known.row_checksum)
    if not goes_on or (known.complete and len(new)):
        found = split(_parse(data, sealed)[0], Trace.of)
        return known._replace(damage="was changed after it was counted", found=found), None
    if sealed and path.with_suffix(".unreadable").exists():
        flaw = f"lost the lines in {path.with_suffix('.unreadable').name}"
    bounds = new.select(oldest=pl.col("time").min(), newest=pl.col("time").max()).row(0)
    times = [time for time in (known.oldest, known.newest, *bounds) if time is not None]
    counted = intact._replace(
        trace=known.trace.then(split(new, Trace.of)),
        oldest=min(times, default=None),
        newest=max(times, default=None),
        flaw=known.flaw or flaw,
        rows=known.rows + len(new),
        row_checksum=_checksum(new, known.row_checksum),
    )
    return counted, split(new, Tally.of)


def _parse(data: bytes, sealed: bool) -> tuple[pl.DataFrame, str | None]:
    from llmtui.store import frames, pruning

    bad: list[bytes] = []
    if sealed:
        rows = frames.scan_sealed(io.BytesIO(data), LLM_EVENTS).select(COUNTED).collect()
        if pruning.is_remainder(data):
            return rows, "was pruned, and the summary of what it held is lost"
    else:
        rows, bad = frames.parse_journal(data, LLM_EVENTS)
    unreadable = len(bad) + rows["event"].null_count()
    return rows, f"has {plural(unreadable, 'unreadable line')}" if unreadable else None


def _checksum(rows: pl.DataFrame, so_far: int = 0) -> int:
    return zlib.crc32(rows.select(_JUDGED).write_csv(include_header=False).encode(), so_far)
