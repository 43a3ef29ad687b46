"""Stands in where the filter cannot be installed: a proxy that refuses whatever is sent to it."""

import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from llmtui.gate.seal.allowances import LOOPBACK, PROXY_VARIABLES, Allowances, Place, parse_place
from llmtui.gate.seal.attempts import UNREADABLE, Attempts
from llmtui.gate.seal.loop import Loop
from llmtui.gate.vendors import OTHER_URL_VARIABLES

_REFUSAL = b"HTTP/1.1 403 Refused by llmtui\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
# A tunnel, a request for a whole URL, or a request to one of the base URLs that are handed out below.
_REQUEST = rb"(?:CONNECT |\w+ (?P<plain>http://)|\w+ https://|\w+ /)(?:[^/@ ]*@)?(?P<place>[^/? ]+)"


class RefusingProxy:
    """One child's proxy. Its port tells whose attempt it is."""

    def __init__(self, loop: Loop, attempts: Attempts) -> None:
        self._loop = loop
        self._attempts = attempts
        self._socket = socket.create_server((LOOPBACK, 0))
        self._socket.setblocking(False)
        loop.watch(self._socket, self._accept)

    def variables(self, allowances: Allowances, inherited: Mapping[str, str]) -> dict[str, str]:
        url = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}"
        direct = ",".join(dict.fromkeys((LOOPBACK, *(place.host for place in allowances.given))))
        # Azure has no default endpoint, so a program may take one as the sign to use Azure.
        hosts = OTHER_URL_VARIABLES.items()
        return {
            **{name: f"{url}/{host}" for name, host in hosts if "AZURE" not in name or inherited.get(name)},
            **dict.fromkeys(PROXY_VARIABLES, url),
            **dict.fromkeys(("no_proxy", "NO_PROXY"), direct),
            "NODE_USE_ENV_PROXY": "1",
        }

    def close(self) -> None:
        self._accept()
        self._loop.drop(self._socket)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                line, _ = self._socket.accept()
                self._loop.await_greeting(line, self._attempts, partial(self._refuse, line))

    def _refuse(self, line: socket.socket, greeting: bytes) -> None:
        place = UNREADABLE
        request = re.match(_REQUEST, greeting)
        if request and (named := parse_place(request["place"].decode(errors="replace"))):
            place = Place(named.host, named.port or (80 if request["plain"] else 443))
        self._attempts.refuse(place)
        with suppress(OSError):
            line.send(_REFUSAL)
