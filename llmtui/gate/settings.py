"""The user's settings for the gate, from gate.toml. A project's files cannot change them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.folders import Folders

LARGEST_NUMBER = 1_000_000_000


class GateSettings(NamedTuple):
    calls_per_minute: int | None = None
    breaker_failures: int = 5
    breaker_seconds: float = 30
    gateway_timeout_seconds: float = 3600
    upstreams: Mapping[str, str] = {}
    allow: Sequence[str] = ()


def settings_path(folders: Folders) -> Path:
    return folders.config / "gate.toml"


def load_settings(folders: Folders) -> GateSettings:
    path = settings_path(folders)
    if not path.exists():
        return GateSettings()
    from llmtui.core.toml import Kind, check_table, read_toml
    from llmtui.gate.vendors import REDIRECTED

    numbers: dict[str, Kind] = {
        "calls_per_minute": int,
        "breaker_failures": int,
        "breaker_seconds": float,
        "gateway_timeout_seconds": float,
    }
    table = check_table(
        read_toml(path), {**numbers, "upstreams": dict, "allow": list, "prices": object}, str(path)
    )
    table.pop("prices", None)  # only reports read them, so that a mistake in a price stops no call
    check_table(table.get("upstreams", {}), dict.fromkeys(REDIRECTED, str), f"{path}, [upstreams]")
    for key in numbers.keys() & table.keys():
        if not 0 < table[key] <= LARGEST_NUMBER:
            raise InputError(f"{path}: {key} must be above 0 and at most {LARGEST_NUMBER:,}")
    return GateSettings(**table)
