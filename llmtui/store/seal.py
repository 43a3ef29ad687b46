"""Seals a journal: converts it to Parquet, in such a way that a kill at any moment loses nothing."""

import io
from pathlib import Path

from llmtui.core.files import staged, write_atomic
from llmtui.store.frames import parse_journal
from llmtui.store.journal import Journal
from llmtui.store.table import Table


def seal_segment(path: Path, table: Table, writers: Journal) -> None:
    data = path.read_bytes()
    rows, bad = parse_journal(data, table)
    parquet = io.BytesIO()
    rows.write_parquet(parquet, compression_level=1)
    target = path.with_suffix(".parquet")
    # Writers wait only for the swap, and a journal that has grown meanwhile is left for later.
    with staged(target, parquet.getvalue(), 0o600) as sibling, writers:
        if path.stat().st_size == len(data):
            if bad:
                write_atomic(path.with_suffix(".unreadable"), b"\n".join(bad), private=True)
            sibling.replace(target)
            path.unlink()
            for leftover in path.parent.glob(f".{path.stem}.*.tmp"):  # left by a process that was killed
                leftover.unlink(missing_ok=True)
