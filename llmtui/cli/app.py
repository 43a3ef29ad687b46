"""`llmtui [CASES]`."""

import gc
import sys
from pathlib import Path

import click

from llmtui.cli.common import Installation, is_terminal, say
from llmtui.core.exit_codes import BAD_INPUT


@click.command(epilog="Example: llmtui cases.csv")
@click.argument("cases", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.pass_obj
def app(installation: Installation, cases: tuple[Path, ...]) -> int:
    """Open the app on CASES: by default those of llmtui.toml, of the last run here, or the bundled ones.

    A JSON report in place of CASES is opened on the Run tab.
    """
    if not (is_terminal(sys.stdin) and is_terminal(sys.stderr)):
        raise click.UsageError("The app needs a terminal. For the same work without one, see: llmtui --help")
    # Drawing makes many short-lived objects. At the default of 700, collecting them delays start-up and keys.
    gc.set_threshold(20_000)
    from llmtui.ui.app import Workbench
    from llmtui.ui.workspace import Workspace

    # Threads that call hooks or load cases must not keep a key press waiting for the default 5 ms each.
    sys.setswitchinterval(0.001)
    workspace = Workspace(installation.store, Path.cwd(), cases)
    workbench = Workbench(workspace)
    try:
        workbench.run()
    finally:
        for note in workspace.close():
            say(note)
    # Textual ends a crash with 1, which would say that a threshold failed.
    return BAD_INPUT if workbench.return_code == 1 else workbench.return_code or 0
