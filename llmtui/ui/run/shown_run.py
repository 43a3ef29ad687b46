"""Which run the Run tab shows: the project's newest, from any process, unless an older one was opened."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from llmtui.core.errors import StoreError
from llmtui.runs.archive import StoredRun
from llmtui.runs.records import ONE_CASE
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.runs.result import RunResult


class ShownRun:
    def __init__(self, workspace: Workspace) -> None:
        self.stored: StoredRun | None = None
        self.report: RunResult | None = None
        """An opened JSON report, which is shown until a stored run is chosen."""
        self.pinned = False
        self._workspace = workspace
        self._newest: str | None = None
        self._stamp: int | None = None

    def choose(self, stored: StoredRun, *, pinned: bool = False) -> None:
        self.stored, self.pinned, self.report = stored, pinned, None

    def current(self, *, busy: bool) -> StoredRun | RunResult | None:
        """Returns the run to show.

        Call it on the polling thread. While the app is `busy` with a run of its own, it does not switch to a
        newer one.
        """
        archive = self._workspace.archive
        stamp = archive.folder.stat().st_mtime_ns if archive.folder.exists() else 0
        if stamp != self._stamp:
            self._stamp = stamp
            names, before = archive.names_here(), self._newest
            self._newest = max(next(iter(names), ""), before or "")
            if self.stored and not self.stored.folder.exists():
                self.stored, before = None, None
            if before is None:
                self.stored = self.stored or archive.last_run_here()
            elif not (busy or self.pinned):
                arrived = (StoredRun(archive.store, name) for name in names if name > before)
                self.stored = next(filter(_is_worth_showing, arrived), self.stored)
        return self.report or self.stored


def _is_worth_showing(stored: StoredRun) -> bool:
    """False for a try of one case, whose answer the Cases tab shows."""
    with suppress(StoreError):
        return stored.setup.selection != ONE_CASE
    return False
