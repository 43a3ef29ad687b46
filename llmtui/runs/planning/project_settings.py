"""The Claude Code settings that a project has, and the commands that testing them would start."""

import shlex
from pathlib import Path
from typing import NamedTuple

from llmtui.agents import claude
from llmtui.agents.claude_settings.handlers import Handler, variables_in
from llmtui.agents.claude_settings.loading import load_settings, places_for, settings_files_in
from llmtui.agents.claude_settings.plugins import HOOKS_FILE
from llmtui.agents.claude_settings.wiring import Wiring, wiring_of
from llmtui.core.folders import Folders
from llmtui.runs.planning.options import RunOptions


class Preview(NamedTuple):
    files: list[str]
    commands: list[str]


def options_for_settings(project: Path, folders: Folders) -> RunOptions | None:
    """Returns the options that test the project's settings or plugin, or None if no file has any policy."""
    places = places_for(project, folders.cache)
    files = settings_files_in(places)
    if project / HOOKS_FILE in files:
        return RunOptions(settings=(project / HOOKS_FILE,))
    # Nearly every user has a settings file of their own, often with just a model or a theme in it.
    if any(path.parent == project / ".claude" for path in files) or (
        files
        and any(file.data.keys() & {"permissions", "hooks"} for file in load_settings(None, places).files)
    ):
        return RunOptions(installed=True)
    return None


def preview_of(options: RunOptions, project: Path, folders: Folders) -> Preview:
    places = places_for(project, folders.cache)
    choices: list[list[Path] | None] = [[project / path for path in options.settings]]
    wirings = [
        wiring_of(load_settings(paths, places)) for paths in choices + [None] * bool(options.installed)
    ]
    return Preview(
        list(dict.fromkeys(file.name for wiring in wirings for file in wiring.settings.files)),
        list(dict.fromkeys(command for wiring in wirings for command in commands_of(wiring))),
    )


def commands_of(wiring: Wiring) -> list[str]:
    """Returns all that the hooks would start, in full and not masked.

    The settings' variables are among it, since one such as BASH_ENV can start a program too.
    """
    commands = []
    for handler in filter(command_of, wiring.handlers):
        # The same words start another program in each plugin.
        root = handler.env.get("CLAUDE_PLUGIN_ROOT")
        commands.append((f"CLAUDE_PLUGIN_ROOT={shlex.quote(root)}; " if root else "") + command_of(handler))
    variables = {name: value for each in variables_in(wiring.settings) for name, value in each.items()}
    if commands and variables:
        commands.insert(
            0, "export " + " ".join(f"{name}={shlex.quote(text)}" for name, text in variables.items())
        )
    return commands


def command_of(handler: Handler) -> str:
    if handler.url:
        return " ".join(
            [f"POST {handler.url}", *(f"[{name}: {text}]" for name, text in handler.headers.items())]
        )
    is_shell_line = handler.argv[:-1] == claude.AGENT.shell()
    return handler.argv[-1] if is_shell_line else shlex.join(handler.argv)
