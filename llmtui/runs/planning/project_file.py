"""The optional `llmtui.toml` of a project. Reading it runs nothing."""

from pathlib import Path
from typing import Any

from llmtui.agents.registry import AGENT_NAMES
from llmtui.core.errors import InputError
from llmtui.core.toml import Kind, check_table, read_toml
from llmtui.runs.planning.options import ASK_MEANINGS, SILENCE_MEANINGS, RunOptions

PROJECT_FILE = "llmtui.toml"

# `upstream` is absent on purpose: a file in a cloned project must not choose where a user's key is sent.
_RUN_KEYS: dict[str, Kind] = {
    "hook": list,
    "config": str,
    "model": list,
    "settings": str,
    "agent": tuple(AGENT_NAMES),
    "event": str,
    "silence": SILENCE_MEANINGS,
    "ask": ASK_MEANINGS,
    "jobs": int,
    "timeout": float,
    "repeat": int,
    "tag": list,
    "sample": int,
    "seed": int,
    "mutate": bool,
    "llm": ("off",),
    "min_accuracy": float,
    "max_unsafe_allowed": int,
    "max_errors": int,
    "baseline": str,
}
_TOP_KEYS: dict[str, Kind] = {"cases": list, "hooks": dict, "run": dict}


def load_project(folder: Path) -> RunOptions:
    """The defaults that the folder's project file gives, or none if it has no such file."""
    path = folder / PROJECT_FILE
    if not path.exists():
        return RunOptions()
    document = read_toml(path)
    if misplaced := sorted(document.keys() & _RUN_KEYS.keys()):
        raise InputError(f"{path}: {misplaced[0]} belongs under [run]")
    top = _checked(document, _TOP_KEYS, str(path))
    hooks = top.get("hooks", {})
    check_table(hooks, dict.fromkeys(hooks, str), f"{path} [hooks]")
    run = _checked(top.get("run", {}), _RUN_KEYS, f"{path} [run]")
    for key in run.keys() & {"config", "settings"}:
        run[key] = folder / Path(run[key]).expanduser()
    if hooks and not run.keys() & {"hook", "settings", "config"}:
        run["hook"] = (next(iter(hooks)),)
    cases = tuple(folder / Path(name).expanduser() for name in top.get("cases", ()))
    try:
        return RunOptions(cases=cases, named_hooks=hooks, **run)
    except InputError as error:
        raise InputError(f"{path} [run]: {error}") from error


def _checked(table: dict[str, Any], kinds: dict[str, Kind], where: str) -> dict[str, Any]:
    """The table with its lists as tuples. One text may stand for a list of one."""
    listed = {
        key: [value] if kinds.get(key) is list and isinstance(value, str) else value
        for key, value in table.items()
    }
    check_table(listed, kinds, where)
    return {key: tuple(value) if isinstance(value, list) else value for key, value in listed.items()}
