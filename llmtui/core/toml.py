"""Reads TOML settings strictly: an unknown key is an error, so that it is not silently ignored."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from llmtui.core.errors import InputError
from llmtui.core.files import MB, read_limited
from llmtui.core.text import decode, suggestion

MAX_SETTINGS_BYTES = MB

# A type, or the words that are allowed. `list` means a list of texts, and `float` takes whole numbers too.
Kind = type | tuple[str, ...]

_KIND_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list of texts",
    dict: "a table",
}


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode(read_limited(path, MAX_SETTINGS_BYTES), path).text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def check_table(table: object, kinds: Mapping[str, Kind], where: str) -> dict[str, Any]:
    """Returns `table` after checking each key and value against `kinds`. `where` starts the error message."""
    if not isinstance(table, dict):
        raise InputError(f"{where}: expected a table of settings")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"{where}: unknown key {key!r}. {suggestion(key, list(kinds))}")
        kind = kinds[key]
        if not _fits(value, kind):
            wanted = f"one of {', '.join(kind)}" if isinstance(kind, tuple) else _KIND_NAMES.get(kind)
            raise InputError(f"{where}: {key} must be {wanted}, not {value!r}")
    return table


def _fits(value: object, kind: Kind) -> bool:
    if isinstance(kind, tuple):
        return value in kind
    if kind is list:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    return kind is object or type(value) is kind or (kind is float and type(value) is int)
