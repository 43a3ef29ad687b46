"""Ends hook calls: at their deadline, when the run is cancelled, and when llmtui itself is killed."""

import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from llmtui.core.kill_cleanup import cleanup_if_killed

_CHECK_SECONDS = 0.02
_SLOT_WIDTH = 12

# Kills the process groups listed in an unnamed file, which the script is given as its stdout.
_KILL_LISTED_GROUPS = 'exec 3<&1 >/dev/null; read _; for group in $(cat <&3); do kill -9 "-$group"; done'


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


class Watch:
    def __init__(self, stop: Callable[[], None], deadline: float) -> None:
        self.stop = stop
        self.deadline = deadline
        self.stopped = False


class Supervisor:
    def __init__(self, cancelled: threading.Event) -> None:
        self.cancelled = cancelled
        self._watches: set[Watch] = set()
        self._closed = threading.Event()
        self._free_slots: list[int] = []
        self._new_slots = count()

    def __enter__(self) -> "Supervisor":
        with ExitStack() as cleanup:
            self._groups = cleanup.enter_context(tempfile.TemporaryFile()).fileno()
            cleanup.enter_context(cleanup_if_killed(_KILL_LISTED_GROUPS, stdout=self._groups))
            cleanup.callback(self._closed.set)
            threading.Thread(target=self._enforce_deadlines, daemon=True).start()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @contextmanager
    def watch(self, stop: Callable[[], None], seconds: float) -> Iterator[Watch]:
        watch = Watch(stop, time.monotonic() + seconds)
        self._watches.add(watch)
        try:
            yield watch
        finally:
            self._watches.discard(watch)

    @contextmanager
    def watch_group(self, leader: int, seconds: float) -> Iterator[Watch]:
        """Watch a process group. Whatever is left of it is killed when the block ends."""
        try:
            slot = self._free_slots.pop()
        except IndexError:
            slot = next(self._new_slots)
        try:
            self._list_group(slot, str(leader))
            with self.watch(lambda: kill_group(leader), seconds) as watch:
                yield watch
        finally:
            kill_group(leader)
            self._list_group(slot, "")
            self._free_slots.append(slot)

    def _list_group(self, slot: int, leader: str) -> None:
        os.pwrite(self._groups, leader.ljust(_SLOT_WIDTH).encode(), slot * _SLOT_WIDTH)

    def _enforce_deadlines(self) -> None:
        while not self._closed.wait(_CHECK_SECONDS):
            now = time.monotonic()
            for watch in self._watches.copy():
                if self.cancelled.is_set() or now >= watch.deadline:
                    watch.stopped = True
                    watch.stop()
