"""One exchange with an `http` hook."""

import socket
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from llmtui.agents.protocol import HookOutput
from llmtui.core.errors import describe
from llmtui.gate.network import tls_context
from llmtui.runs.calling.process import MAX_OUTPUT_BYTES
from llmtui.runs.calling.supervisor import Supervisor

# A connection attempt cannot be cancelled, so it gets a short time of its own.
_CONNECT_SECONDS = 5


def ask_server(
    url: str, headers: Mapping[str, str], payload: bytes, *, timeout: float, supervisor: Supervisor
) -> HookOutput:
    try:
        parts = urlsplit(url)
        kind = partial(HTTPSConnection, context=tls_context()) if parts.scheme == "https" else HTTPConnection
        connection = kind(parts.hostname or "", parts.port, timeout=min(timeout, _CONNECT_SECONDS))
        connection.connect()
    except (OSError, ValueError, HTTPException) as error:
        return HookOutput(stderr=describe(error), exit_code=None, failure="no_start")
    line = connection.sock
    line.settimeout(None)

    def hang_up() -> None:
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    with closing(connection), supervisor.watch(hang_up, timeout) as watch:
        try:
            target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            connection.request("POST", target, payload, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            body = response.read(MAX_OUTPUT_BYTES + 1)
            flooded = len(body) > MAX_OUTPUT_BYTES
            answer = HookOutput(
                body.decode(errors="replace"), "", None, "flood" if flooded else None, response.status
            )
        except (OSError, ValueError, HTTPException) as error:
            # A ValueError quotes the header that it refuses, which may hold a key.
            cause = "a header cannot be sent" if isinstance(error, ValueError) else describe(error)
            answer = HookOutput(stderr=cause, exit_code=None, failure="no_start")
    return HookOutput(exit_code=None, failure="timeout") if watch.stopped else answer
