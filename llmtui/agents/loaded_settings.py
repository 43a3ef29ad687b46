"""Claude Code's settings as it would load them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

# From the weakest to the strongest. A single value comes from the strongest level that sets it.
Level = Literal["plugin", "user", "project", "local", "managed"]
# The way to a value in a file, such as ("hooks", "PreToolUse", 0).
Keys = tuple[str | int, ...]


class Places(NamedTuple):
    """The folders in which settings are looked for."""

    project: Path
    home: Path
    user: Path
    """`~/.claude`, or what CLAUDE_CONFIG_DIR names."""
    managed: Path
    """The system-wide folder."""
    cache: Path
    """llmtui's own, in which a plugin gets a folder for its data."""


class Written(NamedTuple):
    """How a file's data stands in its text, so that a problem can name its line."""

    text: str = ""
    left_out: frozenset[Keys] = frozenset()
    hooks_at: Keys = ("hooks",)


class SettingsFile(NamedTuple):
    path: Path
    name: str
    """As results name it: relative to the project, or from `~`, or else absolute."""
    level: Level
    data: Mapping[str, Any]
    """Without the entries that Claude Code would skip, so every value that is left has the right type."""
    anchor: Path
    """Where a rule's path with one leading slash starts."""
    variables: Mapping[str, str]
    """What a plugin's hooks get beside the usual variables: its root and its data folder."""
    plugin: str = ""
    """An installed plugin's key in `enabledPlugins`."""
    written: Written = Written()


class Problem(NamedTuple):
    file: str
    line: int
    """0 where the problem has no one line."""
    place: str
    """The path to the value, such as `hooks.PreToolUse[0].matcher`."""
    message: str
    """What is wrong, what follows from it, and the fix."""
    drops_file: bool = False
    """True if Claude Code then ignores the whole file, with its rules and its hooks."""

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, (where, self.place, self.message)))


class Settings(NamedTuple):
    places: Places
    files: list[SettingsFile]
    """The files that Claude Code would use, weakest first. A file that it would drop is not among them."""
    problems: list[Problem]
    paths: list[Path]
    """Every file that was read or looked for, dropped ones too. A change to one may change the result."""

    def value(self, *keys: str) -> Any:
        """Returns the value under these nested keys in the strongest file that has one, or else None."""
        for file in reversed(self.files):
            if (found := value_in(file.data, *keys)) is not None:
                return found
        return None

    def of_levels(self, *levels: Level) -> "Settings":
        return self._replace(files=[file for file in self.files if file.level in levels])

    def moved_to(self, project: Path) -> "Settings":
        """Returns these settings as they would apply in a copy of the project."""
        files = [
            file._replace(anchor=project) if file.anchor == self.places.project else file
            for file in self.files
        ]
        return self._replace(places=self.places._replace(project=project), files=files)

    def key_that_hides_hooks(self, file: SettingsFile) -> str | None:
        """Returns the setting that keeps the hooks of one of these files from running, if there is one."""
        policy = self.of_levels("managed")
        if policy.value("disableAllHooks"):
            return "disableAllHooks"
        if file.level == "managed" or policy.value("enabledPlugins", file.plugin) is True:
            return None
        if self.value("disableAllHooks"):
            return "disableAllHooks"
        if policy.value("allowManagedHooksOnly"):
            return "allowManagedHooksOnly"
        locked = policy.value("strictPluginOnlyCustomization") or ()
        is_from_marketplace = file.level == "plugin" and not file.plugin.endswith("@skills-dir")
        if not is_from_marketplace and (locked is True or "hooks" in locked):
            return "strictPluginOnlyCustomization"
        return None


def value_in(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data
