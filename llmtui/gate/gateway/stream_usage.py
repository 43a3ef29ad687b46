"""Asks OpenAI for the token counts of a chat stream whose client did not.

LangChain asks for them only while OPENAI_BASE_URL is unset, so it would lose them behind the gateway.
OpenAI sends them in an extra chunk with no choices, which breaks a program that does not expect it. They are
moved into the chunk before it.
"""

import json
import re
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress
from typing import Any

from llmtui.gate.gateway.meter import MAX_DECODED_BYTES

_FINISHED = re.compile(rb'"finish_reason": ?"[^"]')
_NO_CHOICES = re.compile(rb'"choices": ?\[\]')


def leaves_usage_out(asked: dict[str, Any]) -> bool:
    return asked.get("stream") is True and "stream_options" not in asked


def asking_for_usage(body: bytes) -> bytes:
    return body.rstrip().removesuffix(b"}") + b',"stream_options":{"include_usage":true}}'


async def with_usage_folded(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Yields a stream's events. One that finishes a choice is held back until the next has come."""
    pending = held = b""
    async for chunk in chunks:
        *events, pending = (pending + chunk).split(b"\n\n")
        ready = []
        for event in events:
            if _NO_CHOICES.search(event) and (usage := _data(event).get("usage")):
                if last := _data(held):
                    held = b"data: %s\n\n" % json.dumps({**last, "usage": usage}).encode()
                continue
            ready.append(held)
            held = event + b"\n\n"
            if not _FINISHED.search(event):
                ready.append(held)
                held = b""
        if len(pending) > MAX_DECODED_BYTES:
            ready += [held, pending]
            pending = held = b""
        yield b"".join(ready)
    yield held + pending


def _data(event: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(event.removeprefix(b"data:")), dict):
            return data
    return {}
