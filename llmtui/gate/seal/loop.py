"""The thread that answers for a seal."""

import selectors
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from llmtui.core.errors import LlmtuiError

_GREETING_SECONDS = 2
_GREETING_BYTES = 1 << 16


class Source(Protocol):
    def fileno(self) -> int: ...
    def close(self) -> None: ...


class Loop:
    """Calls a function whenever its source can be read. Functions run one at a time, holding `lock`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._selector = selectors.DefaultSelector()
        self._awaited: dict[socket.socket, tuple[float, object, Callable[[bytes], None]]] = {}
        self._alarm, self._alarm_button = socket.socketpair()
        self._selector.register(self._alarm, selectors.EVENT_READ)
        self._thread = threading.Thread(target=self._serve, name="llmtui-seal", daemon=True)
        self._thread.start()

    def watch(self, source: Source, on_ready: Callable[[], None]) -> None:
        with self.lock:
            self._selector.register(source, selectors.EVENT_READ, on_ready)

    def drop(self, source: Source) -> None:
        self._selector.unregister(source)
        source.close()

    def await_greeting(self, line: socket.socket, owner: object, then: Callable[[bytes], None]) -> None:
        """Call `then` with the first bytes on a connection, or with none if they are late, and hang up."""
        line.setblocking(False)
        self._awaited[line] = (time.monotonic() + _GREETING_SECONDS, owner, then)
        self.watch(line, lambda: self._greet(line))

    def stop_waiting(self, owner: object) -> None:
        self.check()
        for line in [line for line, (_, whose, _) in self._awaited.items() if whose is owner]:
            self._greet(line)

    def check(self) -> None:
        if not self._thread.is_alive():
            raise LlmtuiError("The seal failed and cut the program off, so what it tried is not known.")

    def close(self) -> None:
        self._alarm_button.close()
        self._thread.join()

    def _greet(self, line: socket.socket) -> None:
        greeting = b""
        with suppress(OSError):
            greeting = line.recv(_GREETING_BYTES)
        self._awaited.pop(line)[2](greeting)
        self.drop(line)

    def _serve(self) -> None:
        sources = self._selector.get_map()
        try:
            while True:
                ready = self._selector.select(_GREETING_SECONDS if self._awaited else None)
                with self.lock:
                    for key, _ in ready:
                        if key.data is None:
                            return
                        if sources.get(key.fd) is key:
                            key.data()
                    now = time.monotonic()
                    for line in [line for line, (due, _, _) in self._awaited.items() if due <= now]:
                        self._greet(line)
        finally:
            # A filter with no listener fails every network call, so what is left running is cut off.
            with self.lock:
                for key in list(sources.values()):
                    self.drop(key.fileobj)  # type: ignore[arg-type]
                self._selector.close()
