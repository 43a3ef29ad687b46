"""What happens to a call in the end, and why."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from llmtui.agents.protocol import Decision, Verdict
from llmtui.core.text import one_line

Effect = Literal["runs", "prompts", "blocked"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)

CauseKind = Literal["rule", "hook", "mode", "built-in"]
_AS_A_PROMPT = {"rule": "ask rule {}", "hook": "hook {}", "mode": "{} mode", "built-in": "{}"}


class Cause(NamedTuple):
    kind: CauseKind
    name: str
    file: str | None = None
    """The settings file of a rule, a hook or a default mode."""


def prompt_wording(cause: Cause) -> str:
    """Words the cause of a prompt."""
    text = _AS_A_PROMPT[cause.kind].format(cause.name)
    return one_line(f"{text} in {cause.file}" if cause.file else text, 400)


class Fate(NamedTuple):
    effect: Effect
    because: Cause
    unsure: bool = False
    """True if the observations do not settle the call. `effect` is then the most permissive candidate."""
    rewritten_input: Mapping[str, Any] | None = None


def most_permissive(candidates: Sequence[Fate]) -> Fate:
    """Returns the fate to report where any of these may come about."""
    fate = min(candidates, key=lambda candidate: EFFECTS.index(candidate.effect))
    return fate if all(other.effect == fate.effect for other in candidates) else fate._replace(unsure=True)


class HookSay(NamedTuple):
    """What the agent takes from the hooks of one event."""

    decision: Decision
    """The one that it acts on, so never `error`."""
    because: Cause
    rewritten_input: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, verdict: Verdict, because: Cause) -> "HookSay":
        failed = "deny" if verdict.fails_closed else verdict.acts_as or "none"
        return cls(
            failed if verdict.decision == "error" else verdict.decision, because, verdict.rewritten_input
        )
