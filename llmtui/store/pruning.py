"""Deletes the old rows of a stream whose table has a `time`. Each segment changes in one step."""

import io
from collections.abc import Callable, Container
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from llmtui.core.files import write_atomic
from llmtui.store import frames
from llmtui.store.seal import seal_segment
from llmtui.store.segments import journal_path, open_segment, sealed_path, segment_numbers
from llmtui.store.store import Stream

# This key in a Parquet file's metadata says that rows were pruned from it.
_REMAINDER = "llmtui.pruned"


class OldRows(NamedTuple):
    """The old rows of one segment."""

    number: int
    rows: int
    size: int  # their share of the file, in bytes


def find_old(stream: Stream, before: int, spared: Container[int] = ()) -> list[OldRows]:
    """Returns where there are rows older than `before`. A file that cannot be read is named and left out."""
    found = []
    for number in segment_numbers(stream.folder):
        if number in spared:
            continue
        try:
            times, size = _times(stream, number)
        except frames.UNREADABLE:
            stream.store.damaged.setdefault(sealed_path(stream.folder, number), "it is not pruned")
        else:
            if old := int((times < before).sum()):
                found.append(OldRows(number, old, size * old // len(times)))
    return found


def seal_old(stream: Stream, found: list[OldRows]) -> None:
    """Seal each of these segments. Writers wait meanwhile, since a journal that grows cannot be sealed."""
    writers = stream.journal()
    for old in found:
        path = journal_path(stream.folder, old.number)
        with suppress(FileNotFoundError):
            seal_segment(path, stream.table, writers)
            if path.exists():
                with writers:
                    seal_segment(path, stream.table, writers)


def delete_old(
    stream: Stream,
    number: int,
    before: int,
    announce: Callable[[int, bytes | None], None] = lambda *_: None,
) -> None:
    """Delete the old rows of a sealed segment. `announce` is first told what will be left of its file."""
    path = sealed_path(stream.folder, number)
    # Every column is kept, also one that a later release has added.
    rows = pl.read_parquet(io.BytesIO(path.read_bytes()))
    kept = rows.filter((pl.col("time") < before).not_().fill_null(True))
    # The last segment stays, even if it is empty, so that writers go on from its number.
    if kept.is_empty() and number < max(segment_numbers(stream.folder)):
        announce(number, None)
        path.unlink()
    else:
        remainder = io.BytesIO()
        kept.write_parquet(remainder, compression_level=1, metadata={_REMAINDER: "true"})
        announce(number, remainder.getvalue())
        write_atomic(path, remainder.getvalue(), private=True)
    if kept.is_empty():
        path.with_suffix(".unreadable").unlink(missing_ok=True)


def is_remainder(parquet: bytes) -> bool:
    return _REMAINDER in pl.read_parquet_metadata(io.BytesIO(parquet))


def _times(stream: Stream, number: int) -> tuple[pl.Series, int]:
    file, sealed = open_segment(stream.folder, number)
    with file:
        data = file.read()
    if sealed:
        return frames.scan_sealed(io.BytesIO(data), stream.table).select("time").collect()["time"], len(data)
    return frames.parse_journal(data, stream.table)[0]["time"], len(data)
