"""Sends one case to a hook, and returns the record of what happened."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, cast

from llmtui.agents.protocol import Scene, Verdict
from llmtui.agents.registry import agent_named
from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.files import make_private_folder
from llmtui.gate import reasons
from llmtui.gate.cost import ledger
from llmtui.gate.events import ALL_CONNECTIONS
from llmtui.gate.processes.session import LlmCall, Session
from llmtui.gate.seal.refusals import NOT_REPLAYED, Refusal
from llmtui.runs.calling.further_usage import FurtherUsage
from llmtui.runs.calling.launcher import Call, Launcher
from llmtui.runs.calling.stages import Stages, open_stages
from llmtui.runs.calling.supervisor import Supervisor
from llmtui.runs.calling.targets import CommandTarget, Request, Response, Target
from llmtui.runs.calling.warm.sample import Sample, WarmDiffers, difference
from llmtui.runs.expectations import unmet_expectations
from llmtui.runs.planning.hook_command import is_builtin
from llmtui.runs.planning.plan import PlannedRun, working_folder
from llmtui.runs.records import CallRecord, EffectRecord
from llmtui.store import Store

if TYPE_CHECKING:
    from llmtui.gate.replay.tape import Take

# With fewer calls, nearly all would be checked cold in any case.
_FEWEST_WARM_CALLS = 8
_NO_EFFECT = cast(EffectRecord, dict.fromkeys(EffectRecord.__annotations__))


class Caller:
    """Makes the calls of one run, behind the gate. Safe to use from many threads."""

    def __init__(
        self, planned: PlannedRun, stages: Stages, launcher: Launcher, session: Session, transcript: str
    ) -> None:
        self._setup = setup = planned.setup
        self._masker = planned.masker
        self._redacted_name = cache(planned.masker.redact)
        self._stages = stages
        self._session = session
        self._launcher = launcher
        # The project's own tests hold llmtui-hook's warm answers to its cold ones.
        self._sample = Sample(is_thorough=not is_builtin(setup.command))
        self._saw_an_llm_call = False
        self._cases = planned.cases
        self.further_usage = FurtherUsage()
        # A run that goes on could not take back its earlier answers, were warm ones found to be wrong.
        wants_warm = is_builtin(setup.command) if setup.warm is None else setup.warm
        self._is_warm = wants_warm and not planned.resumes and setup.planned_calls >= _FEWEST_WARM_CALLS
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
    def notes(self) -> list[str]:
        """Sentences on the run as a whole. What stays cold is told only to a user who asked for warm."""
        notes = [self._session.drill_caveat, *(list(self._launcher.notes) if self._setup.warm else ())]
        if self._setup.record and not self._saw_an_llm_call:
            notes.append("Nothing was recorded. If a hook asks a model, name its provider with --upstream.")
        return list(map(self._masker.redact, filter(None, notes)))

    def call(self, case: Case, on_stderr: Callable[[bytes], None], repeat: int = 0) -> CallRecord:
        """Returns a case's answer. Raises WarmDiffers if a warm one is checked, and the cold one differs."""
        result = self._checked_call(case, on_stderr, repeat)
        if result["llm_usage"] and (
            self._launcher.supervisor.cancelled.is_set() or id(case) not in self._planned
        ):
            self.further_usage.add(result)
        return result

    @cached_property
    def _planned(self) -> set[int]:
        """The identities of the run's own cases. Any other is a control call, whose id may be the same."""
        return set(map(id, self._cases))

    def _checked_call(self, case: Case, on_stderr: Callable[[bytes], None], repeat: int) -> CallRecord:
        call = Call(on_stderr, may_be_warm=self._is_warm)
        result = self._call(case, repeat, call)
        # A check may cost a second model call only if the user asked for warm calls, and none is recorded.
        may_ask_again = self._setup.replay or (self._setup.warm and not self._setup.record)
        if not call.was_warm or (result["llm_calls"] and not may_ask_again):
            return result
        # An interpreter's first call has nothing loaded for it, so checking it says nothing of the next.
        if not (call.had_new_interpreter or self._sample.takes(case, result)):
            return result
        self.further_usage.add(result)
        cold = self._call(case, repeat, Call(lambda _: None, may_be_warm=False))
        if (what := difference(result, cold)) and not self._launcher.supervisor.cancelled.is_set():
            raise WarmDiffers(
                self._masker.redact(f"a warm and a cold call of {case.id} gave different {what}")
            )
        return cold

    def _call(self, case: Case, repeat: int, call: Call) -> CallRecord:
        folder, target = self._stages.of(case)
        scene = self._scene(case, folder, call.id)
        call_id = call.id
        take = partial(self._take, case, repeat, scene, folder)
        request = Request(
            case, scene, lambda: {"PWD": scene.cwd, **self._session.environment(call_id, take)}, call
        )
        started = time.perf_counter()
        response = target.ask(request)
        duration_ms = round((time.perf_counter() - started) * 1000, 3)
        refused, unix_sockets = self._session.connections(call_id)
        self._unix_sockets.update(unix_sockets)
        verdict, seen = response.verdict, self._session.calls(call_id)
        calls = seen or []
        self._saw_an_llm_call = self._saw_an_llm_call or bool(calls)
        if missed := _what_replay_missed(calls, refused) if self._session.mode.kind == "replay" else None:
            # The hook may have answered from its fallback, which says nothing of what its model would do.
            verdict = Verdict("error", verdict.reason, missed)
            response = response._replace(counts_as="error")
        # A hook with no opinion, or one that crashed, can only explain itself on stderr.
        explanation = response.output["stderr"].strip() if verdict.decision in ("none", "error") else ""
        checked = (verdict.decision, verdict.reason or explanation, response.rewritten_input)
        unmet = " ".join(unmet_expectations(case, scene, *checked)) if case.has_expectations else None
        return CallRecord(
            finished_at=clock.now(),
            duration_ms=duration_ms,
            warm=call.was_warm or None,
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
            llm_usage=json.dumps(ledger.as_data(ledger.ledger_of(calls))) if calls else None,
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

    def _scene(self, case: Case, project: str, call_id: str = "") -> Scene:
        setup, session_id = self._setup, str(uuid.uuid4())
        cwd = working_folder(case, project)
        mode = setup.starting_mode or "default"
        return Scene(setup.event, cwd, self._home, session_id, self._transcript, call_id, mode, clock.now())

    def _take(self, case: Case, repeat: int, scene: Scene, folder: str) -> "Take":
        """Returns what llmtui itself puts into a payload, which a recorded request must not depend on."""
        from llmtui.gate.replay.tape import Take, digest

        made_up = {
            "transcript": scene.transcript_path,
            "session": scene.session_id,
            "call": scene.call_id,
            "time": clock.iso(scene.moment),
            "milliseconds": str(scene.moment // 1000),
        }
        if case.fixture:
            made_up["fixture"] = folder
        paths = (("folder", self._setup.folder), ("home", scene.home))
        return Take(digest(case.id), repeat, tuple(made_up.items()), paths)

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


def _what_replay_missed(calls: list[LlmCall], refused: list[Refusal]) -> str | None:
    if any(call["reason"] == reasons.NOT_RECORDED for call in calls):
        return "The recording has no reply to a request of this call. Run again with --record."
    return NOT_REPLAYED if refused else None


def _failed(call: LlmCall) -> bool:
    return call["outcome"] not in ("ok", "replayed") and call["reason"] != reasons.REWORDED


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
        record=Path(setup.record) if setup.record else None,
        replay=Path(setup.replay) if setup.replay else None,
        run_id=run_id,
        inherited=inherited,
    )
    if wiring and any(handler.url for handler in wiring.handlers):
        session.leave_unsealed("an http hook's server is outside the seal")
    with (
        session,
        Supervisor(cancelled) as supervisor,
        Launcher(agent_named(setup.agent), session, supervisor) as launcher,
        open_stages(planned, partial(make_target, planned, launcher)) as stages,
    ):
        caller = Caller(planned, stages, launcher, session, str(transcript))
        try:
            yield caller
        finally:
            caller.further_usage.keep(store, run_id)
        if session.seals:
            session.log_program()
