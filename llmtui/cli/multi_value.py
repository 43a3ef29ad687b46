"""Several values after one flag: `--id 1 2` means `--id 1 --id 2`. click itself takes one at a time."""

import os
import re
from itertools import takewhile
from pathlib import Path

import click

_COLUMN_NAME = re.compile(rb"tool.?input.?value|expected.?class", re.IGNORECASE)
_HEADER_BYTES = 4_096


class SeveralValues(click.Command):
    """A command whose repeatable flags also take the words after their value."""

    def further_values(self, flag: str, rest: list[str]) -> list[str]:
        """Returns the words at the start of `rest` that are values of `flag`, and not arguments."""
        return list(takewhile(lambda word: not word.startswith("-"), rest))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {
            name: param
            for param in self.params
            if isinstance(param, click.Option) and not param.is_flag
            for name in param.opts
        }
        spread, rest = [], list(args)
        while rest and rest[0] != "--" and (ctx.allow_interspersed_args or rest[0].startswith("-")):
            spread.append(rest.pop(0))
            if (flag := spread[-1]) in options and rest:
                spread.append(rest.pop(0))
                name = options[flag].opts[-1]
                for word in self.further_values(name, rest) if options[flag].multiple else ():
                    if name == "--output" and not ctx.resilient_parsing:
                        _refuse_to_guess(word)
                    spread += flag, rest.pop(0)
        return super().parse_args(ctx, spread + rest)


class BeforeCases(SeveralValues):
    """A command whose arguments are case files.

    A word that may name cases is never taken as a flag's further value, so that no case file is started as a
    hook or replaced by a report.
    """

    def further_values(self, flag: str, rest: list[str]) -> list[str]:
        words = super().further_values(flag, rest)
        values = list(takewhile(lambda word: not _may_be_cases(word), words))
        for word in words[len(values) :][:1]:
            if flag == "--output" and word.endswith(".csv") and not os.path.exists(word):
                raise click.UsageError(f"There is no case file {word}. For a CSV report, write: -o {word}")
        return values


class BeforeRuns(SeveralValues):
    def further_values(self, flag: str, rest: list[str]) -> list[str]:
        return list(takewhile(lambda word: Path(word).suffix, super().further_values(flag, rest)))


class BeforeCommand(SeveralValues):
    """A command that runs a program.

    A flag takes further providers only if `--` follows, since a name such as ollama is also a program.
    """

    def further_values(self, flag: str, rest: list[str]) -> list[str]:
        from llmtui.gate.vendors import REDIRECTED

        words = super().further_values(flag, rest)
        return words if "--" in rest and all(word.partition("=")[0] in REDIRECTED for word in words) else []


def _refuse_to_guess(word: str) -> None:
    """A further word after -o may be meant as an input, so it never replaces a file."""
    if os.path.isfile(word) and os.path.getsize(word):
        raise click.UsageError(
            f"{word} exists, and may be meant as an input. If so, put it before -o. "
            f"To replace an earlier report, write: -o {word}"
        )


def _may_be_cases(word: str) -> bool:
    if word.lower().endswith((".csv", ".tsv", "/")):
        return True
    if not os.path.isfile(word):
        return os.path.exists(word)  # a folder or a pipe
    with open(word, "rb") as file:
        return bool(_COLUMN_NAME.search(file.read(_HEADER_BYTES).replace(b"\0", b"")))  # also in UTF-16
