"""Reads the hooks of one plugin."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from llmtui.agents.claude_settings.hook_schema import HOOKS
from llmtui.agents.claude_settings.reader import Reader
from llmtui.agents.claude_settings.shapes import (
    FLAG,
    OBJECT,
    TEXT,
    Schema,
    each,
    list_of,
    map_of,
    one_of,
    record,
    text_like,
)
from llmtui.agents.claude_settings.source import Source
from llmtui.agents.claude_settings.validity import flaws_in, flaws_with_strays, lost_to, without
from llmtui.agents.loaded_settings import Keys, Places, SettingsFile, Written
from llmtui.core.files import make_private_folder

MANIFEST = Path(".claude-plugin", "plugin.json")
HOOKS_FILE = Path("hooks", "hooks.json")


def _one_or_more(ending: str, *others: Schema) -> Schema:
    path = text_like(rf"^\./[^\0\ud800-\udfff]*{re.escape(ending)}$", "")
    words = f'a path that starts with "./"{f" and ends with {ending}" if ending else ""}, or a list of them'
    return {"anyOf": [path, *others, list_of({"anyOf": [path, *others]})], "description": words}


_OPTION = record(
    "type title description",
    type=one_of("string number boolean directory file"),
    title=TEXT,
    description=TEXT,
)
_MANIFEST = record(
    "name",
    name=text_like(r"^[^ \0]+$", "a name without spaces"),
    version=TEXT,
    defaultEnabled=FLAG,
    settings=OBJECT,
    userConfig=map_of(_OPTION),
    channels=list_of(OBJECT),
    dependencies=list_of(
        {"anyOf": [text_like(r"^\w", ""), record("name", name=TEXT)], "description": "a plugin's name"}
    ),
    agents=_one_or_more(".md"),
    commands=_one_or_more("", OBJECT),
    mcpServers=_one_or_more("", OBJECT, text_like(r"^https?://", "")),
    skills=_one_or_more("", one_of(".")),
    monitors=_one_or_more(".json", record("name command")),
    **each(_one_or_more(".json", OBJECT), "hooks lspServers"),
    **each(_one_or_more(""), "outputStyles themes workflows"),
)
_HOOKS_FILE = record(hooks=HOOKS, description=TEXT)


class Plugin(NamedTuple):
    manifest: dict[str, Any]
    files: list[SettingsFile]
    source: Source | None = None
    """The manifest's file, if there is one."""


class Hooks(NamedTuple):
    """An object with the key "hooks", and the place of that key's value in its file."""

    source: Source
    data: dict[str, Any]
    at: Keys = ("hooks",)


def read_plugin(reader: Reader, root: Path) -> Plugin | None:
    """Returns None if Claude Code would not load the plugin."""
    source, manifest = reader.read(root / MANIFEST) if reader.exists(root / MANIFEST) else (None, {})
    if manifest is None or (source and not reader.note(source, flaws_in(manifest, _MANIFEST))):
        return None
    files = [hooks_file(reader, root, hooks) for hooks in _hooks_of(reader, root, source, manifest)]
    # One file that is dropped for a value takes the plugin's other hooks with it.
    return Plugin(manifest, list(filter(None, files)), source) if all(files) else None


def read_hooks(reader: Reader, path: Path) -> Iterator[Hooks]:
    # Unlike a settings file, this one must have no byte order mark.
    source, data = reader.read(path, encoding="utf-8")
    if data is not None:
        yield Hooks(source, data)


def hooks_file(reader: Reader, root: Path, hooks: Hooks) -> SettingsFile | None:
    source, data, at = hooks
    flaws = flaws_with_strays(data, _HOOKS_FILE, frozenset())
    placed = [
        flaw._replace(keys=_moved(flaw.keys, at), costs=flaw.costs and _moved(flaw.costs, at))
        for flaw in flaws
    ]
    if not reader.note(source, placed):
        return None
    kept = {"hooks": without(data, lost_to(flaws)).get("hooks", {})}
    variables, written = plugin_variables(root, reader.places), Written(source.text, lost_to(flaws), at)
    return SettingsFile(
        source.path, source.name, "plugin", kept, reader.places.project, variables, written=written
    )


def plugin_variables(root: Path, places: Places) -> dict[str, str]:
    # A test must not write into the data of the installed plugin. In the agent's cache, the folders end in
    # the plugin's name and its version.
    data = places.cache / "plugin-data" / re.sub(r"[^\w-]", "-", "-".join(root.parts[-2:]))
    make_private_folder(data)
    return {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data)}


def _moved(keys: Keys, hooks_at: Keys) -> Keys:
    return hooks_at + keys[1:] if keys[:1] == ("hooks",) else keys


def _hooks_of(reader: Reader, root: Path, source: Source | None, manifest: dict[str, Any]) -> Iterator[Hooks]:
    paths = [root / HOOKS_FILE] if reader.exists(root / HOOKS_FILE) else []
    if source:
        named = manifest.get("hooks", [])
        for index, item in enumerate(named if isinstance(named, list) else [named]):
            at: Keys = ("hooks", index) if isinstance(named, list) else ("hooks",)
            if isinstance(item, dict):
                yield Hooks(source, {"hooks": item}, at)
            elif (path := Path(os.path.normpath(root / item))).is_relative_to(root) and reader.exists(path):
                paths.append(path)
            else:
                message = "The plugin has no such file, so those hooks never run. Mend the path."
                reader.problems.append(source.problem(at, message))
    for path in dict.fromkeys(paths):
        yield from read_hooks(reader, path)
