"""What a call is sent to, and the target that is one hook command."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.agents.effects import Fate
from llmtui.agents.protocol import Decision, HookOutput, Scene, Verdict
from llmtui.agents.registry import agent_named
from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.core.text import one_line
from llmtui.runs.calling.launcher import Call, Launch, Launcher
from llmtui.runs.calling.process import Exchange
from llmtui.runs.planning.hook_command import runnable, start_fix
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import RawOutput, Setup

MAX_KEPT_CHARACTERS = 16_000
MODEL_VARIABLE = "LLMTUI_MODEL"


class Request(NamedTuple):
    case: Case
    scene: Scene
    variables: Callable[[], Mapping[str, str]]
    """Returns what overrides all other variables, so that no settings file leads a hook around the gate."""
    call: Call


class Response(NamedTuple):
    """The agent's verdict on a call, and what there is to store beside it."""

    verdict: Verdict
    output: RawOutput
    payload: str
    fate: Fate | None
    counts_as: Decision
    stdin_unread: bool = False
    fired: str | None = None
    handlers: str | None = None

    @property
    def rewritten_input(self) -> Mapping[str, Any] | None:
        return (self.fate or self.verdict).rewritten_input


payload_text = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_sent(payload: str) -> bytes:
    # Half of a surrogate pair becomes the JSON escape that it was read from.
    return f"{payload}\n".encode(errors="backslashreplace")


def hook_environment(setup: Setup, inherited: Mapping[str, str]) -> dict[str, str]:
    model = {MODEL_VARIABLE: setup.model} if setup.model else {}
    return agent_named(setup.agent).environment(inherited, setup.folder) | model


class Target:
    """Sends requests to one hook or several. It is safe to use from many threads."""

    def __init__(
        self, planned: PlannedRun, launcher: Launcher, project: str, inherited: Mapping[str, str]
    ) -> None:
        """`project` is the agent's folder: that of the run, or a fixture."""
        self._setup = planned.setup
        self._masker = planned.masker
        self._launcher = launcher
        self._agent = agent_named(planned.setup.agent)
        self._environment = hook_environment(planned.setup._replace(folder=project), inherited)

    def ask(self, request: Request) -> Response:
        raise NotImplementedError

    def match_rules(self, case: Case, scene: Scene) -> None:
        """Holds a call against the permission rules alone, for `unmatched_rules`."""

    def unmatched_rules(self) -> tuple[str, ...]:
        """Returns the permission rules that have matched no call so far."""
        return ()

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
        self,
        argv: tuple[str, ...],
        payload: str,
        request: Request,
        variables: Mapping[str, str],
        timeout: float,
    ) -> Exchange:
        env = {**self._environment, **variables, **request.variables()}
        return self._launcher.ask(
            Launch(argv, request.scene.cwd, env, as_sent(payload), timeout, request.call)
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
    def __init__(
        self, planned: PlannedRun, launcher: Launcher, project: str, inherited: Mapping[str, str]
    ) -> None:
        super().__init__(planned, launcher, project, inherited)
        setup, agent = planned.setup, self._agent
        self._event = agent.event_named(setup.event)
        self._shell = agent.shell()
        self._command = runnable(setup.command, setup.folder, setup.folder)
        self._has_started = False
        self._lone_hook = None
        if agent.name == "claude":
            from llmtui.agents.claude_permissions.lone_hook import LoneHook

            self._lone_hook = LoneHook(self._masker.redact(setup.hook), setup.event, Path(project))

    def ask(self, request: Request) -> Response:
        setup, cwd = self._setup, request.scene.cwd
        payload = self._event.payload(request.case, request.scene)
        text = payload_text(payload)
        command = self._command if cwd == setup.folder else runnable(setup.command, setup.folder, cwd)
        variables = self._agent.session_variables(payload)
        output, stdin_unread = self._start((*self._shell, command), text, request, variables, setup.timeout)
        raw = self._raw(output)
        if not self._has_started and (fix := start_fix(output, self._shell[0])):
            raise InputError(f"The hook cannot start: {one_line(raw['stderr'])}. {fix}")
        self._has_started = True
        verdict = self._event.verdict(payload, output)
        if verdict.error:
            verdict = self._worded(
                verdict, self._event.verdict(payload, output._replace(stderr=raw["stderr"]))
            )
        fate = self._lone_hook.fate_of(payload, verdict) if self._lone_hook else None
        return Response(verdict, raw, text, fate, verdict.decision, stdin_unread)
