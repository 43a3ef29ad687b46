"""Starts children under the filter, or behind the refusing proxy where there can be no filter."""

import errno
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TypeVar

from llmtui.core.errors import LlmtuiError
from llmtui.gate.seal import kernel
from llmtui.gate.seal.allowances import PROXY_VARIABLES, Allowances
from llmtui.gate.seal.attempts import Attempts, Owner
from llmtui.gate.seal.loop import Loop
from llmtui.gate.seal.proxy import RefusingProxy
from llmtui.gate.seal.warden import Warden

Started = TypeVar("Started")


def obstacle() -> str | None:
    """Returns why no program can be sealed here, or None. It tries the filter on a thread of its own."""
    if known := kernel.obstacle():
        return known
    try:
        with _on_a_new_thread(kernel.filter_this_thread) as listener:
            os.close(listener)
    except OSError as error:
        if error.errno == errno.EBUSY:
            return "another seal or sandbox already watches this process"
        return f"this system refuses the seccomp filter ({error.strerror})"
    return None


class FilterSeal:
    """Sees every connection of the children that it starts, and of all their descendants."""

    def __init__(self, allowances: Allowances, inherited: Mapping[str, str], gateway_port: int) -> None:
        self._loop = Loop()
        self._warden = Warden(self._loop, allowances, gateway_port)
        # Behind the user's proxy, every attempt would have the proxy's name.
        self._variables = dict.fromkeys(filter(inherited.get, PROXY_VARIABLES), "")

    def variables(self, attempts: Attempts) -> Mapping[str, str]:
        return self._variables

    @contextmanager
    def start(self, owner: Owner, spawn: Callable[[], Started]) -> Iterator[Started]:
        """Yields what `spawn` returns. Whatever it starts is sealed."""

        # A filter belongs to one thread and its offspring, so the rest of llmtui stays free.
        def sealed() -> Started:
            try:
                listener = kernel.filter_this_thread()
            except OSError as error:
                raise LlmtuiError(
                    f"Cannot seal the program, so it was not started: {error.strerror}"
                ) from error
            self._warden.guard(listener, owner)
            return spawn()

        with _on_a_new_thread(sealed) as started:
            yield started

    def settle(self, attempts: Attempts) -> None:
        """Record all that a child has tried so far."""
        with self._loop.lock:
            self._loop.stop_waiting(attempts)
            attempts.settle(self._warden.own_ports.ever)

    def close(self) -> None:
        self._loop.close()


class ProxySeal:
    """Sees only the connections of clients that honour the proxy variables or a base URL variable."""

    def __init__(self, allowances: Allowances, inherited: Mapping[str, str]) -> None:
        self._loop = Loop()
        self._allowances = allowances
        self._inherited = inherited
        self._proxies: dict[Attempts, RefusingProxy] = {}

    def variables(self, attempts: Attempts) -> Mapping[str, str]:
        with self._loop.lock:
            if attempts not in self._proxies:
                self._proxies[attempts] = RefusingProxy(self._loop, attempts)
            return self._proxies[attempts].variables(self._allowances, self._inherited)

    @contextmanager
    def start(self, owner: Owner, spawn: Callable[[], Started]) -> Iterator[Started]:
        yield spawn()

    def settle(self, attempts: Attempts) -> None:
        with self._loop.lock:
            if proxy := self._proxies.pop(attempts, None):
                proxy.close()
            self._loop.stop_waiting(attempts)

    def close(self) -> None:
        self._loop.close()


@contextmanager
def _on_a_new_thread(function: Callable[[], Started]) -> Iterator[Started]:
    """Yields the function's result. The thread lasts for the block, as a child may ask to die with it."""
    results: SimpleQueue[tuple[Started] | BaseException] = SimpleQueue()
    done: SimpleQueue[None] = SimpleQueue()

    def work() -> None:
        try:
            results.put((function(),))
        except BaseException as error:
            results.put(error)
        done.get()

    threading.Thread(target=work, name="llmtui-sealed", daemon=True).start()
    try:
        result = results.get()
        if isinstance(result, BaseException):
            raise result
        yield result[0]
    finally:
        done.put(None)
