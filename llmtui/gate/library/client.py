"""`Gate`, the class through which Python programs call models."""

from __future__ import annotations

import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from llmtui.core.folders import Folders
from llmtui.gate import events, reasons
from llmtui.gate.checkpoint import Call, Checkpoint, Ending, Refused
from llmtui.gate.ports import Port, Provenance, Provider, Result
from llmtui.gate.process_tree import ProcessTree
from llmtui.gate.settings import GateSettings, load_settings
from llmtui.store import Store

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
# A call is a generator, so that sync and async code share it. It yields each future that it waits for,
# with the seconds after which to resume it anyway.
Steps = Generator[tuple["Future[Any]", float], None, T]

POLL_SECONDS = 0.1
FIRST_RETRY_SECONDS = 0.25
LONGEST_RETRY_SECONDS = 4


class Gate:
    """Answers ports from the first provider that is ready, or else from the port's fallback.

    A provider's failure is a result, not an exception. One gate can be shared by threads and tasks.
    Without `folders`, `store` and `settings` it uses the user's own, and raises LlmtuiError if it cannot.
    """

    def __init__(
        self,
        providers: Iterable[Provider] = (),
        *,
        folders: Folders | None = None,
        store: Store | None = None,
        settings: GateSettings | None = None,
    ) -> None:
        folders = folders or Folders.locate()
        self._providers = list(providers)
        self._checkpoint = Checkpoint(store or Store(folders), folders, settings or load_settings(folders))

    def call(self, port: Port[T], prompt: str) -> Result[T]:
        with closing(self._steps(port, prompt)) as steps:
            while True:
                try:
                    awaited, seconds = next(steps)
                except StopIteration as end:
                    result: Result[T] = end.value
                    return result
                with suppress(TimeoutError):
                    awaited.result(seconds)

    async def acall(self, port: Port[T], prompt: str) -> Result[T]:
        """`call` for asyncio, where the fallback may be async too. Cancelling it hangs up on the provider."""
        import asyncio
        from inspect import isawaitable

        with closing(self._steps(port, prompt)) as steps:
            while True:
                try:
                    awaited, seconds = next(steps)
                except StopIteration as end:
                    result: Result[T] = end.value
                    return result._replace(value=await result.value) if isawaitable(result.value) else result
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await asyncio.wrap_future(awaited)

    def _steps(self, port: Port[T], prompt: str) -> Steps[Result[T]]:
        tree = ProcessTree.inherited()
        content = prompt.encode(errors="surrogatepass")
        tried: Provider | None = None
        for number in range(max(port.retries, 0) + 1):
            if number and not tree.fault:
                yield from _pause(min(FIRST_RETRY_SECONDS * 2 ** min(number - 1, 9), LONGEST_RETRY_SECONDS))
            call = Call("library", port.name, tree)
            try:
                choose = partial(self._ready, tree, number)
                tried = self._checkpoint.admit(call, content, choose, falls_back=number == 0)
            except Refused as refusal:
                ending = Ending(refusal.reason, detail=refusal.detail)
                break
            ending, value = yield from self._attempt(call, tried, port, prompt)
            if ending.reason is None:
                return Result(value, Provenance("provider", tried.name, tried.model), [], fault=tree.fault)
            if not (
                ending.provider_is_down or ending.reason == reasons.INVALID_REPLY or ending.status == 429
            ):
                break
        return _fall_back(port, prompt, ending, tried, tree.fault)

    def _ready(self, tree: ProcessTree, attempts_made: int) -> Sequence[Provider]:
        """Returns the providers that are ready, rotated so that each retry starts with the next one."""
        lacks = [None if tree.fault else provider.missing() for provider in self._providers]
        ready = [provider for provider, lack in zip(self._providers, lacks, strict=True) if not lack]
        if not ready:
            raise Refused(reasons.NO_PROVIDER_AVAILABLE, "; ".join(filter(None, lacks)))
        first = attempts_made % len(ready)
        return ready[first:] + ready[:first]

    def _attempt(self, call: Call, provider: Provider, port: Port[T], prompt: str) -> Steps[tuple[Ending, T]]:
        from llmtui.gate.library.attempt import Attempt, play

        ending = Ending(reasons.CLIENT_LEFT)
        value: Any = None
        attempt = None
        try:
            if call.tree.fault:
                ending, value = play(call.tree.fault, port)
                return ending, value
            deadline = call.started + port.timeout
            attempt = Attempt(provider, port, prompt, self._checkpoint.receipt(call.facts["call"]))
            while ending.reason == reasons.CLIENT_LEFT:
                yield attempt.finished, min(POLL_SECONDS, deadline - time.monotonic())
                if attempt.finished.done():
                    ending, value = attempt.finished.result()
                    break
                if reason := self._checkpoint.switch.refusal(call.tree):
                    ending = Ending(reason)
                elif time.monotonic() >= deadline:
                    ending = Ending(reasons.TIMEOUT, detail=f"{port.timeout:g} s")
            return ending, value
        finally:
            if attempt:
                attempt.abort()
            self._checkpoint.settle(call, ending)


def _pause(seconds: float) -> Steps[None]:
    from concurrent.futures import Future

    yield Future(), seconds


def _fall_back(
    port: Port[T], prompt: str, end: Ending, tried: Provider | None, fault: str | None
) -> Result[T]:
    reason = end.reason or reasons.PROVIDER_ERROR
    tried = None if fault == "off" else tried  # the drill must look like the real switch
    note = "injected fault" if fault and reason != reasons.NO_PROVIDER_AVAILABLE else end.detail
    return Result(
        port.fallback(prompt),
        Provenance("fallback", tried.name if tried else None, tried.model if tried else None, reason),
        [reason, "fallback_after_attempt" if tried else events.FALLBACK_ONLY],
        reasons.EXPLANATIONS.get(reason, reason) + (f" ({note})" if note else ""),
        fault,
    )
