"""The runs in the store. Each has a folder, named for its place in the order of runs and for its id."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from llmtui import __version__
from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.errors import InputError, StoreError
from llmtui.core.secrets import Masker
from llmtui.runs.markers import call_fingerprint, fingerprint, markers_in
from llmtui.runs.projects import ProjectIndex, key_of, keys_for, project_of
from llmtui.runs.records import Setup, case_record
from llmtui.runs.stored_run import RUNS_FOLDER, StoredRun, read_cases, run_names, sweep
from llmtui.store import Store

__all__ = ["LATEST", "LATEST_OR_BEFORE", "RUNS_FOLDER", "Archive", "StoredRun", "read_cases", "report_file"]

LATEST = "latest"
LATEST_OR_BEFORE = rf"{LATEST}(?:~(\d{{1,9}}))?"
_RUNS_SEARCHED = 50


def report_file(reference: str, folder: str | Path) -> Path | None:
    """Returns the file that a reference names, or None if it names a stored run."""
    if re.fullmatch(f"{LATEST_OR_BEFORE}|", reference):
        return None
    path = Path(folder, reference)
    return path if path.suffix or "/" in reference or os.path.isfile(path) else None


class Archive:
    """The runs of all projects. `latest`, and the methods named `here`, are of the project of `here`."""

    def __init__(self, store: Store, here: Path | None = None) -> None:
        self.store = store
        self.folder = store.root / RUNS_FOLDER
        self.here = here or Path()
        self._index = ProjectIndex(store.root / "projects")

    def names(self) -> list[str]:
        """Returns the name of each run's folder, newest first."""
        return sorted(run_names(self.store), reverse=True)

    def names_here(self) -> list[str]:
        keys = self._index.keys_of(self.names(), self._key_of)
        ours = keys_for(self.here, set(keys.values()))
        return [name for name, key in keys.items() if key in ours]

    def _key_of(self, name: str) -> str | None:
        with suppress(StoreError, InputError):
            setup = StoredRun(self.store, name).setup
            if setup.project:
                return setup.project
            # A run of llmtui 0.1 names only its folder. A masked part of it may have another value by now.
            folder = self.store.masker.unmask(setup.folder)
            if folder == setup.folder or os.path.isdir(folder):
                return key_of(project_of(folder))
        return None

    def runs(self) -> Iterator[StoredRun]:
        return (StoredRun(self.store, name) for name in self.names())

    def runs_here(self) -> Iterator[StoredRun]:
        return (StoredRun(self.store, name) for name in self.names_here())

    def runs_before(self, stored: StoredRun) -> Iterator[StoredRun]:
        """Returns the current project's runs that are older than this one, newest first."""
        return (run for run in self.runs_here() if run.name < stored.name)

    def comparable_before(self, stored: StoredRun) -> StoredRun | None:
        """Returns the project's newest earlier run of the same kind: a drill, one case or a full run."""
        now = stored.setup
        for earlier in self.runs_before(stored):
            with suppress(StoreError):
                then = earlier.setup
                alike = bool(then.fault) == bool(now.fault)
                if alike and (then.case_count > 1 or now.case_count == 1):
                    return earlier
        return None

    def last_run_here(self) -> StoredRun | None:
        """Returns the project's newest run of several cases, or else its newest run of one."""
        single = None
        for stored in islice(self.runs_here(), _RUNS_SEARCHED):
            with suppress(StoreError):
                if stored.setup.case_count > 1:
                    return stored
                single = single or stored
        return single

    def find(self, reference: str) -> StoredRun:
        """Returns the run with this id or prefix, the project's `latest`, or `latest~1` before that."""
        if back := re.fullmatch(LATEST_OR_BEFORE, reference):
            if not (names := self.names_here()):
                raise InputError(self.why_none_here())
            matches = names[int(back[1] or 0) :][:1]
        else:
            matches = [
                name for name in self.names() if reference and name.partition("-")[2].startswith(reference)
            ]
        if not matches and report_file(reference, self.here):
            raise InputError(
                f"This needs a stored run, and {reference} is a file. A report can only be read."
            )
        if not matches:
            raise InputError(f"No stored run matches {reference!r}. List them with: llmtui runs --all")
        if len(matches) > 1:
            raise InputError(f"{len(matches)} runs start with {reference!r}. Give more of the id.")
        return StoredRun(self.store, matches[0])

    def why_none_here(self) -> str:
        if self.names():
            return "This project has no run yet. Start one, or list all projects' with: llmtui runs --all"
        return "No run is stored yet. Start one with: llmtui run"

    @contextmanager
    def create(
        self,
        setup: Setup,
        cases: Sequence[Case],
        masker: Masker,
        baseline: Iterable[Mapping[str, object]] | None = None,
    ) -> Iterator[StoredRun]:
        """Yields a new run, locked for writing. It appears in the store whole or not at all."""
        setup = setup._replace(
            id=os.urandom(4).hex(),
            started_at=clock.now(),
            llmtui_version=__version__,
            project=key_of(project_of(setup.folder)),
        )
        # A new run sorts after every other, even if the clock has been set back.
        newest = max(run_names(self.store), default="0").partition("-")[0]
        name = f"{max(setup.started_at, int(newest) + 1):016d}-{setup.id}"
        draft = StoredRun(self.store, f".{name}")
        self.store.make_folder(draft.folder)
        try:
            with draft.held():
                sweep(self.store)
                paths = (setup.folder, setup.config, *setup.settings, setup.baseline, *setup.case_files)
                markers = set(markers_in(masker.mask("\0".join(filter(None, paths)))))
                draft.cases.journal(masker).extend(_case_records(cases, masker, markers))
                made = {marker for _, masked in masker.markers for marker in markers_in(masked)}
                fingerprints = (f"{marker} {fingerprint(masker.unmask(marker))}" for marker in markers & made)
                draft.setups.journal(masker).append(
                    setup._replace(fingerprints=tuple(fingerprints)).to_record()
                )
                if baseline is not None:
                    draft.baseline.journal(masker).extend(baseline)
                draft.folder.rename(self.folder / name)
                self._index.add(name, setup.project)
                yield StoredRun(self.store, name)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)


def _case_records(cases: Sequence[Case], masker: Masker, markers: set[str]) -> Iterator[dict[str, object]]:
    """Yields the rows to store, and adds to `markers` those that masking will put in them."""
    for number, case in enumerate(cases):
        record = case_record(number, case)
        texts = "\0".join([value for value in record.values() if isinstance(value, str)])
        if found := markers_in(masker.mask(texts) + masker.mask_json(record["further_input"])):
            markers.update(found)
            record["fingerprint"] = call_fingerprint(record)
        yield record
