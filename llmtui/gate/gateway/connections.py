"""The connections to the upstreams that the user named."""

import os
from collections.abc import Mapping
from io import BytesIO

import aiohttp
from aiohttp import web
from yarl import URL

from llmtui.core.files import MB
from llmtui.gate.gateway.recent import Recent
from llmtui.gate.network import proxy_for, tls_context
from llmtui.gate.ports import Provider
from llmtui.gate.vendors import RECEIPT_HEADER, SERVER_HEADER, VENDORS, Endpoint

MAX_HEADER_BYTES = 64 << 10  # aiohttp's own 8 kB is less than some sign-on tokens

_HOP_BY_HOP = (
    *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
    *("proxy-authenticate", "proxy-authorization", "proxy-connection"),
)
_NOT_FORWARDED = frozenset(("host", "content-length", "accept-encoding", "expect", RECEIPT_HEADER))
_DECODED_BY_AIOHTTP = ("gzip", "deflate", "br", "zstd")
# The query parameter by which a client comes back after a redirect.
_REDIRECT = "llmtui-redirect"
# Vercel's SDK puts /v1 before these only if its base URL is exactly Anthropic's.
_ANTHROPIC_RESOURCES = ("/messages", "/models", "/files", "/skills")


class Destination(Provider):
    """The upstream of a relayed call, as the `Provider` that the checkpoint expects."""

    def __init__(self, name: str, model: str | None, origin: str) -> None:
        self.name = name
        self.model = model
        self._origin = origin

    def address(self) -> str:
        return self._origin


class Upstreams:
    def __init__(self, endpoints: Mapping[str, Endpoint]) -> None:
        self.endpoints = endpoints
        # Looked up once: aiohttp's `trust_env` starts a thread for each call, and adds logins from .netrc.
        self._proxies = {name: proxy_for(endpoint) for name, endpoint in endpoints.items()}
        self._client: aiohttp.ClientSession | None = None
        self._redirects: Recent[URL] = Recent()

    def is_openai_itself(self, provider: str) -> bool:
        return VENDORS["openai"].default_url.startswith(f"{self.endpoints[provider].origin}/")

    async def send(
        self, provider: str, path: str, request: web.BaseRequest, body: bytes, receipt: str
    ) -> aiohttp.ClientResponse:
        endpoint = self.endpoints[provider]
        if provider == "anthropic" and not endpoint.path and path.startswith(_ANTHROPIC_RESOURCES):
            path = f"/v1{path}"
        url = URL(endpoint.url(path, request.rel_url.raw_query_string), encoded=True)
        own = {"Accept-Encoding": "identity", **endpoint.headers(receipt)}
        return await self._connected().request(
            request.method,
            self._redirects.get(f"{request.rel_url.raw_path}?{request.rel_url.raw_query_string}", url),
            headers=[*_end_to_end(request.headers, _NOT_FORWARDED | set(map(str.lower, own))), *own.items()],
            data=BytesIO(body) if len(body) > MB else body or None,  # a large one is written in pieces
            proxy=self._proxies[provider],
            allow_redirects=False,
        )

    def way_back(self, request: web.BaseRequest, reply: aiohttp.ClientResponse) -> str | None:
        """Returns the gateway's address for a redirect's target, or None if that is on another server."""
        target = reply.url.join(URL(reply.headers["Location"], encoded=True))
        if _origin(target) != _origin(reply.url):
            return None
        # The target is not spelt out: it may lie outside the base URL, or repeat a secret of it.
        address = f"{request.rel_url.raw_path}?{_REDIRECT}={os.urandom(8).hex()}"
        self._redirects[address] = target.with_user(None)
        return address

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    def _connected(self) -> aiohttp.ClientSession:
        if self._client is None:
            secure = any(endpoint.origin.startswith("https") for endpoint in self.endpoints.values())
            self._client = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, ssl=tls_context() if secure else True),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                max_field_size=MAX_HEADER_BYTES,
                skip_auto_headers=("User-Agent", "Accept", "Content-Type"),
            )
        return self._client


def _origin(url: URL) -> tuple[str, str, int | None]:
    return url.scheme, (url.host or "").lower(), url.port


def reply_headers(reply: aiohttp.ClientResponse, *also_dropped: str) -> list[tuple[str, str]]:
    # An upstream may compress although asked not to. The body is then relayed decoded.
    decoded = reply.headers.get("Content-Encoding", "").lower() in _DECODED_BY_AIOHTTP
    outdated = ("content-encoding", "content-length") if decoded else ()
    return _end_to_end(reply.headers, frozenset((*outdated, SERVER_HEADER, *also_dropped)))


def _end_to_end(headers: Mapping[str, str], also_dropped: frozenset[str]) -> list[tuple[str, str]]:
    dropped = {*_HOP_BY_HOP, *also_dropped, *headers.get("Connection", "").lower().replace(",", " ").split()}
    return [(name, value) for name, value in headers.items() if name.lower() not in dropped]
