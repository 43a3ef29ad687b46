"""Follows a repository from a long-lived process, for a small and fixed share of one core."""

import resource
import time
from collections import deque

from llmtui.rag.repository import Repository
from llmtui.rag.route import Route

SHARE_OF_A_CORE = 0.008
SHORTEST_PAUSE = 1.0
LONGEST_PAUSE = 60.0


class Watcher:
    """Call `poll` from a thread as often as you like. It looks at the disk only when `due`."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.routes: list[Route] = []
        """The latest verdicts, as `Repository.routes` gives them."""
        self._next = 0.0
        self._costs = deque([0.0], maxlen=4)

    @property
    def due(self) -> bool:
        """True if it is time for another check. It is cheap, so a timer can ask before it starts a thread."""
        return time.monotonic() >= self._next

    def poll(self, *, force: bool = False) -> list[Route] | None:
        """Returns the routes if they differ from last time, or else None. Raises as `Repository.routes` does.

        Only a route whose state has changed goes into the history.
        """
        if not (force or self.due):
            return None
        before, began, cpu_before = self.routes, time.monotonic(), _cpu_seconds()
        try:
            self.routes = self.repository.routes(record=False)
        finally:
            # Both measures can overstate the cost: CPU time includes other threads' child processes, and wall
            # time grows on a busy machine.
            self._costs.append(min(_cpu_seconds() - cpu_before, time.monotonic() - began))
            # Use the cheapest recent check: one edit makes a check or two slow, and must not delay seeing the
            # next.
            pause = min(self._costs) / SHARE_OF_A_CORE
            self._next = time.monotonic() + min(max(pause, SHORTEST_PAUSE), LONGEST_PAUSE)
        states = {(route.index, route.freshness_state) for route in before}
        for route in self.routes:
            if (route.index, route.freshness_state) not in states:
                self.repository.record("status", route)
        return self.routes if self.routes != before else None


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime
