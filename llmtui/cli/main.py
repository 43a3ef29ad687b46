"""The `llmtui` command: finds the subcommand, loads only that one, and turns errors into exit codes."""

import gc
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from llmtui import __version__
from llmtui.cli.common import Installation, file_names, say
from llmtui.core.errors import LlmtuiError, describe
from llmtui.core.exit_codes import BAD_INPUT, INTERRUPTED

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# The summaries stand here so that `--help` imports no command.
COMMANDS = {
    "app": ("app:app", "Open the app. This is what plain `llmtui [CASES]` does."),
    "run": ("run:run", "Test rules or a hook against cases, and score them."),
    "try": ("try_call:try_call", "Try one call, and show what would happen and why."),
    "runs": ("runs:runs", "List or delete stored runs."),
    "report": ("runs:report", "Show a stored run, in any format."),
    "compare": ("runs:compare", "Show each call that changed between two runs."),
    "cases": ("cases:cases", "Check, import or start case files."),
    "settings": ("settings:settings", "Check Claude Code's settings, or suggest allow rules."),
    "hook": ("hook:hook", "Install llmtui-hook in Claude Code's settings, or remove it."),
    "llm": ("llm:llm", "Switch LLM calls on or off."),
    "counters": ("counters:counters", "Show, reset, export or audit the LLM call counters."),
    "exec": ("execute:execute", "Run a program with its LLM calls behind the gate."),
    "gateway": ("gateway:gateway", "Serve the gate at a fixed address."),
    "rag": ("rag:rag", "Index code, query it, and check that an index is fresh."),
    "prune": ("prune:prune", "Delete old runs, LLM events and index checks."),
    "completion": ("completion:completion", "Print a shell completion script."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f"llmtui.cli.{module}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        return super().shell_complete(ctx, incomplete) or file_names(ctx, None, incomplete)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        from pathlib import Path

        from llmtui.core.text import suggestion

        if args[0] in COMMANDS or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        if Path(args[0]).exists() or Path(args[0]).suffix:
            return super().resolve_command(ctx, ["app", *args])
        hint = suggestion(args[0], list(COMMANDS))
        raise click.UsageError(f"{args[0]!r} is neither a command nor a case file. {hint}", ctx)


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[CASES] | COMMAND ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: llmtui run cases.csv --hook ./guard.sh",
)
@click.version_option(__version__, prog_name="llmtui")
@click.pass_context
def cli(ctx: click.Context) -> object:
    """Test a coding agent's permission rules and hooks, count LLM calls, and check a code index."""
    ctx.obj = Installation()
    ctx.call_on_close(ctx.obj.name_damaged_files)
    if ctx.invoked_subcommand:
        return None
    from llmtui.cli.app import app

    return ctx.invoke(app)


def _unexpected(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "llmtui ran out of memory. Free some, or raise its limit."
    return (
        f"llmtui could not go on ({type(error).__name__}: {describe(error)}). "
        "Unless memory is short, this is a bug. Set LLMTUI_DEBUG=1 to see where it arose."
    )


def main() -> None:
    try:
        code = cli.main(prog_name="llmtui", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        code = BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        code = INTERRUPTED
    except (LlmtuiError, OSError) as error:
        say(f"Error: {describe(error)}")
        code = BAD_INPUT
    except SystemExit as stop:
        # When the help meets a closed pipe, click exits with 1, which would say that a threshold failed.
        code = BAD_INPUT if stop.code else 0
    except BaseException as error:  # a panic in Polars is no Exception
        if os.environ.get("LLMTUI_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        say(f"Error: {_unexpected(error)}")
        code = BAD_INPUT
    gc.freeze()  # otherwise the garbage collection at exit takes an eighth of a short run's time
    sys.exit(code)
