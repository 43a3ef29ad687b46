"""Sends one case to a hook, and returns the record of what happened."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

from llmtui.agents.protocol import Scene
from llmtui.agents.registry import event_named
from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.files import make_private_folder
from llmtui.gate.processes.session import LlmCall, Session
from llmtui.runs.calling.supervisor import Supervisor
from llmtui.runs.calling.targets import CommandTarget, Request, SettingsTarget, Target, variables_of
from llmtui.runs.planning.hook_command import is_builtin
from llmtui.runs.planning.plan import PlannedRun, working_folder
from llmtui.runs.records import CallRecord, Setup
from llmtui.store import Store


class Caller:
    """Makes the calls of one run, behind the gate. Safe to use from many threads."""

    def __init__(self, setup: Setup, target: Target, session: Session, transcript: str) -> None:
        self._setup = setup
        self._target = target
        self._session = session
        self._transcript = transcript
        self._event = event_named(setup.agent, setup.event)
        self._home = os.path.expanduser("~")
        # llmtui-hook reaches an LLM only through the gate, so if no call was seen, it made none.
        self._sees_all_calls = is_builtin(setup.command)
        self.blind_spot = None if self._sees_all_calls else session.blind_spot

    @property
    def caveat(self) -> str | None:
        return self._session.drill_caveat

    def call(self, case: Case, on_stderr: Callable[[bytes], None]) -> CallRecord:
        session_id = str(uuid.uuid4())
        call_id = f"toolu_{session_id.replace('-', '')[:24]}"
        cwd = working_folder(case, self._setup.folder)
        scene = Scene(self._setup.event, cwd, self._home, session_id, self._transcript, call_id)
        payload = self._event.payload(case, scene)
        payload_text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
        # Half of a surrogate pair becomes the JSON escape that it was read from.
        sent = f"{payload_text}\n".encode(errors="backslashreplace")
        request = Request(payload, sent, cwd, {"PWD": cwd, **self._session.environment(call_id)}, on_stderr)
        started = time.perf_counter()
        response = self._target.ask(request)
        duration_ms = round((time.perf_counter() - started) * 1000, 3)
        verdict, seen = response.verdict, self._session.calls(call_id)
        calls = seen or []
        # A hook with no opinion, or one that crashed, can only explain itself on stderr.
        explanation = response.output["stderr"].strip() if verdict.decision in ("none", "error") else ""
        return CallRecord(
            finished_at=clock.now(),
            duration_ms=duration_ms,
            decision=verdict.decision,
            reason=self._target.shortened(verdict.reason) or explanation,
            error=verdict.error,
            meant=verdict.meant,
            fails_closed=verdict.fails_closed or None,
            fired=response.fired,
            handlers=response.handlers,
            llm_calls=None if seen is None and not self._sees_all_calls else len(calls),
            llm_failures=sum(call["outcome"] != "ok" for call in calls) if calls else None,
            llm_faults=sum(call["outcome"] == "fault" for call in calls) if calls else None,
            llm_tokens=_tokens_of(calls),
            llm_detail=json.dumps(calls) if calls else None,
            payload=payload_text,
            stdin_unread=response.stdin_unread or None,
            **response.output,
        )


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
    setup, hook_set = planned.setup, planned.hook_set
    # Hooks may open the transcript, so it is a real file, as empty as at the start of a conversation.
    transcript = store.folders.cache / "transcript.jsonl"
    if not transcript.exists():
        make_private_folder(transcript.parent)
        transcript.touch(0o600)
    inherited = dict(os.environ)
    for handler in hook_set.handlers if hook_set else ():
        inherited |= variables_of(handler)
    session = Session(
        store,
        llm_off=setup.llm_off,
        upstreams=setup.upstreams,
        fault=setup.fault,
        run_id=run_id,
        inherited=inherited,
    )
    with session, Supervisor(cancelled) as supervisor:
        target = (
            SettingsTarget(planned, supervisor, hook_set) if hook_set else CommandTarget(planned, supervisor)
        )
        yield Caller(setup, target, session, str(transcript))
