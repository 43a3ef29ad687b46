"""What a user lets a sealed program reach, and the hosts that nobody can allow."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from llmtui.core.errors import InputError
from llmtui.core.text import one_line
from llmtui.gate.vendors import FRAMEWORK_VARIABLES, MODEL_HOSTS, OLLAMA_PORT, VENDORS

LOOPBACK = "127.0.0.1"
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_THIS_MACHINE = ("localhost", "::1", "0.0.0.0", "::")


class Place(NamedTuple):
    """A host, and a port unless any is meant or none is known."""

    host: str
    port: int | None = None

    def __str__(self) -> str:
        if self.port is None:
            return self.host
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def usual(self) -> "Place":
        """Returns the place in the one spelling in which places are compared."""
        host = self.host.lower().rstrip(".")
        if ":" in host:
            with suppress(ValueError):
                host = str(ip_address(host))
        return Place(LOOPBACK if host in _THIS_MACHINE else host, self.port)


def parse_place(text: str) -> Place | None:
    """Returns the place that HOST[:PORT] names, or None if the text is not of that form."""
    with suppress(ValueError):
        return Place(str(ip_address(text)))
    if re.fullmatch(r"(\w[\w.-]*|\[[0-9a-fA-F:.]+\])(:\d+)?", text, re.ASCII):
        with suppress(ValueError):
            parts = urlsplit(f"//{text}")
            return Place(parts.hostname, parts.port) if parts.hostname and parts.port != 0 else None
    return None


class Allowances:
    """`wanted` maps the source of some allowances, such as `--allow`, to their texts.

    The models and proxies that `inherited` or `upstreams` name stay closed, like the known model hosts.
    """

    def __init__(
        self, wanted: Mapping[str, Iterable[str]], inherited: Mapping[str, str], upstreams: Iterable[str] = ()
    ) -> None:
        variables = (*(vendor.url_variable for vendor in VENDORS.values()), *FRAMEWORK_VARIABLES)
        self._closed = {
            **dict.fromkeys(_places_of(map(inherited.get, PROXY_VARIABLES)), "a proxy, which leads anywhere"),
            **dict.fromkeys(_places_of((*map(inherited.get, variables), *upstreams)), "a model host"),
        }
        self.given = list(
            dict.fromkeys(self._checked(t, source) for source in wanted for t in wanted[source])
        )
        self._open = {place.usual() for place in self.given}

    def barrier(self, place: Place) -> str | None:
        """Returns what the place is, if nothing can allow it."""
        place = place.usual()
        if place.port == OLLAMA_PORT or re.fullmatch(MODEL_HOSTS, place.host):
            return "a model host"
        return self._closed.get(place)

    def allows(self, place: Place) -> bool:
        place = place.usual()
        return (place in self._open or Place(place.host) in self._open) and not self.barrier(place)

    def names(self, host: str) -> bool:
        """True if any port of this host is allowed."""
        return any(place.host == host for place in self._open)

    def _checked(self, text: str, source: str) -> Place:
        place = parse_place(text)
        if place is None:
            # The text is not repeated, since a URL may hold a password.
            raise InputError(
                f"{source} takes HOST or HOST:PORT, such as localhost:5432, and no URL or pattern."
            )
        if barrier := self.barrier(place):
            raise InputError(
                f"{source}: {one_line(text)} is {barrier}, so it cannot be allowed. Leave it out."
            )
        return place


def _places_of(urls: Iterable[str | None]) -> Iterable[Place]:
    for url in filter(None, urls):
        with suppress(ValueError):
            parts = urlsplit(url if "://" in url else f"//{url}")
            port = parts.port or (443 if parts.scheme == "https" else 80)
            yield Place(parts.hostname or LOOPBACK, port).usual()
