"""Finds what is old in each part of the store, and has each part delete it."""

from contextlib import suppress
from dataclasses import dataclass

from llmtui.core.errors import InputError, StoreError
from llmtui.gate.counting.history import History
from llmtui.gate.counting.pruning import find_old_events, prune_events
from llmtui.gate.events import event_stream
from llmtui.rag.history import RAG_CHECKS
from llmtui.runs.analysis.overview import Overviews
from llmtui.runs.archive import Archive, StoredRun
from llmtui.store import Store
from llmtui.store.pruning import OldRows, delete_old, find_old, seal_old


@dataclass
class Amount:
    count: int
    bytes: int


Amounts = dict[str, Amount]


class Plan:
    """What is older than `before`. Making a plan deletes nothing. Once carried out, it holds what went."""

    def __init__(self, store: Store, before: int) -> None:
        self.store = store
        self.before = before
        self.runs: dict[StoredRun, int] = {}  # each with its size
        self.running: list[str] = []
        for stored in Archive(store).runs():
            self._consider(stored)
        self._history = History(store)
        self._events = find_old_events(self._history, before)
        self._streams = {
            "drill_events": event_stream(store, drill=True),
            "index_checks": store.stream(RAG_CHECKS),
        }
        self._rows = {kind: find_old(stream, before) for kind, stream in self._streams.items()}

    def amounts(self) -> Amounts:
        return {
            "runs": Amount(len(self.runs), sum(self.runs.values())),
            "llm_events": _amount_of(self._events),
            **{kind: _amount_of(found) for kind, found in self._rows.items()},
        }

    def carry_out(self) -> None:
        # Runs go first: deleting them needs no room on a full disk, and makes room for the rest.
        overviews = Overviews(self.store.folders)
        for stored in list(self.runs):
            try:
                with suppress(FileNotFoundError):
                    overviews.delete(stored)
            except InputError:  # it was resumed after the plan was made
                del self.runs[stored]
                self.running.append(stored.id)
        for kind, stream in self._streams.items():
            seal_old(stream, self._rows[kind])
            for old in self._rows[kind]:
                with suppress(FileNotFoundError):  # another prune was quicker
                    delete_old(stream, old.number, self.before)
        if self._events:
            self._events = prune_events(self._history, self.before, self._events)

    def _consider(self, stored: StoredRun) -> None:
        try:
            if stored.setup.started_at >= self.before:
                return
        except StoreError:
            if stored.folder.exists():
                self.store.damaged[stored.setups.folder] = f"run {stored.id} has no known age, so it is kept"
            return
        if stored.is_running():
            self.running.append(stored.id)
        else:
            with suppress(FileNotFoundError):
                self.runs[stored] = sum(path.stat().st_size for path in stored.folder.glob("*/*"))


def _amount_of(found: list[OldRows]) -> Amount:
    return Amount(sum(old.rows for old in found), sum(old.size for old in found))
