"""`llmtui completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from llmtui.cli.common import emit

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command(epilog='Example, for ~/.bashrc: eval "$(llmtui completion bash)"')
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes llmtui's commands and flags in a shell."""
    emit(_SHELLS[shell](ctx.find_root().command, {}, "llmtui", "_LLMTUI_COMPLETE").source() + "\n")
