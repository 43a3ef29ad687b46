"""The commands that Claude Code approves by itself, because they only read."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from llmtui.agents.claude_permissions import wrappers
from llmtui.agents.claude_permissions.command_line import Word

Answer = Literal["yes", "no", "unsure"]

# These take any option, and an unquoted glob.
_ANY_ARGUMENTS = frozenset(
    """
    basename cat cmp column cut df diff dirname du echo head hexdump ls nl od readlink realpath rev stat
    strings tac tail tr wc
    """.split()
)
_ANY_BUT_A_GLOB = frozenset(
    """
    cal comm expand expr false find fmt fold free groups id locale nproc numfmt paste pr seq sleep true
    tsort type uname unexpand uptime cd test [ [[
    """.split()
)
_WHOLE_COMMANDS = frozenset({"node --version", "node -v", "python --version", "python3 --version", "ip addr"})
_SAME_OPTIONS = {
    "egrep": "grep",
    "fgrep": "grep",
    "fdfind": "fd",
    "md5sum": "sha256sum",
    "sha1sum": "sha256sum",
}
_HARMLESS_WRAPPERS = {name: wrappers.TRANSPARENT[name] for name in ("timeout", "command")}
_BEHIND_XARGS = ("echo", "printf", "wc", "grep", "head", "tail")
_FIND_ACTIONS = re.compile(r"-(delete|exec|execdir|ok|okdir|fprint0?|fprintf|fls|files0-from)")
_SED_PRINTS = re.compile(r"(\d+(,\d+)?)?p(; ?(\d+(,\d+)?)?p)*")
_SED_SUBSTITUTES = re.compile(r"s/([^/\\]|\\[^/])*/([^/\\]|\\[^/])*/[gpimIM1-9]*")
# With an operand these would set or create something.
_NO_OPERANDS = frozenset({"arch", "git ls-remote", "git remote", "hostname", "pwd", "ss", "uniq", "whoami"})
_LISTS_WITH = {
    "git branch": ("-l", "--list", "--merged", "--no-merged"),
    "git tag": ("-l", "--list", "--merged", "--no-merged"),
}


class Options(NamedTuple):
    flags: frozenset[str]
    valued: frozenset[str]
    refused: frozenset[str]
    """Long options that were seen to prompt.

    Every short option was tried, so no other short one is approved.
    """


@cache
def option_tables() -> dict[str, Options]:
    """Returns the options of each command whose options Claude Code checks."""
    tables = json.loads(Path(__file__).with_name("read_only_options.json").read_bytes())
    return {
        name: Options(**{kind: frozenset(words.split()) for kind, words in table.items()})
        for name, table in tables.items()
    }


def is_read_only(words: list[Word]) -> Answer:
    *_, words = wrappers.behind(words, _HARMLESS_WRAPPERS)
    values = [word.value for word in words]
    program = values[0]
    if any("$?" in word.typed and not word.known for word in words):
        return "no"
    dollar = r"\$[\w{(]" if program in _ANY_ARGUMENTS or program in _ANY_BUT_A_GLOB else r"\$"
    if program != "echo" and any(
        "$" in word.value and word.known and re.search(dollar, word.value) for word in words
    ):
        return "no"
    if program in _ANY_ARGUMENTS:
        return "yes"
    if any(word.is_glob for word in words[1:]) and program not in ("grep", "egrep", "fgrep", "[", "[["):
        return "no"
    if program == "find":
        return "no" if find_acts(values) else "yes"
    if program in _ANY_BUT_A_GLOB:
        return (
            "no"
            if values == ["cd"] or values == ["test"] or (program[0] in "t[" and "-v" in values)
            else "yes"
        )
    if program == "printf":
        return "no" if values[1:2] == ["-v"] else "yes"
    if program == "sed":
        return "yes" if sed_only_reads(values) else "no"
    if program == "xargs":
        inner = wrappers.wrapped_by(wrappers.XARGS, words)
        attached = any(re.fullmatch(r"-[InPL].+", value) for value in values[: len(values) - len(inner)])
        return "yes" if not attached and (not inner or inner[0].value in _BEHIND_XARGS) else "no"
    if " ".join(values) in _WHOLE_COMMANDS:
        return "yes"
    if values[:4] == ["git", "remote", "show", "-n"]:
        return "yes"
    return _by_table([_SAME_OPTIONS.get(program, program), *values[1:]])


def sed_only_reads(values: list[str]) -> bool:
    options = "".join(value[1:] for value in values[1:] if value.startswith("-"))
    script, *files = [value for value in values[1:] if not value.startswith("-")] or [""]
    if "n" in options and set(options) <= set("nErz"):
        return bool(_SED_PRINTS.fullmatch(script))
    return set(options) <= set("Er") and not files and bool(_SED_SUBSTITUTES.fullmatch(script))


def sed_only_substitutes(values: list[str]) -> bool:
    """True for the one kind of edit with sed that acceptEdits approves."""
    options = "".join(value[1:] for value in values[1:] if value.startswith("-") and value != "--in-place")
    script = next((value for value in values[1:] if not value.startswith("-")), "")
    return set(options) <= set("Eri") and bool(_SED_SUBSTITUTES.fullmatch(script))


def find_acts(values: list[str]) -> bool:
    return any(map(_FIND_ACTIONS.fullmatch, values))


def _by_table(values: list[str]) -> Answer:
    tables = option_tables()
    size = next((size for size in (3, 2, 1) if " ".join(values[:size]) in tables), 0)
    if not size:
        return "no"
    name, arguments = " ".join(values[:size]), values[size:]
    answer, operands = _checked_options(name, tables[name], arguments)
    return answer if _takes_operands(name, operands, arguments) else "no"


def _checked_options(name: str, table: Options, arguments: list[str]) -> tuple[Answer, list[str]]:
    """Returns whether all options are approved, and the arguments that are no options."""
    answer: Answer = "yes"
    operands: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        option, has_value, _ = argument.partition("=")
        if argument == "--":
            operands += rest
        elif not re.match(r"-[\w-]", argument):
            operands.append(argument)
        elif option in table.valued:
            if not has_value:
                next(rest, None)
        elif option in table.flags:
            if has_value and name.startswith("git ") and option != "--abbrev":
                return "no", operands
        elif option.startswith("--"):
            if option in table.refused:
                return "no", operands
            answer = "unsure"
        elif not _is_approved_cluster(name, table, argument):
            return "no", operands
    return answer, operands


def _is_approved_cluster(name: str, table: Options, argument: str) -> bool:
    if name.startswith("git ") and argument[1:].isdecimal():
        return True
    if name in ("grep", "rg") and argument[:2] in table.valued and argument[2:].isdecimal():
        return True
    return all(f"-{letter}" in table.flags for letter in argument[1:])


def _takes_operands(name: str, operands: list[str], arguments: list[str]) -> bool:
    if name in _NO_OPERANDS:
        return not operands
    if name in _LISTS_WITH:
        return not operands or any(option in arguments for option in _LISTS_WITH[name])
    if name.startswith("git ") and any("%G" in argument for argument in arguments):
        return False  # such a format runs gpg
    if name == "git reflog":
        return not {"expire", "delete", "exists", "drop", "write"} & set(operands)
    if name == "date":
        return all(operand.startswith("+") for operand in operands)
    if name == "ps":
        return not any(operand.isalpha() and "e" in operand for operand in operands)
    if name == "jq":
        return (
            bool(operands)
            and not re.search(r"\benv\b", " ".join(operands))
            and not {"-f", "-L"} & set(arguments)
        )
    return True
