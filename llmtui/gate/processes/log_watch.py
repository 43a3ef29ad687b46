"""Finds in the event log the calls of a program that did not report them."""

from collections import Counter
from typing import NamedTuple

from llmtui.gate import events
from llmtui.gate.ancestry import descends_from_me
from llmtui.store import Store


class Logged(NamedTuple):
    sent: int = 0  # calls of this process's descendants that went out
    refused: int = 0  # and those that did not
    doubtful: int = 0  # calls that may or may not be theirs
    unreadable: bool = False


class LogWatch:
    """Follows the log from the moment at which it is created."""

    def __init__(self, store: Store) -> None:
        self._log = events.event_stream(store)
        self._tail = self._log.tail(["event", "process"])
        self._tail.skip_to_end()

    def logged(self, *, keeps_descendants: bool) -> Logged:
        """Counts the calls so far. Without `keeps_descendants`, no call is known to be a stranger's."""
        calls: Counter[str] = Counter()
        names = {events.PROVIDER_ATTEMPT: "sent", events.SUPPRESSED: "refused"}
        for rows in self._tail.parts():
            for event, process, count in rows.group_by("event", "process").len().iter_rows():
                mine = descends_from_me(process)
                if event in names and (mine is not False or not keeps_descendants):
                    calls[names[event] if mine else "doubtful"] += count
        unreadable = any(self._log.folder in (path, path.parent) for path in self._log.store.damaged)
        return Logged(calls["sent"], calls["refused"], calls["doubtful"], unreadable)
