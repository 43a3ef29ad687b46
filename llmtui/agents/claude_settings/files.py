"""Reads the hooks of a Claude Code settings file or plugin, without starting any."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from llmtui.agents.answers import AGENT_JSON, Shape, misfit
from llmtui.agents.claude import CONTRACTS
from llmtui.agents.claude_settings.handlers import (
    check_entry,
    is_plain_text,
    make_handler,
    name_of,
    why_powerless,
    why_untestable,
)
from llmtui.agents.claude_settings.hook_set import Handler, HookSet, ListedHook
from llmtui.agents.claude_settings.matching import condition_test, matcher_test
from llmtui.core.errors import InputError
from llmtui.core.files import make_private_folder, read_limited
from llmtui.core.folders import Folders
from llmtui.core.text import decode, one_line
from llmtui.core.toml import MAX_SETTINGS_BYTES

MAX_HANDLERS = 500

_MANIFEST = Path(".claude-plugin", "plugin.json")
_PLUGIN_HOOKS = Path("hooks", "hooks.json")
_SETTINGS: Shape = {"hooks": dict, "env": dict, "disableAllHooks": bool, "httpHookAllowedEnvVars": list}
_LAYOUT = '[{"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}]'

Source = tuple[Path, dict[str, Any]]


def find_settings(project_dir: Path, home: Path) -> list[Path]:
    """Returns the project's and the user's files that hold permission hooks."""
    names = (".claude/settings.json", ".claude/settings.local.json", _PLUGIN_HOOKS)
    found: dict[Path, Path] = {}
    for path in (*(project_dir / name for name in names), home / names[0]):
        with suppress(InputError, OSError):
            hooks = _read_json(path).get("hooks") if path.is_file() else None
            if isinstance(hooks, dict) and any(hooks.get(event) for event in CONTRACTS):
                found.setdefault(path.resolve(), path)
    return list(found.values())


def load_hook_set(path: Path, event: str, project_dir: Path, folders: Folders) -> HookSet:
    """Returns the hooks for an event from a settings file, a plugin's hooks.json or a plugin's folder."""
    sources = _plugin_sources(path) if path.is_dir() else [(path, _read_json(path))]
    places = {"CLAUDE_PROJECT_DIR": str(project_dir), **_plugin_places(path.absolute(), folders)}
    hook_set = HookSet(event, [], [])
    for file, settings in sources:
        with _errors_prefixed(str(file)):
            _check_settings(settings)
        for number, group in enumerate(_groups(settings, event, file)):
            with _errors_prefixed(f"{file}: hooks.{event}[{number}]"):
                _add_group(hook_set, group, settings, places, _anchor(file, project_dir))
    if not hook_set.listed:
        raise InputError(
            f"{path} has no {event} hook that can decide a call. {_hint(hook_set, sources)}".strip()
        )
    return hook_set


@contextmanager
def _errors_prefixed(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _read_json(path: Path) -> dict[str, Any]:
    try:
        data = AGENT_JSON.decode(decode(read_limited(path, MAX_SETTINGS_BYTES), path).text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}: not valid JSON ({error.msg}), so Claude Code would not load it. "
            'Comments, trailing commas and other quotes than " are not allowed.'
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} nests too deeply, or holds a number that JSON cannot hold") from error
    if not isinstance(data, dict):
        raise InputError(f'{path} must hold a JSON object with the key "hooks"')
    return data


def _plugin_sources(root: Path) -> list[Source]:
    manifest = _read_json(root / _MANIFEST) if (root / _MANIFEST).is_file() else {}
    named = manifest.get("hooks", [])
    files = [root / _PLUGIN_HOOKS] if (root / _PLUGIN_HOOKS).is_file() else []
    inline: list[Source] = []
    for item in named if isinstance(named, list) else [named]:
        if is_plain_text(item):
            files.append(root / item)
        elif isinstance(item, dict):
            inline.append((root / _MANIFEST, item if "hooks" in item else {"hooks": item}))
        else:
            raise InputError(f"{root / _MANIFEST}: hooks must be a path, a list of paths or an object")
    if not files and not inline:
        raise InputError(
            f"{root} is not a plugin with hooks: it has no {_PLUGIN_HOOKS}. Name a settings file."
        )
    return [(file, _read_json(file)) for file in dict.fromkeys(files)] + inline


def _plugin_places(path: Path, folders: Folders) -> dict[str, str]:
    if path.is_dir():
        root = path
    elif path.parts[-2:] == _PLUGIN_HOOKS.parts:
        root = path.parent.parent
    elif not (roots := [folder for folder in path.parents[:2] if (folder / _MANIFEST).is_file()]):
        return {}
    elif path.parent.name == ".claude":
        return {}  # the project settings of a plugin's own repository
    else:
        root = roots[0]
    root = root.resolve()
    # A test must not write into the data of the installed plugin.
    data = folders.cache / "plugin-data" / re.sub(r"[^\w-]", "-", root.name)
    make_private_folder(data)
    return {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data)}


def _anchor(file: Path, project_dir: Path) -> Path:
    user_folder = Path.home() / ".claude"
    return user_folder if file.absolute().parent == user_folder else project_dir


def _check_settings(settings: dict[str, Any]) -> None:
    if complaint := misfit(settings, _SETTINGS):
        raise InputError(complaint)
    if settings.get("disableAllHooks"):
        raise InputError("disableAllHooks is true, so Claude Code runs none of its hooks")
    for name, value in settings.get("env", {}).items():
        if not name or "=" in name or isinstance(value, dict | list) or not is_plain_text(f"{name}{value}"):
            raise InputError(
                f"env: {one_line(name, 60)!r} must be a variable's name with a text as its value"
            )


def _groups(settings: dict[str, Any], event: str, file: Path) -> list[Any]:
    groups = settings.get("hooks", {}).get(event, [])
    if not isinstance(groups, list):
        raise InputError(f"{file}: hooks.{event} must be a list like {_LAYOUT}")
    return groups


def _add_group(
    hook_set: HookSet, group: Any, settings: dict[str, Any], places: dict[str, str], anchor: Path
) -> None:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        raise InputError(f'expected an object with a "hooks" list, as in {_LAYOUT}')
    if complaint := misfit(group, {"matcher": str}):
        raise InputError(complaint)
    matcher = matcher_test(group.get("matcher", ""))
    for entry in group["hooks"]:
        check_entry(entry)
        if len(hook_set.listed) + len(hook_set.untestable) >= MAX_HANDLERS:
            raise InputError(f"more than the limit of {MAX_HANDLERS} handlers")
        powerless = why_powerless(entry, hook_set.event)
        if why := powerless or why_untestable(entry):
            hook_set.untestable.append(f"{name_of(entry)}: {why}")
        if not powerless:
            handler = _with_unique_name(make_handler(entry, settings, places), hook_set.handlers)
            hook_set.listed.append(
                ListedHook(handler, matcher, condition_test(entry.get("if", ""), anchor, str(Path.home())))
            )


def _with_unique_name(handler: Handler, others: list[Handler]) -> Handler:
    """Returns the handler, numbered if a different one has its name.

    Equal handlers share a name, so they run only once for a call.
    """
    taken = {other.name: other for other in others}
    name, count = handler.name, 1
    while taken.get(handler.name, handler) != handler:
        count += 1
        handler = handler._replace(name=f"{name} ({count})")
    return handler


def _hint(hook_set: HookSet, sources: list[Source]) -> str:
    if hook_set.untestable:
        return f"It has only {'; '.join(hook_set.untestable)}."
    for _, settings in sources:
        if hook_set.event in settings:
            return f'Move "{hook_set.event}" inside "hooks".'
        for name, groups in settings.get("hooks", {}).items():
            if name != hook_set.event and re.sub(r"[\W_]", "", name).lower() == hook_set.event.lower():
                return f'Claude Code ignores "{name}": spell it "{hook_set.event}".'
            if name in CONTRACTS and groups and name != hook_set.event:
                return f"Test its {name} hooks with --event {name}."
    return ""
