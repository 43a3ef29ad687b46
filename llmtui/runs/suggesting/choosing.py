"""Chooses the rules that spare the most prompts, and tries each on every call that it bears on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from threading import Event
from typing import NamedTuple

from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.claude_permissions.ruling import Ruling
from llmtui.runs.suggesting.calls import Call, CancelledError
from llmtui.runs.suggesting.candidates import Candidate, Candidates, Choice
from llmtui.runs.suggesting.reach import Reach
from llmtui.runs.suggesting.vetting import Vetting

_MOST_RULES_FOR_ONE_CALL = 4

Needs = tuple[Choice, ...]
Bundle = frozenset[Candidate]


class Refusal(NamedTuple):
    why: str
    call: Call | None = None
    """The call that speaks against the rule."""


class Chooser:
    def __init__(
        self,
        calls: Sequence[Call],
        candidates: Candidates,
        vetting: Vetting,
        policy_with: Callable[[Iterable[Candidate]], Policy],
        redact: Callable[[str], str],
    ) -> None:
        self.chosen: list[Candidate] = []
        self._refused: dict[Candidate, Refusal] = {}
        self.spared: dict[Call, list[Candidate]] = {}
        """Each call that no longer prompts, with the rules that it needs."""
        self._vetting, self._policy_with, self._redact = vetting, policy_with, redact
        # A rule for a command that was seen once, or in a thousandth of the prompts, is not worth its line.
        self._fewest_for_an_exact_rule = max(2, _prompts_of(calls) // 1_000)
        self._weights = self._prompts_by_needs(calls, candidates)
        self._reach = Reach(
            calls, {one.rule for needs in self._weights for choice in needs for one in choice}
        )
        self._helped_by: defaultdict[Call, list[Candidate]] = defaultdict(list)
        self._vetted: set[object] = set()

    def choose(self, limit: int, cancelled: Event) -> None:
        """Takes the best bundle again and again. A bundle is the rules that some call still lacks."""
        while room := limit - len(self.chosen):
            for bundle in self._ranked(min(room, _MOST_RULES_FOR_ONE_CALL)):
                if cancelled.is_set():
                    raise CancelledError
                if not any(map(self.refusal_of, bundle)):
                    self._try(bundle)
                    break
            else:
                return

    def is_worthwhile(self, candidate: Candidate, prompts: int) -> bool:
        return prompts >= (self._fewest_for_an_exact_rule if candidate.exactly else 1)

    def _prompts_by_needs(self, calls: Sequence[Call], candidates: Candidates) -> dict[Needs, int]:
        """Counts the prompts that rules could spare, leaving out the exact rules that are too rare."""
        wishes = [
            (call, needs) for call in calls if call.prompts and all(needs := candidates.needed_by(call))
        ]
        wanted: Counter[Candidate] = Counter()
        for call, needs in wishes:
            for candidate in {one for choice in needs for one in choice}:
                wanted[candidate] += call.prompts
        worthwhile = {one for one, count in wanted.items() if self.is_worthwhile(one, count)}
        weights: Counter[Needs] = Counter()
        for call, needs in wishes:
            if all(kept := tuple(tuple(one for one in choice if one in worthwhile) for choice in needs)):
                weights[kept] += call.prompts
        return weights

    def _lacking(self, needs: Needs) -> Bundle | None:
        """Returns the widest rules that would meet the needs, or None if there are none."""
        lacking = set()
        for choice in needs:
            left = [one for one in choice if one not in self._refused]
            if not left:
                return None
            if not any(one in self.chosen for one in left):
                lacking.add(left[0])
        return frozenset(lacking)

    def _ranked(self, largest: int) -> list[Bundle]:
        """Returns the bundles by the prompts that each of their rules would spare."""
        weights: Counter[Bundle] = Counter()
        for needs, weight in list(self._weights.items()):
            if not (lacking := self._lacking(needs)):
                del self._weights[needs]
            elif len(lacking) <= largest:
                weights[lacking] += weight

        def rank(bundle: Bundle) -> tuple[float, list[Candidate]]:
            parts = (part for size in range(len(bundle)) for part in combinations(bundle, size + 1))
            return -sum(weights[frozenset(part)] for part in parts) / len(bundle), sorted(bundle)

        return sorted(weights, key=rank)

    def refusal_of(self, candidate: Candidate) -> Refusal | None:
        """Returns what speaks against a rule by itself, or what did when it was tried."""
        if candidate not in self._vetted:
            self._vetted.add(candidate)
            if self._redact(candidate.rule) != candidate.rule:
                self._refused[candidate] = Refusal("it would put a secret into the settings")
            elif why := self._vetting.objection_to(candidate):
                self._refused[candidate] = Refusal(why)
        return self._refused.get(candidate)

    def _try(self, bundle: Bundle) -> None:
        """Takes the bundle, or else refuses one of its rules or gives up the calls that asked for it."""
        rules = sorted(bundle, key=lambda one: (-_prompts_of(self._reach.of(one.rule)), one))
        steps: list[tuple[Candidate, Call, Ruling]] = []
        for count, candidate in enumerate(rules, 1):
            policy = self._policy_with([*self.chosen, *rules[:count]])
            for call in self._reach.of(candidate.rule):
                ruling = call.ruling_under(policy)
                if ruling.stance == "allow" and (refusal := self._objection_to_running(call)):
                    self._refused[candidate] = refusal
                    return
                if ruling.stance == "allow" or _lack_of(ruling) != _lack_of(call.ruling):
                    steps.append((candidate, call, ruling))
        spared = {call for _, call, ruling in steps if call.prompts and ruling.stance == "allow"}
        helped = {
            one: _prompts_of(call for by, call, _ in steps if by == one and call in spared) for one in rules
        }
        if not all(self.is_worthwhile(*each) for each in helped.items()):
            self._weights = {needs: n for needs, n in self._weights.items() if self._lacking(needs) != bundle}
            return
        self.chosen += rules
        for candidate, call, ruling in steps:
            if call.ruling.stance == "open":
                call.ruling = ruling
                self._helped_by[call].append(candidate)
        self.spared |= {call: self._helped_by[call] for call in spared}

    def _objection_to_running(self, call: Call) -> Refusal | None:
        if call.forbidden:
            return Refusal(f"it would run {call.forbidden}", call)
        if not self._vetting.allows(call):
            return Refusal("it covers a call that llmtui-hook does not allow", call)
        tool = call.case.tool_name
        if tool.startswith("mcp__") and (fields := (tool, *call.tool_input)) not in self._vetted:
            if not self._vetting.allows_any_input(call):
                return Refusal("it would admit any path, address, command or query")
            self._vetted.add(fields)
        return None


def _lack_of(ruling: Ruling) -> object:
    return ruling.gap and (len(ruling.gap.commands), ruling.gap.obstacle)


def _prompts_of(calls: Iterable[Call]) -> int:
    return sum(call.prompts for call in calls)
