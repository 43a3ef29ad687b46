"""`llmtui exec`: any program, behind the gate."""

from pathlib import Path

import click

from llmtui.cli.common import Installation, file_names, say
from llmtui.cli.gate_options import allow_option, record_option, replay_option, upstream_option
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
@click.option(
    "--expect-no-calls", is_flag=True, help="Seal the program, and exit 1 on any call or refused connection."
)
@click.option(
    "--fault", type=click.Choice(FAULTS), help="Send nothing on, and play this failure to each call."
)
@record_option
@replay_option
@allow_option
@click.option(
    "--report", type=click.Path(dir_okay=False, path_type=Path), help="Write the evidence to this JSON file."
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, shell_complete=file_names)
@click.pass_obj
def execute(
    installation: Installation,
    llm: str | None,
    upstreams: tuple[str, ...],
    expect_no_calls: bool,
    fault: str | None,
    record: Path | None,
    replay: Path | None,
    allow: tuple[str, ...],
    report: Path | None,
    command: tuple[str, ...],
) -> int:
    """Run COMMAND with its LLM calls behind the gate, and pass on its exit code.

    A provider's calls are seen if you name it with --upstream, or if its variable is already set:
    OPENAI_BASE_URL, ANTHROPIC_BASE_URL or OLLAMA_HOST.

    With the switch off, --expect-no-calls, --fault or --replay, the program is sealed: it reaches only the
    gateway, its own servers and what --allow names.
    """
    from llmtui.core.files import write_atomic
    from llmtui.gate.processes.evidence import clear_report
    from llmtui.gate.processes.execute import execute, notices
    from llmtui.gate.processes.session import Session

    session = Session(
        installation.store,
        llm_off=llm == "off",
        upstreams=upstreams,
        allow=allow,
        fault=fault,
        record=record,
        replay=replay,
        expect_no_calls=expect_no_calls,
    )
    if report:
        clear_report(report)
    for notice in notices(session):
        say(f"llmtui: {notice}")
    if session.fault == "timeout":
        say("llmtui: Calls get no answer. A program without a timeout of its own waits until you stop it.")
    outcome = execute(session, command, logs_evidence=bool(report))
    for message in outcome.messages:
        say(f"llmtui: {message}")
    if report:
        write_atomic(report, f"{outcome.evidence.as_json(indent=2)}\n".encode())
    return outcome.exit_code
