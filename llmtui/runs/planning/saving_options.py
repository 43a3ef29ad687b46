"""Writes a run's options to `llmtui.toml`, and leaves the rest of that file as it is."""

import os
import re
from collections.abc import MutableMapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from llmtui.core.errors import InputError
from llmtui.core.files import read_limited, write_atomic
from llmtui.core.secret_positions import MARKER
from llmtui.core.secrets import Masker
from llmtui.core.text import decode
from llmtui.core.toml import MAX_SETTINGS_BYTES
from llmtui.runs.planning.options import HOOK_CHOICE, OPTIONS, RunOptions, flag_for
from llmtui.runs.planning.project_file import load_project
from llmtui.runs.projects import PROJECT_FILE

_SAVED = ("cases", *(name for name, option in OPTIONS.items() if option.in_file))


def save_options(options: RunOptions, as_read: RunOptions, folder: Path, masker: Masker) -> list[str]:
    """Writes the options that differ from `as_read`, so that what was put in the file since then stays.

    Returns the flags of the options that the file may not hold.
    """
    path, on_disk = folder / PROJECT_FILE, load_project(folder)
    unknown = {name: line for name, line in options.named_hooks.items() if name not in on_disk.named_hooks}
    options = replace(options, hook=tuple(unknown.get(hook, hook) for hook in options.hook))
    wanted, before, now = (_plain_values(each, folder) for each in (options, as_read, on_disk))
    changed = {name for name in _SAVED if wanted.get(name) != before.get(name)}
    stale = {name for name in changed if wanted.get(name) != now.get(name)}
    # These name the hook together, and the first of [hooks] counts only while none of them is written.
    stale |= set(HOOK_CHOICE) if stale.intersection(HOOK_CHOICE) else set()
    for name in stale & wanted.keys():
        _refuse_secret(name, wanted[name], masker)
    old = decode(read_limited(path, MAX_SETTINGS_BYTES), path).text if path.exists() else ""
    document = tomlkit.parse(old.replace("\r\n", "\n"))
    orphans = []
    for name in filter(stale.__contains__, _SAVED):
        table = document if name == "cases" else document.setdefault("run", tomlkit.table())
        orphans += _put(table, name, wanted.get(name))
    text = tomlkit.dumps(document)
    # A comment inside or beside a value that is gone moves to the end of the file.
    text = "\n".join([text.rstrip("\n"), *(f"# {line}" for line in orphans), ""])
    if stale:
        write_atomic(path, text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode())
    return [flag_for(name) for name in replace(options, named_hooks={}).given() if name not in _SAVED]


def _plain_values(options: RunOptions, folder: Path) -> dict[str, Any]:
    """Returns the given options as the file spells them."""

    def plain(value: object) -> object:
        return _portable(folder / value, folder) if isinstance(value, Path) else value

    values = {}
    for name, given in options.given().items():
        several = [plain(value) for value in given] if isinstance(given, tuple) else [plain(given)]
        values[name] = several[0] if len(several) == 1 else several
    return values


def _portable(path: Path, folder: Path) -> str:
    """Returns a path in the form that holds in another checkout, or for another user."""
    if path.is_relative_to(folder):
        return str(path.relative_to(folder))
    return os.path.join("~", path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)


def _refuse_secret(name: str, value: object, masker: Masker) -> None:
    for text in map(str, value if isinstance(value, list) else [value]):
        if masker.including(text).redact(text) != text or re.search(MARKER, text):
            raise InputError(
                f"Nothing was saved, since {name} holds a secret. Let the hook read it from a variable."
            )


def _put(table: MutableMapping[str, Any], name: str, value: object) -> list[str]:
    """Sets or removes a key. Returns the lines of its old entry, if a comment there would be lost."""
    old = table.item(name) if name in table and hasattr(table, "item") else None
    spelled = old.as_string() if old is not None else ""
    beside = old.trivia.comment if old is not None and value is None else ""
    if value is None:
        table.pop(name, None)
    elif table.get(name) in (value, [value]):
        return []
    else:
        table[name] = value
    has_comment = beside or ("\n" in spelled and "#" in spelled)
    return f"{name} = {spelled} {beside}".rstrip().splitlines() if has_comment else []
