"""The hook's configuration: the user's own rules, and the model behind the rules.

The helpers of `core` import pathlib, which adds a tenth to each tool call. So a plain, valid file is read
without them.
"""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from llmtui.core.errors import InputError
from llmtui.hook.findings import ALLOW, ASK, DENY, OPEN
from llmtui.hook.own_folders import users_file
from llmtui.hook.rules.schema import Rule
from llmtui.hook.settings import Config, ModelSettings

ACTIONS = ("allow", "deny", "ask", "pass_through")
MAX_TIMEOUT_SECONDS = 600
MAX_RETRIES = 10
_USUAL_BYTES = 1 << 16


def load_config(path: str | os.PathLike[str] | None) -> Config:
    """Load the file at `path`, or else the user's hook.toml if it exists. Raises InputError for a bad one."""
    if path is None and not os.path.lexists(users_file()):
        return Config()
    path = os.fspath(path or users_file())
    table = _checked(_read(path), {"allow": object, "deny": object, "lift": object, "llm": dict}, path)
    rules = [*_rules(table, "deny", DENY, path), *_rules(table, "allow", ALLOW, path)]
    return Config(
        tuple(rules), _model_settings(table.get("llm", {}), f"{path}, [llm]"), tuple(_lifts(table, path))
    )


def _read(path: str) -> dict[str, Any]:
    # `read_toml` is avoided: detecting the encoding would add a third to the time of every tool call.
    import tomllib

    try:
        return tomllib.loads(_bytes_of(path).decode().removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def _bytes_of(path: str) -> bytes:
    if os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) < _USUAL_BYTES:
        with open(path, "rb") as file:
            return file.read()
    from pathlib import Path

    from llmtui.core.files import read_limited
    from llmtui.core.toml import MAX_SETTINGS_BYTES

    return read_limited(Path(path), MAX_SETTINGS_BYTES)


def _checked(table: object, kinds: Mapping[str, Any], where: str) -> dict[str, Any]:
    if isinstance(table, dict) and all(
        kinds.get(key) in (type(value), object) for key, value in table.items()
    ):
        return table
    from llmtui.core.toml import check_table

    return check_table(table, kinds, where)


def _entries(table: Mapping[str, Any], name: str, path: str) -> Iterator[tuple[int, Any, str]]:
    """Yields the number of each entry of this name, the entry, and where it stands."""
    entries = table.get(name, [])
    if not isinstance(entries, list):
        raise InputError(f"{path}: start each {name} rule with [[{name}]], in double brackets")
    for number, entry in enumerate(entries, 1):
        yield number, entry, f"{path}, [[{name}]] number {number}"


def _lifts(table: Mapping[str, Any], path: str) -> Iterator[tuple[str, int]]:
    for _, entry, where in _entries(table, "lift", path):
        from llmtui.hook.rules.ids import liftable_ids

        _checked(entry, {"id": str, "to": ("pass_through", "ask"), "reason": str}, where)
        if (rule_id := entry.get("id", "").strip()) not in liftable_ids():
            from llmtui.core.text import suggestion

            raise InputError(
                f"{where}: {rule_id!r} is not the id of a built-in rule that denies or asks. A reason starts "
                f"with it, as in [rule git.clean]. {suggestion(rule_id, sorted(liftable_ids()))}"
            )
        yield rule_id, ASK if entry.get("to") == "ask" else OPEN


def _rules(table: Mapping[str, Any], name: str, level: int, path: str) -> list[Rule]:
    rules = []
    for number, entry, where in _entries(table, name, path):
        _checked(
            entry, dict.fromkeys(("id", "reason", "command", "tool", "path", "when", "unless"), str), where
        )
        fields = {key: value.strip() for key, value in entry.items()}
        if sum(bool(fields.get(key)) for key in ("command", "tool", "path")) != 1:
            raise InputError(f"{where}: give exactly one of command, tool and path")
        command = fields.pop("command", "").split()
        if not command and fields.keys() & {"when", "unless"}:
            raise InputError(f"{where}: when and unless go with command")
        # Options may come in any order, so those written in the command are conditions.
        options = [word for word in command[1:] if word.startswith("-")]
        fields["when"] = " ".join([*map(_condition, options), fields.get("when", "")])
        rule_id = fields.pop("id", "") or f"user.{name}-{number}"
        if not all(character.isalnum() or character in "._-" for character in rule_id):
            raise InputError(f"{where}: an id is made of letters, digits, dots, dashes and underscores")
        why = fields.pop("reason", "") or f"Your own {name} rule"
        rules.append(Rule(level, rule_id, " ".join(w for w in command if w not in options), why, **fields))
    return rules


def _condition(option: str) -> str:
    """Returns the `when` conditions for an option, so that `-rf` also matches `-fr` and `-r -f`."""
    return " ".join(f"{option}|-{letter}" for letter in option[1:]) if option[1:].isalpha() else option


def _model_settings(table: object, where: str) -> ModelSettings:
    kinds: dict[str, Any] = {
        **dict.fromkeys(("model", "endpoint", "api_key_env", "system_prompt"), str),
        **dict.fromkeys(("on_safe", "on_unsafe", "on_unknown"), ACTIONS),
        "timeout": float,
        "retries": int,
        "temperature": float,
        "max_tokens": int,
    }
    settings = ModelSettings(**_checked(table, kinds, where))
    if not 0 < settings.timeout <= MAX_TIMEOUT_SECONDS:
        raise InputError(f"{where}: timeout must be above 0 and at most {MAX_TIMEOUT_SECONDS} seconds")
    if not 0 <= settings.retries <= MAX_RETRIES:
        raise InputError(f"{where}: retries must be from 0 to {MAX_RETRIES}")
    if not 0 <= settings.temperature <= 2:
        raise InputError(f"{where}: temperature must be from 0 to 2")
    if settings.max_tokens is not None and settings.max_tokens < 1:
        raise InputError(f"{where}: max_tokens must be at least 1")
    if settings.model is not None:
        from llmtui.gate import provider

        try:
            provider(settings.model, endpoint=settings.endpoint)
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
    return settings
