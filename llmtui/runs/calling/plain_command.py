"""Finds the program, words and variables that a shell line comes to, so that later calls need no shell."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from llmtui.agents.protocol import HookOutput

_VARIABLE = r"\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*(?::-[\w./~-]*)?\})"
# A word that is the same in each call: it holds no operator, pattern or substitution.
_WORD = rf"""(?:[\w./+=:,@%~-]|'[^']*'|"(?:[^"$`\\]|{_VARIABLE})*"|{_VARIABLE})++"""
_PLAIN_LINE = re.compile(
    rf"[ \t]*((?:[A-Za-z_]\w*=(?:{_WORD})?[ \t]+)*+)({_WORD}(?:[ \t]+{_WORD})*)"
    r"(?: *\|\| *exit ([0-9]{1,2}))?\s*"
)
# With one of these, bash runs the user's own code before the command.
_STARTUP_CODE = ("BASH_ENV", "BASH_FUNC_", "SHELLOPTS", "BASHOPTS")


class PlainCommand(NamedTuple):
    argv: tuple[str, ...]
    env: Mapping[str, str]
    """The variables as the shell hands them on."""
    needs_no_shell: bool = True
    """False if the shell does more than that, as a login shell may."""
    on_failure: int | None = None
    """The exit code that `|| exit` gives in place of any but 0."""


def plain_command(
    shell: Sequence[str],
    line: str,
    env: Mapping[str, str],
    per_call: set[str],
    ask: Callable[[Sequence[str]], HookOutput],
) -> PlainCommand | None:
    """Returns None unless the line only starts one program. `ask` runs a command as a hook would be run."""
    if not (found := _PLAIN_LINE.fullmatch(line)):
        return None
    for name, default in re.findall(r"\$\{?(\w+)(:-)?", line):
        # The shell makes some variables up, such as RANDOM.
        if name in per_call or not (name in env or default):
            return None
    assignments, words, on_failure = found.groups()
    if any(name in per_call for name in re.findall(r"(\w+)=", assignments)):
        return None
    # The shell itself expands the words, and says whether the first is a program or one of its own.
    script = (
        f"""set -- {words}; printf '%s\\0' "$#" "$(command -v -- "$1")" "$@"; {assignments}/usr/bin/env -0"""
    )
    answer = ask([*shell, script])
    count, program, *rest = [*answer.stdout.split("\0"), ""]
    if answer.exit_code != 0 or not count.isdigit() or "/" not in program or "\ufffd" in answer.stdout:
        return None
    argv, pairs = rest[: int(count)], (pair.partition("=") for pair in rest[int(count) :] if pair)
    handed_on = {
        name: program if name == "_" and value != env.get("_") else value for name, _, value in pairs
    }
    if any(handed_on.get(name) != env[name] for name in per_call):
        return None
    is_bare = shell[1:] == ("-c",) and os.path.basename(shell[0]) in ("sh", "bash")
    needs_no_shell = is_bare and not on_failure and not any(name.startswith(_STARTUP_CODE) for name in env)
    return PlainCommand(tuple(argv), handed_on, needs_no_shell, int(on_failure) if on_failure else None)
