"""Finds the plugins that Claude Code would load: those of marketplaces, and those in skills folders."""

from collections.abc import Iterator

from llmtui.agents.claude_settings.marketplaces import Marketplaces, Unavailable, is_permitted
from llmtui.agents.claude_settings.plugins import MANIFEST, Plugin, read_plugin
from llmtui.agents.claude_settings.reader import Reader
from llmtui.agents.claude_settings.source import problem_at
from llmtui.agents.loaded_settings import value_in

_SKILLS = "skills-dir"
# Plugins from these sources are in no marketplace.
_ELSEWHERE = (_SKILLS, "builtin", "inline", "synced")


def add_installed_plugins(reader: Reader) -> None:
    plugins = dict(_from_marketplaces(reader))
    for key, plugin in _from_skills_folders(reader):
        if _name_in(key) not in map(_name_in, plugins):
            plugins[key] = plugin
    while unmet := next(_unmet_dependencies(plugins), None):
        key, needed = unmet
        if (plugin := plugins.pop(key)).source and plugin.files:
            message = f"The plugin {needed} is not enabled, so Claude Code does not load this one. Enable it."
            reader.problems.append(plugin.source.problem(("dependencies",), message, True))
    reader.files += [file._replace(plugin=key) for key, plugin in plugins.items() for file in plugin.files]


def _from_marketplaces(reader: Reader) -> Iterator[tuple[str, Plugin]]:
    strongest = {key: file for file in reader.settings().files for key in file.data.get("enabledPlugins", ())}
    marketplaces = Marketplaces(reader)
    for key, file in strongest.items():
        if file.data["enabledPlugins"][key] is not True or key.partition("@")[2] in _ELSEWHERE:
            continue
        try:
            if plugin := marketplaces.plugin(key):
                yield key, plugin
        except Unavailable as why:
            reader.problems.append(problem_at(file, ("enabledPlugins", key), str(why)))


def _from_skills_folders(reader: Reader) -> Iterator[tuple[str, Plugin]]:
    settings = reader.settings()
    locked = settings.of_levels("managed").value("strictPluginOnlyCustomization") or ()
    if locked is True or "skills" in locked or not is_permitted({"source": _SKILLS}, settings):
        return
    for folder in dict.fromkeys([reader.places.user, reader.places.project / ".claude"]):
        for manifest in sorted((folder / "skills").glob(f"*/{MANIFEST}")):
            if plugin := read_plugin(reader, manifest.parents[1]):
                key = f"{plugin.manifest['name']}@{_SKILLS}"
                chosen = settings.value("enabledPlugins", key)
                if (plugin.manifest.get("defaultEnabled", True) if chosen is None else chosen) is True:
                    yield key, plugin


def _unmet_dependencies(plugins: dict[str, Plugin]) -> Iterator[tuple[str, str]]:
    for key, plugin in plugins.items():
        for dependency in plugin.manifest.get("dependencies", ()):
            needed = _name_in(value_in(dependency, "name") or dependency)
            if needed not in map(_name_in, plugins):
                yield key, needed


def _name_in(key: str) -> str:
    return key.partition("@")[0]
