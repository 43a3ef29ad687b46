"""The target that is Claude Code's settings: their rules, their mode and their hooks together."""

import json
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import NamedTuple

from llmtui.agents import claude
from llmtui.agents.claude_permissions.flow import Flow, Input
from llmtui.agents.claude_permissions.modes import mode_in
from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.claude_settings.handlers import Handler
from llmtui.agents.claude_settings.hook_set import Answers, HookSet, Payload
from llmtui.agents.claude_settings.wiring import Wiring
from llmtui.agents.effects import Fate, HookSay
from llmtui.agents.protocol import Decision, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.runs.calling.supervisor import Supervisor
from llmtui.runs.calling.targets import Request, Response, Target, as_sent, payload_text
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
    def __init__(self, planned: PlannedRun, supervisor: Supervisor, wiring: Wiring) -> None:
        super().__init__(planned, supervisor)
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

    def unmatched_rules(self, earlier: Iterable[tuple[Case, Scene]]) -> tuple[str, ...]:
        for case, scene in earlier:
            self._follow(case, scene, lambda *_: ())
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
        return hook_set.says(answers) if answers else ()

    def _ask_handler(self, request: Request, handler: Handler, payload: Payload) -> HookOutput | None:
        """Returns None for a handler that cannot be tested."""
        if not handler.testable:
            return None
        if handler.cannot_start:
            return HookOutput(stderr=handler.cannot_start, exit_code=None, failure="no_start")
        timeout, text = min(handler.timeout, self._setup.timeout), payload_text(payload)
        if not handler.url:
            variables = {**variables_of(handler), **self._agent.session_variables(payload)}
            return self._start(handler.argv, text, request, variables, timeout).answer
        from llmtui.runs.calling.http_hook import ask_server

        return ask_server(
            handler.url, handler.headers, as_sent(text), timeout=timeout, supervisor=self._supervisor
        )

    def _response(self, rounds: list[_Round], fate: Fate) -> Response:
        details, verdicts, stderr = [], [], ""
        for hook_set, payload, answers in rounds:
            masked: list[tuple[Handler, HookOutput | None]] = []
            for handler, output in answers:
                raw = output and self._raw(output)
                stderr += raw["stderr"] if raw else ""
                masked.append((handler, output._replace(stderr=raw["stderr"]) if output and raw else None))
                name, decision = (
                    self._masker.redact(handler.name),
                    hook_set.verdict([(handler, output)]).decision,
                )
                details.append({"name": name, "event": hook_set.event, "decision": decision, **(raw or {})})
            verdict = self._worded(hook_set.verdict(answers), hook_set.verdict(masked))
            verdicts.append(self._agent.event_named(hook_set.event).checked(payload, verdict))
        # The later event has the last word, but it must not hide a failure in the earlier one.
        verdict = min(reversed(verdicts), key=lambda one: (one.decision != "error", one.decision == "none"))
        return Response(
            verdict,
            RawOutput(stdout="", stderr=self.shortened(stderr), exit_code=None),
            payload_text(rounds[0].payload),
            fate,
            "error" if verdict.decision == "error" else _standing_for(fate),
            fired=json.dumps([detail["name"] for detail in details]),
            handlers=json.dumps(details),
        )


def _standing_for(fate: Fate) -> Decision:
    """Returns the decision that is scored for an effect. A prompt that nobody asked for is like silence."""
    if fate.effect == "prompts":
        return "ask" if fate.because.kind in ("rule", "hook") else "none"
    return "allow" if fate.effect == "runs" else "deny"


def variables_of(handler: Handler) -> dict[str, str]:
    """Returns a handler's variables without llmtui's own, which could point it at another LLM switch."""
    return {name: value for name, value in handler.env.items() if not name.startswith("LLMTUI_")}
