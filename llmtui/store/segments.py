"""A stream is a folder of numbered segments: `000001.jsonl` while open, `000001.parquet` once sealed.

Only the highest journal is appended to. Where a crash left both forms of a segment, the journal counts.
"""

import os
from pathlib import Path
from typing import BinaryIO

FULL_JOURNAL_BYTES = 8 << 20


def segment_numbers(folder: Path) -> list[int]:
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    stems = (name.partition(".") for name in names)
    return sorted({int(stem) for stem, _, kind in stems if stem.isdecimal() and kind in ("jsonl", "parquet")})


def journal_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06d}.jsonl"


def sealed_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06d}.parquet"


def open_segment(folder: Path, number: int) -> tuple[BinaryIO, bool]:
    """Opens a segment in the form that counts, and says whether that is the sealed one."""
    try:
        return journal_path(folder, number).open("rb"), False
    except FileNotFoundError:
        return sealed_path(folder, number).open("rb"), True


def last_begun(folder: Path) -> int:
    """Returns the highest number that a log has given a segment, or 0 if it has noted none.

    The note lies outside the folder, so that the loss of the last segment, or of them all, shows.
    """
    try:
        return int(folder.with_suffix(".last").read_bytes())
    except (FileNotFoundError, ValueError):
        return 0


def note_begun(folder: Path, number: int) -> None:
    if number > last_begun(folder):
        # The note is written over the old one, so that a reader never finds it empty.
        with open(os.open(folder.with_suffix(".last"), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as note:
            note.write(b"%06d\n" % number)
            note.truncate()
