"""The patterns of Read and Edit rules. They are gitignore lines under a root, in any letter case."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from llmtui.agents.claude_permissions.rules import Rule
from llmtui.core.errors import InputError

MAX_WILDCARDS_IN_A_NAME = 4


class _Line(NamedTuple):
    rule: Rule
    pattern: re.Pattern[str]
    includes: bool
    """False for a `!` line, which takes a path out of the earlier lines of its file."""


class PathPatterns:
    def __init__(self, rules: Iterable[Rule], home: str) -> None:
        # By root and file. The root None is the folder of the call.
        self._lines: dict[tuple[str | None, str], list[_Line]] = {}
        for rule in rules:
            root, text = _rooted(rule, home)
            with suppress(ValueError, re.error):  # a line that git would refuse matches nothing
                if line := _compiled(rule, text):
                    self._lines.setdefault((root, rule.file), []).append(line)

    def __bool__(self) -> bool:
        return bool(self._lines)

    def matching(self, path: str, cwd: str) -> list[Rule]:
        """Returns the rules that match an absolute path, or a folder above it."""
        found = []
        for (root, _), lines in self._lines.items():
            prefix = (root or cwd).rstrip("/") + "/"
            if path.startswith(prefix):
                found += _matching(lines, path[len(prefix) :].lower())
        return found


def _rooted(rule: Rule, home: str) -> tuple[str | None, str]:
    """Returns a rule's root, and its gitignore line under that root."""
    negation, text = ("!", rule.specifier[1:]) if rule.specifier.startswith("!") else ("", rule.specifier)
    roots = {"//": "/", "~/": home, "/": os.fspath(rule.anchor)}
    start = next(filter(text.startswith, roots), "")
    root, text = roots.get(start), f"/{text.removeprefix(start)}" if start else text.removeprefix("./")
    # `src/**` also matches the folder itself. In a deny or ask rule, it is a `src` at any depth.
    if text.endswith("/**") and text != "/**":
        text = text[:-3]
        text = f"/{text}" if rule.kind == "allow" and "/" not in text else text
    return root, negation + text


def _compiled(rule: Rule, text: str) -> _Line | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # The time that a match takes grows with each wildcard.
    if max(len(re.findall(r"\*+", name)) for name in text.split("/")) > MAX_WILDCARDS_IN_A_NAME:
        raise InputError(
            f"{rule.cause.name} has more than the limit of {MAX_WILDCARDS_IN_A_NAME} wildcards in one name."
        )
    regex, includes = GitIgnoreSpecPattern.pattern_to_regex(text.lower())
    return None if regex is None else _Line(rule, re.compile(str(regex), re.DOTALL), bool(includes))


def _matching(lines: list[_Line], relative: str) -> list[Rule]:
    # As in git, once a folder is matched, nothing inside it can be taken out again.
    for end in (*(slash.end() for slash in re.finditer("/", relative)), len(relative)):
        matched = [line for line in lines if line.pattern.search(relative[:end])]
        if matched and matched[-1].includes:
            return [line.rule for line in matched if line.includes]
    return []
