"""Loads the settings files and plugins that Claude Code would load, or those that the user names."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from llmtui.agents.claude_settings.installed_plugins import add_installed_plugins
from llmtui.agents.claude_settings.plugins import (
    HOOKS_FILE,
    MANIFEST,
    hooks_file,
    plugin_variables,
    read_hooks,
    read_plugin,
)
from llmtui.agents.claude_settings.reader import Reader
from llmtui.agents.claude_settings.schema import SETTINGS
from llmtui.agents.claude_settings.stray_hooks import FREE_KEYS
from llmtui.agents.claude_settings.validity import as_managed, flaws_with_strays, lost_to, without
from llmtui.agents.loaded_settings import Level, Places, Settings, SettingsFile, Written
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
            _add_settings_file(reader, path)
        add_installed_plugins(reader)
    else:
        for path in sorted(dict.fromkeys(map(_absolute, paths)), key=_drop_ins_last):
            _add_named(reader, path)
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
    if (checkout := _main_checkout(places.project)) and checkout != places.home:
        yield checkout / ".claude" / _LOCAL
    yield places.managed / _MANAGED
    yield from sorted((places.managed / _DROP_INS).glob("[!.]*.json"))


def _main_checkout(folder: Path) -> Path | None:
    """Returns the top of the user's own git repository around a folder. All its worktrees share one."""
    top = next((up for up in (folder, *folder.parents) if os.path.exists(up / ".git")), None)
    if top and os.path.isfile(top / ".git"):
        private = top / os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
        if private.parts[-3:-1] == (".git", "worktrees"):
            top = _absolute(private.parents[2])
    return top if top and os.path.isdir(top) and top.stat().st_uid == os.getuid() else None


def _drop_ins_last(path: Path) -> str:
    return path.name if path.parent.name == _DROP_INS else ""


def _add_named(reader: Reader, path: Path) -> None:
    if path.parts[-2:] == HOOKS_FILE.parts:
        files = (hooks_file(reader, path.parents[1], hooks) for hooks in read_hooks(reader, path))
        reader.files += filter(None, files)
    elif path.is_dir() or (path.parts[-2:] == MANIFEST.parts and path.is_file()):
        root = path if path.is_dir() else path.parents[1]
        if not ((root / MANIFEST).is_file() or (root / HOOKS_FILE).is_file()):
            raise InputError(f"{path} is not a plugin: it has no {HOOKS_FILE}. Name a settings file.")
        if plugin := read_plugin(reader, root):
            reader.files += plugin.files
    else:
        _add_settings_file(reader, path)


def _add_settings_file(reader: Reader, path: Path) -> None:
    level = _level_of(path, reader.places)
    source, data = reader.read(
        path, if_broken="refuses to start" if level == "managed" else "ignores all of it"
    )
    if data is None:
        return
    flaws = flaws_with_strays(data, SETTINGS, FREE_KEYS)
    if level == "managed":
        data, flaws = as_managed(data, flaws)
    if reader.note(source, flaws):
        kept = data if level == "managed" else without(data, lost_to(flaws))
        anchor = path.parent if level == "user" else reader.places.project
        variables, written = _variables_for(path, reader.places), Written(source.text, lost_to(flaws))
        reader.files.append(SettingsFile(path, source.name, level, kept, anchor, variables, written=written))


def _variables_for(path: Path, places: Places) -> dict[str, str]:
    """A named file may be one of a plugin's further hook files, which need the plugin's variables."""
    roots = [folder for folder in path.parents[:2] if os.path.isfile(folder / MANIFEST)]
    return plugin_variables(roots[0], places) if roots and path.parent.name != ".claude" else {}


def _level_of(path: Path, places: Places) -> Level:
    if path.name == _MANAGED or path.parent.name == _DROP_INS:
        return "managed"
    if path in (places.user / _SHARED, places.home / ".claude" / _SHARED):
        return "user"
    return "local" if path.name == _LOCAL else "project"


def _absolute(path: Path | str) -> Path:
    # Links stay as they are, since a file's level follows from where it is linked.
    return Path(os.path.abspath(path))
