"""`llmtui hook`: install llmtui-hook in Claude Code's settings, or remove it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from llmtui.cli.common import Installation, emit_lines, is_terminal, say

if TYPE_CHECKING:
    from llmtui.agents.claude_settings.installing.change import Change, Scope

_OPTIONS = (
    click.option("--user", is_flag=True, help="In ~/.claude/settings.json, for all projects. The default."),
    click.option("--project", is_flag=True, help="In .claude/settings.json, which the project shares."),
    click.option("--local", is_flag=True, help="In .claude/settings.local.json, for you in this project."),
    click.option("-y", "--yes", is_flag=True, help="Write the change without asking."),
    click.option("--dry-run", is_flag=True, help="Show the change, and write nothing."),
)
_ADVICE = {
    "project": "The path is this machine's. Whoever gets this file and lacks that program has every call "
    "blocked. For yourself alone, use --local.",
    "local": "The path is this machine's, so keep this file out of git.",
}


def _options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.group(epilog="Example: llmtui hook install")
def hook() -> None:
    """Install llmtui-hook in Claude Code's settings, or remove it."""


@hook.command(epilog="Example: llmtui hook install --local")
@_options
@click.pass_obj
def install(installation: Installation, /, yes: bool, dry_run: bool, **scopes: bool) -> None:
    """Make Claude Code ask llmtui-hook about every call. If the hook fails, the call is blocked.

    It shows the change and asks first. Every other setting stays as it is.
    """
    from llmtui.agents.claude_settings.installing.program import working_program

    scope = _scope(scopes)
    change = _planned(installation, scope, working_program())
    if not change.is_needed:
        emit_lines(f"llmtui-hook is already installed in {change.name}.")
    elif scope in _ADVICE:
        change.warnings.append(_ADVICE[scope])
    if _carried_out(change, yes, dry_run):
        emit_lines(
            f"Installed llmtui-hook in {change.name}. Start Claude Code again to use it.",
            "To see what it lets through: llmtui run --installed",
        )


@hook.command(epilog="Example: llmtui hook uninstall --local")
@_options
@click.pass_obj
def uninstall(installation: Installation, /, yes: bool, dry_run: bool, **scopes: bool) -> None:
    """Take llmtui-hook out of Claude Code's settings.

    It shows the change and asks first. Every other setting stays as it is.
    """
    change = _planned(installation, _scope(scopes), None)
    if not change.is_needed:
        emit_lines(f"{change.name} has no entry of llmtui-hook to remove.")
    if _carried_out(change, yes, dry_run):
        emit_lines(f"Removed llmtui-hook from {change.name}.")


def _scope(flags: dict[str, bool]) -> Scope:
    if sum(flags.values()) > 1:
        raise click.UsageError("Give only one of --user, --project and --local.")
    return "project" if flags["project"] else "local" if flags["local"] else "user"


def _planned(installation: Installation, scope: Scope, program: str | None) -> Change:
    from llmtui.agents.claude_settings.installing.change import plan_change
    from llmtui.agents.claude_settings.loading import places_for

    return plan_change(scope, places_for(Path.cwd(), installation.folders.cache), program)


def _carried_out(change: Change, yes: bool, dry_run: bool) -> bool:
    """Shows the change, and writes it if the user agrees."""
    asks = change.is_needed and not (yes or dry_run)
    for line in change.diff:
        # The question is on stderr, and must not be asked about a change that went down a pipe unseen.
        (say if asks and is_terminal(sys.stdin) else emit_lines)(line)
    for warning in change.warnings:
        say(f"Warning: {warning}")
    if not change.is_needed:
        return False
    if asks and not is_terminal(sys.stdin):
        raise click.UsageError("Nothing was written, since there is no terminal to ask on. Add --yes.")
    if dry_run or (asks and not click.confirm("Write this change?", err=True)):
        say("Nothing was written.")
        return False
    change.write()
    return True
