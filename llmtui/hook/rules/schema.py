"""The shape of a rule about a command.

`command`   The program and its subcommands; `|` separates alternatives and `*` stands for anything.
`when`      Conditions that must all hold. Each is an option or an argument, with alternatives.
`unless`    Options or arguments that keep a deny rule from applying, or an allow rule from allowing.
`takes`     The options that take a value, each with its role after `=`. Without one, the value is text.
`operands`  The roles of the other arguments. The last one repeats, or else the one marked `*`.
`options`   Options that are safe beside those of `safe_options.py`; `*` if the program has no harmful one.
`stdin`     The role of what the program reads from a pipe; `program` if that is code when no file is named.
`prints`    What it prints: a value, or the name of a way to work it out (see `judges/outputs.py`).
`here`      The role of the folder that it is started in.

A role says what the program does with a value: a kind of access of `paths.ACCESS`, one of `judges/roles.py`,
or one of `judges/wrappers.py` for a command that it runs. In `when` and `unless`, `()` stands for having no
operand, and `word:prod` for an argument with that whole word in it. Every deny or ask rule that fits applies,
unless the command is a preview (`option_values.py`). Of the others, the first that fits describes it.
"""

from typing import NamedTuple

from llmtui.hook.findings import ALLOW, ASK, DENY, OPEN


class Rule(NamedTuple):
    level: int
    id: str
    command: str
    why: str
    operands: str = "text"
    when: str = ""
    unless: str = ""
    takes: str = ""
    options: str = ""
    stdin: str = ""
    prints: str = ""
    here: str = ""
    tool: str = ""
    """In the user's rules, in place of `command`: a pattern for the name of a tool."""
    path: str = ""
    """In the user's rules, in place of `command`: a file or folder, or a pattern for them."""


def allow(id: str, command: str, operands: str = "text", **details: str) -> Rule:
    """Returns a rule that allows the command if each argument is safe in its role."""
    return Rule(ALLOW, id, command, "A routine command with safe arguments", operands, **details)


def no_opinion(id: str, command: str, operands: str = "text", **details: str) -> Rule:
    """Returns a rule that never allows the command, and denies it if an argument is dangerous in its role."""
    return Rule(OPEN, id, command, "Whether this is safe depends on the circumstances", operands, **details)


def ask(id: str, command: str, why: str, **details: str) -> Rule:
    return Rule(ASK, id, command, why, **details)


def deny(id: str, command: str, why: str, **details: str) -> Rule:
    return Rule(DENY, id, command, why, **details)
