"""A loopback socket that takes connections at once, and starts the gateway behind it when the first comes."""

from __future__ import annotations

import selectors
import socket
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING

from llmtui.gate.checkpoint import Checkpoint
from llmtui.gate.gateway.clients import BACKLOG, Client
from llmtui.gate.vendors import Endpoint

if TYPE_CHECKING:
    from llmtui.gate.gateway.server import Server


def _readable(*sockets: socket.socket, wait: float | None) -> list[object]:
    with selectors.PollSelector() as selector:
        for each in sockets:
            selector.register(each, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select(wait)]


class Listener:
    """A context manager. `clients` maps each path token to the program that holds it."""

    def __init__(self, checkpoint: Checkpoint, upstreams: Mapping[str, Endpoint], tcp_port: int = 0) -> None:
        self.clients: dict[str, Client] = {}
        self._checkpoint = checkpoint
        self._upstreams = upstreams
        self._socket = socket.create_server(("127.0.0.1", tcp_port), backlog=BACKLOG)
        self.tcp_port: int = self._socket.getsockname()[1]
        self._alarm, self._alarm_button = socket.socketpair()
        self._watcher = threading.Thread(target=self._watch, name="llmtui-listener", daemon=True)
        self._starting = threading.Lock()
        self._server: Server | None = None

    @property
    def was_contacted(self) -> bool:
        # The order matters: a connection leaves the socket's queue only after the server has begun to start.
        return bool(_readable(self._socket, wait=0) or self._starting.locked() or self._server)

    def __enter__(self) -> Listener:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._alarm_button.close()
        self._watcher.join()
        if self._server:
            self._server.stop()
        self._alarm.close()
        self._socket.close()

    def start(self) -> Server:
        with self._starting:
            if self._server is None:
                from llmtui.gate.gateway.server import Server

                self._server = Server(self._checkpoint, self._upstreams, self.clients, self._socket)
            return self._server

    def dismiss(self, token: str) -> None:
        """End and record a client's calls in flight, and withdraw its token."""
        if self.was_contacted:
            self.start().finish_with(token)
        del self.clients[token]

    def _watch(self) -> None:
        if self._socket in _readable(self._socket, self._alarm, wait=None):
            self.start()
