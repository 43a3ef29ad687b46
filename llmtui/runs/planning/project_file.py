"""The optional `llmtui.toml` of a project. Reading it runs nothing."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from llmtui.core.errors import InputError
from llmtui.core.toml import check_table, read_toml
from llmtui.runs.planning.options import HOOK_CHOICE, OPTIONS, RunOptions
from llmtui.runs.projects import PROJECT_FILE

_RUN_KEYS = [name for name, option in OPTIONS.items() if option.in_file]


def load_project(folder: Path) -> RunOptions:
    """Returns the defaults that the folder's project file gives, which are none if it has no such file."""
    path = folder / PROJECT_FILE
    if not path.exists():
        return RunOptions()
    document = read_toml(path)
    if misplaced := sorted(document.keys() & _RUN_KEYS):
        raise InputError(f"{path}: {misplaced[0]} belongs under [run]")
    check_table(document, {"cases": object, "fixtures": dict, "hooks": dict, "run": dict}, str(path))
    hooks = document.get("hooks", {})
    check_table(hooks, dict.fromkeys(hooks, str), f"{path} [hooks]")
    values = checked_options(document.get("run", {}), _RUN_KEYS, folder, f"{path} [run]")
    values |= checked_options({"cases": document.get("cases", [])}, ["cases"], folder, str(path))
    if hooks and not values.keys() & HOOK_CHOICE:
        values["hook"] = (next(iter(hooks)),)
    try:
        return RunOptions(**values, named_hooks=hooks)
    except InputError as error:
        raise InputError(f"{path} [run]: {error}") from error


def checked_options(
    typed: Mapping[str, Any], allowed: Collection[str], folder: Path, where: str
) -> dict[str, Any]:
    """Returns values for RunOptions from texts, numbers and lists. `where` starts an error's message.

    One value may stand for a list of one, and a relative path starts in `folder`.
    """
    check_table(dict(typed), dict.fromkeys(allowed, object), where)
    checked = {}
    for name, given in typed.items():
        kind, several = OPTIONS[name].kind, OPTIONS[name].several
        values = given if several and isinstance(given, list) else [given]
        for value in values:
            check_table({name: value}, {name: str if kind is Path else kind}, where)
        if kind is Path:
            values = [folder / os.path.expanduser(value) for value in values]
        checked[name] = tuple(values) if several else values[0]
    return checked
