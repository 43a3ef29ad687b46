"""The connections to the upstreams that the user named."""

from collections.abc import Mapping
from io import BytesIO

import aiohttp
from aiohttp import web
from yarl import URL

from llmtui.core.files import MB
from llmtui.gate.network import proxy_for, tls_context
from llmtui.gate.ports import Provider
from llmtui.gate.vendors import RECEIPT_HEADER, Endpoint

MAX_HEADER_BYTES = 64 << 10  # aiohttp's own 8 kB is less than some sign-on tokens

_HOP_BY_HOP = (
    *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
    *("proxy-authenticate", "proxy-authorization", "proxy-connection"),
)
_NOT_FORWARDED = frozenset(("host", "content-length", "accept-encoding", "expect", RECEIPT_HEADER))
_DECODED_BY_AIOHTTP = ("gzip", "deflate", "br", "zstd")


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

    async def send(
        self, provider: str, path: str, request: web.BaseRequest, body: bytes, receipt: str
    ) -> aiohttp.ClientResponse:
        endpoint = self.endpoints[provider]
        own = {"Accept-Encoding": "identity", **endpoint.headers(receipt)}
        return await self._connected().request(
            request.method,
            URL(endpoint.url(path, request.rel_url.raw_query_string), encoded=True),
            headers=[*_end_to_end(request.headers, _NOT_FORWARDED | set(map(str.lower, own))), *own.items()],
            data=BytesIO(body) if len(body) > MB else body or None,  # a large one is written in pieces
            proxy=self._proxies[provider],
            allow_redirects=False,
        )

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


def reply_headers(reply: aiohttp.ClientResponse) -> list[tuple[str, str]]:
    # An upstream may compress although asked not to. The body is then relayed decoded.
    decoded = reply.headers.get("Content-Encoding", "").lower() in _DECODED_BY_AIOHTTP
    return _end_to_end(reply.headers, frozenset(("content-encoding", "content-length") if decoded else ()))


def _end_to_end(headers: Mapping[str, str], also_dropped: frozenset[str]) -> list[tuple[str, str]]:
    dropped = {*_HOP_BY_HOP, *also_dropped, *headers.get("Connection", "").lower().replace(",", " ").split()}
    return [(name, value) for name, value in headers.items() if name.lower() not in dropped]
