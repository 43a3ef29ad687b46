"""What Claude Code looks behind: programs that run another command, and variables set before one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from llmtui.agents.claude_permissions.command_line import Command, Word


class Wrapper(NamedTuple):
    valued: str = ""
    """The options that take the next word as their value."""
    operands: int = 0
    """How many words come between the options and the command."""
    script: str = ""
    """The option whose value is the command."""


# An allow rule for a command also approves it behind these.
TRANSPARENT = {
    "timeout": Wrapper("-k -s --kill-after --signal", 1),
    "time": Wrapper(),
    "nice": Wrapper("-n --adjustment"),
    "nohup": Wrapper(),
    "stdbuf": Wrapper(),
    "command": Wrapper(),
    "builtin": Wrapper(),
    "noglob": Wrapper(),
}
# Only a rule for the exact command approves these.
NEVER_BY_PREFIX = {
    "watch": Wrapper("-n --interval"),
    "setsid": Wrapper(),
    "ionice": Wrapper("-c -n -p"),
    "flock": Wrapper("-w -E --timeout", 1, "-c"),
    "taskset": Wrapper("", 1),
    "chrt": Wrapper("", 1),
    "strace": Wrapper("-e -o -p -s"),
    "ltrace": Wrapper("-e -o -p -s"),
    "unshare": Wrapper(),
    "nsenter": Wrapper("-t"),
    "script": Wrapper(script="-c"),
    "exec": Wrapper("-a"),
}
ENV = Wrapper("-u -C --unset --chdir", script="-S")
XARGS = Wrapper("-I -n -P -L -s -d -E -a")
# Deny and ask rules see through all of these.
ALL = {
    **TRANSPARENT,
    **NEVER_BY_PREFIX,
    "env": ENV,
    "xargs": XARGS,
    "sudo": Wrapper("-u -g -C -D -h -p -r -t -U --user --group"),
    "doas": Wrapper("-u -C"),
    "pkexec": Wrapper("--user"),
    "nocorrect": Wrapper(),
}

# An allow rule for a command also approves it after these are set.
_HARMLESS_ASSIGNMENT = re.compile(
    r"""(CI|NODE_ENV|LANG|LANGUAGE|LC_ALL|LC_CTYPE|LC_TIME|CHARSET|TERM|COLORTERM|NO_COLOR|FORCE_COLOR|TZ
    |CLICOLOR|CLICOLOR_FORCE|LS_COLORS|LSCOLORS|GREP_COLORS?|GCC_COLORS|TIME_STYLE|BLOCK_?SIZE|COLUMNS|LINES
    |GOOS|GOARCH|CGO_ENABLED|GO111MODULE|GOEXPERIMENT|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED
    |PYTHONDONTWRITEBYTECODE|PYTEST_DISABLE_PLUGIN_AUTOLOAD|PYTEST_DEBUG|ANTHROPIC_API_KEY|DEBIAN_FRONTEND
    |GIT_TERMINAL_PROMPT)=[\w./:-]+""",
    re.VERBOSE,
)


def sets_only_harmless_variables(command: Command) -> bool:
    return all(_HARMLESS_ASSIGNMENT.fullmatch(word.typed) for word in command.assignments)


def wrapped_by(wrapper: Wrapper, words: list[Word]) -> list[Word]:
    """Returns the command that a wrapper runs, which is empty if it runs none."""
    valued, index, operands = wrapper.valued.split(), 1, wrapper.operands
    while index < len(words):
        value = words[index].value
        if value == wrapper.script and words[index + 1 :]:
            return [Word(part, part) for part in words[index + 1].value.split()]
        if not words[index].known or (value in ("-v", "-V") and words[0].value == "command"):
            return []
        if value.startswith("-") and words[0].value == "time":
            return []
        if value.startswith("-"):
            index += value in valued
        elif operands:
            operands -= 1
        elif wrapper is not ENV or "=" not in value:
            break
        index += 1
    inner = words[index:]
    is_script = len(inner) == 1 and words[0].value == "watch"
    return [Word(part, part) for part in inner[0].value.split()] if is_script else inner


def behind(words: list[Word], wrappers: dict[str, Wrapper]) -> Iterator[list[Word]]:
    """Yields a command, and then each command that it runs through these wrappers."""
    while words:
        yield words
        wrapper = wrappers.get(words[0].value)
        words = wrapped_by(wrapper, words) if wrapper else []


def behind_any_wrapper(words: list[Word]) -> Iterator[list[Word]]:
    """Like `behind` for every wrapper, and a program given by its path also comes by its name."""
    while words:
        yield words
        if "/" in (path := words[0].value):
            name = path.rpartition("/")[2]
            yield (words := [Word(name, name), *words[1:]])
        wrapper = ALL.get(words[0].value)
        words = wrapped_by(wrapper, words) if wrapper else []


def innermost(words: list[Word]) -> list[Word]:
    """Returns the command whose paths Claude Code checks."""
    return [*behind(words, _FOR_PATHS)][-1] if words[0].value in _FOR_PATHS else words


_FOR_PATHS = {**TRANSPARENT, "env": ENV}
