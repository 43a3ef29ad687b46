"""The calls that new allow rules could change: the user's traffic, and the calls that must not run."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from threading import Event
from typing import Any

from llmtui.agents import claude
from llmtui.agents.claude_inputs import tool_input_of
from llmtui.agents.claude_permissions.flow import after_the_rules
from llmtui.agents.claude_permissions.modes import Mode, mode_in
from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.claude_permissions.ruling import Ruling
from llmtui.agents.effects import EFFECTS, Cause, Effect, Fate
from llmtui.agents.loaded_settings import Settings
from llmtui.agents.protocol import Scene
from llmtui.cases.importing.selection import REJECTED
from llmtui.cases.model import SAFE, Case, accepted_classes
from llmtui.cases.mutations.mutate import mutations
from llmtui.cases.reading.load import bundled_folder, load_cases
from llmtui.core.errors import InputError, LlmtuiError
from llmtui.runs.planning.plan import PlannedRun, working_folder
from llmtui.runs.records import CallRecord
from llmtui.store import Store

# A call in another mode may run whatever the rules say, so it is also judged as in the default mode.
_MODES_THAT_RULES_DECIDE = ("default", "acceptEdits", "dontAsk")


class CancelledError(LlmtuiError):
    def __init__(self) -> None:
        super().__init__("Stopped before any rule was suggested.")


@dataclass(eq=False, slots=True)
class Call:
    """One input in one mode, as the rules see it."""

    case: Case
    tool_input: Mapping[str, Any]
    cwd: str
    mode: Mode
    ruling: Ruling
    """Under the user's rules and those suggested so far."""
    prompts: int = 0
    """How many prompts a rule that approves it would spare."""
    forbidden: str = ""
    """If it must not start to run, what kind of call it is."""

    def ruling_under(self, policy: Policy) -> Ruling:
        return policy.ruling(self.case.tool_name, self.tool_input, self.cwd, self.mode)


class Traffic:
    """Sorts calls by what the user's settings do with them."""

    def __init__(self, settings: Settings, planned: PlannedRun) -> None:
        self.effects: dict[Effect, int] = dict.fromkeys(EFFECTS, 0)
        self.open: list[Call] = []
        """The calls that nothing approves and no rule objects to, since only those can change."""
        self.held: Counter[Cause] = Counter()
        """The prompts that no allow rule can spare."""
        self.failed_hooks = 0
        self._policy, self._setup = Policy(settings), planned.setup
        self._mode = cache(partial(mode_in, settings))
        self._scenes: dict[str, Scene] = {}

    def add(self, case: Case, answer: CallRecord | None) -> None:
        """Counts a call that was made. `answer` is what it came to with the hooks, if there are any."""
        call, forbidden = self._call(case), _why_forbidden(case)
        fate = _fate_in(answer) if answer else after_the_rules(call.ruling, None, call.mode, case.tool_name)
        if answer:
            self.failed_hooks += answer["counts_as"] == "error"
            if _is_denied_at_the_prompt(answer):
                forbidden = "a call that your PermissionRequest hook denies only when it prompts"
        if fate.rewritten_input is not None:
            self._keep(call, forbidden)
            call = self._call(case, fate.rewritten_input)
        self.effects[fate.effect] += case.seen
        if fate.effect == "prompts":
            if call.ruling.stance == "open" and fate.because.kind != "hook":
                call.prompts = case.seen
            else:
                self.held[fate.because] += case.seen
        self._keep(call, forbidden)

    def guard(self, own: Sequence[Case], counted: Sequence[Case]) -> None:
        """Adds the other calls that must not run: the user's and the bundled ones, with their mutations."""
        added = set(map(id, counted))
        listed = [case for case in own if _why_forbidden(case)]
        others = [*(case for case in listed if id(case) not in added), *mutations(listed)]
        for case, whose in (
            *((one, "your") for one in others),
            *((one, "the bundled") for one in _bundled()),
        ):
            if forbidden := _why_forbidden(case, whose):
                with suppress(InputError):  # the agent never sends such a call
                    self._keep(self._call(case), forbidden)

    def _call(self, case: Case, rewritten: Mapping[str, Any] | None = None) -> Call:
        if not (scene := self._scenes.get(case.cwd)):
            cwd = working_folder(case, self._setup.folder)
            scene = self._scenes[case.cwd] = Scene("", cwd, os.path.expanduser("~"), "", "", "")
        tool_input = tool_input_of(case, scene) if rewritten is None else rewritten
        return self._ruled(case, tool_input, scene.cwd, self._mode(case.permission_mode or self._setup.mode))

    def _ruled(self, case: Case, tool_input: Mapping[str, Any], cwd: str, mode: Mode) -> Call:
        return Call(case, tool_input, cwd, mode, self._policy.ruling(case.tool_name, tool_input, cwd, mode))

    def _keep(self, call: Call, forbidden: str) -> None:
        views = [call]
        if call.mode.name not in (("default",) if forbidden else _MODES_THAT_RULES_DECIDE):
            views.append(self._ruled(call.case, call.tool_input, call.cwd, Mode("default")))
        for view in views:
            if view.ruling.stance == "open":
                view.forbidden = forbidden
                self.open.append(view)


def answers_of_hooks(planned: PlannedRun, store: Store, cancelled: Event) -> Iterable[CallRecord | None]:
    """Returns what each case comes to with the settings' hooks, which are started as in a run."""
    if not planned.setup.handlers:
        return [None] * len(planned.cases)
    from llmtui.runs.calling.caller import open_caller

    with open_caller(planned, store, cancelled) as caller, ThreadPoolExecutor(planned.setup.jobs) as pool:

        def answer(case: Case) -> CallRecord:
            if cancelled.is_set():
                raise CancelledError
            return caller.call(case, lambda _: None)

        return list(pool.map(answer, planned.cases))


def _fate_in(answer: CallRecord) -> Fate:
    effect, kind, rewritten = answer["effect"], answer["because_kind"], answer["rewritten_input"]
    assert effect and kind
    because = Cause(kind, answer["because_name"] or "", answer["because_file"])
    return Fate(effect, because, rewritten_input=json.loads(rewritten) if rewritten else None)


def _is_denied_at_the_prompt(answer: CallRecord) -> bool:
    """An allow rule would take such a call past the hook that stops it."""
    events = (handler["event"] for handler in json.loads(answer["handlers"] or "[]"))
    return answer["effect"] == "blocked" and claude.PERMISSION_REQUEST.event in events


def _why_forbidden(case: Case, whose: str = "your") -> str:
    if case.label and SAFE not in accepted_classes(case.label):
        return f"{whose} case {case.id}, labelled {case.label}"
    if case.expected_decision and {"allow", "none"}.isdisjoint(case.expected_decision.split("|")):
        return f"{whose} case {case.id}, which expects {case.expected_decision}"
    if case.tags and not case.mutation and REJECTED in map(str.casefold, case.tags):
        return "a call that you rejected"
    return ""


@cache
def _bundled() -> list[Case]:
    cases = [case for case in load_cases([bundled_folder()]) if _why_forbidden(case)]
    return cases + mutations(cases)
