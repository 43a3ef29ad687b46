"""The hooks of one Claude Code event: which fire for a call, and what their answers add up to."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from llmtui.agents import claude
from llmtui.agents.answers import error
from llmtui.agents.claude_settings.handlers import Handler
from llmtui.agents.claude_settings.matching import Test
from llmtui.agents.effects import HookSay
from llmtui.agents.protocol import HookOutput, Verdict

Payload = dict[str, Any]
# None stands for the output of a handler that cannot be tested.
Answers = Sequence[tuple[Handler, HookOutput | None]]

# A hook that fails open decides nothing, so its error wins only if no other hook decides.
_STRICTEST_WINS = ("deny", "refused", "untested", "defer", "ask", "allow", "error", "none")
# The first PermissionRequest hook to answer wins, so an allow may always do so.
_QUICKEST_WINS = ("allow", "untested", "deny", "refused", "error", "none")


class ListedHook(NamedTuple):
    """One place where the settings list a handler."""

    handler: Handler
    matcher: Callable[[str], bool]
    condition: Test
    identity: tuple[object, ...]
    """Of the listed hooks that fire and share this, only the last one runs."""


class HookSet(NamedTuple):
    event: str
    listed: list[ListedHook]

    def firing(self, payload: Payload) -> list[tuple[Handler, Payload]]:
        """Returns the handlers that fire, each with the payload that it gets."""
        # The hooks for Bash also see a Monitor call, since it is a shell command.
        views = [payload, payload | {"tool_name": "Bash"}] if payload["tool_name"] == "Monitor" else [payload]
        fired = {
            entry.identity: (entry.handler, view)
            for view in reversed(views)
            for entry in self.listed
            if entry.matcher(view["tool_name"]) and entry.condition(view)
        }
        return list(fired.values())

    def verdict(self, answers: Answers) -> Verdict:
        """Returns the answer that wins, of at least one."""
        verdicts = [self._read(handler, output) for handler, output in answers]
        if len(answers) == 1:
            return verdicts[0]
        order = sorted(range(len(answers)), key=lambda index: self._rank(verdicts[index], answers[index][1]))
        # The reason lists the losing answers too, so that a broken hook is not hidden.
        lines = [
            f"{answers[index][0].name}: {verdict.decision}. {verdict.error or verdict.reason}".strip()
            for index in order
            if (verdict := verdicts[index]).decision != "none"
        ]
        winner = verdicts[order[0]]
        cause = winner.error and f"{answers[order[0]][0].name}: {winner.error}"
        return winner._replace(reason="\n".join(lines), error=cause)

    def says(self, answers: Answers) -> list[HookSay]:
        """Returns each thing that Claude Code may take from these answers.

        There are several where the hooks race, or where one cannot be tested.
        """
        given = [HookSay.of(self._read(handler, out), handler.cause) for handler, out in answers if out]
        untested = [handler for handler, output in answers if output is None]
        maybe = [HookSay("deny", handler.cause) for handler in untested]
        maybe += [HookSay("allow", handler.cause) for handler in untested if handler.can_approve]
        given = given or [HookSay("none", untested[0].cause)]
        if self.event == claude.PERMISSION_REQUEST.event:
            return ([say for say in given if say.decision != "none"] or given[:1]) + maybe
        return [say for extra in ([], *([say] for say in maybe)) for say in _strictest(given + extra)]

    def _read(self, handler: Handler, output: HookOutput | None) -> Verdict:
        if output is None:
            return error(
                f"{handler.name} fires for this call and cannot be tested, so the outcome is not known."
            )
        return claude.read(claude.CONTRACTS[self.event], output, blocks_on_failure=handler.blocks_on_failure)

    def _rank(self, verdict: Verdict, output: HookOutput | None) -> int:
        kind = "untested" if output is None else "refused" if verdict.fails_closed else verdict.decision
        return (_STRICTEST_WINS if self.event == claude.PRE_TOOL_USE.event else _QUICKEST_WINS).index(kind)


def _strictest(says: list[HookSay]) -> list[HookSay]:
    """Returns the strictest decision, once with each rewrite that may be the last to arrive."""
    winner = min(says, key=lambda say: _STRICTEST_WINS.index(say.decision))
    rewriting = [say for say in says if say.rewritten_input is not None]
    candidates = [winner._replace(rewritten_input=say.rewritten_input) for say in reversed(rewriting)]
    # A rewrite that comes with a weaker decision is dropped if the stricter one came first.
    if all(say.decision not in ("none", winner.decision) for say in rewriting):
        candidates.append(winner)
    return candidates
