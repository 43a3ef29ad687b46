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
from llmtui.gate.mode import Mode
from llmtui.gate.ports import Port, Provenance, Provider, Result
from llmtui.gate.process_tree import ProcessTree
from llmtui.gate.settings import GateSettings, load_settings
from llmtui.store import Store

if TYPE_CHECKING:
    from concurrent.futures import Future

    from llmtui.gate.library.attempt import Outcome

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
        free_at: dict[int, float] = {}  # by the id of each provider that asked for a wait
        failures = 0
        while True:
            call = Call("library", port.name, tree)
            try:
                choose = partial(self._ready, tree.mode, port, prompt, failures, free_at)
                tried = self._checkpoint.admit(call, content, choose, falls_back=tried is None)
            except Refused as refusal:
                ending = Ending(refusal.reason, detail=refusal.detail)
                break
            ending, value, retry_after, reworded, _ = yield from self._attempt(call, tried, port, prompt)
            if ending.reason is None:
                return Result(
                    value, Provenance("provider", tried.name, tried.model), [], fault=tree.mode.fault
                )
            if reworded:
                continue
            failures += 1
            if failures > port.retries or not _may_pass(ending):
                break
            if retry_after:
                free_at[id(tried)] = time.monotonic() + retry_after
            if (wait := self._shortest_wait(free_at)) > port.timeout:
                break
            if tree.mode.is_live:
                back_off = min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 9), LONGEST_RETRY_SECONDS)
                yield from self._pause(max(wait, back_off), tree)
        return _fall_back(port, prompt, ending, tried, tree.mode.fault)

    def _ready(
        self, mode: Mode, port: Port[T], prompt: str, failures: int, free_at: dict[int, float]
    ) -> Sequence[Provider]:
        """Returns the providers that are ready, rotated so that each retry starts with the next one.

        Those whose wait is not over come last.
        """
        lacks = [provider.missing() if mode.is_live else None for provider in self._providers]
        ready = [provider for provider, lack in zip(self._providers, lacks, strict=True) if not lack]
        if not ready:
            raise Refused(reasons.NO_PROVIDER_AVAILABLE, "; ".join(filter(None, lacks)))
        if mode.kind == "replay":
            from llmtui.gate.library.taping import question_of

            if not (ready := [each for each in ready if mode.tape.has(question_of(each, port, prompt))]):
                raise Refused(reasons.NOT_RECORDED)
        first, now = failures % len(ready), time.monotonic()
        return sorted(ready[first:] + ready[:first], key=lambda each: max(free_at.get(id(each), now), now))

    def _shortest_wait(self, free_at: dict[int, float]) -> float:
        if not free_at:
            return 0
        moments = (free_at.get(id(each), 0) for each in self._providers if not each.missing())
        return min(moments, default=0) - time.monotonic()

    def _pause(self, seconds: float, tree: ProcessTree) -> Steps[None]:
        from concurrent.futures import Future

        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and not self._checkpoint.switch.refusal(tree):
            yield Future(), min(left, POLL_SECONDS)

    def _attempt(self, call: Call, provider: Provider, port: Port[T], prompt: str) -> Steps[Outcome]:
        from llmtui.gate.library.attempt import Attempt, Outcome, judge, play

        outcome = Outcome(Ending(reasons.CLIENT_LEFT))
        attempt, mode = None, call.tree.mode
        if mode.kind in ("record", "replay"):
            from llmtui.gate.library.taping import entry_of, question_of, reply_in

            question = question_of(provider, port, prompt)
        try:
            if mode.fault:
                outcome = play(mode.fault, port)
                return outcome
            if mode.kind == "replay":
                entry = mode.tape.reply_to(question)
                outcome = judge(port, reply_in(entry)) if entry else Outcome(Ending(reasons.NOT_RECORDED))
                return outcome
            deadline = call.started + port.timeout
            attempt = Attempt(provider, port, prompt, self._checkpoint.receipt(call.facts["call"]))
            while outcome.ending.reason == reasons.CLIENT_LEFT:
                yield attempt.finished, min(POLL_SECONDS, deadline - time.monotonic())
                if attempt.finished.done():
                    outcome = attempt.finished.result()
                    break
                if reason := self._checkpoint.switch.refusal(call.tree):
                    outcome = Outcome(Ending(reason))
                elif time.monotonic() >= deadline:
                    outcome = Outcome(Ending(reasons.TIMEOUT, detail=f"{port.timeout:g} s"))
            # A whole reply is kept even if the port rejects it, so that a replay takes the same way.
            if mode.kind == "record" and outcome.reply:
                mode.tape.record(question, entry_of(outcome.reply))
            return outcome
        finally:
            if attempt:
                attempt.abort()
            self._checkpoint.settle(call, outcome.ending)


def _may_pass(ending: Ending) -> bool:
    # Under status 200, an error arose while the model was answering.
    return (
        ending.provider_is_down or ending.reason == reasons.INVALID_REPLY or ending.status in (200, 408, 429)
    )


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
