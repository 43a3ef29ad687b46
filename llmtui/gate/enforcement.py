"""Whether "off" held. It is worked out from the event log alone, and shares no logic with the checkpoint."""

from pathlib import Path

import polars as pl

from llmtui.core import clock
from llmtui.core.text import plural
from llmtui.gate import events, reasons
from llmtui.store import Stream

PASSING = "PASSING"
FAILING = "FAILING"
NOT_TESTED = "NOT_TESTED"


def mark_violations(rows: pl.DataFrame, position: str) -> tuple[pl.DataFrame, str]:
    """Adds `violation`: an attempt began while off. Takes and returns the shared switch's position.

    The log's order decides, not its times, which a clock change can upset.
    """
    positions = rows["position"]
    shared_off = (pl.col("position") != "on").forward_fill().fill_null(position != "on")
    violation = (pl.col("event") == events.PROVIDER_ATTEMPT) & (shared_off | pl.col("scope").is_not_null())
    changes = positions.drop_nulls()
    marked = rows.with_columns(violation=violation.fill_null(False)).drop("position", "scope")
    return marked, changes[-1] if len(changes) else position


def unreadable_files(stream: Stream, since: int | None) -> list[Path]:
    """Files with events that could not be read and may be later than `since`."""
    left_out = [path for path in stream.store.damaged if stream.folder in (path, path.parent)]
    found = []
    for path in sorted({*left_out, *stream.folder.glob("*.unreadable")}):
        try:
            if since is None or path.is_dir() or path.stat().st_mtime * clock.SECOND >= since:
                found.append(path)
        except FileNotFoundError:
            continue  # sealed since: its bad lines are in an `.unreadable` file now
        except OSError:
            found.append(path)
    return found


def verdict(violations: int, suppressed: dict[str, int], unreadable: list[Path]) -> tuple[str, str]:
    """The verdict, and what it means."""
    refused = sum(suppressed.get(reason, 0) for reason in reasons.SWITCHED_OFF)
    if violations:
        return FAILING, f"{plural(violations, 'attempt')} through the gate began while the switch was off."
    if unreadable:
        return NOT_TESTED, f"Some events cannot be read ({unreadable[0].name}), so an attempt may be hidden."
    if refused:
        return PASSING, f"{plural(refused, 'call')} reached the gate while it was off, and none went out."
    return NOT_TESTED, "No call reached the gate while it was off."
