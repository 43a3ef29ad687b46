"""`llmtui cases`: check, import or start case files."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from llmtui.cli.common import Installation, emit_json, emit_lines, say, text_or_json

if TYPE_CHECKING:
    from llmtui.cases.model import Case

SCHEMA_VERSION = 1
_PATH = click.Path(path_type=Path)


@click.group(epilog="Example: llmtui cases check cases.csv")
def cases() -> None:
    """Check, import or start case files."""


@cases.command(epilog="Example: llmtui cases check cases.csv")
@click.argument("paths", metavar="[CASES]...", nargs=-1, type=_PATH)
@text_or_json
def check(paths: tuple[Path, ...], output_format: str) -> None:
    """Read case files as a run would, and list every problem. No hook is started.

    Without CASES it checks those that llmtui.toml names, or else the bundled ones.
    """
    from llmtui.cases.lint import review
    from llmtui.cases.problems import CaseFileError
    from llmtui.cases.reading.load import bundled_folder, load_cases
    from llmtui.core.text import plural

    paths = paths or _project_cases()
    if not paths:
        say("No case file is named here or in llmtui.toml, so these are the bundled cases.")
    try:
        loaded = load_cases(paths or [bundled_folder()])
        _check_fixtures(loaded)
    except CaseFileError as error:
        if output_format == "json":
            problems = [problem._asdict() for problem in error.problems]
            emit_json({"schema_version": SCHEMA_VERSION, "ok": False, "problems": problems})
        raise
    found = review(loaded)
    if output_format == "json":
        warnings = [warning._asdict() for warning in found.warnings]
        emit_json(
            {
                "schema_version": SCHEMA_VERSION,
                "ok": True,
                "problems": [],
                **found._asdict(),
                "warnings": warnings,
            }
        )
        return
    labels = found.labels | ({"not labelled": found.unlabelled} if found.unlabelled else {})
    emit_lines(
        f"{plural(found.cases, 'case')} in {plural(len(found.files), 'file')}, ready to run.",
        *(
            _counts(title, counts)
            for title, counts in (("Labels", labels), ("Tools", found.tools), ("Tags", found.tags))
            if counts
        ),
    )
    for warning in found.warnings:
        say(f"Warning: {warning}")


@cases.command("import", epilog="Example: llmtui cases import --project")
@click.argument("sources", metavar="[PATH]...", nargs=-1, type=_PATH)
@click.option("--project", is_flag=True, help="Read this project's logs, wherever each agent keeps them.")
@click.option(
    "-o",
    "--output",
    type=_PATH,
    metavar="FILE",
    help="The case file to add to. By default the first that llmtui.toml names, or else cases.csv.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=10_000,
    show_default=True,
    metavar="N",
    help="Add at most N cases.",
)
@click.option("--exact", is_flag=True, help="Keep each edit as a case. By default a file's edits are one.")
@text_or_json
@click.pass_obj
def import_(
    installation: Installation,
    sources: tuple[Path, ...],
    project: bool,
    output: Path | None,
    limit: int,
    exact: bool,
    output_format: str,
) -> None:
    """Add the calls in logs of Claude Code, Codex, Gemini CLI, Copilot CLI or a hook as unlabelled cases.

    Each call comes once, with how often it was seen, and with recognisable secrets masked.
    Importing again counts only new calls, and keeps your labels and edits.
    """
    from llmtui.cases.importing.importer import default_target, import_cases

    if not (sources or project):
        raise click.UsageError("Name a log or a folder of logs, or give --project for this project's.")
    logs = [Path("/dev/stdin") if source == Path("-") else source for source in sources]
    logs += _logs_here(required=not sources) if project else []
    named = _project_cases()
    target = output or default_target(named)
    report = import_cases(logs, target, named, limit, folders=installation.folders, exact=exact)
    for note in report.notes:
        say(note)
    if output_format == "json":
        emit_json({"schema_version": SCHEMA_VERSION, **report._asdict()})
        return
    emit_lines(*report.summary())
    if report.added:
        file = shlex.quote(report.file)
        emit_lines(
            f"See what runs and prompts: llmtui run {file} --installed", f"Label them with: llmtui {file}"
        )


@cases.command(epilog="Example: llmtui cases init")
@text_or_json
def init(output_format: str) -> None:
    """Put a starter cases.csv and an llmtui.toml in this folder. Neither is ever overwritten."""
    from llmtui.cases.starter import start_project

    outcome = start_project(Path())
    created, kept = (
        [str(path) for path, made in outcome.items() if made is wanted] for wanted in (True, False)
    )
    if output_format == "json":
        emit_json({"schema_version": SCHEMA_VERSION, "created": created, "kept": kept})
        return
    emit_lines(
        *(f"Created {name}." for name in created),
        *(f"Kept {name}, which was already there." for name in kept),
        "Next: llmtui run cases.csv --hook ./your-hook.sh",
    )


def _check_fixtures(loaded: Sequence[Case]) -> None:
    """Raises a CaseFileError that names each case which a run would refuse for its fixture."""
    from llmtui.cases.problems import MAX_PROBLEMS, CaseFileError, Problem
    from llmtui.core.errors import InputError
    from llmtui.runs.planning.fixtures import fixtures_for

    users = [case for case in loaded if case.fixture]
    flaws = {}
    for setting, case in {(case.fixture, case.cwd): case for case in users}.items():
        try:
            fixtures_for([case.placed("", 0)], Path())
        except InputError as error:
            flaws[setting] = str(error)
    flawed = ((case, flaws.get((case.fixture, case.cwd))) for case in users)
    if problems := [Problem(case.file, case.line, flaw, "fixture") for case, flaw in flawed if flaw]:
        raise CaseFileError(problems[:MAX_PROBLEMS])


def _logs_here(*, required: bool) -> list[Path]:
    from llmtui.cases.importing.project_logs import log_folders, project_logs
    from llmtui.core.errors import InputError

    if not (logs := project_logs(Path.cwd())) and required:
        places = ", ".join(map(str, log_folders().values()))
        raise InputError(
            f"Found no log of a session in {Path.cwd()}. Looked in {places}. "
            "Run this where you start the agent, or name a log."
        )
    return logs


def _project_cases() -> tuple[Path, ...]:
    from llmtui.runs.planning.project_file import load_project

    return tuple(load_project(Path()).cases)


def _counts(title: str, counts: Mapping[str, int]) -> str:
    import textwrap

    listed = ", ".join(f"{name}\xa0{count:,}" for name, count in counts.items())
    wrapped = textwrap.fill(
        listed, 100, initial_indent=f"{title:8}", subsequent_indent=" " * 8, break_on_hyphens=False
    )
    return wrapped.replace("\xa0", " ")
