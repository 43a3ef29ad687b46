"""Which settings files and plugins Claude Code loads. An observation lists the canaries in force."""

from typing import Any

from conformance.claude.canaries import hook, in_force, rule
from conformance.claude.world import LOCAL, MANAGED, PROJECT, USER, Trial

Files = dict[str, Any]

_HOME = "home/.claude/plugins"
_GITHUB = {"source": "github", "repo": "owner/market"}
_FOLDER = {"source": "directory", "path": "@/outside/market"}


def _plugin(root: str, name: str, /, **manifest: Any) -> Files:
    return {
        f"{root}/.claude-plugin/plugin.json": {"name": name} | manifest,
        f"{root}/hooks/hooks.json": hook(name),
    }


def _skill(name: str, files: Files | None = None, /, **manifest: Any) -> Files:
    root = f"home/.claude/skills/{name}"
    return _plugin(root, name, **manifest) | {f"{root}/{path}": text for path, text in (files or {}).items()}


def _enabling(*names: str, state: Any = True) -> dict[str, Any]:
    return {"enabledPlugins": {f"{name}@market": state for name in names}}


def _market(entries: dict[str, Any], copies: dict[str, Any], origin: dict[str, str] = _GITHUB) -> Files:
    """Returns a marketplace that lists the `entries`, and an installed copy of each of the `copies`."""
    root = "outside/market" if origin is _FOLDER else f"{_HOME}/marketplaces/market"
    known = {"source": origin, "installLocation": f"@/{root}", "lastUpdated": "2026-01-01T00:00:00.000Z"}
    listed = [{"name": name, "source": f"./{name}"} | more for name, more in entries.items()]
    installed = {
        f"{name}@market": [
            {"scope": "user", "installPath": f"@/{_HOME}/cache/market/{name}/1", "version": "1"} | more
        ]
        for name, more in copies.items()
    }
    files: Files = {
        f"{_HOME}/known_marketplaces.json": {"market": known},
        f"{_HOME}/installed_plugins.json": {"version": 2, "plugins": installed},
        f"{root}/.claude-plugin/marketplace.json": {
            "name": "market",
            "owner": {"name": "a"},
            "plugins": listed,
        },
    }
    for name in entries:
        files |= _plugin(f"{root}/{name}", name) | {
            f"{root}/{name}/hooks/hooks.json": hook(f"{name}-in-market")
        }
    for name in copies:
        files |= _plugin(f"{_HOME}/cache/market/{name}/1", name)
    return files


def _without(files: Files, ending: str) -> Files:
    return {path: content for path, content in files.items() if not path.endswith(ending)}


def _under_policy(policy: dict[str, Any], **of_the_project: Any) -> Files:
    return {
        **_market({"a": {}, "forced": {}}, {"a": {}, "forced": {}}),
        **_skill("skill"),
        USER: _enabling("a") | hook("user"),
        PROJECT: hook("project") | of_the_project,
        MANAGED: policy | _enabling("forced") | hook("managed"),
    }


_LEVELS = {
    **{
        path: rule(name)
        for name, path in {"user": USER, "project": PROJECT, "local": LOCAL, "managed": MANAGED}.items()
    },
    "home/.claude/settings.local.json": rule("user-local"),
    "project/sub/.claude/settings.json": rule("sub"),
    "project/sub/.claude/settings.local.json": rule("sub-local"),
    "managed/managed-settings.d/a.json": rule("drop-in"),
    "managed/managed-settings.d/.a.json": rule("hidden"),
    "managed/managed-settings.d/a.txt": rule("not-json"),
}
_WORKTREE = {
    "outside/.git": "gitdir: @/project/.git/worktrees/w\n",
    "outside/.claude/settings.local.json": rule("worktree-local"),
    "project/.git/worktrees/w/commondir": "../..\n",
    "project/.git/worktrees/w/HEAD": "ref: refs/heads/w\n",
    "project/.git/worktrees/w/gitdir": "@/outside/.git\n",
}
_ONE = _market({"a": {}}, {"a": {}}) | {USER: _enabling("a")}
_LOCAL_MARKET = _market({"a": {}, "b": {}}, {"a": {}}, _FOLDER)
_DECLARED = _enabling("b") | {"extraKnownMarketplaces": {"market": {"source": _FOLDER}}}
_UNRECORDED = {path: content for path, content in _LOCAL_MARKET.items() if path.startswith("outside")}
_ENTRIES = {
    **{
        name: {}
        for name in ["plain", "unnamed", "off", "forced", "listed", "here", "elsewhere", "uninstalled"]
    },
    "replaced": hook("of-the-entry"),
    "loose": {"strict": False},
    "twice": {"strict": False, "skills": ["./skills"]},
}
_COPIES = {name: {} for name in [*_ENTRIES, "unlisted"] if name != "uninstalled"} | {
    "here": {"scope": "project", "projectPath": "@/project"},
    "elsewhere": {"scope": "project", "projectPath": "@/outside"},
}

TRIALS: dict[str, Trial] = {
    "levels": {"files": _LEVELS},
    "levels, from a subfolder": {"files": _LEVELS, "cwd": "project/sub"},
    "levels, from a worktree": {"files": _LEVELS | _WORKTREE, "cwd": "outside"},
    "a managed file that is not JSON": {"files": {MANAGED: "{", USER: rule("user")}},
    "a marketplace's plugins": {
        "files": _market(_ENTRIES, _COPIES)
        | _skill("folder", {"hooks/hooks.json": hook("same-name")}, name="plain")
        | {
            USER: _enabling(
                *["plain", "off", "unlisted", "elsewhere", "uninstalled", "replaced", "loose", "twice"]
            ),
            PROJECT: {"enabledPlugins": {"here@market": True, "listed@market": ["1"]}},
            LOCAL: _enabling("off", "forced", state=False),
            MANAGED: _enabling("forced"),
        }
    },
    "no record of the marketplace": {"files": _without(_ONE, "known_marketplaces.json")},
    "no list of plugins": {"files": _without(_ONE, "/marketplace.json")},
    "no manifest": {"files": _without(_ONE, "plugin.json")},
    "a local marketplace": {"files": _LOCAL_MARKET | {USER: _enabling("a"), PROJECT: _enabling("b")}},
    "a marketplace that the user declares": {"files": _UNRECORDED | {USER: _DECLARED}},
    "a marketplace that the policy declares": {"files": _UNRECORDED | {MANAGED: _DECLARED}},
    "manifests": {
        "files": _plugin("project/.claude/skills/a", "of-the-project")
        | _skill("inline", **hook("inline-too"))
        | _skill("wrapped", hooks=hook("wrapped-too"))
        | _skill("path", {"more.json": hook("path-too")}, hooks=["./more.json", "./hooks/hooks.json"])
        | _skill("no-dot", {"more.json": hook("no-dot-too")}, hooks="more.json")
        | _skill("missing", hooks="./more.json")
        | _skill("not-json", {"more.json": "{"}, hooks="./more.json")
        | _skill("unwrapped", {"more.json": hook("unwrapped-too")["hooks"]}, hooks="./more.json")
        | _skill("broken", {".claude-plugin/plugin.json": "{"})
        | _skill("spaced", name="a b")
        | _skill("version", version=1)
        | _skill("author", author=5, keywords="x", other=[])
        | _skill("agents", agents="./agents")
        | _skill("skills", skills="./skills", commands=["./a.md"], mcpServers={})
        | _skill("needy", dependencies=["absent"])
        | _skill("served", dependencies=["inline"])
        | _skill("opt-in", defaultEnabled=False)
        | _skill("opted-in", defaultEnabled=False)
        | _skill("opted-out")
        | {USER: {"enabledPlugins": {"opted-in@skills-dir": True, "opted-out@skills-dir": False}}}
    },
    "no policy": {"files": _under_policy({})},
    "no marketplace is allowed": {"files": _under_policy({"strictKnownMarketplaces": []})},
    "its owner is allowed": {
        "files": _under_policy({"strictKnownMarketplaces": [_GITHUB | {"repo": "owner/*"}]})
    },
    "its host is allowed": {
        "files": _under_policy({"allowedMarketplaces": [{"source": "hostPattern", "hostPattern": "^github"}]})
    },
    "the marketplace is blocked": {"files": _under_policy({"blockedMarketplaces": [_GITHUB]})},
    "only managed hooks": {"files": _under_policy({"allowManagedHooksOnly": True})},
    "only managed hooks, invalid": {"files": _under_policy({"allowManagedHooksOnly": 5})},
    "only managed hooks, as text": {"files": _under_policy({"allowManagedHooksOnly": "false"})},
    "only plugins' hooks": {"files": _under_policy({"strictPluginOnlyCustomization": ["hooks"]})},
    "only plugins' skills": {"files": _under_policy({"strictPluginOnlyCustomization": ["skills"]})},
    "the policy disables hooks": {"files": _under_policy({"disableAllHooks": True})},
    "the project disables hooks": {"files": _under_policy({}, disableAllHooks=True)},
    "the project wants only managed hooks": {"files": _under_policy({}, allowManagedHooksOnly=True)},
}


def observe() -> dict[str, list[str] | None]:
    return {name: in_force(trial) for name, trial in TRIALS.items()}
