"""The patterns of Bash rules, and the spellings of a command that each kind of rule is held against."""

import re
import shlex
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from llmtui.agents.claude_permissions import wrappers
from llmtui.agents.claude_permissions.command_line import (
    COMMANDS_REMEMBERED,
    Clarity,
    Command,
    CommandLine,
    Word,
)
from llmtui.agents.claude_permissions.rules import Rule

_SPACES = re.compile(r"[ \t]+")


class _Pattern(NamedTuple):
    rule: Rule
    start: str
    """The text that every match begins with."""
    rest: re.Pattern[str] | None
    """For a wildcard rule, the pattern for the whole text. Without it, `start` must be whole words."""


class CommandPatterns:
    """The Bash rules of one kind.

    They are looked up by a command's first word, since there can be hundreds.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._exact: dict[str, list[Rule]] = {}
        self._by_program: dict[str, list[_Pattern]] = {}
        self._for_any_program: list[_Pattern] = []
        for rule in rules:
            if (pattern := _compiled(rule)) is None:
                self._exact.setdefault(rule.specifier, []).append(rule)
            elif " " in pattern.start or pattern.rest is None:
                self._by_program.setdefault(pattern.start.partition(" ")[0], []).append(pattern)
            else:
                self._for_any_program.append(pattern)

    def __bool__(self) -> bool:
        return bool(self._exact or self._by_program or self._for_any_program)

    def exactly(self, texts: Iterable[str]) -> list[Rule]:
        return [rule for text in texts for rule in self._exact.get(text, ())]

    def loosely(self, texts: Iterable[str]) -> list[Rule]:
        """Returns the prefix and wildcard rules that match one of the texts."""
        found = []
        for text in texts:
            text = _SPACES.sub(" ", text) if "  " in text or "\t" in text else text
            for rule, start, rest in (
                *self._by_program.get(text.partition(" ")[0], ()),
                *self._for_any_program,
            ):
                if text.startswith(start) and (
                    rest.fullmatch(text) if rest else text[len(start) :][:1] in " "
                ):
                    found.append(rule)
        return found

    def approving(self, command: Command) -> tuple[list[Rule], list[Rule]]:
        """Returns the allow rules that match a command exactly, and those that match it by a pattern."""
        name, *arguments = command.words
        # Quotes are taken off the program's name, but not off its arguments.
        texts = [
            " ".join([*(word.typed for word in command.assignments), name.value, *map(_typed, arguments)])
        ]
        exact = [command.text]
        if wrappers.sets_only_harmless_variables(command):
            for words in wrappers.behind(command.words, wrappers.TRANSPARENT):
                if words is not command.words or command.assignments:
                    exact.append(text := " ".join(map(_typed, words)))
                    texts.append(text)
                if words[0].value == "xargs" and words[1:] and not words[1].value.startswith("-"):
                    texts.append(" ".join(map(_typed, words[1:])))
        return self.exactly(exact), self.loosely(texts)


class StrictPatterns:
    """The deny and the ask rules, which are held against many spellings of each command."""

    def __init__(self, deny: CommandPatterns, ask: CommandPatterns) -> None:
        self._deny, self._ask = deny, ask
        self._of = lru_cache(COMMANDS_REMEMBERED)(self._catching_one)

    def catching(self, line: CommandLine) -> tuple[list[Rule], list[Rule]]:
        """Returns the deny and the ask rules that match the line, or any command in it."""
        deny, ask = self._deny, self._ask
        if not (deny or ask):
            return [], []
        denying, asking, is_spared = deny.exactly([line.text]), ask.exactly([line.text]), False
        for denials, questions, is_exact in map(self._of, line.commands):
            denying += denials
            asking += questions
            is_spared |= is_exact
        if len(line.commands) > 1 and line.clarity == Clarity.PLAIN and not is_spared:
            whole = [" ".join(part if isinstance(part, str) else unquoted(part.words) for part in line.flow)]
            denying += deny.exactly(whole) + deny.loosely(whole)
            asking += ask.exactly(whole) + ask.loosely(whole)
        return denying, asking

    def _catching_one(self, command: Command) -> tuple[list[Rule], list[Rule], bool]:
        texts = list(_wide_spellings(command))
        # An ask rule for the exact command comes before a deny rule with a wildcard.
        exact = self._ask.exactly(texts)
        denying = self._deny.exactly(texts) + ([] if exact else self._deny.loosely(texts))
        return denying, exact + self._ask.loosely(texts), bool(exact)


def _compiled(rule: Rule) -> _Pattern | None:
    """Returns None for a rule that must match exactly."""
    text = _SPACES.sub(" ", rule.specifier)
    if text.endswith(":*") and len(text) > 2:
        return _Pattern(rule, text[:-2], None)
    parts = [part.replace("\\*", "*") for part in re.split(r"(?<!\\)\*", text.strip())]
    if len(parts) == 1:
        return None
    if len(parts) == 2 and not parts[1] and parts[0].endswith(" "):
        return _Pattern(rule, parts[0][:-1], None)
    # Each middle part takes its first place, so that no pattern can make the search slow.
    middle = "".join(f"(?>.*?{re.escape(part)})" for part in parts[1:-1])
    return _Pattern(
        rule, parts[0], re.compile(f"{re.escape(parts[0])}{middle}.*{re.escape(parts[-1])}", re.DOTALL)
    )


def _typed(word: Word) -> str:
    if "$" not in word.typed or not word.known:
        return word.typed
    return shlex.quote(word.value) if "$" in word.value else word.value


def unquoted(words: list[Word]) -> str:
    return " ".join([word.value for word in words])


def _wide_spellings(command: Command) -> Iterator[str]:
    if "$HOME" not in command.text and "$(cat <<" not in command.text:
        yield command.text
    for words in wrappers.behind_any_wrapper(command.words):
        if (text := unquoted(words)) != command.text:
            yield text
