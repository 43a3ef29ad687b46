"""Follows `PLUGIN@MARKETPLACE` through Claude Code's records to the plugin's folder."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from llmtui.agents.claude_settings.plugins import Hooks, Plugin, hooks_file, read_plugin
from llmtui.agents.claude_settings.reader import Reader
from llmtui.agents.claude_settings.schema import MARKETPLACE_SOURCE
from llmtui.agents.claude_settings.shapes import OBJECT, TEXT, Schema, list_of, map_of, record, skippable
from llmtui.agents.claude_settings.source import Source
from llmtui.agents.claude_settings.validity import WHOLE_FILE, flaws_in, lost_to, without
from llmtui.agents.loaded_settings import Keys, Settings, value_in
from llmtui.core.files import MB

_CATALOGUE = Path(".claude-plugin", "marketplace.json")
_LARGEST_RECORD = 32 * MB
_COMPONENTS = ("agents", "commands", "hooks", "outputStyles", "skills", "themes")

_KNOWN = map_of(skippable(record("source installLocation", source=MARKETPLACE_SOURCE, installLocation=TEXT)))
_INSTALL = record("scope installPath", installPath=TEXT, projectPath=TEXT)
_INSTALLED = record(plugins=map_of(skippable(list_of(_INSTALL))))
_LISTED = record("name owner plugins", owner=OBJECT, plugins={"type": "array"})


class Unavailable(Exception):
    def __init__(self, fault: str, fix: str) -> None:
        super().__init__(f"{fault}, so Claude Code runs none of this plugin's hooks. {fix}")


class Marketplaces:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._settings = reader, reader.settings()
        self._folder = Path(
            os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or reader.places.user / "plugins"
        ).expanduser()
        self._catalogues: dict[Path, tuple[Source | None, dict[str, Any]]] = {}

    def plugin(self, key: str) -> Plugin | None:
        """Returns None for a plugin that is broken, and raises Unavailable for one that cannot be found."""
        name, _, marketplace = key.partition("@")
        if not marketplace:
            raise Unavailable("This names no marketplace", f"Write {name}@MARKETPLACE.")
        origin, path = self._catalogue_of(marketplace)
        if path not in self._catalogues:
            self._catalogues[path] = self._record(path, _LISTED)
        source, catalogue = self._catalogues[path]
        if not source:
            raise Unavailable(
                "Its marketplace cannot be read", f"Run: claude plugin marketplace update {marketplace}"
            )
        names = [value_in(entry, "name") for entry in catalogue["plugins"]]
        if name not in names:
            raise Unavailable("Its marketplace does not list it", "Mend the name, or remove it.")
        entry = catalogue["plugins"][index := names.index(name)]
        if origin["source"] in ("directory", "file") and isinstance(entry.get("source"), str):
            # A plugin of a local marketplace runs where it lies, not from its installed copy.
            root: Path | None = Path(os.path.normpath(path.parent.parent / entry["source"]))
        else:
            root = self._installed_copy(key)
        if root is None or not os.path.isdir(root):
            raise Unavailable("It is not installed for this folder", f"Run: claude plugin install {key}")
        if not (plugin := read_plugin(self._reader, root)):
            return None
        if entry.get("strict") is False and plugin.source and any(part in entry for part in _COMPONENTS):
            raise Unavailable(
                "Both its plugin.json and its marketplace define it",
                'Remove "strict": false from the marketplace.',
            )
        if not isinstance(entry.get("hooks"), dict):
            return plugin
        listed = Hooks(source, {"hooks": entry["hooks"]}, ("plugins", index, "hooks"))
        return _with_listed_hooks(self._reader, plugin, root, listed)

    def _catalogue_of(self, marketplace: str) -> tuple[dict[str, Any], Path]:
        """Returns where a marketplace comes from, and the path of its list of plugins."""
        known = self._known.get(marketplace, {})
        # A marketplace that only the project declares gives no hooks until Claude Code has recorded it.
        own = self._settings.of_levels("user", "managed")
        declared = own.value("extraKnownMarketplaces", marketplace, "source")
        origin = known.get("source") or declared or {}
        is_local = origin.get("source") in ("directory", "file")
        if not (known or is_local):
            raise Unavailable(
                "Its marketplace is not installed", "Add it with: claude plugin marketplace add"
            )
        if not is_permitted(origin, self._settings):
            raise Unavailable("The managed settings forbid its marketplace", "Remove it.")
        place = self._reader.places.project / (origin["path"] if is_local else known["installLocation"])
        return origin, place if os.path.isfile(place) else place / _CATALOGUE

    def _installed_copy(self, key: str) -> Path | None:
        for copy in self._installed.get("plugins", {}).get(key, ()):
            is_for_all = copy["scope"] in ("user", "managed")
            if is_for_all or self._reader.places.project.is_relative_to(copy.get("projectPath", "")):
                return Path(copy["installPath"])
        return None

    @cached_property
    def _known(self) -> dict[str, Any]:
        return self._record(self._folder / "known_marketplaces.json", _KNOWN)[1]

    @cached_property
    def _installed(self) -> dict[str, Any]:
        return self._record(self._folder / "installed_plugins.json", _INSTALLED)[1]

    def _record(self, path: Path, schema: Schema) -> tuple[Source | None, dict[str, Any]]:
        """Returns the usable part of a file that Claude Code keeps for itself."""
        if self._reader.exists(path):
            source, data = self._reader.read(path, limit=_LARGEST_RECORD)
            if WHOLE_FILE not in (lost := lost_to(flaws_in(data, schema))):
                return source, without(data, lost)
        return None, {}


def is_permitted(origin: dict[str, Any], settings: Settings) -> bool:
    """True unless the managed settings forbid plugins that come from there."""
    policies = [file.data for file in settings.of_levels("managed").files]
    allowed = [data.get("strictKnownMarketplaces", data.get("allowedMarketplaces")) for data in policies]
    if any(_covers(entry, origin) for data in policies for entry in data.get("blockedMarketplaces") or ()):
        return False
    return all(entries is None for entries in allowed) or any(
        _covers(entry, origin) for entries in allowed for entry in entries or ()
    )


def _covers(entry: dict[str, Any], origin: dict[str, Any]) -> bool:
    if entry["source"] == "hostPattern":
        host = re.search(r"(?:@|//(?:[^/@]*@)?)([^/:]+)", str(origin.get("url", "")))
        name = "github.com" if origin["source"] == "github" else host and host[1]
        return bool(name and _finds(entry["hostPattern"], name))
    if entry["source"] == "pathPattern":
        return origin["source"] in ("directory", "file") and _finds(entry["pathPattern"], origin["path"])
    return all(
        fnmatchcase(str(origin.get(key)), str(value)) if key == "repo" else origin.get(key) == value
        for key, value in entry.items()
    )


def _finds(pattern: str, text: str) -> bool:
    try:
        return bool(re.search(pattern, text))
    except re.error:
        return False


def _with_listed_hooks(reader: Reader, plugin: Plugin, root: Path, hooks: Hooks) -> Plugin | None:
    """The hooks that a marketplace lists for an event replace the plugin's own for that event."""
    if not (listed := hooks_file(reader, root, hooks)):
        return None
    replaced: frozenset[Keys] = frozenset(("hooks", event) for event in listed.data["hooks"])
    files = [file._replace(data=without(file.data, replaced)) for file in plugin.files]
    return plugin._replace(files=[*files, listed])
