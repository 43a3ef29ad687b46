"""Collects the hooks that Claude Code would run from all the files that it has loaded."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from llmtui.agents.claude import CONTRACTS
from llmtui.agents.claude_settings.handlers import (
    Handler,
    make_handler,
    name_of,
    why_powerless,
    why_untestable,
)
from llmtui.agents.claude_settings.hook_set import HookSet, ListedHook
from llmtui.agents.claude_settings.matching import condition_test, matcher_test
from llmtui.agents.loaded_settings import Settings, SettingsFile
from llmtui.core.errors import InputError

MAX_HANDLERS = 500

Entry = Mapping[str, Any]


class Wiring(NamedTuple):
    settings: Settings
    hook_sets: dict[str, HookSet]
    """By event, for the events that decide a call."""
    untestable: list[str]
    """The name of each handler of those events that no run can test, with the reason."""
    other_events: list[str]
    """The other events that have a hook."""

    @property
    def handlers(self) -> list[Handler]:
        listed = (entry.handler for hook_set in self.hook_sets.values() for entry in hook_set.listed)
        return list({handler.name: handler for handler in listed}.values())


def wiring_of(settings: Settings) -> Wiring:
    wiring = Wiring(settings, {event: HookSet(event, []) for event in CONTRACTS}, [], [])
    owners: dict[str, tuple[object, ...]] = {}
    for count, (file, event, matcher, entry) in enumerate(_entries(settings), 1):
        if count > MAX_HANDLERS:
            raise InputError(f"{file.name}: the settings have more than the limit of {MAX_HANDLERS} hooks.")
        if event not in CONTRACTS:
            wiring.other_events.extend({event} - set(wiring.other_events))
            continue
        powerless = why_powerless(entry, event)
        if why := powerless or why_untestable(entry):
            wiring.untestable.append(f"{name_of(entry)}: {why}")
        if powerless:
            continue
        handler, condition = make_handler(entry, file, settings), entry.get("if", "")
        # Each plugin's copy of a command is a hook of its own.
        same = (event, handler.name, handler.argv, handler.url, *file.variables.values())
        wiring.hook_sets[event].listed.append(
            ListedHook(
                handler._replace(name=_unique_name(handler.name, same, owners)),
                matcher_test(matcher),
                condition_test(condition, file.anchor, str(settings.places.home)),
                (*same, condition),
            )
        )
    return wiring


def _entries(settings: Settings) -> Iterator[tuple[SettingsFile, str, str, Entry]]:
    for file in settings.files:
        if settings.key_that_hides_hooks(file):
            continue
        for event, groups in file.data.get("hooks", {}).items():
            for group in groups:
                yield from ((file, event, group.get("matcher", ""), entry) for entry in group["hooks"])


def _unique_name(name: str, owner: tuple[object, ...], owners: dict[str, tuple[object, ...]]) -> str:
    """Returns the name, numbered if another hook has it."""
    unique, count = name, 1
    while owners.setdefault(unique, owner) != owner:
        count += 1
        unique = f"{name} ({count})"
    return unique
