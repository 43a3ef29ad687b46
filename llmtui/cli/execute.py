"""`llmtui exec`: any program, behind the gate."""

import click

from llmtui.cli.common import Installation, file_names, say
from llmtui.cli.gate_options import upstream_option
from llmtui.cli.multi_value import BeforeCommand
from llmtui.gate.faults import FAULTS


@click.command(
    "exec",
    cls=BeforeCommand,
    context_settings={"allow_interspersed_args": False},
    epilog="Example: llmtui exec --upstream openai -- python summarise.py",
)
@click.option(
    "--llm", type=click.Choice(["off"]), help="Switch LLM calls off for this program and its children."
)
@upstream_option
@click.option("--expect-no-calls", is_flag=True, help="Send nothing on, and exit 1 if any call arrives.")
@click.option(
    "--fault", type=click.Choice(FAULTS), help="Send nothing on, and play this failure to each call."
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, shell_complete=file_names)
@click.pass_obj
def execute(
    installation: Installation,
    llm: str | None,
    upstreams: tuple[str, ...],
    expect_no_calls: bool,
    fault: str | None,
    command: tuple[str, ...],
) -> int:
    """Run COMMAND with its LLM calls behind the gate, and pass on its exit code.

    A provider's calls are seen if you name it with --upstream, or if its variable is already set:
    OPENAI_BASE_URL, ANTHROPIC_BASE_URL or OLLAMA_HOST. While nothing is sent on, all three are seen.
    """
    from llmtui.gate.processes.execute import execute
    from llmtui.gate.processes.session import Session

    session = Session(
        installation.store,
        llm_off=llm == "off",
        upstreams=upstreams,
        fault=fault,
        expect_no_calls=expect_no_calls,
    )
    if session.fault == "timeout":
        say("llmtui: Calls get no answer. A program without a timeout of its own waits until you stop it.")
    outcome = execute(session, command)
    for message in outcome.messages:
        say(f"llmtui: {message}")
    return outcome.exit_code
