"""The targets that a call is sent to: one hook command, or the hooks of a settings file."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

from llmtui.agents.protocol import HookOutput, Verdict
from llmtui.agents.registry import agent_named
from llmtui.core.errors import InputError
from llmtui.core.text import one_line
from llmtui.runs.calling.process import Exchange, ask_process
from llmtui.runs.calling.supervisor import Supervisor
from llmtui.runs.planning.hook_command import runnable, start_fix
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import RawOutput, Setup

if TYPE_CHECKING:
    from llmtui.agents.claude_settings.hook_set import Handler, HookSet

MAX_KEPT_CHARACTERS = 16_000
MODEL_VARIABLE = "LLMTUI_MODEL"


class Request(NamedTuple):
    payload: dict[str, Any]
    sent: bytes
    """The payload as a hook reads it."""
    cwd: str
    variables: Mapping[str, str]
    """These override all other variables, so that no settings file can lead a hook around the gate."""
    on_stderr: Callable[[bytes], None]


class Response(NamedTuple):
    """The agent's verdict on a call, and what there is to store beside it."""

    verdict: Verdict
    output: RawOutput
    stdin_unread: bool = False
    fired: str | None = None
    handlers: str | None = None


def hook_environment(setup: Setup, inherited: Mapping[str, str]) -> dict[str, str]:
    model = {MODEL_VARIABLE: setup.model} if setup.model else {}
    return agent_named(setup.agent).environment(inherited, setup.folder) | model


class Target:
    """Sends requests to one hook or several. It is safe to use from many threads."""

    def __init__(self, planned: PlannedRun, supervisor: Supervisor) -> None:
        self._setup = planned.setup
        self._masker = planned.masker
        self._supervisor = supervisor
        self._environment = hook_environment(planned.setup, os.environ)

    def ask(self, request: Request) -> Response:
        raise NotImplementedError

    def shortened(self, text: str) -> str:
        """Returns the text without its secrets, and without its middle if it is too long to store."""
        redact = self._masker.redact
        if len(text) <= MAX_KEPT_CHARACTERS:
            return redact(text)
        # Search more than is kept, since half a secret would not be recognised, but not all of a flood.
        searched, half = 4 * MAX_KEPT_CHARACTERS, MAX_KEPT_CHARACTERS // 2 - 50
        start, end = redact(text[:searched])[:half], redact(text[-searched:])[-half:]
        return f"{start}\n[… the middle of {len(text):,} characters is not kept …]\n{end}"

    def _start(
        self, argv: tuple[str, ...], request: Request, variables: Mapping[str, str], timeout: float
    ) -> Exchange:
        return ask_process(
            argv,
            request.sent,
            cwd=request.cwd,
            env={**self._environment, **variables, **request.variables},
            timeout=timeout,
            supervisor=self._supervisor,
            on_stderr=request.on_stderr,
        )

    def _worded(self, verdict: Verdict, reworded: Verdict) -> Verdict:
        """Returns the verdict in the words that it has with stderr masked, unless that changes the decision.

        An error quotes a piece of stderr, in which a secret could no longer be recognised.
        """
        if reworded.decision == verdict.decision:
            verdict = verdict._replace(reason=reworded.reason, error=reworded.error)
        return verdict._replace(error=verdict.error and self._masker.redact(verdict.error))

    def _raw(self, output: HookOutput) -> RawOutput:
        return RawOutput(
            stdout=self.shortened(output.stdout),
            stderr=self.shortened(output.stderr),
            exit_code=output.exit_code,
        )


class CommandTarget(Target):
    def __init__(self, planned: PlannedRun, supervisor: Supervisor) -> None:
        super().__init__(planned, supervisor)
        setup, agent = planned.setup, agent_named(planned.setup.agent)
        self._event = agent.event_named(setup.event)
        self._shell = agent.shell()
        self._command = runnable(setup.command, setup.folder, setup.folder)
        self._has_started = False

    def ask(self, request: Request) -> Response:
        setup, cwd = self._setup, request.cwd
        command = self._command if cwd == setup.folder else runnable(setup.command, setup.folder, cwd)
        output, stdin_unread = self._start((*self._shell, command), request, {}, setup.timeout)
        raw = self._raw(output)
        if not self._has_started and (fix := start_fix(output, self._shell[0])):
            raise InputError(f"The hook cannot start: {one_line(raw['stderr'])}. {fix}")
        self._has_started = True
        verdict = self._event.read(output)
        if verdict.error:
            verdict = self._worded(verdict, self._event.read(output._replace(stderr=raw["stderr"])))
        return Response(verdict, raw, stdin_unread)


class SettingsTarget(Target):
    def __init__(self, planned: PlannedRun, supervisor: Supervisor, hook_set: HookSet) -> None:
        super().__init__(planned, supervisor)
        self._hook_set = hook_set

    def ask(self, request: Request) -> Response:
        firing = self._hook_set.firing(request.payload)
        with ThreadPoolExecutor(len(firing) or 1) as pool:
            outputs = list(pool.map(lambda handler: self._ask_handler(handler, request), firing))
        fired = list(zip(firing, outputs, strict=True))
        raws = [output and self._raw(output) for output in outputs]
        names = [self._masker.redact(handler.name) for handler in firing]
        details = [
            {"name": name, "decision": self._hook_set.verdict([answer]).decision, **(raw or {})}
            for name, answer, raw in zip(names, fired, raws, strict=True)
        ]
        stderr = self.shortened("".join(raw["stderr"] for raw in raws if raw))
        masked = [
            (handler, output._replace(stderr=raw["stderr"]) if output and raw else None)
            for (handler, output), raw in zip(fired, raws, strict=True)
        ]
        return Response(
            self._worded(self._hook_set.verdict(fired), self._hook_set.verdict(masked)),
            RawOutput(stdout="", stderr=stderr, exit_code=None),
            fired=json.dumps(names),
            handlers=json.dumps(details),
        )

    def _ask_handler(self, handler: Handler, request: Request) -> HookOutput | None:
        """Returns None for a handler that cannot be tested."""
        if not handler.testable:
            return None
        timeout = min(handler.timeout, self._setup.timeout)
        if not handler.url:
            return self._start(handler.argv, request, variables_of(handler), timeout).answer
        from llmtui.runs.calling.http_hook import ask_server

        return ask_server(
            handler.url, handler.headers, request.sent, timeout=timeout, supervisor=self._supervisor
        )


def variables_of(handler: Handler) -> dict[str, str]:
    """Returns a handler's variables without llmtui's own, which could point it at another LLM switch."""
    return {name: value for name, value in handler.env.items() if not name.startswith("LLMTUI_")}
