"""Sends one case to a hook, and returns the record of what happened."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from threading import Event
from typing import cast

from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.files import make_private_folder
from llmtui.gate import reasons
from llmtui.gate.events import ALL_CONNECTIONS
from llmtui.gate.processes.session import LlmCall, Session
from llmtui.runs.calling.expectations import unmet_expectations
from llmtui.runs.calling.stages import Stages, open_stages
from llmtui.runs.calling.supervisor import Supervisor
from llmtui.runs.calling.targets import CommandTarget, Request, Response, Target
from llmtui.runs.planning.hook_command import is_builtin
from llmtui.runs.planning.plan import PlannedRun, working_folder
from llmtui.runs.records import CallRecord, EffectRecord
from llmtui.store import Store

_NO_EFFECT = cast(EffectRecord, dict.fromkeys(EffectRecord.__annotations__))


class Caller:
    """Makes the calls of one run, behind the gate. Safe to use from many threads."""

    def __init__(self, planned: PlannedRun, stages: Stages, session: Session, transcript: str) -> None:
        self._setup = setup = planned.setup
        self._masker = planned.masker
        self._redacted_name = cache(planned.masker.redact)
        self._stages = stages
        self._session = session
        self._transcript = transcript
        self._unix_sockets = set(setup.unix_sockets)
        self._home = os.path.expanduser("~")
        # llmtui-hook reaches an LLM only through the gate, so if no call was seen, it made none.
        self._sees_all_calls = is_builtin(setup.command)
        self.blind_spot = None if self._sees_all_calls else session.blind_spot

    @property
    def seal(self) -> dict[str, str | None]:
        """Returns what a run's set-up keeps of the seal so far, if one was asked for."""
        session = self._session
        allowed = json.dumps(list(map(str, session.allowances.given)))
        used = json.dumps(sorted(self._unix_sockets))
        return (
            {"allowed": allowed, "unix_sockets": used, "unsealed": session.unsealed} if session.seals else {}
        )

    @property
    def caveat(self) -> str | None:
        return self._session.drill_caveat

    def call(self, case: Case, on_stderr: Callable[[bytes], None]) -> CallRecord:
        folder, target = self._stages.of(case)
        scene = self._scene(case, folder)
        call_id = scene.call_id
        request = Request(
            case,
            scene,
            lambda: {"PWD": scene.cwd, **self._session.environment(call_id)},
            on_stderr,
            partial(self._session.start, call_id),
        )
        started = time.perf_counter()
        response = target.ask(request)
        duration_ms = round((time.perf_counter() - started) * 1000, 3)
        refused, unix_sockets = self._session.connections(call_id)
        self._unix_sockets.update(unix_sockets)
        verdict, seen = response.verdict, self._session.calls(call_id)
        calls = seen or []
        # A hook with no opinion, or one that crashed, can only explain itself on stderr.
        explanation = response.output["stderr"].strip() if verdict.decision in ("none", "error") else ""
        checked = (verdict.decision, verdict.reason or explanation, response.rewritten_input)
        unmet = " ".join(unmet_expectations(case, scene, *checked)) if case.has_expectations else None
        return CallRecord(
            finished_at=clock.now(),
            duration_ms=duration_ms,
            decision=verdict.decision,
            counts_as=response.counts_as,
            reason=target.shortened(verdict.reason) or explanation,
            error=verdict.error,
            meant=verdict.meant,
            fails_closed=verdict.fails_closed or None,
            as_expected=None if unmet is None else not unmet,
            unmet=self._masker.redact(unmet) if unmet else None,
            fired=response.fired,
            handlers=response.handlers,
            llm_calls=None if seen is None and not self._sees_all_calls else len(calls),
            llm_failures=sum(map(_failed, calls)) if calls else None,
            llm_faults=sum(call["outcome"] == "fault" for call in calls) if calls else None,
            llm_tokens=_tokens_of(calls),
            llm_detail=json.dumps(calls) if calls else None,
            sealed=self._session.coverage == ALL_CONNECTIONS if self._session.seals else None,
            refused=json.dumps(refused) if refused else None,
            payload=response.payload,
            stdin_unread=response.stdin_unread or None,
            **response.output,
            **self._effect_of(response, folder if case.fixture else None),
        )

    def unmatched_rules(self, earlier: Iterable[Case]) -> tuple[str, ...]:
        """Returns the permission rules that matched no call. `earlier` were answered before a resume."""
        return self._stages.unmatched_rules(earlier, self._scene)

    def _scene(self, case: Case, project: str) -> Scene:
        setup, session_id = self._setup, str(uuid.uuid4())
        call_id, cwd = f"toolu_{session_id.replace('-', '')[:24]}", working_folder(case, project)
        mode = setup.starting_mode or "default"
        return Scene(setup.event, cwd, self._home, session_id, self._transcript, call_id, mode)

    def _effect_of(self, response: Response, fixture: str | None) -> EffectRecord:
        fate, new = response.fate, response.rewritten_input
        rewritten = None if new is None else self._masker.redact_json(json.dumps(new))
        if rewritten and fixture:  # its folder has another name in each run, which would look like a change
            rewritten = rewritten.replace(json.dumps(fixture)[1:-1], "<fixture>")
        if fate is None:
            return _NO_EFFECT | {"rewritten_input": rewritten}
        return EffectRecord(
            effect=fate.effect,
            unsure=fate.unsure,
            because_kind=fate.because.kind,
            because_name=self._redacted_name(fate.because.name),
            because_file=fate.because.file,
            rewritten_input=rewritten,
        )


def _failed(call: LlmCall) -> bool:
    return call["outcome"] != "ok" and call["reason"] != reasons.REWORDED


def _tokens_of(calls: list[LlmCall]) -> int | None:
    counts = [
        count
        for call in calls
        for count in (call["input_tokens"], call["output_tokens"])
        if count is not None
    ]
    return sum(counts) if counts else None


@contextmanager
def open_caller(
    planned: PlannedRun, store: Store, cancelled: Event, run_id: str | None = None
) -> Iterator[Caller]:
    """Yields a caller with the gate in front of its hooks, and a supervisor over their processes."""
    setup, wiring = planned.setup, planned.wiring
    # Hooks may open the transcript, so it is a real file, as empty as at the start of a conversation.
    transcript = store.folders.cache / "transcript.jsonl"
    if not transcript.exists():
        make_private_folder(transcript.parent)
        transcript.touch(0o600)
    inherited = dict(os.environ)
    make_target: Callable[..., Target] = CommandTarget
    if wiring:
        from llmtui.runs.calling.settings_target import SettingsTarget, variables_of

        make_target = partial(SettingsTarget, wiring)
        for handler in wiring.handlers:
            inherited |= variables_of(handler)
    session = Session(
        store,
        llm_off=setup.llm_off,
        upstreams=setup.upstreams,
        allow=setup.allow,
        fault=setup.fault,
        run_id=run_id,
        inherited=inherited,
    )
    if wiring and any(handler.url for handler in wiring.handlers):
        session.leave_unsealed("an http hook's server is outside the seal")
    with (
        session,
        Supervisor(cancelled) as supervisor,
        open_stages(planned, partial(make_target, planned, supervisor)) as stages,
    ):
        yield Caller(planned, stages, session, str(transcript))
        if session.seals:
            session.log_program()
