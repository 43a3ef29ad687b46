"""The flags that `run`, `try` and `report` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from llmtui.cli.common import file_names
from llmtui.cli.gate_options import allow_option, record_option, replay_option, upstream_option
from llmtui.reports.formats import EXTENSIONS
from llmtui.runs.planning.options import words_for

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)


def _all_of(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


hook_options = _all_of(
    click.option(
        "--hook",
        multiple=True,
        metavar="COMMAND|NAME",
        shell_complete=file_names,
        help="A shell command, or a name from llmtui.toml. Repeat it to compare. [default: llmtui-hook]",
    ),
    click.option("--config", type=PATH, metavar="FILE", help="The configuration file of llmtui-hook."),
    click.option(
        "--model",
        multiple=True,
        metavar="PROVIDER/NAME",
        help="A model to measure. Another hook gets it as LLMTUI_MODEL. Repeat it to compare.",
    ),
    click.option(
        "--settings",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Test a Claude Code settings file or plugin: its rules and hooks. Repeat it to load several.",
    ),
    click.option(
        "--installed", is_flag=True, default=None, help="Test all that Claude Code would load in this folder."
    ),
    click.option(
        "--mode",
        type=click.Choice(words_for("mode")),
        metavar="MODE",
        help="Claude Code's permission mode. [default: the settings' own]",
    ),
    click.option(
        "--agent",
        type=click.Choice(words_for("agent")),
        help="Whose payload to send, and whose rules to read the answer by. [default: claude]",
    ),
    click.option("--event", metavar="NAME", help="The agent's hook event, such as PermissionRequest."),
    click.option(
        "--silence",
        type=click.Choice(words_for("silence")),
        help="What no opinion counts as. Use safe for a hook that only denies.",
    ),
    click.option("--ask", type=click.Choice(words_for("ask")), help="What ask and defer count as."),
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="The time that one call may take. [default: 120, or the agent's own if that is less]",
    ),
    click.option("--llm", type=click.Choice(words_for("llm")), help="Switch LLM calls off for these hooks."),
    upstream_option,
    allow_option,
    record_option,
    replay_option,
    click.option(
        "--fault",
        multiple=True,
        type=click.Choice(words_for("fault")),
        help="An outage drill: fail every LLM call in this way.",
    ),
)

output_options = _all_of(
    click.option(
        "--format",
        "output_format",
        type=click.Choice(list(EXTENSIONS)),
        default="text",
        help="The format on stdout.",
    ),
    click.option(
        "-o",
        "--output",
        "outputs",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help=f"Also write a report, in the format of its extension: {' '.join(EXTENSIONS.values())}",
    ),
)
