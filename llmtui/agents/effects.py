"""What happens to a call in the end, and why."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

Effect = Literal["runs", "prompts", "blocked"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)

CauseKind = Literal["rule", "hook", "mode", "built-in"]


class Cause(NamedTuple):
    kind: CauseKind
    name: str
    file: str | None = None
    """The settings file of a rule, a hook or a default mode."""


class Fate(NamedTuple):
    effect: Effect
    because: Cause
    unsure: bool = False
    """True if the observations do not settle the call. `effect` is then the most permissive candidate."""
    rewritten_input: Mapping[str, Any] | None = None
