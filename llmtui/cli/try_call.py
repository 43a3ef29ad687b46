"""`llmtui try`."""

from pathlib import Path
from typing import Any

import click

from llmtui.cli.common import Installation, emit_json, text_or_json
from llmtui.cli.run_options import hook_options


@click.command("try", epilog='Example: llmtui try Bash "git status" --hook ./guard.sh')
@click.argument("tool")
@click.argument("value", required=False)
@click.option(
    "--key", metavar="KEY", help="The key of the tool's input that VALUE is for. [default: by tool]"
)
@click.option("--input", "further_input", metavar="JSON", help="Further keys of the tool's input.")
@click.option("--cwd", default="", metavar="DIR", help="The folder that the call is made in.")
@click.option("--permission-mode", default="", metavar="MODE", help="The agent's permission mode.")
@click.option("--fixture", default="", metavar="NAME", help="A fixture of llmtui.toml to make the call in.")
@hook_options
@text_or_json
@click.pass_obj
def try_call(
    installation: Installation,
    /,
    tool: str,
    value: str | None,
    key: str | None,
    further_input: str | None,
    cwd: str,
    permission_mode: str,
    fixture: str,
    upstreams: tuple[str, ...],
    output_format: str,
    **flags: Any,
) -> int:
    """Send one call of TOOL to a hook or settings, and show the whole exchange. VALUE is never run.

    Exit codes: 0 the hook answered, whatever it decided; 2 bad input; 3 a hook error.
    """
    from threading import Event

    from llmtui.cli.output import show_parts
    from llmtui.core.exit_codes import TOO_MANY_ERRORS
    from llmtui.core.signals import on_termination
    from llmtui.reports.document import Heading
    from llmtui.reports.exchange import exchange_data, exchange_parts
    from llmtui.reports.settings_parts import loaded_parts, problem_parts
    from llmtui.runs.archive import Archive
    from llmtui.runs.calling.single_call import try_once, typed_case
    from llmtui.runs.planning.options import RunOptions
    from llmtui.runs.planning.plan import plan_runs, resolve

    case = typed_case(tool, value, key, further_input, cwd, permission_mode)._replace(fixture=fixture)
    archive, project = Archive(installation.store), Path.cwd()
    options = resolve(RunOptions(upstream=upstreams, **flags), archive, project)
    cancelled = Event()
    tried = []
    with on_termination(cancelled.set):
        for planned in plan_runs(options, archive, project, only=[case]):
            row = try_once(planned, installation.store, cancelled)
            if cancelled.is_set():
                raise click.Abort
            tried.append((planned.masker.mask(planned.setup.title), planned.setup, row))
    if output_format == "json":
        answers = [
            {"hook": title, **exchange_data(row), "problems": setup.problems} for title, setup, row in tried
        ]
        emit_json(answers[0] if len(answers) == 1 else answers)
    else:
        show_parts(
            part
            for title, setup, row in tried
            for part in (
                Heading(title, 1),
                *loaded_parts(setup),
                *exchange_parts(row, setup),
                *problem_parts(setup),
            )
        )
    return TOO_MANY_ERRORS if any(row["counts_as"] == "error" for *_, row in tried) else 0
