"""Puts child processes behind the gate, and tells which LLM calls each one made."""

from __future__ import annotations

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict, TypeVar, cast

from llmtui.core import clock
from llmtui.core.errors import InputError, StoreError
from llmtui.core.kill_cleanup import cleanup_if_killed
from llmtui.gate import billing, events
from llmtui.gate.checkpoint import Checkpoint, Event, report_upwards
from llmtui.gate.faults import ANSWERS
from llmtui.gate.gateway.clients import Client
from llmtui.gate.gateway.listener import Listener
from llmtui.gate.gateway.wire_format import PROBE_PORTS
from llmtui.gate.process_tree import SWITCH_VARIABLE, ProcessTree
from llmtui.gate.processes.modes import Answering
from llmtui.gate.processes.redirection import Redirection
from llmtui.gate.seal.allowances import Allowances, Place, parse_place
from llmtui.gate.seal.attempts import Attempts, Owner
from llmtui.gate.seal.refusals import Refusal, refusals_of
from llmtui.gate.settings import load_settings, settings_path
from llmtui.gate.upstreams import base_urls, named_upstreams
from llmtui.store import Store

if TYPE_CHECKING:
    from llmtui.gate.replay.tape import Take
    from llmtui.gate.seal.sealing import FilterSeal, ProxySeal

Started = TypeVar("Started")


class LlmCall(TypedDict):
    """One LLM call of a child process. Each retry is a call."""

    provider: str | None
    model: str | None
    port: str
    outcome: str
    """ok, error, timeout, suppressed, cut (by the switch), abandoned (by the child), fault or replayed."""
    reason: str | None
    """A code of `gate.reasons`, or for a fault its kind."""
    status: int | None
    input_tokens: int | None
    output_tokens: int | None
    duration_ms: float | None
    time: int
    # `gate.billing` explains the rest.
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    cache_write_1h_tokens: int | None
    reasoning_tokens: int | None
    web_searches: int | None
    billing: str | None
    reply_model: str | None
    server: str | None
    self_hosted: bool | None
    service_tier: str | None


class Connections(NamedTuple):
    """What a sealed child did beside its calls through the gate."""

    refused: list[Refusal]
    unix_sockets: list[str]  # those of other programs that it used


class _Child:
    def __init__(self, log_refusal: Callable[[Place], Event]) -> None:
        self.token = os.urandom(16).hex()
        self.latest: dict[str, Event] = {}  # the last event of each call
        self.refused: Counter[str] = Counter()
        self.attempts = Attempts(lambda place: self.hear(log_refusal(place)))
        self.was_started = False

    def hear(self, event: Event) -> None:
        if event["event"] == events.CONNECTION_REFUSED:
            self.refused[event["host"]] += 1
        # If both doors saw a call, the library's events win, in whichever order they arrive.
        elif event["door"] == "library" or self.latest.get(event["call"], event)["door"] != "library":
            self.latest[event["call"]] = event


class Session:
    """A context manager, safe to use from many threads. The gateway starts when a child first connects.

    `upstreams` are the texts of `--upstream`. With the switch off, `expect_no_calls`, `fault` or `replay`,
    every provider is redirected, keys are replaced by placeholders, and neither door sends anything. Each
    child that is started with `start` is then sealed, and `allow` holds the texts of `--allow`.
    """

    def __init__(
        self,
        store: Store,
        *,
        llm_off: bool = False,
        upstreams: Iterable[str] = (),
        allow: Iterable[str] = (),
        fault: str | None = None,
        record: Path | None = None,
        replay: Path | None = None,
        expect_no_calls: bool = False,
        run_id: str | None = None,
        inherited: Mapping[str, str] | None = None,
    ) -> None:
        inherited = os.environ if inherited is None else inherited
        self.store = store
        self._checkpoint = Checkpoint(store, store.folders, settings := load_settings(store.folders))
        outer, is_off = ProcessTree.inherited(inherited), llm_off or expect_no_calls
        self.answering = Answering(fault, record, replay, outer.mode, is_off=is_off)
        self._new_scope = os.urandom(8).hex() if is_off else None
        self._tree = outer._replace(
            off_scope=self._new_scope or outer.off_scope,
            mode=self.answering.mode,
            run=run_id or outer.run,
        )
        self.mode = self._tree.mode
        self.fault = self.mode.fault
        self.expects_no_calls = expect_no_calls
        self.seals = not self.mode.is_live or bool(self._checkpoint.switch.refusal(self._tree))
        if record and self.seals:
            raise InputError("There is nothing to record, since LLM calls are off. See: llmtui llm status")
        self.obstacle: str | None = None  # why the filter cannot be used, where it is wanted
        flagged = named_upstreams(upstreams, {}, {})  # a mistake in a flag is an error in any case
        self.allowances = Allowances(
            {"--allow": allow, f"{settings_path(store.folders)}, allow": settings.allow},
            inherited,
            (*settings.upstreams.values(), *(endpoint.origin for endpoint in flagged.values())),
        )
        if self.seals:
            from llmtui.gate.seal.sealing import obstacle

            self.obstacle = obstacle()
            self._redirection = Redirection.relay_nothing(inherited)
            if not self.obstacle:
                self._tree = self._tree._replace(coverage=events.ALL_CONNECTIONS)
        else:
            named = named_upstreams(upstreams, inherited, settings.upstreams)
            self._redirection = Redirection.to(named, inherited)
        self.blind_spot = self._redirection.blind_spot  # a sentence about the calls that cannot be seen
        self.drill_caveat: str | None = None  # set if a `timeout` drill gave up before its client did
        self._common = {
            **self._redirection.variables,
            **store.folders.variables(),
            **({SWITCH_VARIABLE: "off"} if llm_off else {}),
        }
        self._children: dict[str, _Child] = {}
        self._inherited = inherited
        self._listener: Listener | None = None
        self._seal: FilterSeal | ProxySeal | None = None
        self.unsealed = self.obstacle  # why some connection of a child could go unseen
        self._cleanup = ExitStack()

    @property
    def coverage(self) -> str:
        """`all_connections` if every child so far ran under the filter."""
        return events.ALL_CONNECTIONS if self.seals and not self.unsealed else events.GATE_ONLY

    @property
    def mechanism(self) -> str:
        return "base_urls" if not self.seals else "proxy_variables" if self.obstacle else "seccomp"

    @property
    def sees_calls(self) -> bool:
        """True if any provider is redirected to the gateway. Calls through the library are always seen."""
        return bool(self._redirection.providers)

    @property
    def was_contacted(self) -> bool:
        """True if anything has connected to the gateway, even with a request that it did not recognise."""
        return bool(self._listener and self._listener.was_contacted)

    def __enter__(self) -> Session:
        with ExitStack() as cleanup:
            folder = tempfile.TemporaryDirectory(prefix="llmtui-calls-", ignore_cleanup_errors=True)
            self._reports = cleanup.enter_context(folder)
            cleanup.enter_context(cleanup_if_killed('read -r _; rm -rf "$1"', self._reports))
            cleanup.enter_context(self.answering.kept_in(self._reports, self.store.masker))
            if self.sees_calls:
                listener = Listener(self._checkpoint, self._redirection.upstreams)
                self._listener = cleanup.enter_context(listener)
            if self.seals and self._listener:
                from llmtui.gate.seal.sealing import FilterSeal, ProxySeal

                self._seal = (
                    ProxySeal(self.allowances, self._inherited)
                    if self.obstacle
                    else FilterSeal(self.allowances, self._inherited, self._listener.tcp_port)
                )
                cleanup.callback(self._seal.close)
            self._cleanup = cleanup.pop_all()
        if self._new_scope:
            change = {"time": clock.now(), "event": events.SWITCH, "change": "off", "scope": self._new_scope}
            with suppress(StoreError):  # calls stay off even if this cannot be logged
                events.event_stream(self.store).journal().append({**change, "run": self._tree.run})
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def environment(self, caller: str, take: Callable[[], Take] | None = None) -> dict[str, str]:
        """Returns the variables to add to the environment of the child named `caller`."""
        child = self._child(caller)
        token = child.token
        own = self._tree._replace(mode=self.answering.mode_of(token, take))
        tree = own._replace(reports=(*self._tree.reports, self._report_file(token)))
        variables = {**self._common, **tree.variables()}
        if self._listener:
            self._listener.clients.setdefault(token, Client(own, child.hear))
            variables.update(base_urls(self._listener.tcp_port, token, self._redirection.providers))
        return {**variables, **self._seal.variables(child.attempts)} if self._seal else variables

    def start(self, caller: str, spawn: Callable[[], Started]) -> AbstractContextManager[Started]:
        """Yields the result of `spawn`, which starts a process of `caller`. It may run on another thread."""
        self.assign(owner := Owner(), caller)
        return self.start_for(owner, spawn)

    def start_for(self, owner: Owner, spawn: Callable[[], Started]) -> AbstractContextManager[Started]:
        """Like `start`, for a process that serves one caller after another."""
        return self._seal.start(owner, spawn) if self._seal else nullcontext(spawn())

    def assign(self, owner: Owner, caller: str) -> None:
        """From now on, what the processes of `owner` try to reach counts for `caller`."""
        child = self._child(caller)
        child.was_started, owner.attempts = True, child.attempts

    def connections(self, caller: str) -> Connections:
        """Returns what a child that has ended tried to reach. Ask before `calls`."""
        child = self._children.get(caller)
        if not (child and self._seal):
            return Connections([], [])
        self._seal.settle(child.attempts)
        if not child.was_started:
            self.leave_unsealed("a process was started outside the seal")
        # An llmtui inside the child can have no filter of its own, and reports what its proxy refused.
        for event in _reports_in(self._report_file(child.token)):
            if event["event"] == events.CONNECTION_REFUSED:
                child.hear(event)
        mask, counts = self.store.masker.mask, Counter[Place]()
        for text, count in list(child.refused.items()):
            place = parse_place(text) or Place(text)
            counts[place._replace(host=mask(place.host))] += count
        return Connections(refusals_of(counts), sorted(map(mask, child.attempts.helpers.copy())))

    def leave_unsealed(self, why: str) -> None:
        """Take note that some of the children's work is done outside the seal."""
        self.unsealed = self.unsealed or why

    def log_program(self, **facts: object) -> None:
        """Log how much of the children's traffic is seen."""
        self._checkpoint.note(self._tree, events.PROGRAM, coverage=self.coverage, **facts)

    def calls(self, caller: str) -> list[LlmCall] | None:
        """Returns the calls of a child that has ended, or None if it made none and none could be seen.

        Ask once: this ends the child's calls in flight and forgets the child.
        The faults `junk` and `truncated` do not spoil probes, so under them probes are left out.
        """
        seen = []
        if child := self._children.pop(caller, None):
            if self._listener:
                self._listener.dismiss(child.token)
            for event in _reports_in(path := self._report_file(child.token)):
                child.hear(event)
            with suppress(FileNotFoundError):
                os.unlink(path)
            seen = sorted(child.latest.values(), key=lambda event: event["time"])
        if self.fault in ANSWERS and not self.expects_no_calls:
            seen = [event for event in seen if event["port"] not in PROBE_PORTS]
        if self.fault == "timeout" and any(map(_was_answered_by_the_gateway, seen)):
            self.drill_caveat = (
                "The program outwaited gateway_timeout_seconds and got a 504, "
                "so its own timeout was not tested."
            )
        return list(map(self._describe, seen)) if seen or self.sees_calls else None

    def _child(self, caller: str) -> _Child:
        return self._children.get(caller) or self._children.setdefault(caller, _Child(self._log_refusal))

    def _log_refusal(self, place: Place) -> Event:
        tree = self._tree
        event = self._checkpoint.note(
            tree, events.CONNECTION_REFUSED, host=str(place), coverage=tree.coverage
        )
        report_upwards(tree, event)
        return event

    def _report_file(self, token: str) -> str:
        return f"{self._reports}/{token}"

    def _describe(self, event: Event) -> LlmCall:
        call = {key: event.get(key) for key in LlmCall.__annotations__}
        if event["event"] == events.SUPPRESSED:
            call["outcome"] = "suppressed"
        elif event["event"] == events.PROVIDER_ATTEMPT:
            call["outcome"] = "abandoned"
            call["billing"] = None if self.mode.is_live else billing.FREE
        mask = self.store.masker.mask
        return cast(
            LlmCall, {key: mask(value) if isinstance(value, str) else value for key, value in call.items()}
        )


def _was_answered_by_the_gateway(event: Event) -> bool:
    return event["door"] == "gateway" and event.get("status") is not None


def _reports_in(path: str) -> Iterator[Event]:
    with suppress(FileNotFoundError), open(path, "rb") as lines:
        for line in lines:
            with suppress(ValueError):  # the child was killed in mid-line
                yield json.loads(line)
