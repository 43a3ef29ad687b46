"""Which values make Claude Code drop a whole file, and which it skips alone.

Each probe is laid over a file with a deny rule and a hook, and the observation says which are left.
`claude doctor` adds a verdict on every key, for a few kinds of value.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from conformance.claude.canaries import hook, in_force, merged, rule
from conformance.claude.session import doctor
from conformance.claude.world import LOCAL, PROJECT, USER, Trial
from llmtui.agents.claude_settings.schema import SETTINGS

_FINE = {"type": "command", "command": "true"}
_GROUPS = [{"hooks": [_FINE]}]
_GUARD = {"PreToolUse": _GROUPS}


def _handler(event: str, **fields: Any) -> dict[str, Any]:
    return {"hooks": {event: [{"hooks": [_FINE | fields]}]}}


# In a text, BOTH stands for the keys that hold the rule and the hook.
_TEXTS = [
    "{BOTH,}",
    "// note\n{BOTH}",
    "\ufeff{BOTH}",
    '{"model": 5, BOTH, "model": "sonnet"}',
    '{BOTH, "x": NaN}',
]
_AT_EVERY_LEVEL = [
    {},
    {"model": 5},
    {"statusLine": "x"},
    {"permissions": {"allow": "Bash"}},
    {"permissions": {"defaultMode": "x"}},
    {"permissions": {"ask": [5, "Bash(", ""]}},
    {"permissions": []},
    {"sandbox": {"enabled": 1}},
    {"env": {"A": None, "B": {}, "C": 1, "a=b": "x"}},
    {"env": _GUARD},
    {"enabledPlugins": {"a@b": "x"}},
    {"extraKnownMarketplaces": {"a": {"source": {"source": "local", "path": "."}}}},
    {"description": 5},
    _GUARD,
    {"Stop": _GROUPS},
    {"_old": {"hooks": _GUARD}},
    {"x": _GROUPS},
    {"hooks": {"hooks": _GUARD}},
    {"hooks": {"preToolUse": _GROUPS}},
    {"hooks": []},
    {"hooks": _GROUPS},
    {"hooks": {"PermissionRequest": None}},
    {"hooks": {"PermissionRequest": [_FINE]}},
    {"hooks": {"PermissionRequest": [{"matcher": "(", "hooks": []}]}},
    {"hooks": {"Stop": [_FINE, 5]}},
    _handler("PermissionRequest", timeout="5"),
    _handler("PreSkillShellCommand", timeout=0),
    _handler("PostToolUse", timeout="5"),
]
_IN_SETTINGS = [
    {"cleanupPeriodDays": 0},
    {"disableAllHooks": None},
    {"disableAutoMode": None},
    {"effortLevel": "x", "theme": 5, "subagentStatusLine": "x", "teammateMode": "x"},
    {"extraKnownMarketplaces": {"a": {"source": "x"}}, "allowedMcpServers": ["x"]},
    {"enabledPlugins": ["a@b"]},
    {"permissions": {"defaultMode": "manual"}},
    {"permissions": {"disableBypassPermissionsMode": True}},
    {"permissions": {"additionalDirectories": [5]}},
    {"sandbox": {"network": {"allowUnixSockets": True}}},
    {"sandbox": {"filesystem": {"denyRead": "x"}}},
    {"statusLine": {"type": "static", "text": "x"}},
    {"mcpServers": {"a": _GUARD}},
    {"PreToolUse": []},
    {"permissions": {"hooks": {"Stop": _GROUPS}}},
    {"a": {"b": {"c": _GROUPS}}},
    {"a": {"b": {"c": {"d": _GROUPS}}}},
    {"hooks": {"matcher": "Bash", "hooks": [_FINE]}},
    {"hooks": {"Other": _GROUPS[0]}},
    {"hooks": {"Stop": _GROUPS[0]}},
    {"hooks": {"Stop": [_GUARD]}},
    {"hooks": {"PermissionRequest": _GROUPS[0]}},
    {"hooks": {"PermissionRequest": [{"matcher": None, "hooks": []}]}},
    _handler("PermissionRequest", type="script"),
    _handler("PermissionRequest", command="", url=5, note=[]),
    _handler("PermissionRequest", onFailure="deny"),
    _handler("PermissionRequest", args=[5]),
    _handler("PermissionRequest", once="yes"),
    _handler("PermissionRequest", type="http", url="localhost/x"),
    _handler("PermissionRequest", type="http", url="ftp://localhost/x"),
    _handler("PermissionRequest", type="mcp_tool", tool="t"),
]
_LEVELS: dict[str, tuple[list[str], list[Any]]] = {
    "settings": ([USER, PROJECT, LOCAL], _AT_EVERY_LEVEL + _IN_SETTINGS + _TEXTS),
    "managed": ([f"managed/managed-settings.d/{number}.json" for number in range(40)], _AT_EVERY_LEVEL),
    "plugin": (
        [f"home/.claude/skills/{number}/hooks/hooks.json" for number in range(40)],
        _AT_EVERY_LEVEL + _TEXTS,
    ),
}

VALUES = [None, "x", True, -1.5, 5, ["x"], [{}], {}, {"x": [None]}]
# Documented keys that are not in llmtui's table, since no value of theirs is refused.
_UNCHECKED = """
    askUserQuestionTimeout autoCompactWindow dialogExpiry editorMode effortLevel footerLinksRegexes
    forceLoginGatewayUrl forceLoginMethod keybindingFlavor policyHelper preferredNotifChannel spellcheck
    spinnerTipsOverride sshHostAllowlist subagentStatusLine theme ultracode viewMode vimInsertModeRemaps
"""
# The doctor says nothing of a wrong value in the first two, and warns of an alias beside its key.
_NOT_FOR_THE_DOCTOR = [
    "env",
    "strictPluginOnlyCustomization",
    "additionalMarketplaces",
    "allowedMarketplaces",
    "hooks",
]


def trials() -> Iterator[tuple[Trial, list[str]]]:
    """Yields each trial with the names of its probes. The canaries of probe N are `rule-N` and `hook-N`."""
    for level, (paths, probes) in _LEVELS.items():
        left = iter(probes)
        while batch := list(islice(left, len(paths))):
            files: dict[str, Any] = {}
            for number, (path, probe) in enumerate(zip(paths, batch, strict=False)):
                both = rule(f"rule-{number}") | hook(f"hook-{number}")
                is_text = isinstance(probe, str)
                files[path] = (
                    probe.replace("BOTH", json.dumps(both)[1:-1]) if is_text else merged(both, probe)
                )
                if level == "plugin":
                    files[path.replace("hooks/hooks", ".claude-plugin/plugin")] = {"name": f"p{number}"}
            yield {"files": files}, [f"{level}: {json.dumps(probe)}" for probe in batch]


def what_is_left(probes: list[str], canaries: list[str]) -> dict[str, list[str]]:
    return {
        probe: [kind for kind in ("rule", "hook") if f"{kind}-{number}" in canaries]
        for number, probe in enumerate(probes)
    }


def every_key(value: Any) -> Trial:
    """Returns a trial in which every key has this value: at the top, and inside each object."""
    top = {key: shape for key, shape in SETTINGS["properties"].items() if key not in _NOT_FOR_THE_DOCTOR}
    nested = {
        key: dict.fromkeys(shape["properties"], value) for key, shape in top.items() if "properties" in shape
    }
    # The doctor also judges each rule, which is a matter of its own.
    for kind in ("allow", "ask", "deny") if value == ["x"] else ():
        nested["permissions"][kind] = ["Read"]
    return {"calls": [], "files": {USER: dict.fromkeys([*top, *_UNCHECKED.split()], value), PROJECT: nested}}


def keys_named(places: list[tuple[str, str]]) -> str:
    """Shortens the places of problems, each given with its file, to the keys that `every_key` sets."""
    keys = {
        ".".join(re.findall(r"[\w$]+", place)[: 1 if "home" in file or "~" in file else 2])
        for file, place in places
    }
    return " ".join(sorted(keys))


def observe() -> dict[str, Any]:
    seen: dict[str, Any] = {}
    for trial, probes in trials():
        seen |= what_is_left(probes, in_force(trial) or [])
    for value in VALUES:
        places = re.findall(r"(\S+\.json) \u203a (\S+): ", doctor(every_key(value)))
        seen[f"every key: {json.dumps(value)}"] = keys_named(places)
    return seen
