"""`llmtui gateway`: serves the gate at a fixed address."""

import click

from llmtui.cli.common import Installation, emit_json, emit_lines, say, text_or_json
from llmtui.cli.gate_options import upstream_option
from llmtui.cli.multi_value import SeveralValues


@click.command(
    cls=SeveralValues,
    epilog="Example: llmtui gateway --upstream ollama --upstream openai=http://localhost:8000/v1",
)
@upstream_option
@click.option("--port", type=click.IntRange(0, 65535), help="Listen on this loopback port from now on.")
@text_or_json
@click.pass_obj
def gateway(
    installation: Installation, upstreams: tuple[str, ...], port: int | None, output_format: str
) -> None:
    """Serve the gate until interrupted, and print the base URLs to give to your programs.

    The URLs stay the same across restarts. Each holds a token that admits its caller, so keep them private.
    """
    import threading

    from llmtui.core.signals import on_termination
    from llmtui.gate.gateway.standalone import standalone_gateway
    from llmtui.gate.vendors import REDIRECTED

    stop = threading.Event()
    serve = standalone_gateway(installation.store, upstreams, port)
    with on_termination(stop.set), serve as serving:
        if output_format == "json":
            emit_json({"schema_version": 1, **serving._asdict()})
        else:
            emit_lines(*(f"export {name}={url}" for name, url in serving.variables.items()))
        for name in REDIRECTED:
            origin = serving.upstreams.get(name)
            say(
                f"{name}: relayed to {origin}"
                if origin
                else f"{name}: refused, without --upstream {name}[=URL]"
            )
        if not serving.llm_enabled:
            say("LLM calls are OFF, so each call is refused. `llmtui llm status` says why.")
        say("Serving. Press Ctrl-C to stop.")
        stop.wait()
