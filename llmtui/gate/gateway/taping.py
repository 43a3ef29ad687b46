"""A gateway request and its reply, as a recording has them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from aiohttp import web

from llmtui.core.secret_search import SHORTEST_SECRET
from llmtui.gate.replay.replacing import replaced_in
from llmtui.gate.replay.tape import Entry

_KEY_HEADERS = ("Authorization", "x-api-key", "api-key")
_THE_KEY = "<llmtui:key>"
_ECHOED: dict[str, object] = {"instructions": None, "tools": [], "prompt": None, "metadata": {}, "user": None}


def question_of(provider: str, path: str, request: web.Request, body: bytes) -> object:
    """Returns all that a reply may depend on, apart from the headers."""
    asked: object = body.decode(errors="surrogateescape")
    with suppress(ValueError, RecursionError):
        asked = json.loads(body)
    return [provider, request.method, path, request.rel_url.raw_query_string, asked]


def entry_of(request: web.Request, status: int, content_type: str, body: bytes) -> Entry:
    # A server may quote the key that it was sent.
    text = replaced_in(body.decode(errors="surrogateescape"), dict.fromkeys(_keys_of(request), _THE_KEY))
    text = _with_echoes(text, {})
    return {"door": "gateway", "status": status, "content_type": content_type, "body": text}


def body_of(entry: Entry, request: web.Request, asked: Mapping[str, Any]) -> bytes:
    key = json.dumps(next(_keys_of(request), ""))[1:-1]
    return _with_echoes(entry["body"].replace(_THE_KEY, key), asked).encode(errors="surrogateescape")


def _keys_of(request: web.Request) -> Iterator[str]:
    keys = (request.headers.get(name, "").rpartition(" ")[2] for name in _KEY_HEADERS)
    return (key for key in keys if len(key) >= SHORTEST_SECRET)


def _with_echoes(body: str, asked: Mapping[str, Any]) -> str:
    """Returns a reply of OpenAI's Responses API, which repeats its request, as the reply to `asked`."""

    def respelled(text: str) -> str:
        with suppress(ValueError, RecursionError, AttributeError, TypeError):
            message = json.loads(text)
            if (response := message.get("response", message)).get("object") == "response":
                response.update(
                    (name, asked.get(name, blank)) for name, blank in _ECHOED.items() if name in response
                )
                return json.dumps(message)
        return text

    if '"response"' not in body:
        return body
    return re.sub(r"(?m)^(data: ?)([^\r\n]+)", lambda event: event[1] + respelled(event[2]), respelled(body))
