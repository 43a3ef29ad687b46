"""A change to one settings file, which is worked out and shown before it is written."""

import json
import os
import re
from codecs import BOM_UTF8
from collections import Counter
from difflib import unified_diff
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from llmtui.agents.answers import AGENT_JSON
from llmtui.agents.claude_settings.handlers import variables_in
from llmtui.agents.claude_settings.installing.entries import (
    PROGRAM,
    entries_in,
    installed,
    uninstalled,
    wrapped_in,
)
from llmtui.agents.claude_settings.loading import load_settings
from llmtui.agents.claude_settings.source import place_of, short_name
from llmtui.agents.loaded_settings import Places, Settings, SettingsFile
from llmtui.core.errors import InputError
from llmtui.core.files import is_read_only, read_limited, write_atomic
from llmtui.core.secrets import Masker
from llmtui.core.text import one_line
from llmtui.core.toml import MAX_SETTINGS_BYTES

Scope = Literal["user", "project", "local"]


class Change(NamedTuple):
    path: Path
    name: str
    before: bytes | None
    """None if there is no file."""
    after: bytes | None
    diff: list[str]
    """Without secrets, since settings can hold them beside the change."""
    warnings: list[str]

    @property
    def is_needed(self) -> bool:
        return self.after != self.before

    def write(self) -> None:
        if _content(self.path) != self.before:
            raise InputError(f"{self.name} changed meanwhile, so nothing was written. Run the command again.")
        self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
        write_atomic(self.path, self.after or b"")


def plan_change(scope: Scope, places: Places, program: str | None) -> Change:
    """Returns the change that installs the hook at this path, or that removes it if there is no path."""
    folder = places.user if scope == "user" else places.project / ".claude"
    path = folder / ("settings.local.json" if scope == "local" else "settings.json")
    name, before = short_name(path, places), _content(path)
    if before is not None:
        _refuse_if_dropped(path, places)
    # Bytes that are not UTF-8 pass through as they are.
    old = (before or b"").removeprefix(BOM_UTF8).decode(errors="surrogateescape")
    text = old if old.strip() else "{}\n"
    data = AGENT_JSON.decode(text)
    if program:
        _refuse_odd_hooks(data, name)
    new = installed(text, program) if program else uninstalled(text)
    after = before
    if new != text:
        _refuse_repeated_keys(text, name)
        if is_read_only(path):
            raise InputError(f"{name} is read-only, so it is not changed.")
        after = BOM_UTF8 * (before or b"").startswith(BOM_UTF8) + new.encode(errors="surrogateescape")

    loaded = load_settings(None, places)
    warnings = [
        f"{name}: {place_of(keys)} has {PROGRAM} in a longer command, which stays as it is."
        for keys in wrapped_in(data)
    ]
    warnings += _elsewhere(path, loaded, installs=bool(program))
    if program:
        warnings += _turned_off(SettingsFile(path, name, scope, {}, folder, {}), loaded)
    redact = Masker(os.environ, *variables_in(loaded)).redact
    shown = f"{name} (a link to {path.resolve()})" if path.is_symlink() else name
    diff = unified_diff(_lines(old), _lines(new), shown, shown, lineterm="") if after != before else ()
    return Change(path, name, before, after, list(map(redact, diff)), warnings)


def _lines(text: str) -> list[str]:
    return re.findall(r"([^\n]*?)\r?\n", text if text.endswith("\n") or not text else f"{text}\n")


def _content(path: Path) -> bytes | None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file.")
    return read_limited(path, MAX_SETTINGS_BYTES) if path.exists() else None


def _refuse_if_dropped(path: Path, places: Places) -> None:
    if problems := [problem for problem in load_settings([path], places).problems if problem.drops_file]:
        raise InputError("\n".join([*map(str, problems), "Nothing was changed. Mend the file first."]))


def _refuse_odd_hooks(data: dict[str, Any], name: str) -> None:
    hooks = data.get("hooks") or {}
    if not isinstance(hooks, dict) or not isinstance(hooks.get("PreToolUse") or [], list):
        raise InputError(
            f"{name}: Claude Code cannot use its hooks. For the cause, run: llmtui settings check"
        )


def _refuse_repeated_keys(text: str, name: str) -> None:
    """Of a key that stands twice only the last counts, so an edit could wake the other, or lose it."""

    def check(pairs: list[tuple[str, Any]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise InputError(
                    f'{name} has "{one_line(key, 60)}" twice, and only the last counts. Remove one.'
                )

    json.loads(text, object_pairs_hook=check)


def _elsewhere(path: Path, loaded: Settings, *, installs: bool) -> list[str]:
    return [
        f"{file.name} {'also' if installs else 'still'} has {PROGRAM}.{_how_to_remove(file, loaded.places)}"
        for file in loaded.files
        if file.path.resolve() != path.resolve() and entries_in(file.data)
    ]


def _how_to_remove(file: SettingsFile, places: Places) -> str:
    if file.level not in get_args(Scope):
        return ""
    # In a subfolder or a worktree, Claude Code also loads the local file at the top of the repository.
    folder = file.path.parents[1]
    where = "" if file.level == "user" or folder == places.project else f", in {folder}"
    return f" To remove it{where}: llmtui hook uninstall --{file.level}"


def _turned_off(file: SettingsFile, loaded: Settings) -> list[str]:
    """Refuses a hook that would never run. The user's own may still guard other projects."""
    if not (key := loaded.key_that_hides_hooks(file)):
        return []
    setter = next(other for other in reversed(loaded.files) if other.data.get(key))
    cause = f"{key} in {setter.name} turns the hook off"
    if file.level == "user" and not loaded.of_levels("user", "managed").key_that_hides_hooks(file):
        return [f"{cause} in this project."]
    raise InputError(f"{cause}, so it would guard nothing. Nothing was changed. Remove that setting first.")
