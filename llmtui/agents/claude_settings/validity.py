"""Takes from a file what Claude Code would keep of it, and says why the rest goes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from llmtui.agents.claude_permissions.rules import parse_rule
from llmtui.agents.claude_settings.shapes import Schema, in_words
from llmtui.agents.claude_settings.source import place_of
from llmtui.agents.claude_settings.stray_hooks import stray_hooks
from llmtui.agents.loaded_settings import Keys, value_in
from llmtui.core.text import suggestion

WHOLE_FILE: Keys = ()

# What Claude Code takes in place of an invalid value in a managed file. The text "false" counts as false.
_STRICTEST: dict[Keys, Any] = {
    ("allowManagedHooksOnly",): True,
    ("allowManagedPermissionRulesOnly",): True,
    ("strictPluginOnlyCustomization",): True,
    ("allowedHttpHookUrls",): [],
    ("httpHookAllowedEnvVars",): [],
    ("allowedMarketplaces",): [],
    ("strictKnownMarketplaces",): [],
    ("disableAutoMode",): "disable",
    ("permissions",): {"disableAutoMode": "disable", "disableBypassPermissionsMode": "disable"},
    ("permissions", "defaultMode"): "default",
    ("permissions", "disableAutoMode"): "disable",
    ("permissions", "disableBypassPermissionsMode"): "disable",
    ("sandbox", "enabled"): True,
    ("sandbox", "autoAllowBashIfSandboxed"): False,
}
# In a managed file an invalid value costs its top-level key, but under these keys only itself.
_KEPT_IN_PART = ("permissions", "sandbox", "enabledPlugins", "allowedHttpHookUrls", "httpHookAllowedEnvVars")
_GRANTS = ("allow", "additionalDirectories", "defaultMode")


class Flaw(NamedTuple):
    keys: Keys
    fault: str
    fix: str
    costs: Keys | None
    """The entry that is lost with it, or WHOLE_FILE. None if nothing needs to be taken out."""

    @property
    def message(self) -> str:
        if self.costs == WHOLE_FILE:
            outcome = "ignores the whole file"
        elif self.costs in (None, self.keys):
            outcome = "cannot use it"
        else:
            outcome = f"cannot use {place_of(self.costs or ())}"
        return f"{self.fault}, so Claude Code {outcome}. {self.fix}"


def flaws_in(data: Any, schema: Schema) -> list[Flaw]:
    from jsonschema import Draft202012Validator, FormatChecker  # type: ignore[import-untyped,unused-ignore]

    formats = FormatChecker(())
    formats.checks("rule")(lambda text: not isinstance(text, str) or parse_rule("deny", text))
    formats.checks("url")(lambda text: not isinstance(text, str) or _is_url(text))
    flaws = _flaws_of(Draft202012Validator(schema, format_checker=formats).iter_errors(data), WHOLE_FILE)
    # Of several flaws in one value, the one that costs most is kept.
    worst: dict[Keys, Flaw] = {}
    for flaw in sorted(flaws, key=lambda flaw: len(flaw.costs or ())):
        worst.setdefault(flaw.keys, flaw)
    return list(worst.values())


def flaws_with_strays(data: dict[str, Any], schema: Schema, free_keys: frozenset[str]) -> list[Flaw]:
    fix = 'List each under its event, as in {"hooks": {"PreToolUse": [{"hooks": [...]}]}}, or remove it.'
    strays = [
        Flaw(stray.keys, "A hook is in the wrong place", fix, WHOLE_FILE if stray.may_guard else None)
        for stray in stray_hooks(data, free_keys)
    ]
    return strays + flaws_in(data, schema)


def as_managed(data: dict[str, Any], flaws: list[Flaw]) -> tuple[dict[str, Any], list[Flaw]]:
    """Returns what is left of a managed file, which is never dropped for a value, and its flaws."""
    flaws = [
        flaw._replace(costs=flaw.keys if flaw.keys[0] in _KEPT_IN_PART else flaw.keys[:1])
        if flaw.costs == WHOLE_FILE
        else flaw
        for flaw in flaws
    ]
    permissions = (kept := without(data, lost_to(flaws))).get("permissions", {})
    if any(
        flaw.keys[:2] == ("permissions", kind) and not permissions.get(kind)
        for flaw in flaws
        for kind in ("deny", "ask")
    ):
        flaws += [
            Flaw(
                ("permissions", key),
                "The deny or ask rules cannot be read",
                "Mend them.",
                ("permissions", key),
            )
            for key in _GRANTS
            if key in permissions
        ]
        kept = without(data, lost_to(flaws))
    for keys in lost_to(flaws) & _STRICTEST.keys():
        if _STRICTEST[keys] is not True or value_in(data, *map(str, keys)) != "false":
            (kept if len(keys) == 1 else kept[keys[0]])[keys[-1]] = _STRICTEST[keys]
    return kept, flaws


def lost_to(flaws: list[Flaw]) -> frozenset[Keys]:
    return frozenset(flaw.costs for flaw in flaws if flaw.costs is not None)


def without(data: Any, lost: frozenset[Keys]) -> Any:
    if not lost:
        return data
    inside: dict[str | int, set[Keys]] = {}
    for key, *rest in lost:
        inside.setdefault(key, set()).add(tuple(rest))
    items = data.items() if isinstance(data, dict) else enumerate(data)
    kept = {
        key: without(item, frozenset(inside.get(key, ())))
        for key, item in items
        if () not in inside.get(key, ())
    }
    return kept if isinstance(data, dict) else list(kept.values())


def _flaws_of(errors: Iterable[Any], costs: Keys) -> Iterator[Flaw]:
    for error in errors:
        keys = tuple(error.absolute_path)
        if "skippable" in error.schema:
            yield from _flaws_of(error.context, keys)
        elif "events" in error.schema:
            yield Flaw(
                keys, "There is no such event", _event_meant(str(keys[-1]), error.schema["events"]), costs
            )
        elif error.validator == "required":
            missing = " and ".join(f'"{key}"' for key in error.validator_value if key not in error.instance)
            fix = f"Make it {in_words(error.schema)}." if "description" in error.schema else "Add that."
            yield Flaw(keys, f"This lacks {missing}", fix, costs)
        else:
            # The value is not quoted, since it may be a secret.
            yield Flaw(keys, "This value is invalid", f"It must be {in_words(error.schema)}.", costs)


def _event_meant(name: str, events: tuple[str, ...]) -> str:
    letters = re.sub(r"[\W_]", "", name).lower()
    return suggestion(next((event for event in events if event.lower() == letters), name), list(events))


def _is_url(text: str) -> bool:
    with suppress(ValueError):
        address = urlsplit(text.strip())
        has_host = re.fullmatch(r"[^\s<>^|%\\]+", address.hostname or "") and (address.port or 0) >= 0
        return bool(has_host if address.scheme in ("http", "https") else address.scheme)
    return False
