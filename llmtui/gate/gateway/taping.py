"""A gateway request and its reply, as a recording has them."""

import json
from contextlib import suppress

from aiohttp import web

from llmtui.core.secrets import Masker
from llmtui.gate.replay.tape import Entry

_KEY_HEADERS = ("Authorization", "x-api-key", "api-key")


def question_of(provider: str, path: str, request: web.Request, body: bytes) -> object:
    """Returns all that a reply may depend on, apart from the headers."""
    asked: object = body.decode(errors="surrogateescape")
    with suppress(ValueError, RecursionError):
        asked = json.loads(body)
    return [provider, request.method, path, request.rel_url.raw_query_string, asked]


def entry_of(request: web.Request, status: int, content_type: str, body: bytes) -> Entry:
    # A server may quote the key that it was sent.
    masker = Masker(*({"API_KEY": request.headers.get(name, "")} for name in _KEY_HEADERS))
    text = masker.mask(body.decode(errors="surrogateescape"))
    return {"door": "gateway", "status": status, "content_type": content_type, "body": text}


def body_of(entry: Entry) -> bytes:
    body: str = entry["body"]
    return body.encode(errors="surrogateescape")
