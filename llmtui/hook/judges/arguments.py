"""Sorts a command's arguments into options and operands, as one rule describes them."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise

from llmtui.hook.findings import DENY
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules.option_values import (
    COMMON_OPTIONS,
    PAIRED_OPTIONS,
    PREVIEWS,
    TEXT_OPTIONS,
    VALUED_OPTIONS,
)
from llmtui.hook.rules.safe_options import OUTPUT_OPTIONS, WORD_OPTION_PROGRAMS
from llmtui.hook.rules.schema import Rule

# These roles take the rest of the line, options and all.
TRAILING_ROLES = (
    *(
        "command",
        "tool",
        "fetched-tool",
        "module",
        "package-task",
        "task-or-tool",
        "each",
        "remote",
    ),  # a command, as words
    *("line", "first-line", "remote-line"),  # a command, as shell text
    *("script", "find", "query", "words"),
)


# An abbreviation of an option with one of these roles is taken for that option.
_ABBREVIATED = ("write", "runs", "read", "compare")


class Arguments:
    def __init__(self, rule: Rule, program: str, words: Sequence[str], *, as_typed: bool = False) -> None:
        """A user's rule names words `as_typed`, so there an option's value stays an operand."""
        self._as_typed = as_typed
        self.rule, self.program, self.words = rule, program, words
        self.subcommand = rule.command.split()[1:]
        self.options: list[str] = []
        """The options that the rule does not describe, as typed."""
        self.operands: list[str] = []
        self.values: list[tuple[str, str]] = []
        """The role and the value of each option that takes one."""
        self.trailing_role = ""
        self.trailing: list[str] = []
        self._facts: list[str] = []
        self._answers: dict[str, bool] = {}
        self._roles = rule.operands.split()
        self._own = _roles_by_option(rule.takes)
        self._common = _roles_by_option(COMMON_OPTIONS.get(program, ""))
        self._texts = _roles_by_option(TEXT_OPTIONS) if rule.level == DENY else {}
        self._parse(list(reversed(words)))

    def _parse(self, pending: list[str]) -> None:
        only_operands = False
        while pending:
            word = pending.pop()
            position = len(self.operands) - len(self.subcommand)
            role = self._roles[min(position, len(self._roles) - 1)] if position >= 0 else ""
            if word == "--" and not only_operands and role != "words":
                only_operands = True
                self._facts.append(word)
            elif word.startswith("-") and word != "-" and not only_operands and role not in ("find", "words"):
                self._option(word, pending)
            elif role in TRAILING_ROLES:
                self._trail(role, word, pending)
            else:
                self.operands.append(word)

    def _trail(self, role: str, first: str, pending: list[str]) -> None:
        self.trailing_role, self.trailing = role, [first, *reversed(pending)]
        pending.clear()

    def _option(self, word: str, pending: list[str]) -> None:
        # `git -c` and `git switch -c` differ, so a rule's own options count only after its subcommand.
        after = len(self.operands) >= len(self.subcommand)
        takes = self._common | self._own if after else self._common
        if self.operands and (self.program == "git" or self.operands[0] == "compose"):
            takes = self._own
        valued = _roles_by_option(self.entries_of(VALUED_OPTIONS), "value")
        described, takes = takes, takes if self._as_typed else self._texts | valued | takes
        name, equals, attached = word.partition("=")
        value = attached if equals else None
        if name not in takes and not word.startswith("--") and listed(self.program, WORD_OPTION_PROGRAMS):
            if word[:2] in takes:
                name, value = word[:2], word[2:]
        elif name not in takes and not word.startswith("--"):
            # A cluster of letters ends at the first one that takes a value.
            for index, letter in enumerate(word[1:], 2):
                if f"-{letter}" in takes:
                    name, value = f"-{letter}", word[index:] or None
                    self.options += [word[: index - 1]] * (index > 2)
                    break
                self._facts.append(f"-{letter}")
        elif name not in takes and len(name) > 2:
            # Many programs accept the start of a long option.
            name = next(
                (full for full, role in takes.items() if role in _ABBREVIATED and full.startswith(name)),
                name,
            )
            if self.rule.level == DENY and self.program == "git":
                conditions = self.rule.when.replace("|", " ").split()
                self._facts += [full for full in conditions if full.startswith(name)]
        # In `git -C api branch`, the -C is not the one that overwrites a branch.
        if self._as_typed or (self.program, word) != ("git", "-C") or self.operands:
            self._facts += name, word
        if (role := PAIRED_OPTIONS.get((self.program, name))) and len(pending) > 1:
            self.values += [("text", pending.pop()), (role, pending.pop())]
            return
        if name not in takes:
            self.options.append(word)
            return
        if value is None:
            # One rule may cover several programs, and in some this option takes no value. So the next option
            # must not be swallowed as its value.
            unsure = name not in valued and takes[name] in ("text", "use", "output")
            hides = pending and unsure and _is_option(pending[-1])
            value = pending.pop() if pending and not hides else ""
        self._facts.append(f"{name}={value}")
        if name in ("-X", "--request", "--method"):
            self._facts.append(f"{name}={value.upper()}")
        if name not in described:  # that it takes a value does not make it safe
            self.options.append(f"{name}={value}" if name.startswith("--") else name)
        if takes[name] in TRAILING_ROLES:
            self._trail(takes[name], value, pending)
        else:
            self.values.append((takes[name], value))

    def fits(self) -> bool:
        """True if the rule's subcommand and `when` conditions match these arguments."""
        readings = [self.operands]
        if self.rule.level == DENY:  # in `acme --stage test deploy`, `test` may be the option's value
            values = [
                word for before, word in pairwise(self.words) if before[:1] == "-" and "=" not in before
            ]
            readings.append([word for word in self.operands if word not in values])
        return any(
            len(operands) >= len(self.subcommand) and all(map(listed, operands, self.subcommand))
            for operands in readings
        ) and all(self.has(condition) for condition in self.rule.when.split())

    def following(self, option: str) -> list[str]:
        """Returns the words that may be the value of an option which the rule does not describe."""
        return [word for before, word in pairwise(self.words) if before == option and word[:1] != "-"]

    def has(self, patterns: str) -> bool:
        """True if an option or an operand fits one of the patterns, which `schema.py` explains."""
        if patterns not in self._answers:  # the judge of each of thousands of operands may ask
            self._answers[patterns] = self._has(patterns)
        return self._answers[patterns]

    def _has(self, patterns: str) -> bool:
        # After `--`, a word that looks like an option is none.
        operands = [
            f"./{word}" if _is_option(word) else word for word in self.operands[len(self.subcommand) :]
        ]
        facts = self._facts + (operands + self.trailing[:1] or ["()"])
        if "word:" in patterns:
            facts += [f"word:{word}" for fact in facts for word in words_of(fact)]
        return any_listed(facts, patterns)

    def entries_of(self, table: Mapping[str, str]) -> str:
        """Returns what a table by program, or by program and subcommand, says about this command."""
        command = [self.program, *self.operands[:1]]
        return " ".join(
            entry
            for names, entry in table.items()
            if self.program in names
            and len(names.split()) <= len(command)
            and all(map(listed, command, names.split()))
        )

    def is_preview(self) -> bool:
        """True if the command only says what it would do."""
        cancelled = self.has("--no-dry* --dry*=false --dry*=none --dry*=0 --no-n")
        return self.has(self.entries_of(PREVIEWS)) and not cancelled

    def abbreviates(self, patterns: str) -> bool:
        names = [option.partition("=")[0] for option in self.options if option.startswith("--")]
        return any(pattern.startswith(name) for name in names for pattern in patterns.split())

    def with_role(self, *roles: str) -> list[str]:
        return [value for role, value in self.with_roles() if role in roles]

    def with_roles(self) -> list[tuple[str, str]]:
        operands, roles = self.operands[len(self.subcommand) :], self._roles
        if self.program == "sed" and "-i" in self.options:
            # drop the empty suffix of BSD's `sed -i ''`
            operands = [operand for operand in operands if operand]
        if any(role in ("pattern", "sed", "awk", "program-file", "pattern-file") for role, _ in self.values):
            roles = roles[1:] or roles  # a pattern given with -e is not the first operand too
        repeated = next((index for index, role in enumerate(roles) if role.endswith("*")), len(roles) - 1)
        count = max(len(operands) - len(roles) + 1, 0 if roles[repeated].endswith("*") else 1)
        spread = [*roles[:repeated], *[roles[repeated].rstrip("*")] * count, *roles[repeated + 1 :]]
        # The value of an option such as --output is judged with its option, so it is left out here.
        outputs = [
            word for name in self.options if listed(name, OUTPUT_OPTIONS) for word in self.following(name)
        ]
        pairs = zip(spread, operands, strict=False)
        return self.values + [(role, word) for role, word in pairs if role != "use" or word not in outputs]


def _is_option(word: str) -> bool:
    return word.startswith("-") and word.lstrip("-")[:1].isalpha() and " " not in word.partition("=")[0]


@cache
def _roles_by_option(takes: str, usual: str = "text") -> dict[str, str]:
    roles = {}
    for entry in takes.split():
        names, _, role = entry.partition("=")
        roles.update(dict.fromkeys(names.split("|"), role or usual))
    return roles
