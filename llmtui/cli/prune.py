"""`llmtui prune`: deletes what is older than a given age."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING

import click

from llmtui.cli.common import Installation, emit_json, emit_lines, is_terminal, say, text_or_json

if TYPE_CHECKING:
    from llmtui.cli.prune_plan import Amounts, Plan

# There is no `m`, since someone who means months would lose all but the last minutes.
_SECONDS = {"s": 1, "min": 60, "h": 3_600, "d": 86_400, "w": 604_800, "y": 31_536_000}
_NOUNS = {
    "runs": "run",
    "llm_events": "LLM event",
    "drill_events": "drill event",
    "index_checks": "index check",
}


def _seconds_of(ctx: click.Context, param: click.Parameter, age: str) -> int:
    found = re.fullmatch(r"([0-9]{1,9})([a-z]+)", age)
    if not found or found[2] not in _SECONDS:
        raise click.BadParameter(
            f"{age!r} is not an age. Give a whole number and one of {', '.join(_SECONDS)}, as in 30d."
        )
    return int(found[1]) * _SECONDS[found[2]]


@click.command(epilog="Example: llmtui prune --older-than 30d --dry-run")
@click.option(
    "--older-than",
    "seconds",
    required=True,
    metavar="AGE",
    callback=_seconds_of,
    help=f"A whole number and one of {', '.join(_SECONDS)}, as in 30d.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be deleted, and delete nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@text_or_json
@click.pass_obj
def prune(installation: Installation, seconds: int, dry_run: bool, yes: bool, output_format: str) -> None:
    """Delete old runs of every project, LLM events, drill events and index checks. It asks first.

    The LLM counters and their verdict stay as they are. A run that is running is kept.
    """
    from llmtui.cli.prune_plan import Plan
    from llmtui.core import clock

    plan = Plan(installation.store, max(clock.now() - seconds * clock.SECOND, 0))
    amounts = plan.amounts()
    wanted = not dry_run and any(amount.count for amount in amounts.values())
    if wanted or output_format == "text":
        for line in _described(plan, amounts):
            (say if wanted else emit_lines)(line)
    if wanted and not yes and not is_terminal(sys.stdin):
        raise click.UsageError("Nothing was deleted, since there is no terminal to ask on. Add --yes.")
    agreed = wanted and (yes or click.confirm("Delete them? This cannot be undone.", err=True))
    if agreed:
        plan.carry_out()
        amounts = plan.amounts()
    if output_format == "json":
        emit_json(
            {
                "schema_version": 1,
                "before": clock.iso(plan.before),
                "deleted": agreed,
                **{kind: vars(amount) for kind, amount in amounts.items()},
                "run_ids": [stored.id for stored in plan.runs],
                "running_run_ids": plan.running,
            }
        )
    elif wanted:
        counts = ", ".join(_counted(kind, amount.count) for kind, amount in amounts.items())
        emit_lines(f"Deleted {counts}." if agreed else "Nothing was deleted.")


def _counted(kind: str, count: int) -> str:
    from llmtui.core.text import plural

    return plural(count, _NOUNS[kind])


def _described(plan: Plan, amounts: Amounts) -> list[str]:
    from llmtui.core import clock

    kept = [f"Run {run_id} is still running, so it is kept." for run_id in plan.running]
    if not any(amount.count for amount in amounts.values()):
        return [f"There is nothing to delete from before {clock.iso(plan.before)}.", *kept]
    lines = [f"To delete from {plan.store.root}, for every project, from before {clock.iso(plan.before)}:"]
    lines += (
        f"  {_counted(kind, amount.count):<26}{amount.bytes / 2**20:>9,.1f} MB"
        for kind, amount in amounts.items()
    )
    if amounts["llm_events"].count:
        lines.append("The LLM counters and their verdict are kept. llmtui 0.1 will refuse the pruned store.")
    return lines + kept
