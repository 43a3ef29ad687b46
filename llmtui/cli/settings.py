"""`llmtui settings`: commands about Claude Code's settings files."""

import os
from pathlib import Path

import click

from llmtui.cases.cells import PERMISSION_MODES
from llmtui.cli.common import Installation, emit_json, emit_lines, say, text_or_json
from llmtui.cli.multi_value import BeforeCases
from llmtui.core.exit_codes import INTERRUPTED, THRESHOLD_FAILED

SCHEMA_VERSION = 1


@click.group(epilog="Example: llmtui settings check")
def settings() -> None:
    """Check Claude Code's settings files, and suggest rules for them."""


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


@settings.command(cls=BeforeCases, epilog="Example: llmtui settings suggest cases.csv")
@click.argument("cases", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--settings",
    "paths",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A settings file or plugin. Repeat it to load several. [default: the installed ones]",
)
@click.option("--installed", is_flag=True, help="Use the installed settings, whatever llmtui.toml names.")
@click.option(
    "--mode",
    type=click.Choice(PERMISSION_MODES),
    metavar="MODE",
    help="Claude Code's permission mode. [default: the settings' own]",
)
@click.option(
    "--limit", type=click.IntRange(1, 100), default=10, metavar="N", help="At most N rules. [default: 10]"
)
@text_or_json
@click.pass_obj
def suggest(
    installation: Installation,
    cases: tuple[Path, ...],
    paths: tuple[Path, ...],
    installed: bool,
    mode: str | None,
    limit: int,
    output_format: str,
) -> int:
    """Propose narrow allow rules that spare the most prompts, and print them as JSON to paste.

    CASES are your calls, such as `llmtui cases import` writes: by default those of llmtui.toml, or else
    cases.csv. The settings' hooks are started, as in a run. No call is executed, and no file is edited.
    """
    from dataclasses import replace
    from threading import Event

    from llmtui.cases.importing.importer import default_target
    from llmtui.core.gc_pause import collector_paused
    from llmtui.core.signals import on_termination
    from llmtui.runs.archive import Archive
    from llmtui.runs.planning.options import RunOptions
    from llmtui.runs.planning.plan import resolve
    from llmtui.runs.suggesting import suggest as suggesting
    from llmtui.runs.suggesting.calls import CancelledError
    from llmtui.runs.suggesting.wording import as_lines

    if installed and paths:
        raise click.UsageError("Give either --settings or --installed.")
    archive, folder, cancelled = Archive(installation.store), Path.cwd(), Event()
    given = RunOptions(cases=cases, settings=paths, installed=installed or None, mode=mode)
    options = resolve(given, archive, folder)
    if not options.cases and (imported := default_target(())).is_file():
        options = replace(options, cases=(imported,))
    try:
        with on_termination(cancelled.set), collector_paused():
            found = suggesting.suggest(
                options, archive, folder, limit=limit, cancelled=cancelled, announce=say
            )
    except CancelledError as error:
        say(str(error))
        return INTERRUPTED
    if output_format == "json":
        emit_json({"schema_version": SCHEMA_VERSION, **found.as_data()})
    else:
        emit_lines(*as_lines(found))
    return 0


def _project_of(paths: tuple[Path, ...]) -> Path:
    """Returns the project whose `.claude` folder holds the files, since their scripts lie there."""
    folders = {path.absolute().parent for path in paths} - {Path.home() / ".claude"}
    projects = [folder.parent for folder in folders if folder.name == ".claude"]
    return projects[0] if len(projects) == 1 else Path.cwd()
