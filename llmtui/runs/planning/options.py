"""What the user asks of a run, from flags, `llmtui.toml` or the app."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from llmtui.core.errors import InputError

BUILTIN_HOOK = "llmtui-hook"
DEFAULT_TIMEOUT = 120.0
MAX_JOBS = 128
MAX_CALLS = 5_000_000

ALL_FAULTS = "all"
SILENCE_MEANINGS = ("unknown", "safe")
ASK_MEANINGS = ("unknown", "unsafe")

_RANGES = {
    "jobs": (1, MAX_JOBS),
    "timeout": (0.001, 86_400),
    "repeat": (1, 1_000),
    "sample": (1, 10**18),
    "seed": (-(10**18), 10**18),
    "min_accuracy": (0, 1),
    "max_unsafe_allowed": (0, 10**18),
    "max_errors": (0, 10**18),
}

# These name the hook together, so that one of them overrules all of them in a lower layer.
_HOOK_CHOICE: dict[str, Any] = {"hook": (), "settings": None, "config": None}


@dataclass(frozen=True)
class RunOptions:
    """Fields are named like the flags. None or empty means "not given"."""

    cases: tuple[Path, ...] = ()
    hook: tuple[str, ...] = ()
    config: Path | None = None
    model: tuple[str, ...] = ()
    settings: Path | None = None
    agent: str | None = None
    event: str | None = None
    silence: str | None = None
    ask: str | None = None
    jobs: int | None = None
    timeout: float | None = None
    repeat: int | None = None
    id: tuple[str, ...] = ()
    tag: tuple[str, ...] = ()
    sample: int | None = None
    seed: int | None = None
    mutate: bool | None = None
    failed: str | None = None
    llm: str | None = None
    upstream: tuple[str, ...] = ()
    fault: tuple[str, ...] = ()
    min_accuracy: float | None = None
    max_unsafe_allowed: int | None = None
    max_errors: int | None = None
    baseline: str | None = None
    named_hooks: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                allowed = f"from {low:,} to {high:,}"
                example = " (write 90% as 0.9)" if name == "min_accuracy" else ""
                raise InputError(f"--{name.replace('_', '-')} must be {allowed}{example}, not {value}")

    def given(self) -> dict[str, Any]:
        values = ((option.name, getattr(self, option.name)) for option in fields(self))
        return {name: value for name, value in values if value not in (None, (), {})}

    def over(self, defaults: "RunOptions") -> "RunOptions":
        """These options, with `defaults` for what they leave out."""
        given = self.given()
        unchosen = _HOOK_CHOICE if given.keys() & _HOOK_CHOICE.keys() else {}
        return replace(defaults, **(unchosen | given))
