"""Carries out planned runs: calls in parallel, and each result stored before anyone is shown it."""

import json
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, suppress
from itertools import compress, product

from llmtui.cases.model import Case
from llmtui.core.errors import InputError, LlmtuiError, describe
from llmtui.runs.archive import Archive, StoredRun
from llmtui.runs.calling.caller import Caller, open_caller
from llmtui.runs.calling.warm.sample import WarmDiffers
from llmtui.runs.controls import Answer, control_calls, doubtful_answer
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import ONE_CASE, CallRecord, ResultRecord
from llmtui.store import Journal

MAX_STREAMED_BYTES = 4_000
_TICK_SECONDS = 0.1


class Observer:
    """Receives a run's progress. `calling`, `stderr` and `finished` are called on the workers' threads."""

    def started(self, stored: StoredRun, planned: PlannedRun, already_done: int) -> None:
        """Called once the run is in the store, before its first call."""

    def calling(self, case: Case) -> None:
        """Called just before a call starts."""

    def stderr(self, case: Case, line: str) -> None:
        """Called for a line that a hook wrote to stderr."""

    def finished(self, case: Case, result: CallRecord) -> None:
        """Called once a result is in the store."""

    def tick(self) -> None:
        """Called several times a second, and once more when a run has ended."""


class Execution:
    def __init__(self, archive: Archive, observer: Observer, cancelled: threading.Event) -> None:
        self.cancelled = cancelled
        self._archive = archive
        self._observer = observer
        # Each kind of answer in the run that is under way.
        self._answers: set[Answer] = set()
        self._difference: WarmDiffers | None = None

    def carry_out(self, planned: PlannedRun) -> StoredRun:
        """Makes the calls of one run, and returns it. A run that fails before any answer is removed."""
        stored = None
        try:
            with self._open(planned) as stored:
                if planned.resumes and planned.baseline:  # llmtui 0.1 stored none with its runs
                    stored.baseline.journal(planned.masker).extend(planned.baseline.records())
                self._call_all(planned, stored)
                stored.seal()
        except WarmDiffers as difference:
            assert stored
            stored.delete()
            why = f"The run went cold and started again, since {difference}."
            notes = (
                *planned.setup.notes,
                f"{why} A hook that keeps state has seen some of these calls before.",
            )
            return self.carry_out(planned._replace(setup=planned.setup._replace(warm=False, notes=notes)))
        except (LlmtuiError, OSError) as error:
            if stored and stored.results.folder.exists():
                way_on = f"What was answered is kept. Go on with: llmtui run --resume {stored.id}"
                raise LlmtuiError(f"{describe(error)}\n{way_on}") from error
            if stored and not planned.resumes:
                stored.delete()
            raise
        return stored

    def _open(self, planned: PlannedRun) -> AbstractContextManager[StoredRun]:
        if planned.resumes:
            return planned.resumes.held()
        baseline = planned.baseline.records() if planned.baseline else None
        return self._archive.create(planned.setup, planned.cases, planned.masker, baseline)

    def _call_all(self, planned: PlannedRun, stored: StoredRun) -> None:
        setup, observer = planned.setup, self._observer
        done = stored.answered() if planned.resumes else []
        # Every case is called once before any is repeated. The workers share this one iterator.
        numbers = sorted(range(len(planned.cases)), key=lambda n: planned.cases[n].id not in planned.urgent)
        places = product(range(setup.repeat), numbers)
        pending = filter(lambda place: not done[place[0]][place[1]], places) if done else places
        self._difference = None
        journal = stored.results.journal(planned.masker)
        self._answers = _answers_in(stored, planned) if planned.resumes else set()
        with (
            open_caller(planned, self._archive.store, self.cancelled, stored.id) as caller,
            ThreadPoolExecutor(setup.jobs) as pool,
        ):
            if caller.seal:
                stored.amend(**caller.seal)
            if caller.blind_spot:
                stored.amend(blind_spot=caller.blind_spot)
            observer.started(stored, planned, sum(map(sum, done)))
            workers = [pool.submit(self._work, pending, planned, caller, journal) for _ in range(setup.jobs)]
            try:
                while wait(workers, _TICK_SECONDS).not_done:
                    observer.tick()
            except BaseException:
                self.cancelled.set()
                raise
            observer.tick()
            if self._difference:
                raise self._difference
            if planned.wiring and not self.cancelled.is_set():
                earlier = compress(planned.cases, done[0] if done else ())
                stored.amend(unmatched_rules=json.dumps(caller.unmatched_rules(earlier)))
            # A drill has evidence of its own, and a try of one case is a look at its answer.
            needs_evidence = setup.has_hooks and not setup.fault and setup.selection != ONE_CASE
            if needs_evidence and (answer := doubtful_answer(self._answers)):
                self._control(answer, planned, stored, caller)
            if caller.seal:
                stored.amend(**caller.seal)
            for note in caller.notes:
                stored.add_note(note)
        for worker in workers:
            worker.result()

    def _control(self, answer: str, planned: PlannedRun, stored: StoredRun, caller: Caller) -> None:
        """Makes control calls until one gets an answer other than `answer`, and stores whether one did."""

        def differs(case: Case) -> bool:
            with suppress(InputError):  # the agent never sends such a call
                if not self.cancelled.is_set():
                    return caller.call(case, lambda _: None)["counts_as"] not in (answer, "error")
            return False

        calls = control_calls(answer, planned.cases, planned.spare, matched=planned.setup.tests_settings)
        differed = any(map(differs, calls))
        if not self.cancelled.is_set():
            stored.amend(control_differed=differed)

    def _work(
        self, pending: Iterator[tuple[int, int]], planned: PlannedRun, caller: Caller, journal: Journal
    ) -> None:
        try:
            for repeat, number in pending:
                if self.cancelled.is_set() or self._difference:
                    return
                self._observer.calling(case := planned.cases[number])
                lines = _StderrLines(case, planned, self._observer)
                result = caller.call(case, lines.feed, repeat)
                if self.cancelled.is_set():
                    return  # the call may have been cut short, which is no fault of the hook
                lines.finish()
                journal.append(ResultRecord(case=number, repeat=repeat, **result))
                self._answers.add((case.label, result["as_expected"], result["counts_as"]))
                self._observer.finished(case, result)
        except WarmDiffers as difference:
            self._difference = difference
        except BaseException:
            self.cancelled.set()
            raise


def _answers_in(stored: StoredRun, planned: PlannedRun) -> set[Answer]:
    from llmtui.runs.scoring import COUNTS_AS

    labels = dict(enumerate(case.label for case in planned.cases))
    read = stored.results.read(["case", "as_expected", "decision", "counts_as"])
    answers = read.select("case", "as_expected", COUNTS_AS).drop_nulls(["case", "counts_as"])
    return {(labels.get(number, ""), met, decision) for number, met, decision in answers.iter_rows()}


class _StderrLines:
    """Passes on the first part of a call's stderr, in whole lines, so that secrets can be masked."""

    def __init__(self, case: Case, planned: PlannedRun, observer: Observer) -> None:
        self._case = case
        self._mask = planned.masker.redact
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
