"""What is known at one point of a command line: its folder, its variables, and the findings so far."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from llmtui.hook.findings import (
    ALLOW,
    DENY,
    FOREIGN,
    OPAQUE,
    OPEN,
    UNKNOWN,
    Finding,
    LimitError,
    derived_from,
    is_known,
)
from llmtui.hook.patterns import fits
from llmtui.hook.places import Places
from llmtui.hook.rules.paths import ACCESS, PLACE_NAMES
from llmtui.hook.rules.schema import Rule

MAX_NESTING = 32
MAX_STEPS = 20_000
MAX_FOLDERS = 32


class Inquiry:
    """The findings, the written files and the work budget that all shell states of one tool call share."""

    def __init__(
        self, places: Places, user_rules: Sequence[Rule], interpret: Callable[[str, "ShellState", str], str]
    ) -> None:
        self.places, self.user_rules, self.interpret = places, user_rules, interpret
        self.findings: list[Finding] = []
        self.written: dict[str, str] = {}
        """The content of each file that the command line has written so far."""
        self.functions: dict[str, str] = {}
        self.steps = self.depth = 0

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitError(f"the call takes more than the limit of {MAX_STEPS:,} steps to analyse")

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.spend()
        if self.depth >= MAX_NESTING:
            raise LimitError(f"the command is nested more than the limit of {MAX_NESTING} deep")
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1


class ShellState:
    def __init__(self, inquiry: Inquiry, folders: Sequence[str], variables: dict[str, str]) -> None:
        self.inquiry, self.variables = inquiry, variables
        self.folders = list(folders)
        """Every folder that the shell may be in by now."""
        self.visited: list[str] = []
        self.assigned: list[str] = []

    def subshell(self) -> "ShellState":
        return ShellState(self.inquiry, self.folders, dict(self.variables))

    def run(self, script: str, stdin: str = "") -> str:
        """Judge shell text, and return what it would print."""
        return self.inquiry.interpret(script, self, stdin)

    def note(self, level: int, rule: str, why: str, subject: str = "") -> None:
        self.inquiry.findings.append(Finding(level, rule, why, subject))

    def settle(self, rule: Rule, subject: str, start: int = 0) -> None:
        """Let a user's rule replace the ALLOW and OPEN findings from `start` on.

        A finding that an option may run a command is kept.
        """
        findings = self.inquiry.findings
        findings[start:] = [one for one in findings[start:] if one.level > OPEN or one.rule == "program.runs"]
        self.note(rule.level, rule.id, rule.why, subject)

    def unreadable(self, text: str) -> None:
        self.note(OPAQUE, "shell.syntax", "This shell syntax is not understood", text)

    def unknown(self, text: str) -> None:
        self.note(OPAQUE, "shell.unknown-value", "A value cannot be known in advance", text)

    @contextmanager
    def guessing(self, level: int = DENY) -> Iterator[None]:
        """Within the block, keep only DENY findings, and record them at `level`.

        This is for text that is judged on a guess, such as a string that may or may not be a command.
        """
        findings = self.inquiry.findings
        start = len(findings)
        yield
        findings[start:] = [
            Finding(level, found.rule, found.why, found.subject)
            for found in findings[start:]
            if found.level == DENY
        ]

    def assign(self, name: str, value: str) -> None:
        self.variables[name] = value
        self.assigned.append(name)

    def enter(self, folder: str) -> None:
        self.visited += self.folders
        self.folders = self.resolve(folder) if is_known(folder) else [f"/{UNKNOWN}"]

    def mark(self) -> tuple[int, int]:
        return len(self.visited), len(self.assigned)

    def doubt_since(self, mark: tuple[int, int]) -> None:
        """Allow for what ran after `mark` having failed or been skipped.

        The shell may then be in any folder visited since, and variables assigned since become unknown.
        """
        self.folders = list(dict.fromkeys(self.folders + self.visited[mark[0] :]))
        if len(self.folders) > MAX_FOLDERS:
            raise LimitError(f"the command may be in more than the limit of {MAX_FOLDERS} folders")
        for name in self.assigned[mark[1] :]:
            self.variables[name] = derived_from(self.variables[name])

    def resolve(self, path: str) -> list[str]:
        whole = (self.inquiry.places.absolute(path, folder) for folder in self.folders)
        return list(dict.fromkeys(map(os.path.normpath, whole)))

    def places(self, path: str) -> set[str]:
        found = {place for folder in self.folders for place in self.inquiry.places.of(path, folder)}
        self.inquiry.spend(len(self.folders))
        return found

    def access(self, kind: str, path: str) -> None:
        """Judge one kind of access to a path, such as reading or writing it."""
        if not is_known(path) or not all(map(is_known, self.resolve(path))):
            self.unknown(path)
            if kind == "wipe" and path.lstrip(UNKNOWN + FOREIGN) in ("/", "/*"):
                self.note(DENY, "wipe.empty-variable", "Deletes / if the variable is empty", path)
        verb, allowed, denied = ACCESS[kind]
        own = self._user_rule(path) if kind != "list" else None
        if own and own.level == DENY:
            self.note(DENY, own.id, own.why, path)
        if kind in ("scan", "copy", "pack", "send", "move", "wipe", "mount") and self._holds_denied(path):
            self.note(OPAQUE, "path.holds-denied", "The folder holds a path that your rules deny", path)
        for place in sorted(self.places(path)):
            level = DENY if place in denied.split() else ALLOW if place in allowed.split() else OPEN
            if level == OPEN and own:
                self.note(own.level, own.id, own.why, path)
            else:
                self.note(level, f"{kind}.{place}", f"{verb} {PLACE_NAMES[place]}", path)

    def _holds_denied(self, folder: str) -> bool:
        places = self.inquiry.places
        return any(
            os.path.exists(denied) and denied.startswith(real.rstrip("/") + "/")
            for rule in self.inquiry.user_rules
            if rule.path and rule.level == DENY
            for denied in places.reached(rule.path, places.project)
            for start in self.folders
            for real in places.reached(folder, start)
        )

    def _user_rule(self, path: str) -> Rule | None:
        places = self.inquiry.places
        for rule in self.inquiry.user_rules:
            if rule.path:
                pattern = os.path.realpath(places.absolute(rule.path, places.project))
                reached = [real for folder in self.folders for real in places.reached(path, folder)]
                hits = [
                    fits(real, pattern) or fits(real + "/", pattern.rstrip("/*") + "/*") for real in reached
                ]
                if any(hits) if rule.level == DENY else all(hits):
                    return rule
        return None

    def write(self, path: str, content: str) -> None:
        self.inquiry.written.update(dict.fromkeys(self.resolve(path), content))

    def content(self, path: str) -> str | None:
        """Returns what this command line has written to a file so far, or None."""
        written = self.inquiry.written
        return next((written[whole] for whole in self.resolve(path) if whole in written), None)
