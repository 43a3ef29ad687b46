"""One run in the store: its folder, its tables and its lock."""

from __future__ import annotations

import fcntl
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from llmtui.core.errors import InputError, StoreError
from llmtui.core.files import try_lock
from llmtui.runs.records import BASELINE, BULKY_COLUMNS, CASE_DEFAULTS, CASES, RESULTS, SETUPS, Setup
from llmtui.store import Store, Stream, Table
from llmtui.store.segments import journal_path

if TYPE_CHECKING:
    import polars as pl

    from llmtui.runs.rows import ResultRow

RUNS_FOLDER = "runs"
_FIRST_SEGMENT = journal_path(Path(), 1).stem
_NAME = r"\d{16}-[0-9a-f]+"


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
        sweep(self.store)


def run_names(store: Store, prefix: str = "") -> list[str]:
    """Returns the names of the runs' folders. One that is being created or deleted starts with a dot."""
    try:
        return list(
            filter(re.compile(re.escape(prefix) + _NAME).fullmatch, os.listdir(store.root / RUNS_FOLDER))
        )
    except FileNotFoundError:
        return []


def sweep(store: Store) -> None:
    """Remove what is left of runs whose process was killed while it created or deleted them."""
    for hidden in (StoredRun(store, name) for name in run_names(store, ".")):
        # Skip an empty folder: its creator may not have locked it yet. It locks before it writes.
        with suppress(OSError):
            if os.listdir(hidden.folder) and not hidden.is_running():
                shutil.rmtree(hidden.folder)
