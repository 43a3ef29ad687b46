"""The one place where the switch and the limits are enforced.

Both doors, the library and the gateway, call `admit` before they send anything and `settle` afterwards.
"""

import json
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from typing import Any, NamedTuple

from llmtui.core import clock
from llmtui.core.errors import StoreError, describe
from llmtui.core.files import write_atomic
from llmtui.core.folders import Folders
from llmtui.gate import billing, events, reasons
from llmtui.gate.limits import Limits, breaker_name
from llmtui.gate.ports import Provider
from llmtui.gate.process_tree import ProcessTree
from llmtui.gate.settings import GateSettings
from llmtui.gate.switch import Switch
from llmtui.gate.upkeep import start_upkeep
from llmtui.store import Journal, Store

Event = dict[str, Any]

KEY_BYTES = 32
_OUTCOMES: dict[str | None, str] = {
    None: "ok",
    reasons.TIMEOUT: "timeout",
    reasons.CLIENT_LEFT: "abandoned",
    **dict.fromkeys(reasons.SWITCHED_OFF, "cut"),
}


class Refused(Exception):
    def __init__(self, reason: str, detail: str = "", retry_after: float | None = None) -> None:
        self.reason = reason
        self.detail = detail
        self.retry_after = retry_after  # the seconds until a limit lifts


class Ending(NamedTuple):
    """How an attempt ended. No `reason` means that it went well."""

    reason: str | None = None
    status: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    detail: str = ""
    for_pricing: Mapping[str, Any] = {}  # further columns of the event, which `billing.py` names

    @property
    def provider_is_down(self) -> bool:
        if self.reason == reasons.PROVIDER_ERROR:
            return self.status is None or self.status >= 500
        return self.reason in (reasons.TIMEOUT, reasons.PROVIDER_UNREACHABLE)


class Call:
    """One attempt or refusal, on its way through the gate."""

    def __init__(
        self, door: str, port: str, tree: ProcessTree, listener: Callable[[Event], None] | None = None
    ):
        self.tree = tree
        self.listener = listener
        self.facts: Event = {"call": os.urandom(8).hex(), "door": door, "port": port, "process": tree.lineage}
        if tree.off_scope or tree.run:
            self.facts.update(scope=tree.off_scope, run=tree.run)
        if tree.coverage:
            self.facts["coverage"] = tree.coverage
        self.counted_elsewhere = False  # True if another door has already counted this call
        self.admitted = False
        self.breaker: str | None = None
        self.started = 0.0

    def event(self, kind: str, **more: object) -> Event:
        return {"time": clock.now(), "event": kind, **self.facts, **more}

    def report(self, event: Event) -> None:
        """Report the event to each `exec` or `run` that this call was made under."""
        if self.listener:
            self.listener(event)
        report_upwards(self.tree, event)


def report_upwards(tree: ProcessTree, event: Event) -> None:
    for path in tree.reports:
        # The folder is gone once that command has ended, and a child may outlive it.
        with suppress(OSError), open(path, "ab", buffering=0) as file:
            file.write(f"{json.dumps(event)}\n".encode())


class Checkpoint:
    """Admits or refuses calls, and logs them. Its state is all on disk, so threads can share it."""

    def __init__(self, store: Store, folders: Folders, settings: GateSettings) -> None:
        self.settings = settings
        self.switch = Switch(folders)
        self._limits = Limits(folders, settings)
        self._journal = events.event_stream(store).journal()
        self._drill_journal = events.event_stream(store, drill=True).journal()
        self._journal.when_full = self._drill_journal.when_full = partial(start_upkeep, store.folders)
        self._key_path = folders.data / "audit.key"
        self._key: bytes | None = None

    def admit(
        self,
        call: Call,
        content: bytes,
        choose: Callable[[], Sequence[Provider]],
        *,
        falls_back: bool = False,
    ) -> Provider:
        """Record an attempt and return the provider to use, or record why not and raise Refused.

        `choose` lists the providers that are ready, or raises Refused. It is not called if the switch is off.
        """
        try:
            with suppress(StoreError):  # without a store, the call is refused below in any case
                call.facts["input_hash"] = self._digest(content, b"input")
            if call.tree.mode.is_live:
                self._check_switch(call)
            chosen = self._begin(call, choose())
        except Refused as refusal:
            suppressed = call.event(events.SUPPRESSED, reason=refusal.reason)
            fallback = [{**suppressed, "event": events.FALLBACK_ONLY}] if falls_back else []
            self._record_if_possible(call, suppressed, *fallback)
            raise
        call.admitted = True
        return chosen

    def settle(self, call: Call, ending: Ending) -> None:
        """Record how an admitted call ended."""
        fault, outcome = call.tree.mode.fault, _OUTCOMES.get(ending.reason, "error")
        if call.tree.mode.kind == "replay" and outcome == "ok":
            outcome = "replayed"
        execution = call.event(
            events.EXECUTION,
            outcome="fault" if fault else outcome,
            reason=fault or ending.reason,
            status=ending.status,
            input_tokens=ending.input_tokens,
            output_tokens=ending.output_tokens,
            duration_ms=round((time.monotonic() - call.started) * 1000, 3),
        )
        execution.update(ending.for_pricing)
        if not call.tree.mode.is_live:
            execution["billing"] = billing.FREE
        elif "billing" not in execution:
            execution["billing"] = billing.billing_of(execution)
        out_of_time = execution["outcome"] == "timeout"
        suppressed = [call.event(events.SUPPRESSED, reason=ending.reason)] if out_of_time else []
        self._record_if_possible(call, execution, *suppressed)
        if call.breaker and execution["outcome"] not in ("cut", "abandoned"):
            with suppress(OSError, StoreError), self._journal:
                self._limits.note(call.breaker, failed=ending.provider_is_down)

    def note(self, tree: ProcessTree, kind: str, **facts: object) -> Event:
        """Log an event that belongs to no call, if the log can be written, and return it."""
        event = {"time": clock.now(), "event": kind, "scope": tree.off_scope, "run": tree.run, **facts}
        with suppress(StoreError):
            self._journal_for(tree).append(event)
        return event

    def receipt(self, call_id: str) -> str:
        """Returns a signed token that tells this installation's gateway that the call is already logged."""
        with suppress(StoreError):
            return f"{call_id}.{self._digest(ascii(call_id).encode(), b'receipt')}"
        return ""

    def _journal_for(self, tree: ProcessTree) -> Journal:
        return self._journal if tree.mode.is_live else self._drill_journal

    def _check_switch(self, call: Call) -> None:
        if reason := self.switch.refusal(call.tree):
            raise Refused(reason)

    def _begin(self, call: Call, ready: Sequence[Provider]) -> Provider:
        chosen = ready[0]
        call.facts.update(provider=chosen.name, model=chosen.model)
        call.started = time.monotonic()
        if not call.tree.mode.is_live or call.counted_elsewhere:
            self._record_if_possible(call, call.event(events.PROVIDER_ATTEMPT))
            return chosen
        breakers = [(breaker_name(each.address(), each.model), each) for each in ready]
        try:
            # The log's lock is shared by all processes, so the switch cannot be turned on or logged as off
            # between this check and the record.
            with self._journal:
                self._check_switch(call)
                closed = (pair for pair in breakers if not self._limits.is_open(pair[0]))
                call.breaker, chosen = next(closed, (None, chosen))
                if call.breaker is None:
                    wait = min(self._limits.seconds_until_closed(name) for name, _ in breakers)
                    raise Refused(reasons.BREAKER_OPEN, retry_after=wait)
                if not self._limits.take_turn(call.breaker):
                    raise Refused(reasons.RATE_LIMITED, retry_after=self._limits.seconds_until_a_turn())
                call.facts.update(provider=chosen.name, model=chosen.model)
                self._journal.append(attempt := call.event(events.PROVIDER_ATTEMPT))
        except (StoreError, OSError) as error:
            raise Refused(reasons.STORE_UNAVAILABLE, describe(error)) from None
        call.report(attempt)
        return chosen

    def _record_if_possible(self, call: Call, event: Event, *companions: Event) -> None:
        if not call.counted_elsewhere:
            with suppress(StoreError):
                self._journal_for(call.tree).append(event, *companions)
        call.report(event)

    def _digest(self, content: bytes, purpose: bytes) -> str:
        if self._key is None:
            try:
                with self._journal:
                    if not self._key_path.exists() or self._key_path.stat().st_size != KEY_BYTES:
                        write_atomic(self._key_path, os.urandom(KEY_BYTES), private=True)
                    self._key = self._key_path.read_bytes()
            except OSError as error:
                raise StoreError(describe(error)) from error
        return blake2b(content, key=self._key, person=purpose, digest_size=16).hexdigest()
