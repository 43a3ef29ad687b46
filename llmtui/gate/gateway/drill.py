"""Simulates a failing provider for an outage drill, in the client's wire format."""

import asyncio
from typing import Any

from aiohttp import web

from llmtui.gate import faults, reasons
from llmtui.gate.gateway.refusals import refusal
from llmtui.gate.gateway.wire_format import JSON, PROBE_PORTS, WireFormat

Message = dict[str, Any]
# A whole reply; the events of a stream up to its text; and the events that end the stream.
FakeReply = tuple[Message, list[Message], list[Message]]


async def play(fault: str, wire: WireFormat, asked: Message) -> web.Response:
    if fault == "off":
        return refusal(wire, reasons.LLM_DISABLED)
    if fault == "timeout":
        # Hang instead of sending a 504: a program may handle a 504 well, and still fail open on its own
        # timeout.
        await asyncio.Future()
    if fault in faults.ANSWERS:
        return _answer(wire, asked, faults.ANSWERS[fault], cut=fault == "truncated")
    reason, status = faults.FAILURES[fault]
    body = wire.error(status, reason, f"llmtui: injected fault ({fault})")
    # With this header the SDKs still make all their retries, but without waiting.
    return web.json_response(body, status=status, headers={"retry-after-ms": "1"})


def _answer(wire: WireFormat, asked: Message, text: str, *, cut: bool) -> web.Response:
    if wire.port in PROBE_PORTS:
        # A server that answers badly is still up, and a program that checks first must go on to ask it.
        return web.json_response({"object": "list", "data": [], "has_more": False, "models": []})
    if not wire.generates:
        return web.Response(text=text, content_type=JSON)
    spellings = {"chat": _chat, "responses": _responses, "messages": _messages}
    spell = _ollama if wire.dialect == "ollama" else spellings[wire.kind]
    model = asked.get("model")
    whole, opening, closing = spell(wire, model if isinstance(model, str) else "drill", text, cut)
    if not asked.get("stream", wire.dialect == "ollama"):
        return web.json_response(whole)
    # A cut stream ends cleanly without its last events. The official SDKs raise no error for that.
    body = b"".join(map(wire.frame, opening if cut else opening + closing))
    done = b"data: [DONE]\n\n" if spell is _chat and not cut else b""
    return web.Response(body=body + done, content_type=wire.stream_type)


def _chat(_: WireFormat, model: str, text: str, cut: bool) -> FakeReply:
    def reply(kind: str, **choice: object) -> Message:
        return {
            "id": "drill",
            "object": kind,
            "created": 0,
            "model": model,
            "choices": [{"index": 0, **choice}],
        }

    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    return (
        {
            **reply("chat.completion", message=message, finish_reason="length" if cut else "stop"),
            "usage": usage,
        },
        [reply("chat.completion.chunk", delta=message, finish_reason=None)],
        [reply("chat.completion.chunk", delta={}, finish_reason="stop")],
    )


def _responses(_: WireFormat, model: str, text: str, cut: bool) -> FakeReply:
    status = "incomplete" if cut else "completed"
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"id": "drill", "type": "message", "role": "assistant", "status": status, "content": [part]}
    whole = {
        "id": "drill",
        "object": "response",
        "created_at": 0,
        "model": model,
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": [item],
        "usage": {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0},
    }
    place = {"item_id": "drill", "output_index": 0, "content_index": 0}
    stream: list[Message] = [
        {"type": "response.created", "response": {**whole, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": {**item, "content": []}},
        {"type": "response.content_part.added", **place, "part": {**part, "text": ""}},
        {"type": "response.output_text.delta", **place, "delta": text, "logprobs": []},
        {"type": "response.output_text.done", **place, "text": text, "logprobs": []},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    stream = [{**event, "sequence_number": number} for number, event in enumerate(stream)]
    return whole, stream[:4], stream[4:]


def _messages(_: WireFormat, model: str, text: str, cut: bool) -> FakeReply:
    stop = {"stop_reason": "max_tokens" if cut else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": 0, "output_tokens": 0}
    empty = {
        "id": "drill",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "usage": usage,
    }
    return (
        {**empty, **stop, "content": [{"type": "text", "text": text}]},
        [
            {"type": "message_start", "message": empty},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        ],
        [
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        ],
    )


def _ollama(wire: WireFormat, model: str, text: str, cut: bool) -> FakeReply:
    def line(text: str, **more: object) -> Message:
        said = (
            {"message": {"role": "assistant", "content": text}} if wire.kind == "chat" else {"response": text}
        )
        return {"model": model, "created_at": "1970-01-01T00:00:00Z", **said, **more}

    end = {"done": True, "done_reason": "length" if cut else "stop"}
    return line(text, **end), [line(text, done=False)], [line("", **end)]
