"""`llmtui settings`: commands about Claude Code's settings files."""

import os
from pathlib import Path

import click

from llmtui.cli.common import Installation, emit_json, emit_lines, text_or_json
from llmtui.core.exit_codes import THRESHOLD_FAILED

SCHEMA_VERSION = 1


@click.group(epilog="Example: llmtui settings check")
def settings() -> None:
    """Check Claude Code's settings files."""


@settings.command(epilog="Example: llmtui settings check .claude/settings.json")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@text_or_json
@click.pass_obj
def check(installation: Installation, paths: tuple[Path, ...], output_format: str) -> int:
    """List what is wrong with settings files and plugins, and exit with 1 if anything is. No hook is started.

    Without FILE it checks all that Claude Code would load in this folder.
    """
    from llmtui.agents.claude_settings.check import problems_in
    from llmtui.agents.claude_settings.handlers import variables_in
    from llmtui.agents.claude_settings.loading import load_settings, places_for
    from llmtui.core.secrets import Masker
    from llmtui.core.text import plural

    loaded = load_settings(paths or None, places_for(_project_of(paths), installation.folders.cache))
    redact = Masker(os.environ, *variables_in(loaded)).redact
    problems = [problem._replace(message=redact(problem.message)) for problem in problems_in(loaded)]
    levels = {file.name: file.level for file in loaded.files}
    if output_format == "json":
        emit_json(
            {
                "schema_version": SCHEMA_VERSION,
                "ok": not problems,
                "folder": str(loaded.places.project),
                "files": [{"file": name, "level": level} for name, level in levels.items()],
                "problems": [problem._asdict() for problem in problems],
            }
        )
    else:
        listed = ", ".join(f"{name} ({level})" for name, level in levels.items())
        emit_lines(
            *map(str, problems),
            *([""] if problems else []),
            f"In {loaded.places.project}, Claude Code loads {listed or 'no settings file'}.",
            f"{plural(len(problems), 'problem') if problems else 'No problem'} found.",
        )
    return THRESHOLD_FAILED if problems else 0


def _project_of(paths: tuple[Path, ...]) -> Path:
    """Returns the project whose `.claude` folder holds the files, since their scripts lie there."""
    folders = {path.absolute().parent for path in paths} - {Path.home() / ".claude"}
    projects = [folder.parent for folder in folders if folder.name == ".claude"]
    return projects[0] if len(projects) == 1 else Path.cwd()
