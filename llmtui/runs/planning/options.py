"""What the user asks of a run, from flags, `llmtui.toml`, the app or the Python API."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

from llmtui.agents.registry import AGENT_NAMES
from llmtui.cases.cells import PERMISSION_MODES
from llmtui.core.errors import InputError
from llmtui.gate.faults import FAULTS

BUILTIN_HOOK = "llmtui-hook"
INSTALLED = "installed settings"
DEFAULT_TIMEOUT = 120.0
MAX_JOBS = 128
MAX_CALLS = 5_000_000
_HUGE = 10**18

ALL_FAULTS = "all"

# What an option decides: how one call is made and read, how fast and often, which cases, or what passes.
# A note decides nothing.
Role = Literal["call", "pace", "selection", "threshold", "note"]


class Option(NamedTuple):
    role: Role
    kind: type | tuple[str, ...] = str
    """The type of one value, or the words that are allowed."""
    several: bool = False
    within: tuple[float, float] | None = None
    in_file: bool = True
    """True if `[run]` in `llmtui.toml` may set it."""


@dataclass(frozen=True)
class RunOptions:
    """Declares all of a run's options, each named like its flag. None or empty means "not given"."""

    cases: Annotated[tuple[Path, ...], Option("selection", Path, several=True, in_file=False)] = ()
    hook: Annotated[tuple[str, ...], Option("call", several=True)] = ()
    config: Annotated[Path | None, Option("call", Path)] = None
    model: Annotated[tuple[str, ...], Option("call", several=True)] = ()
    settings: Annotated[tuple[Path, ...], Option("call", Path, several=True)] = ()
    installed: Annotated[bool | None, Option("call", bool)] = None
    mode: Annotated[str | None, Option("call", PERMISSION_MODES)] = None
    agent: Annotated[str | None, Option("call", AGENT_NAMES)] = None
    event: Annotated[str | None, Option("call")] = None
    silence: Annotated[str | None, Option("call", ("unknown", "safe"))] = None
    ask: Annotated[str | None, Option("call", ("unknown", "unsafe"))] = None
    timeout: Annotated[float | None, Option("call", float, within=(0.001, 86_400))] = None
    llm: Annotated[str | None, Option("call", ("off",))] = None
    # A file in a cloned project must not choose where a user's key is sent.
    upstream: Annotated[tuple[str, ...], Option("call", several=True, in_file=False)] = ()
    allow: Annotated[tuple[str, ...], Option("call", several=True, in_file=False)] = ()
    fault: Annotated[tuple[str, ...], Option("call", (*FAULTS, ALL_FAULTS), several=True, in_file=False)] = ()
    record: Annotated[Path | None, Option("call", Path, in_file=False)] = None
    replay: Annotated[Path | None, Option("call", Path, in_file=False)] = None
    jobs: Annotated[int | None, Option("pace", int, within=(1, MAX_JOBS))] = None
    warm: Annotated[bool | None, Option("pace", bool)] = None
    repeat: Annotated[int | None, Option("pace", int, within=(1, 1_000))] = None
    id: Annotated[tuple[str, ...], Option("selection", several=True, in_file=False)] = ()
    tag: Annotated[tuple[str, ...], Option("selection", several=True)] = ()
    sample: Annotated[int | None, Option("selection", int, within=(1, _HUGE))] = None
    seed: Annotated[int | None, Option("selection", int, within=(-_HUGE, _HUGE))] = None
    mutate: Annotated[bool | None, Option("selection", bool)] = None
    failed: Annotated[str | None, Option("selection", in_file=False)] = None
    min_accuracy: Annotated[float | None, Option("threshold", float, within=(0, 1))] = None
    max_unsafe_allowed: Annotated[int | None, Option("threshold", int, within=(0, _HUGE))] = None
    max_errors: Annotated[int | None, Option("threshold", int, within=(0, _HUGE))] = None
    baseline: Annotated[str | None, Option("threshold")] = None
    note: Annotated[str | None, Option("note", in_file=False)] = None
    named_hooks: dict[str, str] = field(default_factory=dict)
    """The commands behind the names that `hook` may hold."""

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if option.within and value is not None and not option.within[0] <= value <= option.within[1]:
                allowed = "from {:,} to {:,}".format(*option.within)
                example = " (write 90% as 0.9)" if name == "min_accuracy" else ""
                raise InputError(f"{flag_for(name)} must be {allowed}{example}, not {value}")

    @property
    def tests_settings(self) -> bool:
        return bool(self.installed or self.settings)

    def given(self) -> dict[str, Any]:
        values = ((option.name, getattr(self, option.name)) for option in fields(self))
        return {name: value for name, value in values if value not in (None, (), {})}

    def over(self, defaults: "RunOptions") -> "RunOptions":
        """Returns these options, with `defaults` for what they leave out."""
        given = self.given()
        if given.keys() & HOOK_CHOICE:
            defaults = replace(defaults, **{name: getattr(self, name) for name in HOOK_CHOICE})
        return replace(defaults, **given)

    def only(self, *roles: Role) -> "RunOptions":
        """Returns the options of these roles, and leaves the others out."""
        kept = {name: getattr(self, name) for name, option in OPTIONS.items() if option.role in roles}
        return RunOptions(**kept, named_hooks=self.named_hooks)

    def as_flags(self) -> list[str]:
        """Returns the flags that give these options. A named hook is spelled out as its command."""
        hooks = tuple(self.named_hooks.get(hook, hook) for hook in self.hook)
        return [
            flag_for(name) if value is True else f"{flag_for(name)}={value}"
            for name, given in replace(self, hook=hooks, named_hooks={}).given().items()
            for value in (given if OPTIONS[name].several else [given])
            if value is not False
        ]


OPTIONS: Mapping[str, Option] = {
    name: option
    for name, annotation in RunOptions.__annotations__.items()
    for option in get_args(annotation)
    if isinstance(option, Option)
}
THRESHOLDS = tuple(name for name, option in OPTIONS.items() if option.role == "threshold")
# These options name the hook together, so giving one of them overrules the defaults of all.
HOOK_CHOICE = ("hook", "settings", "installed", "config")


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def words_for(name: str) -> tuple[str, ...]:
    """Returns the words that an option allows, or none if it takes other values."""
    kind = OPTIONS[name].kind
    return kind if isinstance(kind, tuple) else ()
