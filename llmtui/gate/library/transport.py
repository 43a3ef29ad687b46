"""Sends the library's JSON POST with urllib, since aiohttp loads too slowly for a hook."""

import json
import socket
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.error import URLError

from llmtui.core.files import MB
from llmtui.gate import reasons
from llmtui.gate.error_replies import states_an_error
from llmtui.gate.library.failures import Rejection, retry_after
from llmtui.gate.network import cause_of, proxy_for, tls_context
from llmtui.gate.ports import NeverSent, ProviderError, Request
from llmtui.gate.vendors import REASON_HEADER, SERVER_HEADER, Endpoint

MAX_REPLY_BYTES = 8 * MB

_tls_context = cache(tls_context)


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class _Abortable(urllib.request.AbstractHTTPHandler):
    """Hands each socket to the gate before anything is sent on it, so that the gate can hang up."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self._request = request

    def http_open(self, message: urllib.request.Request) -> HTTPResponse:
        secure = message.type == "https"
        on_abort = self._request.on_abort

        def connection(host: str, **options: Any) -> HTTPConnection:
            made = (
                HTTPSConnection(host, context=_tls_context(), **options)
                if secure
                else HTTPConnection(host, **options)
            )
            connect = made.connect

            def connect_abortably() -> None:
                connect()
                on_abort(partial(_hang_up, made.sock))

            made.connect = connect_abortably  # type: ignore[method-assign]
            return made

        return self.do_open(connection, message)

    https_open = http_open
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_


def post(
    endpoint: Endpoint, path: str, headers: Mapping[str, str], body: Mapping[str, Any], request: Request
) -> tuple[Any, str | None]:
    """Returns the decoded JSON of a successful reply and the server that gave it, or raises a ProviderError.

    A redirect is an error, since following it would send the key elsewhere.
    """
    opener = urllib.request.OpenerDirector()
    opener.addheaders = [("User-Agent", "llmtui")]
    opener.add_handler(_Abortable(request))
    if proxy := proxy_for(endpoint):
        opener.add_handler(urllib.request.ProxyHandler({"http": proxy, "https": proxy}))
    headers = {"Content-Type": "application/json", **headers, **endpoint.headers(request.receipt)}
    message = urllib.request.Request(endpoint.url(path), json.dumps(body).encode(), headers)
    try:
        # The gate's own timeout comes first. This one only frees a thread that is stuck connecting.
        with opener.open(message, timeout=min(request.port.timeout, 1e6) + 1) as reply:
            data: bytes = reply.read(MAX_REPLY_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        # urllib wraps only what goes wrong before the request is out.
        kind = NeverSent if isinstance(error, URLError) else ProviderError
        raise kind(f"{endpoint.origin}: {cause_of(error)}", reasons.PROVIDER_UNREACHABLE) from None
    if (refusal := reply.headers.get(REASON_HEADER)) in reasons.EXPLANATIONS:
        raise ProviderError("said llmtui's gateway", refusal, reply.status, retry_after(reply.headers))
    if reply.status != 200:
        raise Rejection(endpoint.origin, reply.status, reply.headers, data, body)
    if len(data) > MAX_REPLY_BYTES:
        raise ProviderError(f"over {MAX_REPLY_BYTES // MB} MB", reasons.INVALID_REPLY, reply.status)
    try:
        answer = json.loads(data)
    except (ValueError, RecursionError):
        raise ProviderError("not JSON", reasons.INVALID_REPLY, reply.status) from None
    if states_an_error(answer):
        raise Rejection(endpoint.origin, reply.status, reply.headers, data, body)
    return answer, endpoint.server(reply.headers.get(SERVER_HEADER))
