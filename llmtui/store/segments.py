"""A stream is a folder of numbered segments: `000001.jsonl` while open, `000001.parquet` once sealed.

Only the highest journal is appended to. Where a crash left both forms of a segment, the journal counts.
"""

import os
from pathlib import Path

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
