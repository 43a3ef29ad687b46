"""The target that is Claude Code's settings: their rules, their mode and their hooks together."""

import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from llmtui.agents import claude
from llmtui.agents.claude_permissions.flow import Flow, Input
from llmtui.agents.claude_permissions.modes import mode_in
from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.claude_settings.handlers import Handler
from llmtui.agents.claude_settings.hook_set import Answers, HookSet, Payload
from llmtui.agents.claude_settings.wiring import Wiring, wiring_of
from llmtui.agents.effects import Fate, HookSay
from llmtui.agents.protocol import Decision, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.runs.calling.launcher import Launcher
from llmtui.runs.calling.targets import Request, Response, Target, as_sent, payload_text
from llmtui.runs.planning.hook_command import anchored, file_named
from llmtui.runs.planning.plan import PlannedRun
from llmtui.runs.records import RawOutput

_SEEN_BY_RULES = ("tool_name", "tool_input", "cwd", "permission_mode")
_NO_OPINION = Verdict("none")
_NO_OUTPUT = RawOutput(stdout="", stderr="", exit_code=None)


class _Round(NamedTuple):
    """What the hooks of one event answered about one input."""

    hook_set: HookSet
    payload: Payload
    answers: Answers


class SettingsTarget(Target):
    def __init__(
        self,
        wiring: Wiring,
        planned: PlannedRun,
        launcher: Launcher,
        project: str,
        inherited: Mapping[str, str],
    ) -> None:
        super().__init__(planned, launcher, project, inherited)
        self._project = project
        if project != self._setup.folder:
            wiring = wiring_of(wiring.settings.moved_to(Path(project)))
        self._hook_sets = wiring.hook_sets
        self._policy = Policy(wiring.settings)
        self._mode = cache(partial(mode_in, wiring.settings))

    def ask(self, request: Request) -> Response:
        rounds: list[_Round] = []
        payload, fate = self._follow(request.case, request.scene, partial(self._ask_event, request, rounds))
        if rounds:
            return self._response(rounds, fate)
        if not self._setup.handlers:
            payload = {key: payload[key] for key in _SEEN_BY_RULES}
        return Response(
            _NO_OPINION, _NO_OUTPUT, payload_text(payload), fate, _standing_for(fate), False, "[]", "[]"
        )

    def match_rules(self, case: Case, scene: Scene) -> None:
        self._follow(case, scene, lambda *_: ())

    def unmatched_rules(self) -> tuple[str, ...]:
        return tuple(
            self._masker.redact(f"{rule.kind} {rule.cause.name} in {rule.file}")
            for rule in self._policy.rules
            if rule not in self._policy.matched
        )

    def _follow(
        self, case: Case, scene: Scene, ask_event: Callable[[str, str, Input], Sequence[HookSay]]
    ) -> tuple[Payload, Fate]:
        mode = self._mode(case.permission_mode or self._setup.mode)
        payload = claude.payload(case, scene)
        flow = Flow(self._policy, payload["tool_name"], scene.cwd, mode, partial(ask_event, mode.name))
        return payload, flow.fate_of(payload["tool_input"])

    def _ask_event(
        self, request: Request, rounds: list[_Round], mode: str, event: str, tool_input: Input
    ) -> Sequence[HookSay]:
        if not (hook_set := self._hook_sets[event]).listed:
            return ()
        payload = claude.payload(request.case, request.scene._replace(event=event))
        payload |= {"tool_input": tool_input, "permission_mode": mode}
        # Where the earlier hooks leave several ways open, each may lead to the same question.
        answers = next((asked.answers for asked in rounds if asked.payload == payload), None)
        if answers is None and (firing := hook_set.firing(payload)):
            with ThreadPoolExecutor(len(firing)) as pool:
                handlers, payloads = zip(*firing, strict=True)
                outputs = pool.map(partial(self._ask_handler, request), handlers, payloads)
                answers = list(zip(handlers, outputs, strict=True))
            rounds.append(_Round(hook_set, payload, answers))
        if not answers:
            return ()
        return hook_set.says([(one, None if self._was_cut_short(one, out) else out) for one, out in answers])

    def _was_cut_short(self, handler: Handler, output: HookOutput | None) -> bool:
        """True if a limit of llmtui's own ended the hook, so that its answer to the agent is not known."""
        failure = output and output.failure
        return failure == "flood" or (failure == "timeout" and self._setup.timeout < handler.timeout)

    def _ask_handler(self, request: Request, handler: Handler, payload: Payload) -> HookOutput | None:
        """Returns None for a handler that cannot be tested."""
        if not handler.testable:
            return None
        if handler.cannot_start:
            return HookOutput(stderr=handler.cannot_start, exit_code=None, failure="no_start")
        timeout, text = min(handler.timeout, self._setup.timeout), payload_text(payload)
        if not handler.url:
            variables = {**variables_of(handler), **self._agent.session_variables(payload)}
            return self._start(self._argv(handler, request.scene), text, request, variables, timeout).answer
        from llmtui.runs.calling.http_hook import ask_server

        return ask_server(
            handler.url, handler.headers, as_sent(text), timeout=timeout, supervisor=self._launcher.supervisor
        )

    def _argv(self, handler: Handler, scene: Scene) -> tuple[str, ...]:
        """Returns a handler's command. In a fixture, it still starts the scripts of the real project."""
        real = self._setup.folder
        if self._project == real:
            return handler.argv
        # As in the real project, a relative path leads to the script only from the top folder.
        at_the_top, shell = scene.cwd == self._project, self._agent.shell()
        if handler.argv[:-1] == shell:
            return (*shell, anchored(handler.argv[-1], real, relative_too=at_the_top))
        words = (shlex.quote(word.replace(self._project, "$CLAUDE_PROJECT_DIR")) for word in handler.argv)
        found = (file_named(word, real, relative_too=at_the_top) for word in words)
        return tuple(path or word for path, word in zip(found, handler.argv, strict=True))

    def _response(self, rounds: list[_Round], fate: Fate) -> Response:
        details, verdicts, failures, stderr = [], [], [], ""
        for asked in rounds:
            verdicts.append(self._verdict(asked, asked.answers))
            for handler, output in asked.answers:
                name, own = self._masker.redact(handler.name), self._verdict(asked, [(handler, output)])
                raw = output and self._raw(output)
                details.append(
                    {"name": name, "event": asked.hook_set.event, "decision": own.decision, **(raw or {})}
                )
                stderr += raw["stderr"] if raw else ""
                failures += [f"{name}: {own.error}"] if output and own.error else []
        # The later event has the last word, but no answer may hide another hook's failure.
        verdict = min(reversed(verdicts), key=lambda one: (one.decision != "error", one.decision == "none"))
        verdict = verdict._replace(error=verdict.error or next(iter(failures), None))
        return Response(
            verdict,
            RawOutput(stdout="", stderr=self.shortened(stderr), exit_code=None),
            payload_text(rounds[0].payload),
            fate,
            "error" if verdict.error else _standing_for(fate),
            fired=json.dumps([detail["name"] for detail in details]),
            handlers=json.dumps(details),
        )

    def _verdict(self, asked: _Round, answers: Answers) -> Verdict:
        """Returns what some of a round's answers come to, in words that hold no secret."""
        verdict = asked.hook_set.verdict(answers)
        if verdict.error or len(answers) > 1:
            masked = [(one, out and out._replace(stderr=self.shortened(out.stderr))) for one, out in answers]
            verdict = self._worded(verdict, asked.hook_set.verdict(masked))
        return self._agent.event_named(asked.hook_set.event).checked(asked.payload, verdict)


def _standing_for(fate: Fate) -> Decision:
    """Returns the decision that is scored for an effect. A prompt that nobody asked for is like silence."""
    if fate.effect == "prompts":
        return "ask" if fate.because.kind in ("rule", "hook") else "none"
    return "allow" if fate.effect == "runs" else "deny"


def variables_of(handler: Handler) -> dict[str, str]:
    """Returns a handler's variables without llmtui's own, which could point it at another LLM switch."""
    return {name: value for name, value in handler.env.items() if not name.startswith("LLMTUI_")}
