"""Finds the enabled plugins, and reads the hooks of a plugin."""

import re
from pathlib import Path

from llmtui.agents.claude_settings.model import Problem, value_in
from llmtui.agents.claude_settings.reader import Reader
from llmtui.agents.claude_settings.schema import HOOKS, record
from llmtui.core.files import make_private_folder

MANIFEST = Path(".claude-plugin", "plugin.json")
HOOKS_FILE = Path("hooks", "hooks.json")


def add_plugin(reader: Reader, root: Path, only: Path | None = None) -> None:
    # A test must not write into the data of the installed plugin.
    data_folder = reader.places.cache / "plugin-data" / re.sub(r"[^\w-]", "-", root.name)
    make_private_folder(data_folder)
    variables = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data_folder)}
    files = [only] if only else [root / HOOKS_FILE] if reader.exists(root / HOOKS_FILE) else []
    if not only and reader.exists(root / MANIFEST):
        source, manifest = reader.read(root / MANIFEST)
        if manifest is None:
            return
        named = manifest.get("hooks", [])
        for item in named if isinstance(named, list) else [named]:
            if isinstance(item, str):
                files.append(root / item)
            else:
                reader.add(source, {"hooks": item}, record(hooks=HOOKS), "plugin", variables)
    for file in dict.fromkeys(files):
        source, data = reader.read(file)
        if data is not None:
            reader.add(source, {"hooks": data.get("hooks", {})}, record(hooks=HOOKS), "plugin", variables)


def add_enabled_plugins(reader: Reader) -> None:
    enabled = {
        name: (state, file)
        for file in reader.settings().files
        for name, state in file.data.get("enabledPlugins", {}).items()
    }
    path = reader.places.user / "plugins" / "installed_plugins.json"
    installed = reader.read(path)[1] if reader.exists(path) else {}
    for name, (state, file) in enabled.items():
        if state is not True:
            continue
        if entries := value_in(installed, "plugins", name):
            add_plugin(reader, Path(entries[0]["installPath"]))
        else:
            message = f"This plugin is not installed. Run: claude plugin install {name}"
            reader.problems.append(Problem(file.name, 0, f"enabledPlugins.{name}", message))
