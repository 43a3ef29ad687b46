"""Prunes the event log, and leaves every total and verdict as it was."""

import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from llmtui.core.errors import StoreError
from llmtui.gate.counting.history import History
from llmtui.store.pruning import OldRows, delete_old, find_old, seal_old

MAX_WAIT_SECONDS = 60


def find_old_events(history: History, before: int) -> list[OldRows]:
    history.update()
    return find_old(history.log, before, _damaged(history))


def prune_events(history: History, before: int, found: list[OldRows]) -> list[OldRows]:
    """Delete the events that `find_old_events` found, and return those that were deleted."""
    with _alone(history):
        seal_old(history.log, found)
        history.update()
        sealed = {number for number, known in history.summary.segments.items() if known.sealed}
        sound = sealed - _damaged(history)
        counted = [old for old in found if old.number in sound]
        if counted:
            history.log.store.mark_as_pruned()
        for old in counted:
            with suppress(FileNotFoundError):  # another prune was quicker
                delete_old(history.log, old.number, before, partial(_announce, history, before))
    return counted


@contextmanager
def _alone(history: History) -> Iterator[None]:
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while time.monotonic() < deadline:
        with history.file.locked() as free:
            if free:
                yield
                return
        time.sleep(0.05)
    raise StoreError("Another llmtui keeps the summary of the LLM events locked. Resume or end it.")


def _announce(history: History, before: int, number: int, remainder: bytes | None) -> None:
    # From here on the summary accepts the file both as it is and as it will be, so a kill does no harm.
    known = history.summary.segments[number]
    history.summary.segments[number] = known._replace(
        pruned_before=max(before, known.pruned_before or before),
        remainder=None if remainder is None else zlib.crc32(remainder),
        removed=remainder is None,
    )
    history.save()


def _damaged(history: History) -> set[int]:
    """Returns the segments whose files are not as they were counted. They stay, since they are evidence."""
    segments = history.summary.segments
    flawed = {number for number, known in segments.items() if known.flaw and not known.damage}
    return {gap.last for gap in history.gaps} - flawed
