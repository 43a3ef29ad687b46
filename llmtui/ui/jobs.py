"""Runs work off the thread that draws. A failure there is shown as a message, and never crashes the app."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Generic, TypeVar

from textual.app import App
from textual.dom import DOMNode

from llmtui.core.errors import LlmtuiError, describe

Result = TypeVar("Result")

# A slow poll, as of a large store, rests this many times as long as it worked.
_REST_FACTOR = 3


def show_error(app: App[Any], error: Exception) -> None:
    expected = isinstance(error, LlmtuiError | OSError)
    title = "That did not work" if expected else f"Internal error: {type(error).__name__}"
    app.notify(describe(error), title=title, severity="error", timeout=10)


@contextmanager
def errors_shown(app: App[Any]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        show_error(app, error)


def in_background(
    owner: DOMNode,
    work: Callable[[], Result],
    done: Callable[[Result], object] | None = None,
    *,
    failed: Callable[[Exception], object] | None = None,
) -> None:
    """Call `work` on a thread, and then `done` or `failed` on the app's."""

    async def job() -> None:
        try:
            result = await asyncio.to_thread(work)
        except Exception as error:
            (failed or partial(show_error, owner.app))(error)
        else:
            if done and owner.is_running:
                with errors_shown(owner.app):
                    done(result)

    owner.run_worker(job)  # type: ignore[arg-type]


class Poller(Generic[Result]):
    """Calls `work` on a thread again and again, one call at a time. Results other than None go to `done`."""

    def __init__(
        self,
        owner: DOMNode,
        work: Callable[[], Result | None],
        done: Callable[[Result], object],
        seconds: float,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """Starts polling, with `seconds` between calls. A call is skipped while `wanted` returns False."""
        self.seconds = seconds
        self._wanted = wanted
        self._owner = owner
        self._work = work
        self._done = done
        self._poked = asyncio.Event()
        owner.run_worker(self._loop, group="pollers")  # type: ignore[arg-type]

    def poke(self) -> None:
        """Poll at once, since something is known to have changed."""
        self._poked.set()

    async def _loop(self) -> None:
        last_failure = ""
        while True:
            self._poked.clear()
            started = time.monotonic()
            try:
                result = await asyncio.to_thread(self._work) if self._wanted() else None
            except Exception as error:
                if describe(error) != last_failure:
                    show_error(self._owner.app, error)
                last_failure = describe(error)
            else:
                if result is not None and self._owner.is_running:
                    last_failure = ""
                    with errors_shown(self._owner.app):
                        self._done(result)
            with suppress(TimeoutError):
                async with asyncio.timeout(max(self.seconds, _REST_FACTOR * (time.monotonic() - started))):
                    await self._poked.wait()
