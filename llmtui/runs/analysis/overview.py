"""The headline figures of stored runs, for lists. Those of a complete run are cached, as they are final."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from llmtui import __version__
from llmtui.core.check_status import CheckStatus
from llmtui.core.errors import StoreError
from llmtui.core.files import make_private_folder
from llmtui.core.folders import Folders
from llmtui.runs.archive import StoredRun

if TYPE_CHECKING:
    from llmtui.runs.scoring import ScoredRun


class Overview(NamedTuple):
    id: str
    started_at: int
    status: str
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


def overview_of(run: "ScoredRun") -> Overview:
    from llmtui.runs.analysis.drill import drill_of

    drill = drill_of(run)
    facts = {**run.setup._asdict(), **run.summary._asdict(), "status": run.status, "title": run.setup.title}
    facts["drill"] = drill.verdict if drill else None
    return Overview(*(facts[name] for name in Overview._fields))


def accuracy_trend(newest_first: Iterable[Overview], title: str, size: int) -> list[float]:
    """Returns the accuracy of a hook's complete runs, oldest first.

    Runs that scored no more than half of `size` cases would mislead, so they are left out.
    """
    alike = (
        run
        for run in newest_first
        if run.title == title and run.status == "complete" and 2 * run.total > size
    )
    return [run.accuracy for run in alike if run.accuracy is not None][::-1]


class Overviews:
    def __init__(self, folders: Folders) -> None:
        self._folder = folders.cache / "runs"

    def of(self, stored: StoredRun) -> Overview | None:
        """Returns a run's overview. An unreadable run gives None, and is noted in `store.damaged`."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            return Overview(**json.loads(self._path(stored.id).read_bytes())[__version__])
        from llmtui.runs.scoring import score

        try:
            return self.remember(score(stored))
        except StoreError:
            if stored.folder.exists():
                stored.store.damaged[stored.setups.folder] = f"run {stored.id} left out"
            return None

    def remember(self, run: "ScoredRun") -> Overview:
        overview = overview_of(run)
        if overview.status == "complete":
            with suppress(OSError):  # a broken or missing entry is simply computed again
                make_private_folder(self._folder)
                path = self._path(overview.id)
                path.touch(0o600)
                path.write_text(json.dumps({__version__: overview._asdict()}))
        return overview

    def delete(self, stored: StoredRun) -> None:
        """Delete a run, and what is cached of it."""
        stored.delete()
        self._path(stored.id).unlink(missing_ok=True)

    def _path(self, run_id: str) -> Path:
        return self._folder / f"{run_id}.json"
