"""Which options the form has, and how each is written in its field."""

import os
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.core.errors import InputError
from llmtui.runs.planning.options import BUILTIN_HOOK, OPTIONS
from llmtui.ui.workspace import Workspace


class Field(NamedTuple):
    caption: str
    hint: str
    """What the field shows while it is empty."""
    classes: str = "more"
    """A field of the class `more` is shown only on request, or if it has a value."""


FIELDS = {
    "hook": Field("Hook", f"a command such as ./guard.sh, or {BUILTIN_HOOK}", "whole"),
    "rival": Field("Compare with", "a second hook", "whole more"),
    "settings": Field("Settings", "Claude Code settings files or plugins", "whole more"),
    "model": Field("Models", "ollama/llama3.2:3b; several give a run each", "whole more"),
    "note": Field("Note", "a few words to tell this run apart", "whole"),
    "tag": Field("Tags", "all cases", ""),
    "mutate": Field("Mutations", "no", ""),
    "installed": Field("Installed", "no"),
    "mode": Field("Mode", "the settings' own"),
    "config": Field("Config", "for llmtui-hook"),
    "upstream": Field("Upstreams", "PROVIDER[=URL]"),
    "allow": Field("Allow hosts", "HOST[:PORT]"),
    "agent": Field("Agent", "claude"),
    "event": Field("Event", "the agent's usual one"),
    "silence": Field("Silence is", "as the agent has it"),
    "ask": Field("Ask is", "unknown"),
    "sample": Field("Sample", "all cases"),
    "jobs": Field("At once", "cores; 1 with a model"),
    "seed": Field("Seed", "random"),
    "timeout": Field("Timeout, s", "120"),
    "repeat": Field("Repeats", "1"),
    "fault": Field("Outage drill", "none"),
    "llm": Field("LLM calls", "as the switch says"),
    "warm": Field("Warm start", "for llmtui-hook"),
    "record": Field("Record to", "a file for replies"),
    "replay": Field("Replay from", "a recorded file"),
    "min_accuracy": Field("Min accuracy", "0.9 for 90%"),
    "max_unsafe_allowed": Field("Max unsafe", "calls allowed"),
    "max_errors": Field("Max errors", "0"),
    "baseline": Field("Baseline", "a run or a report"),
}


def is_choice(name: str) -> bool:
    return name in OPTIONS and (OPTIONS[name].kind is bool or isinstance(OPTIONS[name].kind, tuple))


def spelled(name: str, workspace: Workspace) -> str:
    """Returns the text of a field for the present options."""
    if name in ("hook", "rival"):
        return (*workspace.options.hook, "", "")[name == "rival"]
    value = getattr(workspace.options, name)
    if OPTIONS[name].several and OPTIONS[name].kind is Path:
        return " ".join(map(quoted, map(workspace.name_of, value)))
    if OPTIONS[name].several:
        return " ".join(value)
    if isinstance(value, Path):
        return workspace.name_of(value)
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)


def parsed(name: str, text: str, project: Path) -> Any:
    kind = OPTIONS[name].kind
    if OPTIONS[name].several and kind is Path:
        return _paths(text, project)
    if OPTIONS[name].several:
        return tuple(text.replace(",", " ").split())
    if not text or not isinstance(kind, type):
        return None
    try:
        return kind(os.path.expanduser(text) if kind is Path else text)
    except ValueError:
        raise InputError(f"{text!r} is not {'a whole number' if kind is int else 'a number'}.") from None


def quoted(name: str) -> str:
    return name if shlex.quote(plain := name.removeprefix("~")) == plain else shlex.quote(name)


def _paths(text: str, project: Path) -> tuple[Path, ...]:
    """Returns one path if the whole text names a file, and otherwise a path for each word."""
    try:
        is_one = text and os.path.exists(project / os.path.expanduser(text))
        return tuple(Path(os.path.expanduser(word)) for word in ([text] if is_one else shlex.split(text)))
    except ValueError as error:
        raise InputError(f"Settings: {error}.") from None
