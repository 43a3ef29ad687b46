"""Carries out planned runs: calls in parallel, and each result stored before anyone is shown it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from itertools import product
from typing import Any, NoReturn

from llmtui.cases.model import Case
from llmtui.core.errors import LlmtuiError, describe
from llmtui.core.folders import Folders
from llmtui.runs.archive import Archive, StoredRun
from llmtui.runs.calling.caller import Caller, open_caller
from llmtui.runs.planning.plan import PlannedRun
from llmtui.store import Journal

MAX_STREAMED_BYTES = 4_000
_TICK_SECONDS = 0.1


class Observer:
    """What a front end can follow. `stderr` and `finished` are called from the threads that call hooks."""

    def started(self, stored: StoredRun, planned: PlannedRun, already_done: int) -> None:
        """A run is in the store."""

    def stderr(self, case: Case, line: str) -> None:
        """A hook wrote a line."""

    def finished(self, case: Case, result: Mapping[str, Any]) -> None:
        """A result is in the store."""

    def tick(self) -> None:
        """Called several times a second, and once more when a run has ended."""


class Execution:
    def __init__(self, planned: Sequence[PlannedRun], archive: Archive, folders: Folders) -> None:
        self.planned = planned
        self.stored: list[StoredRun] = []
        self._archive = archive
        self._folders = folders
        self._cancelled = threading.Event()
        self._in_flight: dict[int, Case] = {}

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def in_flight(self) -> list[Case]:
        return list(self._in_flight.copy().values())

    def cancel(self) -> None:
        """End the calls in flight, and start no more. Safe from any thread, and from a signal handler."""
        self._cancelled.set()

    def run(self, observer: Observer) -> None:
        for number, planned in enumerate(self.planned):
            if self.cancelled:
                return
            try:
                with self._open(planned) as stored:
                    self.stored.append(stored)
                    self._call_all(planned, stored, observer)
                    stored.seal()
            except (LlmtuiError, OSError) as error:
                self._give_up(planned, error, is_stored=len(self.stored) > number)

    def _open(self, planned: PlannedRun) -> AbstractContextManager[StoredRun]:
        if planned.resumes:
            return planned.resumes.held()
        return self._archive.create(planned.setup, planned.cases, planned.masker)

    def _give_up(self, planned: PlannedRun, error: Exception, *, is_stored: bool) -> NoReturn:
        if is_stored and self.stored[-1].results.folder.exists():
            way_on = f"What was answered is kept. Go on with: llmtui run --resume {self.stored[-1].id}"
            raise LlmtuiError(f"{describe(error)}\n{way_on}") from error
        if is_stored and not planned.resumes:
            self.stored.pop().delete()
        raise error

    def _call_all(self, planned: PlannedRun, stored: StoredRun, observer: Observer) -> None:
        setup = planned.setup
        done = stored.answered() if planned.resumes else []
        # Every case once before any is repeated. The workers share this one iterator.
        numbers = sorted(range(len(planned.cases)), key=lambda n: planned.cases[n].id not in planned.urgent)
        places = product(range(setup.repeat), numbers)
        pending = filter(lambda place: not done[place[0]][place[1]], places) if done else places
        journal = stored.results.journal(planned.masker)
        with (
            open_caller(planned, self._archive.store, self._folders, self._cancelled, stored.id) as caller,
            ThreadPoolExecutor(setup.jobs) as pool,
        ):
            if caller.blind_spot:
                stored.amend(blind_spot=caller.blind_spot)
            observer.started(stored, planned, sum(map(sum, done)))
            workers = [
                pool.submit(self._work, pending, planned, caller, journal, observer)
                for _ in range(setup.jobs)
            ]
            try:
                while wait(workers, _TICK_SECONDS).not_done:
                    observer.tick()
            except BaseException:
                self.cancel()
                raise
            observer.tick()
            if caller.caveat:
                stored.add_note(caller.caveat)
        for worker in workers:
            worker.result()

    def _work(
        self,
        pending: Iterator[tuple[int, int]],
        planned: PlannedRun,
        caller: Caller,
        journal: Journal,
        observer: Observer,
    ) -> None:
        worker = threading.get_ident()
        try:
            for repeat, number in pending:
                if self.cancelled:
                    return
                self._in_flight[worker] = case = planned.cases[number]
                lines = _StderrLines(case, planned, observer)
                result = caller.call(case, lines.feed)
                if self.cancelled:
                    return  # it may have been cut short, which is no fault of the hook
                lines.finish()
                journal.append({"case": number, "repeat": repeat, **result})
                observer.finished(case, result)
        except BaseException:
            self.cancel()
            raise
        finally:
            self._in_flight.pop(worker, None)


class _StderrLines:
    """Passes on the first part of a call's stderr, in whole lines, so that secrets can be masked."""

    def __init__(self, case: Case, planned: PlannedRun, observer: Observer) -> None:
        self._case = case
        self._mask = planned.masker.mask
        self._observer = observer
        self._room = MAX_STREAMED_BYTES
        self._partial = b""

    def feed(self, chunk: bytes) -> None:
        if self._room > 0:
            whole, _, self._partial = (self._partial + chunk).rpartition(b"\n")
            self._show(whole)
            self._room -= len(chunk)

    def finish(self) -> None:
        if self._room > 0:
            self._show(self._partial)

    def _show(self, data: bytes) -> None:
        for line in self._mask(data.decode(errors="replace"))[: self._room].splitlines():
            self._observer.stderr(self._case, line)
