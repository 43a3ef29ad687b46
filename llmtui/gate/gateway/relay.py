"""Relays one request through the gateway, and records it however it ends."""

import asyncio
from collections.abc import AsyncIterable
from contextlib import suppress
from hmac import compare_digest
from typing import Any, NamedTuple

import aiohttp
from aiohttp import web

from llmtui.core.files import MB
from llmtui.gate import billing, reasons
from llmtui.gate.checkpoint import Call, Checkpoint, Ending, Refused
from llmtui.gate.gateway.clients import Client
from llmtui.gate.gateway.connections import Destination, Upstreams, reply_headers
from llmtui.gate.gateway.drill import play
from llmtui.gate.gateway.meter import Meter, decoded
from llmtui.gate.gateway.recent import Recent
from llmtui.gate.gateway.refusals import STATUSES, error_body, refusal
from llmtui.gate.gateway.stream_usage import asking_for_usage, leaves_usage_out, with_usage_folded
from llmtui.gate.gateway.taping import body_of, entry_of, question_of
from llmtui.gate.gateway.wire_format import NDJSON, PROBE_PORTS, SSE, WireFormat
from llmtui.gate.network import cause_of
from llmtui.gate.replay.tape import Entry
from llmtui.gate.vendors import RECEIPT_HEADER, SERVER_HEADER

MAX_REQUEST_BYTES = 64 * MB
FAREWELL_SECONDS = 0.2
REDIRECTS = (301, 302, 303, 307, 308)


class Target(NamedTuple):
    token: str
    client: Client
    provider: str
    path: str  # below the provider's base URL


class Relay:
    def __init__(
        self, checkpoint: Checkpoint, request: web.Request, target: Target, uncounted: Recent[bool]
    ) -> None:
        """`uncounted` has the ids of the responses whose tokens no reply has stated yet."""
        self._uncounted = uncounted
        self.target = target
        self.ended = asyncio.Event()
        self._checkpoint = checkpoint
        self._request = request
        self._wire = WireFormat.of(target.provider, request.method, target.path)
        self._call = Call("gateway", self._wire.port, target.client.tree, target.client.listener)
        self._call.facts["provider"] = target.provider
        self._deadline = asyncio.timeout(checkpoint.settings.gateway_timeout_seconds)
        self._cut_for = reasons.TIMEOUT
        self._status: int | None = None
        self._meter = Meter(streamed=False)
        self._stream: web.StreamResponse | None = None
        self._mode = target.client.tree.mode
        self._question: object = None
        self._recorded: Entry | None = None
        self._heard: list[bytes] | None = None  # the reply so far, if it is to be recorded
        self._content_type = ""
        self._server: str | None = None
        self._never_connected = False
        self._judged = False
        self._redirected = False
        self._way_back: str | None = None
        if receipt := request.headers.get(RECEIPT_HEADER):
            call_id = receipt.partition(".")[0]
            if receipt.isascii() and compare_digest(receipt, checkpoint.receipt(call_id)):
                self._call.facts["call"] = call_id
                self._call.counted_elsewhere = True

    def cut(self, reason: str) -> None:
        """End the relay now, by making its deadline expire."""
        with suppress(RuntimeError):  # it is ending already
            self._deadline.reschedule(0)
            self._cut_for = reason

    async def run(self, upstreams: Upstreams) -> web.StreamResponse:
        reason: str | None = reasons.CLIENT_LEFT
        detail = ""
        try:
            async with self._deadline:
                body, asked = await self._receive(upstreams)
                if fault := self._mode.fault:
                    response: web.StreamResponse = await play(fault, self._wire, asked)
                    self._status = response.status
                elif self._recorded:
                    response = self._replay(self._recorded, asked)
                else:
                    response = await self._relay(upstreams, body, asked)
            reason = self._fault_in_reply()
            return response
        except Refused as refused:
            return refusal(self._wire, refused.reason, refused.detail, refused.retry_after)
        except TimeoutError:
            reason = self._cut_for if self._deadline.expired() else reasons.PROVIDER_UNREACHABLE
            if reason == reasons.TIMEOUT:
                self._status = self._status or STATUSES[reason]
        except (aiohttp.ClientError, OSError, ValueError) as error:
            self._never_connected = isinstance(error, aiohttp.ClientConnectorError)
            if self._request.transport and not self._request.transport.is_closing():
                reason, detail = reasons.PROVIDER_UNREACHABLE, cause_of(error)
        finally:
            self._record(reason)
            self.ended.set()
        return await self._break_off(reason or reasons.CLIENT_LEFT, detail)

    async def _receive(self, upstreams: Upstreams) -> tuple[bytes, dict[str, Any]]:
        """Read the request and have the checkpoint admit it. Returns the body and its decoded JSON."""
        body, objection = b"", None
        try:
            if (self._request.content_length or 0) > MAX_REQUEST_BYTES:
                raise web.HTTPRequestEntityTooLarge(MAX_REQUEST_BYTES, 0)
            body = await self._request.read()
        except web.HTTPRequestEntityTooLarge:
            objection = Refused(reasons.REQUEST_TOO_LARGE, f"{MAX_REQUEST_BYTES // MB} MB")
        asked = decoded(body)
        asked = asked if isinstance(asked, dict) else {}
        self._call.facts["model"] = billing.as_name(asked.get("model"))
        name = self.target.provider
        endpoint = upstreams.endpoints.get(name)
        if self._mode.is_live and not endpoint:
            advice = f"restart llmtui with LLM calls on and --upstream {name}[=URL]"
            objection = Refused(reasons.NO_PROVIDER_AVAILABLE, advice)
        elif self._mode.kind in ("record", "replay"):
            self._question = question_of(name, self.target.path, self._request, body)
            if self._mode.kind == "replay":
                self._recorded = self._mode.tape.reply_to(self._question)
                objection = objection or (None if self._recorded else Refused(reasons.NOT_RECORDED))
            elif not self._call.counted_elsewhere:  # the library records its own calls
                self._heard = []
        self._admit(body, objection, endpoint.origin if endpoint else "")
        return body, asked

    def _admit(self, body: bytes, objection: Refused | None, origin: str = "") -> None:
        def choose() -> list[Destination]:
            if objection:
                raise objection
            return [Destination(self.target.provider, self._call.facts.get("model"), origin)]

        self._judged = True
        self._checkpoint.admit(self._call, body, choose)

    def _replay(self, entry: Entry, asked: dict[str, Any]) -> web.Response:
        self._status, content_type = entry["status"], entry["content_type"]
        self._meter = Meter(streamed=content_type.startswith((SSE, NDJSON)))
        self._meter.feed(body := body_of(entry, self._request, asked))
        self._meter.finish()
        return web.Response(body=body, status=entry["status"], headers={"Content-Type": content_type})

    def _hear(self, chunk: bytes) -> None:
        self._meter.feed(chunk)
        if self._heard is not None:
            self._heard.append(chunk)

    async def _relay(self, upstreams: Upstreams, body: bytes, asked: dict[str, Any]) -> web.StreamResponse:
        adds_usage = (
            self._wire.kind == "chat"
            and leaves_usage_out(asked)
            and upstreams.is_openai_itself(self.target.provider)
        )
        body = asking_for_usage(body) if adds_usage else body
        receipt = self._checkpoint.receipt(self._call.facts["call"])
        reply = await upstreams.send(self.target.provider, self.target.path, self._request, body, receipt)
        async with reply:  # leaving early closes the upstream's connection
            self._status, self._content_type = reply.status, reply.headers.get("Content-Type", "")
            self._meter = Meter(streamed=reply.content_type in (SSE, NDJSON))
            folds = adds_usage and self._meter.streamed
            headers = reply_headers(reply, "content-length") if folds else reply_headers(reply)
            if reply.status in REDIRECTS and "Location" in reply.headers:
                self._redirected, self._way_back = True, upstreams.way_back(self._request, reply)
                if self._way_back:
                    headers = [*reply_headers(reply, "location"), ("Location", self._way_back)]
            self._server = upstreams.endpoints[self.target.provider].server(reply.headers.get(SERVER_HEADER))
            if self._call.counted_elsewhere and self._server:
                headers.append((SERVER_HEADER, self._server))
            head: dict[str, Any] = {"status": reply.status, "headers": headers}
            if reply.content.is_eof() and not reply.headers.get("Content-Encoding") and not folds:
                self._hear(whole := await reply.read())
                self._meter.finish()
                return web.Response(body=whole, **head)
            self._stream = web.StreamResponse(**head)
            await self._stream.prepare(self._request)
            chunks: AsyncIterable[bytes] = reply.content.iter_any()
            async for chunk in with_usage_folded(chunks) if folds else chunks:
                self._hear(chunk)
                await self._stream.write(chunk)
            self._meter.finish()
            return self._stream

    def _fault_in_reply(self) -> str | None:
        if self._redirected:
            return None if self._way_back else reasons.REDIRECTED_AWAY
        if (self._status or 0) >= 300 or self._meter.saw_an_error:
            return reasons.PROVIDER_ERROR
        return reasons.INVALID_REPLY if self._wire.generates and not self._meter.saw_the_end else None

    def _record(self, reason: str | None) -> None:
        if not self._judged:  # the request ended while its body was arriving, and still counts as a call
            with suppress(Refused):
                self._admit(b"", Refused(reason or reasons.CLIENT_LEFT))
        elif self._call.admitted:
            if reason == reasons.CLIENT_LEFT and self._meter.saw_the_end:
                reason = self._fault_in_reply()  # SDKs hang up at the last event
            if self._heard is not None and reason is None and self._status and not self._redirected:
                entry = entry_of(self._request, self._status, self._content_type, b"".join(self._heard))
                self._mode.tape.record(self._question, entry)
            self._checkpoint.settle(self._call, self._ending(reason))

    def _ending(self, reason: str | None) -> Ending:
        taken_in, put_out = self._tokens_spent()
        facts = {**self._meter.usage.details(), "server": self._server}
        if put_out is None:
            facts.pop("reasoning_tokens", None)
        if taken_in is None:
            if self._never_connected or not self._wire.consumes or self._wire.port in PROBE_PORTS:
                facts = {"billing": billing.FREE}
        elif self._wire.kind == "embeddings":  # they have no output to state
            facts.setdefault("billing", billing.STATED)
        return Ending(reason, self._status, taken_in, put_out, for_pricing=facts)

    def _tokens_spent(self) -> tuple[int | None, int | None]:
        """Returns the tokens in and out. A background response's go to the first reply that states them."""
        usage, name = self._meter.usage, self._meter.response_id or ""
        stated = usage.input_tokens is not None
        if self._wire.consumes:
            if name and not stated and self._wire.kind == "responses":
                self._uncounted[name] = True
        elif not (stated and self._uncounted.pop(name, False)):
            return None, None
        # Until a stream has ended, its count of the output is only a running total.
        unfinished = self._meter.streamed and self._wire.generates and not self._meter.saw_the_end
        return usage.input_tokens, None if unfinished else usage.output_tokens

    async def _break_off(self, reason: str, detail: str) -> web.StreamResponse:
        if self._stream is None:
            return refusal(self._wire, reason, detail)
        # Send an error event and then drop the socket, since the SDKs take a clean end for success.
        if self._meter.streamed and self._stream.content_length is None:
            gap = b"\n\n" if self._wire.stream_type == SSE else b"\n" * self._meter.in_mid_line
            with suppress(OSError):
                async with asyncio.timeout(FAREWELL_SECONDS):
                    await self._stream.write(gap + self._wire.frame(error_body(self._wire, reason, detail)))
        if self._request.transport:
            self._request.transport.close()
        return self._stream
