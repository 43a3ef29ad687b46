"""Finds what is wrong with loaded settings: whatever does not do what it seems to. No hook is started."""

import os
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from llmtui.agents.claude_permissions.rules import RULE_KINDS, flaw_in_rule
from llmtui.agents.claude_settings.commands import flaws_in_command
from llmtui.agents.claude_settings.hook_schema import TOOL_EVENTS
from llmtui.agents.claude_settings.matching import flaw_in_condition, flaw_in_matcher, matcher_test
from llmtui.agents.claude_settings.schema import PERMISSIONS, SETTINGS
from llmtui.agents.claude_settings.source import problem_at
from llmtui.agents.loaded_settings import Keys, Problem, Settings, SettingsFile, value_in

Findings = Iterator[tuple[Keys, str]]

_IGNORED = "Claude Code ignores this key here."
_MANAGED_ONLY = ("allowManagedHooksOnly", "allowManagedPermissionRulesOnly", "strictPluginOnlyCustomization")
_OLD_NAMES = {"allowedTools": "allow", "disallowedTools": "deny", "deniedTools": "deny"}
_OF_A_HANDLER = ("if", "timeout", "async", "onFailure", "command", "args")
_MATCHED_VALUES = {
    "SessionStart": ("startup", "resume", "clear", "compact", "fork"),
    "Setup": ("init", "maintenance"),
    "PreCompact": ("manual", "auto"),
    "PostCompact": ("manual", "auto"),
}


def problems_in(settings: Settings) -> list[Problem]:
    """Returns every problem, those of loading too. Those that drop a file come first."""
    problems = list(settings.problems)
    for file in settings.files:
        findings = (*_keys(file), *_permissions(file), *_hooks(file, settings))
        problems += [problem_at(file, keys, message) for keys, message in dict.fromkeys(findings)]
    problems += _hidden_hooks(settings)
    return sorted(problems, key=lambda problem: (not problem.drops_file, problem.file, problem.line))


def _keys(file: SettingsFile) -> Findings:
    top, inner = SETTINGS["properties"], PERMISSIONS["properties"]
    for key in (key for key in file.data if key not in top):
        if key in inner:
            yield (key,), f'{_IGNORED} Move it into "permissions".'
        elif key in _OLD_NAMES:
            yield (key,), f"{_IGNORED} Move its rules to permissions.{_OLD_NAMES[key]}."
        elif key == "mcpServers" and file.data[key]:
            yield (key,), f"{_IGNORED} Move it to .mcp.json."
        elif meant := _meant(key, ("permissions", "hooks", "sandbox", "disableAllHooks", "enabledPlugins")):
            yield (key,), f"Claude Code ignores this key. Did you mean {meant}?"
    for key in (key for key in file.data.get("permissions", ()) if key not in inner):
        if key in top:
            yield ("permissions", key), f'{_IGNORED} Move it out of "permissions".'
        elif meant := _OLD_NAMES.get(key) or _meant(key, tuple(inner)):
            yield ("permissions", key), f"Claude Code ignores this key. Did you mean {meant}?"
    for key in _MANAGED_ONLY:
        if file.data.get(key) and file.level != "managed":
            yield (key,), f"{_IGNORED} It counts only in managed settings."


def _meant(key: str, known: tuple[str, ...]) -> str | None:
    """Returns the known key of which this is a misspelling. A key like `_hooks` is put aside on purpose."""
    names = {name.lower(): name for name in known}
    close = get_close_matches(key.lower(), names, n=1, cutoff=0.75 if len(key) < 7 else 0.82)
    return names[close[0]] if close and key[0].isalpha() else None


def _permissions(file: SettingsFile) -> Findings:
    for kind in RULE_KINDS:
        for index, rule in enumerate(value_in(file.data, "permissions", kind) or ()):
            if flaw := flaw_in_rule(kind, rule):
                yield ("permissions", kind, index), flaw
    mode = value_in(file.data, "permissions", "defaultMode")
    if mode in ("bypassPermissions", "auto") and file.level in ("project", "local"):
        yield (
            ("permissions", "defaultMode"),
            f"Claude Code ignores {mode} in a project's files. Remove it, or set it for the user.",
        )


def _hooks(file: SettingsFile, settings: Settings) -> Findings:
    variables = {
        "HOME": str(settings.places.home),
        "PATH": str(settings.value("env", "PATH") or os.environ.get("PATH", os.defpath)),
        "CLAUDE_PROJECT_DIR": str(settings.places.project),
        **file.variables,
    }
    for event, groups in file.data.get("hooks", {}).items():
        for index, group in enumerate(groups):
            for keys, message in _group(group, event, variables):
                yield ("hooks", event, index, *keys), message


def _group(group: Mapping[str, Any], event: str, variables: Mapping[str, str]) -> Findings:
    matcher = group.get("matcher", "")
    if flaw := _flaw_in_matcher_of(event, matcher):
        yield ("matcher",), flaw
    for key in group:
        if key in _OF_A_HANDLER:
            yield (key,), f'{_IGNORED} Move it into each entry of "hooks".'
        elif key != "matcher" and _meant(key, ("matcher",)):
            yield (key,), "Claude Code ignores this key, so the hooks fire for everything. Write matcher."
    for index, handler in enumerate(group["hooks"]):
        if "matcher" in handler:
            yield ("hooks", index, "matcher"), f'{_IGNORED} Move it up, beside "hooks".'
        if handler.get("if") and event not in TOOL_EVENTS:
            yield (
                ("hooks", index, "if"),
                f"{event} is about no tool, so this hook never fires. Remove the condition.",
            )
        elif not flaw and (why := flaw_in_condition(handler.get("if", ""), matcher)):
            yield ("hooks", index, "if"), why
        if handler["type"] == "command":
            for message in flaws_in_command(handler, event, variables):
                yield ("hooks", index, "command"), message


def _flaw_in_matcher_of(event: str, matcher: str) -> str | None:
    if event in TOOL_EVENTS:
        return flaw_in_matcher(matcher)
    if (values := _MATCHED_VALUES.get(event)) and not any(map(matcher_test(matcher), values)):
        return f"This matcher never fires. For {event}, write one of: {', '.join(values)}."
    return None


def _hidden_hooks(settings: Settings) -> Iterator[Problem]:
    hidden: dict[str, dict[str, None]] = {}
    for file in settings.files:
        has_hooks = any(group["hooks"] for groups in file.data.get("hooks", {}).values() for group in groups)
        if has_hooks and (key := settings.key_that_hides_hooks(file)):
            hidden.setdefault(key, {})[file.name] = None
    for key, names in hidden.items():
        setter = next(file for file in reversed(settings.files) if file.data.get(key))
        message = f"This turns off the hooks of {', '.join(names)}. Remove it, or remove those hooks."
        yield problem_at(setter, (key,), message)
