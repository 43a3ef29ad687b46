"""The runs in the store. Each has a folder, named for its place in the order of runs and for its id."""

from __future__ import annotations

import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from llmtui import __version__
from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.errors import InputError, StoreError
from llmtui.core.files import try_lock
from llmtui.core.secrets import Masker
from llmtui.runs.markers import call_fingerprint, fingerprint, markers_in
from llmtui.runs.projects import ProjectIndex, key_of, keys_for, project_of
from llmtui.runs.records import (
    BASELINE,
    BULKY_COLUMNS,
    CASE_DEFAULTS,
    CASES,
    RESULTS,
    SETUPS,
    Setup,
    case_record,
)
from llmtui.store import Store, Stream, Table
from llmtui.store.segments import journal_path

if TYPE_CHECKING:
    import polars as pl

    from llmtui.runs.rows import ResultRow

RUNS_FOLDER = "runs"
LATEST = "latest"
LATEST_OR_BEFORE = rf"{LATEST}(?:~(\d{{1,9}}))?"
_RUNS_SEARCHED = 50
_FIRST_SEGMENT = journal_path(Path(), 1).stem
_NAME = r"\d{16}-[0-9a-f]+"


def report_file(reference: str, folder: str | Path) -> Path | None:
    """Returns the file that a reference names, or None if it names a stored run."""
    path = Path(folder, reference)
    return path if path.exists() or path.suffix else None


def read_cases(stream: Stream) -> pl.DataFrame:
    """Reads a table of cases. A column that did not exist when they were stored gets its default."""
    cases = stream.read()
    lacking = (name for name in cases.columns if name in CASE_DEFAULTS and cases[name].has_nulls())
    return cases.with_columns(cases[name].fill_null(CASE_DEFAULTS[name]) for name in lacking)


class StoredRun:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = name
        self.id = name.partition("-")[2]

    @cached_property
    def folder(self) -> Path:
        return self.store.root.joinpath(RUNS_FOLDER, self.name)

    def first_segment(self, table: Table, suffix: str) -> str:
        """Returns the path of a table's first file. It is text, since a Path is slow to build."""
        return f"{self.store.root}/{RUNS_FOLDER}/{self.name}/{table.name}/{_FIRST_SEGMENT}{suffix}"

    def _stream(self, table: Table) -> Stream:
        return Stream(self.store, table, self.folder / table.name)

    @property
    def setups(self) -> Stream:
        return self._stream(SETUPS)

    @property
    def cases(self) -> Stream:
        return self._stream(CASES)

    @property
    def results(self) -> Stream:
        return self._stream(RESULTS)

    @property
    def baseline(self) -> Stream:
        return self._stream(BASELINE)

    @cached_property
    def setup(self) -> Setup:
        # A set-up is a few lines that are never sealed, which `json` reads far sooner than Polars.
        with (
            suppress(OSError, TypeError, ValueError, AttributeError),
            open(self.first_segment(SETUPS, ".jsonl"), "rb", 0) as file,
        ):
            return Setup.from_records(map(json.loads, file.read().splitlines()))
        try:
            return Setup.from_records(self.setups.read().to_dicts())
        except (TypeError, ValueError) as error:
            raise StoreError(
                f"Run {self.id} cannot be read: {self.setups.folder} is damaged. "
                f"Remove it with: llmtui runs delete {self.id}"
            ) from error

    def add_note(self, note: str) -> None:
        """Stores a note about the run as a whole."""
        self.amend(notes=json.dumps(list(dict.fromkeys([*self.setup.notes, note]))))

    def amend(self, **columns: object) -> None:
        self.setups.journal().append(columns)
        self.forget_setup()

    def forget_setup(self) -> None:
        """Makes `setup` read the store again, since it may have been amended."""
        vars(self).pop("setup", None)

    def is_running(self) -> bool:
        """True if some process holds the run's lock. The kernel releases it when the process dies."""
        with suppress(OSError), self._lock(fcntl.LOCK_SH) as free:
            return not free
        return False

    @contextmanager
    def held(self) -> Iterator[StoredRun]:
        """Locks the run for writing or deleting it. Raises an InputError if it is still running."""
        for _ in range(50):  # retry, since a reader may hold the lock for a moment
            with self._lock(fcntl.LOCK_EX) as free:
                if free:
                    yield self
                    return
            time.sleep(0.01)
        raise InputError(f"Run {self.id} is still running. Stop it first.")

    @contextmanager
    def _lock(self, kind: int) -> Iterator[bool]:
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            yield try_lock(descriptor, kind)
        finally:
            os.close(descriptor)

    def answered(self) -> list[bytearray]:
        """Returns flags, indexed by repeat and then by case, that are set where a result is stored."""
        flags = [bytearray(self.setup.case_count) for _ in range(self.setup.repeat)]
        for repeat, case, _ in self.results.read(["repeat", "case", "decision"]).drop_nulls().iter_rows():
            with suppress(IndexError):  # only in a damaged store
                flags[repeat][case] = True
        return flags

    def in_full(self, row: ResultRow) -> ResultRow:
        """Returns a result's row with the bulky columns, which lists leave out."""
        import polars as pl

        is_this_call = (pl.col("case") == row["case"]) & (pl.col("repeat") == row["repeat"])
        bulk = self.results.read(BULKY_COLUMNS, is_this_call)
        if bulk.is_empty():
            raise StoreError(f"That result can no longer be read from {self.results.folder}")
        return cast("ResultRow", {**row, **bulk.row(0, named=True)})

    def seal(self) -> None:
        for stream in (self.cases, self.results, self.baseline):
            stream.seal(finished=True)

    def seal_if_abandoned(self) -> None:
        """Seal what a killed writer left open. A damaged journal stays, so that it is named each time."""
        if not any(self.folder in path.parents for path in self.store.damaged.copy()):
            with suppress(OSError), self._lock(fcntl.LOCK_SH) as free:
                if free:
                    self.seal()

    def delete(self) -> None:
        with self.held():
            # Rename the folder first, so that no reader sees a half-deleted run.
            shutil.rmtree(self.folder.rename(self.folder.with_name(f".{self.folder.name}")))
        Archive(self.store).sweep()


class Archive:
    """The runs of all projects. `latest`, and the methods named `here`, are of the project of `here`."""

    def __init__(self, store: Store, here: Path | None = None) -> None:
        self.store = store
        self.folder = store.root / RUNS_FOLDER
        self.here = here or Path()
        self._index = ProjectIndex(store.root / "projects")

    def names(self) -> list[str]:
        """Returns the name of each run's folder, newest first."""
        return sorted(self._matching(_NAME), reverse=True)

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

    def sweep(self) -> None:
        """Remove what is left of runs whose process was killed while it created or deleted them."""
        for hidden in (StoredRun(self.store, name) for name in self._matching(rf"\.{_NAME}")):
            # Skip an empty folder: its creator may not have locked it yet. It locks before it writes.
            with suppress(OSError):
                if os.listdir(hidden.folder) and not hidden.is_running():
                    shutil.rmtree(hidden.folder)

    def _matching(self, pattern: str) -> list[str]:
        try:
            return list(filter(re.compile(pattern).fullmatch, os.listdir(self.folder)))
        except FileNotFoundError:
            return []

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
        newest = max(self._matching(_NAME), default="0").partition("-")[0]
        name = f"{max(setup.started_at, int(newest) + 1):016d}-{setup.id}"
        draft = StoredRun(self.store, f".{name}")
        self.store.make_folder(draft.folder)
        try:
            with draft.held():
                self.sweep()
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
