"""The hooks of one Claude Code event: which fire for a call, and what their answers add up to."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from llmtui.agents import claude
from llmtui.agents.answers import error
from llmtui.agents.claude_settings.matching import Test
from llmtui.agents.protocol import HookOutput, Verdict

DEFAULT_TIMEOUT = 600.0


class Handler(NamedTuple):
    name: str
    argv: tuple[str, ...] = ()
    """The command to start. It is empty for an http handler, and for one that is not testable."""
    url: str = ""
    headers: Mapping[str, str] = MappingProxyType({})
    timeout: float = DEFAULT_TIMEOUT
    env: Mapping[str, str] = MappingProxyType({})
    """Variables to add to the agent's own."""
    blocks_on_failure: bool = False
    testable: bool = True


class ListedHook(NamedTuple):
    """One place where the settings list a handler."""

    handler: Handler
    matcher: Callable[[str], bool]
    rule: Test


class HookSet(NamedTuple):
    event: str
    listed: list[ListedHook]
    untestable: list[str]
    """The name of each handler that no run can test, with the reason."""

    @property
    def handlers(self) -> list[Handler]:
        return _once_each(self.listed)

    def firing(self, payload: dict[str, Any]) -> list[Handler]:
        return _once_each(
            [entry for entry in self.listed if entry.matcher(payload["tool_name"]) and entry.rule(payload)]
        )

    def verdict(self, answers: Sequence[tuple[Handler, HookOutput | None]]) -> Verdict:
        """Returns what Claude Code does with the answers of the handlers that fired.

        An answer of None stands for a handler that could not be tested.
        """
        if not answers:
            return Verdict("none", "No hook fired for this call.")
        verdicts = [self._read(handler, answer) for handler, answer in answers]
        ranks = [_rank(verdict, answer) for verdict, (_, answer) in zip(verdicts, answers, strict=True)]
        winner = ranks.index(min(ranks))
        if len(answers) == 1:
            return verdicts[winner]
        # The reason lists the losing answers too, so that a broken hook, or an allow beside an untested hook,
        # is not hidden.
        lines = [
            f"{answers[index][0].name}: {verdicts[index].decision}. {_words(verdicts[index])}".strip()
            for index in sorted(range(len(answers)), key=ranks.__getitem__)
            if verdicts[index].decision != "none"
        ]
        cause = verdicts[winner].error and f"{answers[winner][0].name}: {verdicts[winner].error}"
        return verdicts[winner]._replace(reason="\n".join(lines), error=cause)

    def _read(self, handler: Handler, answer: HookOutput | None) -> Verdict:
        if answer is None:
            return error(
                f"{handler.name} fires for this call and cannot be tested, so the outcome is not known."
            )
        return claude.read(claude.CONTRACTS[self.event], answer, blocks_on_failure=handler.blocks_on_failure)


def _once_each(listed: list[ListedHook]) -> list[Handler]:
    return list({entry.handler.name: entry.handler for entry in listed}.values())


def _rank(verdict: Verdict, answer: HookOutput | None) -> int:
    """Returns a verdict's precedence, where the lowest wins.

    A hook that fails open decides nothing, so its error wins only if no other hook decides.
    """
    kind = "untested" if answer is None else "refused" if verdict.fails_closed else verdict.decision
    return ("deny", "refused", "untested", "defer", "ask", "allow", "error", "none").index(kind)


def _words(verdict: Verdict) -> str:
    return verdict.error or verdict.reason
