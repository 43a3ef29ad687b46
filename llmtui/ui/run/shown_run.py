"""Which run the Run tab shows: the newest, whichever process started it, unless an older one was opened."""

from llmtui.runs.archive import StoredRun
from llmtui.ui.workspace import Workspace


class ShownRun:
    def __init__(self, workspace: Workspace) -> None:
        self.stored: StoredRun | None = None
        self.pinned = False
        self._workspace = workspace
        self._newest: str | None = None
        self._stamp: int | None = None

    def choose(self, stored: StoredRun, *, pinned: bool = False) -> None:
        self.stored, self.pinned = stored, pinned

    def current(self, *, busy: bool) -> StoredRun | None:
        """Returns the run to show.

        Call it on the polling thread. While the app is `busy` with a run of its own, it does not switch to a
        newer one.
        """
        archive = self._workspace.archive
        stamp = archive.folder.stat().st_mtime_ns if archive.folder.exists() else 0
        if stamp != self._stamp:
            self._stamp = stamp
            newest, before = next(iter(archive.names()), ""), self._newest
            self._newest = max(newest, before or "")
            if self.stored and not self.stored.folder.exists():
                self.stored, before = None, None
            if before is None:
                self.stored = self.stored or archive.last_run_in(self._workspace.project)
            elif newest > before and not (busy or self.pinned):
                arrived = StoredRun(self._workspace.store, newest)
                if not any(single.may_own(arrived) for single in self._workspace.single_case_runs):
                    self.stored = arrived
        return self.stored
