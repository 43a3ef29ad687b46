"""The commands whose arguments Claude Code checks as paths."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from llmtui.agents.claude_permissions.command_line import Word
from llmtui.agents.claude_permissions.read_only import option_tables, sed_only_reads

_READING = frozenset(
    """
    base64 cat cd cmp column comm cut diff expand file fmt fold head hexdump ls md5sum nl numfmt od
    paste pr rev sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc
    """.split()
)
_WRITING = frozenset({"mkdir", "rm", "rmdir", "tee", "touch"})
_SEARCHING = {"grep": "grep", "egrep": "grep", "fgrep": "grep", "rg": "rg"}
_VALUED = {
    "awk": "-F -v",
    "column": "-s -o -c",
    "cut": "-d -f -c -b",
    "jq": "--indent",
    "paste": "-d",
    "sed": "-e",
}


class Use(NamedTuple):
    word: Word
    reads: bool
    writes: bool


def uses_of(words: list[Word]) -> list[Use]:
    """Returns the paths that a command reads or writes, as far as Claude Code knows the program."""
    program, values = words[0].value, [word.value for word in words]
    if program in _READING:
        return [Use(word, True, False) for word in _operands(words)]
    if program in _WRITING:
        return [Use(word, False, True) for word in _operands(words)]
    if program in ("cp", "mv"):
        *sources, target = list(_operands(words)) or [words[0]]
        return [*(Use(word, True, program == "mv") for word in sources), Use(target, False, True)]
    if program == "find":
        return [Use(word, True, False) for word in _searched_by_find(words)]
    if program in _SEARCHING:
        return [Use(word, True, False) for word in _searched(words, _SEARCHING[program])]
    if values[:2] == ["git", "grep"]:
        return [Use(word, True, False) for word in _searched(words[1:], "git grep")]
    if values[:2] == ["git", "diff"]:
        return [Use(word, True, False) for word in _operands(words[1:])]
    if program in ("awk", "jq", "sed"):
        # The first operand is the script.
        files = list(_operands(words))[0 if "-e" in values and program == "sed" else 1 :]
        return [Use(word, True, program == "sed" and not sed_only_reads(values)) for word in files]
    return []


def reads_files(program: str) -> bool:
    return program != "cd" and (program in _READING or program in _SEARCHING or program == "find")


def _operands(words: list[Word]) -> Iterator[Word]:
    valued, rest = _VALUED.get(words[0].value, "").split(), iter(words[1:])
    for word in rest:
        if word.value == "--":
            yield from rest
        elif word.value in valued:
            next(rest, None)
        elif word.value in ("--arg", "--argjson", "--slurpfile", "--rawfile"):  # jq's take a name and a value
            next(rest, None)
            next(rest, None)
        elif not word.value.startswith("-"):
            yield word


def _searched(words: list[Word], table: str) -> list[Word]:
    valued, rest = option_tables()[table].valued, iter(words[1:])
    operands: list[Word] = []
    files: list[Word] = []
    has_pattern = False
    for word in rest:
        if word.value == "--":
            operands += rest
        elif word.value in valued or (table == "rg" and word.value in ("-r", "--replace")):
            has_pattern |= word.value in ("-e", "--regexp", "-f", "--file")
            value = next(rest, None)
            files += [value] if value and word.value in ("-f", "--file") else []
        elif not word.value.startswith("-"):
            operands.append(word)
    return files + operands[0 if has_pattern else 1 :]


def _searched_by_find(words: list[Word]) -> Iterator[Word]:
    in_expression = False
    for before, word in pairwise(words):
        in_expression |= word.value.startswith(("-", "(", "!")) and word.value not in ("-H", "-L", "-P")
        if before.value in ("-newer", "-path") or not (in_expression or word.value.startswith("-")):
            yield word._replace(is_glob="*" in word.value)
