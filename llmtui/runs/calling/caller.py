"""One hook call: from a case to the record of what happened."""

import json
import os
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING, Any

from llmtui.agents.protocol import HookOutput, Scene, Verdict
from llmtui.agents.registry import agent_named
from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.core.files import make_private_folder
from llmtui.core.folders import Folders
from llmtui.core.text import one_line
from llmtui.gate.processes.session import Session
from llmtui.runs.calling.process import Exchange, ask_process
from llmtui.runs.calling.supervisor import Supervisor
from llmtui.runs.planning.hook_command import is_builtin, runnable, start_fix
from llmtui.runs.planning.plan import PlannedRun, working_folder
from llmtui.store import Store

if TYPE_CHECKING:
    from llmtui.agents.claude_settings.hook_set import Handler, HookSet

MAX_KEPT_CHARACTERS = 16_000
MODEL_VARIABLE = "LLMTUI_MODEL"

OnStderr = Callable[[bytes], None]


class Caller:
    """Calls the hook of one run. Safe to use from many threads."""

    def __init__(
        self, planned: PlannedRun, session: Session, supervisor: Supervisor, transcript: str
    ) -> None:
        self._setup = setup = planned.setup
        self._hook_set = planned.hook_set
        self._mask = planned.masker.mask
        self._session = session
        self._supervisor = supervisor
        self._transcript = transcript
        self._agent = agent_named(setup.agent)
        self._home = os.path.expanduser("~")
        self._environment = self._agent.environment(os.environ, setup.folder)
        if setup.model:
            self._environment[MODEL_VARIABLE] = setup.model
        self._command = runnable(setup.command, setup.folder, setup.folder)
        self._has_started = False
        # llmtui-hook has no way to an LLM but the gate, so there "none seen" means none.
        self.blind_spot = None if is_builtin(setup.command) else session.blind_spot
        self._no_calls: list[dict[str, Any]] | None = [] if is_builtin(setup.command) else None

    @property
    def caveat(self) -> str | None:
        return self._session.drill_caveat

    def call(self, case: Case, on_stderr: OnStderr) -> dict[str, Any]:
        """A record for the results table, without the case's number."""
        session_id = str(uuid.uuid4())
        call_id = f"toolu_{session_id.replace('-', '')[:24]}"
        cwd = working_folder(case, self._setup.folder)
        scene = Scene(self._setup.event, cwd, self._home, session_id, self._transcript, call_id)
        payload = self._agent.payload(case, scene)
        payload_text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
        # Half of a surrogate pair becomes the JSON escape that it was read from.
        sent = f"{payload_text}\n".encode(errors="backslashreplace")
        # Laid over all else, so that no settings file can lead a hook around the gate.
        ours = {"PWD": cwd, **self._session.environment(call_id)}
        started = time.perf_counter()
        extra: dict[str, str] = {}
        if self._hook_set is None:
            verdict, exchange = self._ask_command(sent, cwd, self._environment | ours, on_stderr)
        else:
            verdict, exchange, extra = self._ask_handlers(self._hook_set, payload, sent, ours, on_stderr)
        duration_ms = round((time.perf_counter() - started) * 1000, 3)
        answer, llm_calls = exchange.answer, self._session.calls(call_id)
        # A hook with no opinion, or one that crashed, can only explain itself on stderr.
        explanation = answer.stderr.strip() if verdict.decision in ("none", "error") else ""
        return {
            "finished_at": clock.now(),
            "duration_ms": duration_ms,
            "decision": verdict.decision,
            "reason": self._kept(verdict.reason or explanation),
            "error": verdict.error,
            "meant": verdict.meant,
            "fails_closed": verdict.fails_closed or None,
            "payload": payload_text,
            "stdin_unread": exchange.stdin_unread or None,
            **self._raw(answer),
            **extra,
            **_llm_columns(self._no_calls if llm_calls is None else llm_calls),
        }

    def _ask_command(
        self, sent: bytes, cwd: str, env: Mapping[str, str], on_stderr: OnStderr
    ) -> tuple[Verdict, Exchange]:
        setup, shell = self._setup, self._agent.shell
        command = self._command if cwd == setup.folder else runnable(setup.command, setup.folder, cwd)
        exchange = ask_process(
            (*shell, command),
            sent,
            cwd=cwd,
            env=env,
            timeout=setup.timeout,
            supervisor=self._supervisor,
            on_stderr=on_stderr,
        )
        answer = exchange.answer
        if not self._has_started and (fix := start_fix(answer, shell[0])):
            raise InputError(f"The hook cannot start: {one_line(self._mask(answer.stderr))}. {fix}")
        self._has_started = True
        return self._agent.read(self._masked(answer), setup.event), exchange

    def _ask_handlers(
        self,
        hook_set: "HookSet",
        payload: dict[str, Any],
        sent: bytes,
        ours: Mapping[str, str],
        on_stderr: OnStderr,
    ) -> tuple[Verdict, Exchange, dict[str, str]]:
        def ask(handler: "Handler") -> HookOutput | None:
            if not handler.testable:
                return None
            timeout = min(handler.timeout, self._setup.timeout)
            if handler.url:
                from llmtui.runs.calling.http_hook import ask_server

                return ask_server(
                    handler.url, handler.headers, sent, timeout=timeout, supervisor=self._supervisor
                )
            return ask_process(
                handler.argv,
                sent,
                cwd=payload["cwd"],
                env={**self._environment, **_variables_of(handler), **ours},
                timeout=timeout,
                supervisor=self._supervisor,
                on_stderr=on_stderr,
            ).answer

        firing = hook_set.firing(payload)
        with ThreadPoolExecutor(len(firing) or 1) as pool:
            answers = [answer and self._masked(answer) for answer in pool.map(ask, firing)]
        fired = list(zip(firing, answers, strict=True))
        details = [
            {"name": handler.name, "decision": hook_set.verdict([(handler, answer)]).decision}
            | (self._raw(answer) if answer else {})
            for handler, answer in fired
        ]
        columns = {
            "fired": json.dumps([handler.name for handler in firing]),
            "handlers": json.dumps(details),
        }
        stderr = "".join(answer.stderr for answer in answers if answer)
        return hook_set.verdict(fired), Exchange(HookOutput(stderr=stderr, exit_code=None)), columns

    def _masked(self, answer: HookOutput) -> HookOutput:
        # Before anything quotes or shortens it: half a secret is no longer recognised.
        return answer._replace(stdout=self._mask(answer.stdout), stderr=self._mask(answer.stderr))

    def _raw(self, answer: HookOutput) -> dict[str, Any]:
        return {
            "stdout": self._kept(answer.stdout),
            "stderr": self._kept(answer.stderr),
            "exit_code": answer.exit_code,
        }

    def _kept(self, text: str) -> str:
        if len(text) <= MAX_KEPT_CHARACTERS:
            return text
        text, half = self._mask(text), MAX_KEPT_CHARACTERS // 2
        return f"{text[:half]}\n[… the middle of {len(text):,} characters is not kept …]\n{text[-half:]}"


def _variables_of(handler: "Handler") -> dict[str, str]:
    """Without llmtui's own, through which a project's file could reach another switch."""
    return {name: value for name, value in handler.env.items() if not name.startswith("LLMTUI_")}


def _llm_columns(calls: list[dict[str, Any]] | None) -> dict[str, Any]:
    if not calls:
        return {} if calls is None else {"llm_calls": 0}
    tokens = [
        count
        for call in calls
        for count in (call["input_tokens"], call["output_tokens"])
        if count is not None
    ]
    return {
        "llm_calls": len(calls),
        "llm_failures": sum(call["outcome"] != "ok" for call in calls),
        "llm_faults": sum(call["outcome"] == "fault" for call in calls),
        "llm_tokens": sum(tokens) if tokens else None,
        "llm_detail": json.dumps(calls),
    }


@contextmanager
def open_caller(
    planned: PlannedRun, store: Store, folders: Folders, cancelled: Event, run_id: str | None = None
) -> Iterator[Caller]:
    """A caller with the gate in front of its hook, and a supervisor over its processes."""
    setup = planned.setup
    # Hooks may open the transcript, so it is a real file, as empty as at the start of a conversation.
    transcript = folders.cache / "transcript.jsonl"
    if not transcript.exists():
        make_private_folder(folders.cache)
        transcript.touch(0o600)
    inherited = dict(os.environ)
    for handler in planned.hook_set.handlers if planned.hook_set else ():
        inherited |= _variables_of(handler)
    gate = Session(
        store,
        folders,
        llm_off=setup.llm_off,
        upstreams=setup.upstreams,
        fault=setup.fault,
        run_id=run_id,
        inherited=inherited,
    )
    with gate as session, Supervisor(cancelled) as supervisor:
        yield Caller(planned, session, supervisor, str(transcript))
