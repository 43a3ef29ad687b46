"""The gateway's HTTP server, on a thread of its own."""

import asyncio
import logging
import re
import socket
import threading
from collections.abc import Coroutine, Mapping
from typing import Any
from urllib.parse import unquote

from aiohttp import web

from llmtui.gate import reasons
from llmtui.gate.checkpoint import Checkpoint
from llmtui.gate.gateway.clients import BACKLOG, Client
from llmtui.gate.gateway.connections import MAX_HEADER_BYTES, Upstreams
from llmtui.gate.gateway.recent import Recent
from llmtui.gate.gateway.relay import MAX_REQUEST_BYTES, Relay, Target
from llmtui.gate.upstreams import mount_point
from llmtui.gate.vendors import GATEWAY_PREFIX, REDIRECTED, Endpoint

WATCH_SECONDS = 0.1
# A request that waits in the socket's queue reaches its handler within a few turns of the event loop.
TURNS_TO_A_HANDLER = 12

_PROVIDERS = {mount_point(name): name for name in REDIRECTED}
_ROUTE = re.compile(f"{GATEWAY_PREFIX}([^/]+)({'|'.join(_PROVIDERS)})(/.*|)")
_NOT_AN_ADDRESS = "llmtui: not an address of the gateway. Use the whole base URL, with its path."

# aiohttp's log lines quote the request, with its token and key.
_SILENT = logging.Logger("llmtui.gateway", logging.CRITICAL + 1)


class Server:
    """The HTTP server, which starts when it is created. Other threads call its public methods."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        upstreams: Mapping[str, Endpoint],
        clients: Mapping[str, Client],
        listening: socket.socket,
    ) -> None:
        self._checkpoint = checkpoint
        self._upstreams = Upstreams(upstreams)
        self._clients = clients
        self._in_flight: set[Relay] = set()
        self._uncounted: Recent[bool] = Recent()
        self._watching = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="llmtui-gateway", daemon=True)
        self._thread.start()
        self._wait_for(self._open(listening.dup()))

    def finish_with(self, token: str) -> None:
        """Return once each request that was sent with `token` has been ended and recorded."""
        self._wait_for(self._end_relays(token))

    def stop(self) -> None:
        self._wait_for(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _open(self, listening: socket.socket) -> None:
        application = web.Application(client_max_size=MAX_REQUEST_BYTES)
        application.router.add_route("*", "/{path:(?s:.*)}", self._handle)
        self._runner = web.AppRunner(
            application,
            handler_cancellation=True,  # a client that leaves ends the upstream call
            auto_decompress=False,
            max_field_size=MAX_HEADER_BYTES,
            access_log=None,
            logger=_SILENT,
            shutdown_timeout=0.5,
        )
        await self._runner.setup()
        await web.SockSite(self._runner, listening, backlog=BACKLOG).start()

    async def _close(self) -> None:
        await self._end_relays(None)
        await self._runner.cleanup()
        await self._upstreams.close()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        found = _ROUTE.fullmatch(request.rel_url.raw_path)
        client = self._clients.get(found[1]) if found else None
        # `..` would climb out of the base URL that the user named.
        if not found or not client or ".." in re.split(r"[/\\]", unquote(found[3])):
            return web.json_response({"error": _NOT_AN_ADDRESS}, status=403)
        target = Target(found[1], client, _PROVIDERS[found[2]], found[3])
        if client.only not in (None, target.provider):
            return web.json_response({"error": _NOT_AN_ADDRESS}, status=403)
        relay = Relay(self._checkpoint, request, target, self._uncounted)
        self._in_flight.add(relay)
        if not self._watching:
            self._watching = True
            self._loop.call_later(WATCH_SECONDS, self._obey_switch)
        try:
            return await relay.run(self._upstreams)
        finally:
            self._in_flight.discard(relay)

    def _obey_switch(self) -> None:
        trees = {relay.target.client.tree for relay in self._in_flight}
        refusals = {tree: self._checkpoint.switch.refusal(tree) for tree in trees if tree.mode.is_live}
        for relay in self._in_flight:
            if reason := refusals.get(relay.target.client.tree):
                relay.cut(reason)
        self._watching = bool(self._in_flight)
        if self._watching:
            self._loop.call_later(WATCH_SECONDS, self._obey_switch)

    async def _end_relays(self, token: str | None) -> None:
        for _ in range(TURNS_TO_A_HANDLER):
            await asyncio.sleep(0)
        ending = [relay for relay in self._in_flight if token in (None, relay.target.token)]
        for relay in ending:
            relay.cut(reasons.CLIENT_LEFT)
        for relay in ending:
            await relay.ended.wait()
