"""Loads the settings files and plugins that Claude Code would load, or those that the user names."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from llmtui.agents.claude_settings.model import Level, Places, Settings
from llmtui.agents.claude_settings.plugins import HOOKS_FILE, MANIFEST, add_enabled_plugins, add_plugin
from llmtui.agents.claude_settings.reader import Reader
from llmtui.agents.claude_settings.schema import SETTINGS
from llmtui.core.errors import InputError

_SHARED, _LOCAL = "settings.json", "settings.local.json"
_MANAGED, _DROP_INS = "managed-settings.json", "managed-settings.d"


def places_for(project: Path, cache: Path) -> Places:
    system_wide = (
        "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
    )
    user = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    managed = os.environ.get("LLMTUI_MANAGED_SETTINGS") or system_wide
    return Places(_absolute(project), Path.home(), _absolute(user), _absolute(managed), cache)


def load_settings(paths: Sequence[Path] | None, places: Places) -> Settings:
    """Loads these files and plugin folders, and nothing else. None stands for all that are installed."""
    reader = Reader(places)
    if paths is None:
        for path in dict.fromkeys(filter(reader.exists, _installed_files(places))):
            _add_file(reader, path)
        add_enabled_plugins(reader)
    for path in dict.fromkeys(map(_absolute, paths or ())):
        if not path.is_dir():
            _add_file(reader, path)
        elif (path / MANIFEST).is_file() or (path / HOOKS_FILE).is_file():
            add_plugin(reader, path)
        else:
            raise InputError(f"{path} is not a plugin: it has no {HOOKS_FILE}. Name a settings file.")
    return reader.settings()


def settings_files_in(places: Places) -> list[Path]:
    """Returns the files that can be tested on their own: the installed ones, and the project's plugin."""
    return list(
        filter(os.path.isfile, dict.fromkeys([*_installed_files(places), places.project / HOOKS_FILE]))
    )


def _installed_files(places: Places) -> Iterator[Path]:
    yield places.user / _SHARED
    yield places.project / ".claude" / _SHARED
    yield places.project / ".claude" / _LOCAL
    yield places.managed / _MANAGED
    yield from sorted((places.managed / _DROP_INS).glob("[!.]*.json"))


def _add_file(reader: Reader, path: Path) -> None:
    if path.parts[-2:] == HOOKS_FILE.parts:
        add_plugin(reader, path.parent.parent, only=path)
        return
    source, data = reader.read(path)
    if data is not None:
        reader.add(source, data, SETTINGS, _level_of(path, reader.places), {})


def _level_of(path: Path, places: Places) -> Level:
    if path.name == _MANAGED or path.parent.name == _DROP_INS:
        return "managed"
    if path in (places.user / _SHARED, places.home / ".claude" / _SHARED):
        return "user"
    return "local" if path.name == _LOCAL else "project"


def _absolute(path: Path | str) -> Path:
    # Links stay as they are, since a file's level follows from where it is linked.
    return Path(os.path.abspath(path))
