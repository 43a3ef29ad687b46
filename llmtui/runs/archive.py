"""The runs in the store. Each has a folder, named for its start and its id, so listing reads no file."""

from __future__ import annotations

import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Iterator, Sequence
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
from llmtui.store import Store, Stream

if TYPE_CHECKING:
    import polars as pl

    from llmtui.runs.rows import ResultRow

RUNS_FOLDER = "runs"
LATEST = "latest"
_RUNS_SEARCHED = 50
_NAME = r"\d{16}-[0-9a-f]+"


def read_cases(stream: Stream) -> pl.DataFrame:
    """Reads a table of cases. A column that did not exist when they were stored gets its default."""
    cases = stream.read()
    lacking = (name for name in cases.columns if name in CASE_DEFAULTS and cases[name].has_nulls())
    return cases.with_columns(cases[name].fill_null(CASE_DEFAULTS[name]) for name in lacking)


class StoredRun:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.id = name.partition("-")[2]
        self.folder = store.root / RUNS_FOLDER / name
        self.setups, self.cases, self.results, self.baseline = (
            store.stream(table, f"{RUNS_FOLDER}/{name}") for table in (SETUPS, CASES, RESULTS, BASELINE)
        )

    @cached_property
    def setup(self) -> Setup:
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
    def __init__(self, store: Store) -> None:
        self.store = store
        self.folder = store.root / RUNS_FOLDER

    def names(self) -> list[str]:
        """Returns the name of each run's folder, newest first."""
        return sorted(self._matching(_NAME), reverse=True)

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

    def runs_before(self, stored: StoredRun) -> Iterator[StoredRun]:
        return (StoredRun(self.store, name) for name in self.names() if name < stored.folder.name)

    def comparable_before(self, stored: StoredRun) -> StoredRun | None:
        """Returns the project's newest earlier run of the same kind: a drill, one case or a full run."""
        now = stored.setup
        for earlier in self.runs_before(stored):
            with suppress(StoreError):
                then = earlier.setup
                alike = then.folder == now.folder and bool(then.fault) == bool(now.fault)
                if alike and (then.case_count > 1 or now.case_count == 1):
                    return earlier
        return None

    def last_run_in(self, project: Path) -> StoredRun | None:
        """Returns the project's newest run of several cases, or else its newest run of one."""
        single = None
        for stored in islice(self.runs(), _RUNS_SEARCHED):
            with suppress(StoreError):
                if stored.setup.folder == str(project):
                    if stored.setup.case_count > 1:
                        return stored
                    single = single or stored
        return single

    def find(self, reference: str) -> StoredRun:
        """Returns the run with this id or prefix. `latest` is the newest, and `latest~1` the one before."""
        names = self.names()
        if not names:
            raise InputError("No run is stored yet. Start one with: llmtui run")
        if back := re.fullmatch(rf"{LATEST}(?:~(\d{{1,9}}))?", reference):
            matches = names[int(back[1] or 0) :][:1]
        else:
            matches = [name for name in names if reference and name.partition("-")[2].startswith(reference)]
        if not matches:
            raise InputError(f"No stored run matches {reference!r}. List them with: llmtui runs")
        if len(matches) > 1:
            raise InputError(f"{len(matches)} runs start with {reference!r}. Give more of the id.")
        return StoredRun(self.store, matches[0])

    @contextmanager
    def create(self, setup: Setup, cases: Sequence[Case], masker: Masker) -> Iterator[StoredRun]:
        """Yields a new run, locked for writing. It appears in the store whole or not at all."""
        setup = setup._replace(id=os.urandom(4).hex(), started_at=clock.now(), llmtui_version=__version__)
        name = f"{setup.started_at:016d}-{setup.id}"
        draft = StoredRun(self.store, f".{name}")
        self.store.make_folder(draft.folder)
        try:
            with draft.held():
                self.sweep()
                draft.setups.journal(masker).append(setup.to_record())
                draft.cases.journal(masker).extend(case_record(*numbered) for numbered in enumerate(cases))
                draft.folder.rename(self.folder / name)
                yield StoredRun(self.store, name)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)
