"""Finds hooks that stand in the wrong place. If one may be a guard, Claude Code drops the whole file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from llmtui.agents.claude_settings.hook_schema import EVENTS, GUARD_EVENTS
from llmtui.agents.loaded_settings import Keys

# In a settings file, Claude Code does not look for hooks under these keys.
FREE_KEYS = frozenset(
    [
        "enabledPlugins",
        "env",
        "extraKnownMarketplaces",
        "lspServers",
        "mcpServers",
        "pluginConfigs",
        "skillOverrides",
    ]
)
_DEEPEST_GROUP = 4


class Stray(NamedTuple):
    keys: Keys
    may_guard: bool


def stray_hooks(data: dict[str, Any], free_keys: frozenset[str]) -> Iterator[Stray]:
    hooks = data.get("hooks")
    if isinstance(hooks, list) and any(isinstance(item, dict) for item in hooks):
        yield Stray(("hooks",), True)
    elif isinstance(hooks, dict):
        if "matcher" in hooks and _is_group(hooks):
            yield Stray(("hooks",), True)
        for name, value in hooks.items():
            has_event = name in EVENTS or isinstance(value, list)
            yield from _strays_in(value, ("hooks", name), has_event, free_keys)
    yield from _strays_in({key: data[key] for key in data if key != "hooks"}, (), False, free_keys)


def _strays_in(top: Any, at: Keys, has_event: bool, free_keys: frozenset[str]) -> Iterator[Stray]:
    pending = [(top, at, has_event)]
    while pending:
        value, keys, has_event = pending.pop()
        if isinstance(value, list):
            pending += [(item, (*keys, index), has_event) for index, item in enumerate(value)]
        elif not has_event and len(keys) <= _DEEPEST_GROUP and _is_group(value):
            yield Stray(keys, True)
        elif isinstance(value, dict):
            for key, item in value.items():
                if key in GUARD_EVENTS and item not in (None, []):
                    yield Stray((*keys, key), True)
                elif key not in free_keys:
                    if key in EVENTS and isinstance(item, list) and any(map(_is_group, item)):
                        yield Stray((*keys, key), False)
                    pending.append((item, (*keys, key), has_event or key in EVENTS))


def _is_group(value: Any) -> bool:
    hooks = value.get("hooks") if isinstance(value, dict) else None
    return bool(hooks) if isinstance(hooks, list) else isinstance(hooks, dict) and "type" in hooks
