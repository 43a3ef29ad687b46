"""Keeps llmtui's own index up to date from a background thread."""

import threading
from collections.abc import Callable

from llmtui.core.errors import LlmtuiError
from llmtui.rag.build import Cancelled
from llmtui.rag.repository import Repository
from llmtui.rag.watch import SHORTEST_PAUSE, Watcher

RETRY_SECONDS = 30


class Refresher:
    """Rebuilds the index during a `with` block. Answers are right without it, but fewer are FRESH."""

    def __init__(self, repository: Repository, warn: Callable[[str], None]) -> None:
        self._repository = repository
        self._warn = warn
        self._nudged = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="refresher", daemon=True)

    def __enter__(self) -> "Refresher":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._nudged.set()
        self._thread.join()

    def nudge(self) -> None:
        """Check the index now, because an answer has just shown it to be behind."""
        self._nudged.set()

    def _run(self) -> None:
        watcher, nudged = Watcher(self._repository), False
        while not self._stopped.is_set():
            try:
                if nudged or watcher.due:
                    watcher.poll(force=True)
                    if not watcher.routes[0].use_rag:
                        self._repository.build(cancel=self._stopped)
            except Cancelled:
                return
            except LlmtuiError as error:
                self._warn(f"Warning: the index was not refreshed. {error}")
                self._stopped.wait(RETRY_SECONDS)
            nudged = self._nudged.wait(SHORTEST_PAUSE)
            self._nudged.clear()
