"""Judges whether any call went out while the switch was off.

The verdict comes from the event log alone, and shares no logic with the checkpoint that it checks.
"""

from itertools import pairwise
from pathlib import Path

import polars as pl

from llmtui.core import clock
from llmtui.core.check_status import FAILING, NOT_TESTED, PASSING, CheckStatus
from llmtui.core.text import plural
from llmtui.gate import events, reasons
from llmtui.store import Stream
from llmtui.store.segments import journal_path, sealed_path, segment_numbers


def mark_violations(rows: pl.DataFrame, position: str) -> tuple[pl.DataFrame, str]:
    """Add the column `violation`, which is true for an attempt that began while the switch was off.

    `position` is the shared switch's position before these rows, and the position after them is returned too.
    The log's order decides, not its times, which a clock change can upset.
    """
    positions = rows["position"]
    shared_off = (pl.col("position") != "on").forward_fill().fill_null(position != "on")
    violation = (pl.col("event") == events.PROVIDER_ATTEMPT) & (shared_off | pl.col("scope").is_not_null())
    changes = positions.drop_nulls()
    marked = rows.with_columns(violation=violation.fill_null(False)).drop("position", "scope")
    return marked, changes[-1] if len(changes) else position


def unreadable_files(stream: Stream, since: int | None) -> list[Path]:
    """Returns the log files that could not be read and may hold events later than `since`."""
    folder = stream.folder
    if folder in stream.store.damaged:
        return [folder]
    damaged = {path for path in stream.store.damaged if path.parent == folder}
    found = {path for path in (*damaged, *folder.glob("*.unreadable")) if _written_after(path, since)}
    for before, after in pairwise(segment_numbers(folder)):
        forms = (sealed_path(folder, before), journal_path(folder, before))
        if after > before + 1 and any(_written_after(path, since) for path in forms):
            found.add(sealed_path(folder, before + 1))
    return sorted(found)


def _written_after(path: Path, moment: int | None) -> bool:
    try:
        return path.stat().st_mtime * clock.SECOND >= (moment or 0)
    except OSError as error:
        # A journal that is gone was sealed, and its bad lines are in an `.unreadable` file now.
        return not isinstance(error, FileNotFoundError)


def status_of(violations: int, suppressed: dict[str, int], unreadable: list[Path]) -> tuple[CheckStatus, str]:
    """Returns the enforcement verdict, and a sentence that explains it."""
    refused = sum(suppressed.get(reason, 0) for reason in reasons.SWITCHED_OFF)
    if violations:
        return FAILING, f"{plural(violations, 'attempt')} through the gate began while the switch was off."
    if unreadable:
        return NOT_TESTED, f"Some events cannot be read ({unreadable[0].name}), so an attempt may be hidden."
    if refused:
        return PASSING, f"{plural(refused, 'call')} reached the gate while it was off, and none went out."
    return NOT_TESTED, "No call reached the gate while it was off."
