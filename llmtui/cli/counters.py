"""`llmtui counters`: what went through the gate, and whether "off" held."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmtui.cli.common import (
    Installation,
    emit_json,
    emit_lines,
    hand_down_options,
    is_terminal,
    say,
    text_or_json,
)

if TYPE_CHECKING:
    from llmtui.gate.counting.counters import Counters

MOST_SHOWN = 8

lifetime_option = click.option(
    "--lifetime", is_flag=True, help="Count from the first event, not the last reset."
)


def _counters(installation: Installation, lifetime: bool) -> Counters:
    from llmtui.gate.counting.counters import CounterView

    view = CounterView(installation.store)
    view.refresh()
    return view.counters("lifetime" if lifetime else "since_reset")


@click.group(invoke_without_command=True, epilog="Example: llmtui counters --lifetime --format json")
@lifetime_option
@text_or_json
@click.pass_context
def counters(ctx: click.Context, lifetime: bool, output_format: str) -> int:
    """Show the LLM call counters. Exits 1 if an attempt began while the switch was off."""
    if ctx.invoked_subcommand:
        hand_down_options(ctx)
        return 0
    figures = _counters(ctx.obj, lifetime)
    if output_format == "json":
        emit_json(figures.as_json())
    else:
        emit_lines(*_summary(figures))
    return 1 if figures.attempts_while_off_count else 0


@counters.command(epilog="Example: llmtui counters reset --yes")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.pass_obj
def reset(installation: Installation, yes: bool) -> None:
    """Start counting afresh. --lifetime and the audit log keep the history."""
    from llmtui.gate.counting.counters import CounterView

    if not yes and not is_terminal(sys.stdin):
        raise click.UsageError("There is no terminal to ask on. Add --yes to reset the counters.")
    if yes or click.confirm("Reset the counters? The history is kept.", err=True):
        CounterView(installation.store).reset()
        say("The counters are reset. `llmtui counters --lifetime` still shows everything.")


@counters.command(epilog="Example: llmtui counters export diagnostics.json")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@lifetime_option
@click.option("--format", type=click.Choice(["json"]), expose_value=False, help="The only format.")
@click.pass_obj
def export(installation: Installation, file: Path | None, lifetime: bool) -> None:
    """Write the diagnostics JSON to FILE, or to stdout."""
    from llmtui.core.files import check_replaceable
    from llmtui.gate.counting.counters import EXPORT_OPENING

    figures = _counters(installation, lifetime)
    if file and str(file) != "-":
        check_replaceable(file, "an export of the counters", EXPORT_OPENING)
        figures.export(file)
        say(f"Wrote {file}")
    else:
        emit_json(figures.as_json())


@counters.command(epilog="Example: llmtui counters audit --format json")
@click.option("--drills", is_flag=True, help="Show the events of drills and replays, which are kept apart.")
@text_or_json
@click.pass_obj
def audit(installation: Installation, drills: bool, output_format: str) -> None:
    """Show the latest 1,000 events, oldest first. They hold no request, reply or key."""
    from llmtui.core.clock import iso
    from llmtui.gate.counting.counters import AUDIT_ROWS
    from llmtui.gate.events import event_stream

    latest = event_stream(installation.store, drill=drills).last(AUDIT_ROWS)
    rows = [{**row, "time": iso(row["time"] or 0)} for row in latest.to_dicts()]
    if output_format == "json":
        emit_json({"schema_version": 1, "events": rows})
    elif rows:
        emit_lines(*map(_audit_line, rows))
    else:
        say(f"There are no events yet. Try `llmtui exec {'--fault error ' * drills}-- COMMAND`.")


def _summary(figures: Counters) -> list[str]:
    from llmtui.core import clock
    from llmtui.core.text import one_line, plural
    from llmtui.gate.cost.wording import caveats, cost_text, model_lines
    from llmtui.gate.events import COVERAGE_MEANS

    def breakdown(counts: dict[str, int], width: int = 40) -> str:
        shown = [f"{one_line(name, width)} {count:,}" for name, count in list(counts.items())[:MOST_SHOWN]]
        return ", ".join(shown) + (
            f", and {len(counts) - MOST_SHOWN:,} more" if len(counts) > MOST_SHOWN else ""
        )

    def when(moment: int | None) -> str:
        return "" if moment is None else f"{clock.iso(moment)} ({clock.ago(moment)})"

    tokens = {"in": figures.input_tokens, "out": figures.output_tokens}
    latency = {name: value for name, value in figures.latency_ms.items() if value is not None}
    cost = cost_text(figures.bill)
    if cost and figures.unreadable_files:
        cost += ", and any calls in the log's gap"
    rows = {
        "LLM calls": "ON" if figures.llm_enabled else "OFF (killed)" if figures.kill_switch_active else "OFF",
        "Enforcement": f"{figures.enforcement.replace('_', ' ')}. {figures.enforcement_detail}",
        "Coverage": f"{figures.coverage}. {COVERAGE_MEANS[figures.coverage]}",
        "Counted since": when(figures.since_timestamp) or "the first event",
        "Attempts": f"{figures.provider_attempt_count_total:,}",
        "  by provider": breakdown(figures.provider_attempt_count_by_provider),
        "  by port": breakdown(figures.provider_attempt_count_by_port),
        "  by outcome": breakdown(figures.execution_count_by_outcome),
        "  tokens": ", ".join(f"{count:,} {way}" for way, count in tokens.items() if count is not None),
        "  latency": ", ".join(f"{name} {clock.duration(value)}" for name, value in latency.items()),
        "  last attempt": when(figures.last_attempt_timestamp),
        "Cost": f"\n{'':16}".join(filter(None, (cost, *caveats(figures.bill)))),
        "  by model": f"\n{'':16}".join(model_lines(figures.bill, MOST_SHOWN)),
        "Suppressed": f"{sum(figures.suppressed_by_reason.values()):,}",
        "  by reason": breakdown(figures.suppressed_by_reason),
        "  last": ", ".join(
            filter(None, (figures.last_suppression_reason, when(figures.last_suppression_timestamp)))
        ),
        "Fallback only": f"{figures.fallback_only_count:,}",
        "Refused": plural(figures.refused_connection_count, "connection"),
        "  by host": breakdown(figures.refused_connection_count_by_host, 120),
        "Checks": breakdown(figures.check_count_by_verdict),
    }
    return [line for label, value in rows.items() if value for line in f"{label:<16}{value}".split("\n")]


def _audit_line(row: dict[str, Any]) -> str:
    from llmtui.gate.events import account_of

    return f"{row['time']}  {row['event']!s:<18}  {account_of(row)}"
