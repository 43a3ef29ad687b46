"""What the rules say of a call, before the hooks and the mode have their say."""

from typing import Literal, NamedTuple

from llmtui.agents.claude_permissions.command_line import Command, CommandLine
from llmtui.agents.effects import Cause

# deny, ask: a rule of that kind matches. critical: a removal that always prompts. protected: a write that
# only bypassPermissions lets through. open: nothing approves it, so the mode or a hook decides.
Stance = Literal["deny", "ask", "critical", "protected", "open", "allow"]

READ_ONLY = Cause("built-in", "read-only command")
READ_IN_PROJECT = Cause("built-in", "read in the project")
OWN_FILE = Cause("built-in", "the agent's own file")


def no_rule_for(subject: str) -> Cause:
    return Cause("built-in", f"no rule allows {subject}")


def outside(folder: str) -> Cause:
    return Cause("built-in", f"outside the project: {folder}")


def protected(name: str) -> Cause:
    return Cause("built-in", f"protected path: {name}")


class Gap(NamedTuple):
    """What a shell call lacks to be approved."""

    line: CommandLine
    commands: list[Command]
    """Those that nothing approves."""
    obstacle: Cause | None = None
    """What would still prompt if they were approved."""


class Ruling(NamedTuple):
    stance: Stance
    because: Cause
    unsure: bool = False
    changes: bool = False
    """True for a call that plan mode keeps a hook from approving."""
    gap: Gap | None = None
    """For a shell call that is open."""
