"""`llmtui llm`: shows and moves the switch for LLM calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from llmtui.cli.common import Installation, emit_json, emit_lines, hand_down_options, say, text_or_json

if TYPE_CHECKING:
    from llmtui.gate.switch import Change


@click.group(invoke_without_command=True, epilog="Example: llmtui llm off")
@text_or_json
@click.pass_context
def llm(ctx: click.Context, output_format: str) -> None:
    """Switch LLM calls through the gate on or off, for all of your processes."""
    if ctx.invoked_subcommand:
        hand_down_options(ctx)
    else:
        ctx.invoke(status, output_format=output_format)


def _add(name: str, change: Change | None, summary: str) -> click.Command:
    @llm.command(name, help=summary, epilog=f"Example: llmtui llm {name}")
    @text_or_json
    @click.pass_obj
    def command(installation: Installation, output_format: str) -> None:
        from llmtui.gate.switch import BEYOND_THE_SWITCH, Switch

        switch = Switch(installation.folders)
        if change and (warning := switch.change(change)):
            say(f"Warning: {warning}")
        state = switch.state()
        if output_format == "json":
            emit_json({**state.as_json(), "folder": str(switch.folder)})
        else:
            still = "still " if change in ("on", "revive") and not state.enabled else ""
            emit_lines(f"LLM calls are {still}{'ON' if state.enabled else 'OFF'}: {state.source}.")
        if change in ("off", "kill"):
            say(BEYOND_THE_SWITCH)

    return command


status = _add("status", None, "Show the switch, and where its state comes from.")
_add("on", "on", "Allow calls again. It does not undo `kill`, or LLMTUI_LLM=off.")
_add("off", "off", "Refuse new calls through the gate, and end those in flight.")
_add("kill", "kill", "Emergency stop: like `off`, but only `revive` undoes it.")
_add("revive", "revive", "Undo `kill`. If the switch is also off, it stays off.")
