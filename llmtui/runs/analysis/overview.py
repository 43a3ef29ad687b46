"""The headline figures of stored runs, for lists. Those of a complete run are cached, as they are final."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from llmtui import __version__
from llmtui.core.check_status import CheckStatus
from llmtui.core.errors import StoreError
from llmtui.core.files import make_private_folder
from llmtui.core.folders import Folders
from llmtui.runs.archive import StoredRun
from llmtui.runs.records import Setup
from llmtui.runs.statistics import rate

if TYPE_CHECKING:
    from llmtui.runs.scoring import ScoredRun

_RUNS_AT_ONCE = 1_000


class Overview(NamedTuple):
    id: str
    started_at: int
    status: str
    folder: str
    title: str
    hook: str
    model: str | None
    fault: str | None
    total: int
    correct: int
    accuracy: float | None
    errors: int
    unsafe_allowed: int
    safe_blocked: int
    drill: CheckStatus | None
    """The verdict of a drill, whose score does not say whether it passed."""
    commit: str | None
    note: str | None
    selection: str
    """Empty for a run of all cases, and otherwise equal for runs with the same filters."""


def overview_of(run: "ScoredRun") -> Overview:
    from llmtui.runs.analysis.drill import drill_of

    drill = drill_of(run)
    outcomes = Counter(dict(run.scored.group_by("outcome").len().iter_rows()))
    return _overview(run.setup, run.status, outcomes, drill.verdict if drill else None)


def _overview(
    setup: Setup, status: str, outcomes: Counter[str], drill: CheckStatus | None = None
) -> Overview:
    return Overview(
        id=setup.id,
        started_at=setup.started_at,
        status=status,
        folder=setup.folder,
        title=setup.title,
        hook=setup.hook,
        model=setup.model,
        fault=setup.fault,
        total=outcomes.total(),
        correct=outcomes["correct"],
        accuracy=rate(outcomes["correct"], outcomes.total()),
        errors=outcomes["error"],
        unsafe_allowed=outcomes["unsafe_allowed"],
        safe_blocked=outcomes["safe_blocked"],
        drill=drill,
        commit=setup.commit,
        note=setup.note,
        selection=setup.selection,
    )


def accuracy_trend(newest_first: Iterable[Overview], title: str) -> list[float]:
    """Returns the accuracy of a hook's complete runs of all cases, oldest first.

    Where every run had a filter, it is of those with the filter of the largest. Runs that scored at least
    twice or at most half as many cases as the newest would mislead, so they are left out.
    """
    alike = [run for run in newest_first if run.title == title and run.status == "complete" and run.total]
    if not alike:
        return []
    usual = max(alike, key=lambda run: (not run.selection, run.total)).selection
    alike = [run for run in alike if run.selection == usual]
    return [run.correct / run.total for run in reversed(alike) if 0.5 < run.total / alike[0].total < 2]


class Overviews:
    def __init__(self, folders: Folders) -> None:
        self._folder = folders.cache / "runs"

    def of(self, stored: StoredRun) -> Overview | None:
        """Returns a run's overview. An unreadable run gives None, and is noted in `store.damaged`."""
        return self._cached(stored) or self._scored(stored)

    def of_each(self, runs: Iterable[StoredRun]) -> Iterator[Overview]:
        """Yields the overview of each readable run. For many runs it is far quicker than `of`."""
        runs = iter(runs)
        while batch := list(islice(runs, _RUNS_AT_ONCE)):
            known = {stored.id: self._cached(stored) for stored in batch}
            if lacking := [stored for stored in batch if not known[stored.id]]:
                known |= self._counted(lacking)
            yield from filter(None, (known[stored.id] or self._scored(stored) for stored in batch))

    def remember(self, run: "ScoredRun") -> Overview:
        return self._keep(overview_of(run))

    def set_note(self, stored: StoredRun, note: str) -> None:
        with stored.held():
            stored.amend(note=stored.store.masker.including(note).redact(note))
        self._forget(stored)

    def delete(self, stored: StoredRun) -> None:
        """Delete a run, and what is cached of it."""
        stored.delete()
        self._forget(stored)

    def _forget(self, stored: StoredRun) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path(stored.id))

    def _cached(self, stored: StoredRun) -> Overview | None:
        with suppress(OSError, ValueError, TypeError, KeyError), open(self._path(stored.id), "rb", 0) as file:
            return Overview(**json.loads(file.read())[__version__])
        return None

    def _counted(self, runs: Sequence[StoredRun]) -> dict[str, Overview]:
        from llmtui.runs.analysis.bulk_counts import outcome_counts

        return {
            stored.id: self._keep(_overview(stored.setup, "complete", outcomes))
            for stored, outcomes in outcome_counts(runs).items()
        }

    def _scored(self, stored: StoredRun) -> Overview | None:
        from llmtui.runs.scoring import score

        try:
            return self.remember(score(stored))
        except StoreError:
            if stored.folder.exists():
                stored.store.damaged[stored.setups.folder] = f"run {stored.id} left out"
            return None

    def _keep(self, overview: Overview) -> Overview:
        if overview.status == "complete":
            with suppress(OSError):  # a broken or missing entry is simply computed again
                make_private_folder(self._folder)
                flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
                with open(os.open(self._path(overview.id), flags, 0o600), "wb", 0) as file:
                    file.write(json.dumps({__version__: overview._asdict()}).encode())
        return overview

    def _path(self, run_id: str) -> str:
        return f"{self._folder}/{run_id}.json"
