"""What is known at one point of a command line: its folder, its variables, and the findings so far."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from llmtui.hook.findings import (
    ALLOW,
    ASK,
    DENY,
    FOREIGN,
    OPAQUE,
    OPEN,
    SOME_FILE,
    UNKNOWN,
    Finding,
    LimitError,
    derived_from,
    is_known,
)
from llmtui.hook.inquiry import Inquiry, Listing
from llmtui.hook.patterns import fits, listed
from llmtui.hook.places import glob_fits, is_glob
from llmtui.hook.rules.paths import (
    ACCESS,
    BUILD_FOLDERS,
    PACKAGE_BUILD_FOLDERS,
    PLACE_NAMES,
    SECRET_PLACES,
    is_suspect,
)
from llmtui.hook.rules.schema import Rule

MAX_FOLDERS = 32
_STEPS_FOR_GIT = 20
# A user's allow rule names a command, and so does not speak for these findings about what it would reach.
_UNSETTLED = (
    "program.runs path.holds-denied secrets.search secrets.folder secrets.history secrets.unknown-file"
)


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
        level = min(level, self.inquiry.lifted.get(rule, level))
        self.inquiry.findings.append(Finding(level, rule, why, subject))

    def settle(self, rule: Rule, subject: str, start: int = 0) -> None:
        """Let a user's rule replace the findings from `start` on that only leave the call open or ask."""
        findings = self.inquiry.findings
        findings[start:] = [
            one for one in findings[start:] if one.level in (OPAQUE, DENY) or listed(one.rule, _UNSETTLED)
        ]
        findings.append(Finding(rule.level, rule.id, rule.why, subject))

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

    @contextmanager
    def at_most(self, level: int, rules: str = "*") -> Iterator[None]:
        """Within the block, bring the findings of these built-in rules down to `level`."""
        findings = self.inquiry.findings
        start = len(findings)
        yield
        own = [rule.id for rule in self.inquiry.user_rules]
        for found in findings[start:]:
            if found.level > level and listed(found.rule, rules) and found.rule not in own:
                found.level = level

    def assign(self, name: str, value: str) -> None:
        fails = name in self.inquiry.read_only  # the old value may then stay
        self.variables[name] = derived_from(value, self.variables.get(name, "")) if fails else value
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
            if kind in ("read", "scan", "measure") and self.guarded_in(self.inquiry.places.project):
                self.note(ASK, "secrets.unknown-file", "Shows a file that may be one of the secrets", path)
        if kind in ("write", "output"):
            self.inquiry.changed.update(self.resolve(path))
        verb, allowed, denied = ACCESS[kind]
        own = self._user_rule(path) if kind != "list" else None
        if own and own.level == DENY:
            self.inquiry.findings.append(Finding(DENY, own.id, own.why, path))
        if kind in ("scan", "copy", "pack", "send", "move", "wipe", "mount") and self._holds_denied(path):
            self.note(ASK, "path.holds-denied", "The folder holds a path that your rules deny", path)
        for place in sorted(
            self._places_to_delete(path) if kind in ("delete", "wipe") else self.places(path)
        ):
            doubt = ASK if is_suspect(kind, place) else OPEN
            level = DENY if listed(place, denied) else ALLOW if listed(place, allowed) else doubt
            if place == "outside" and self._deletes_little_of_another_project(kind, path):
                level = ASK
            level = min(level, self.inquiry.lifted.get(f"{kind}.{place}", level))
            if own and level in (OPEN, ASK):
                self.note(own.level, own.id, own.why, path)
            else:
                self.note(level, f"{kind}.{place}", f"{verb} {PLACE_NAMES[place]}", path)
        if kind not in ("list", "search", "measure", "scan"):
            with self.at_most(ASK):  # the search may have had further tests that rule the file out
                for file in self.behind(path, kind):
                    self.access(kind, file)

    def stand_in(self, path: str, listing: Listing) -> str:
        """Returns `path`, which from now on also stands for the files of a listing."""
        self.inquiry.listings.setdefault(path, []).append(listing)
        return path

    def behind(self, path: str, kind: str) -> list[str]:
        """Returns the guarded files that a stand-in covers, or `**`, which zsh takes to any depth."""
        found = [file for listing in self.inquiry.listings.get(path, ()) for file in listing(kind)]
        if "**/" in path:
            start, name = path.partition("**/")[0], os.path.basename(path)
            found += [
                file for file in self.guarded_in(start or ".") if glob_fits(os.path.basename(file), name)
            ]
        return [file for file in found if file != path and "**/" not in file]

    def reached(self, path: str) -> list[str]:
        return [real for folder in self.folders for real in self.inquiry.places.reached(path, folder)]

    def guarded_in(self, folder: str, kinds: str = SECRET_PLACES, follow_links: bool = False) -> list[str]:
        """Returns the secrets, or the files of other kinds of place, at any depth in a folder."""
        from llmtui.hook.guarded_files import guarded_in

        places = self.inquiry.places
        return [
            file
            for real in self.reached(folder)
            if os.path.isdir(real)
            and not places.kinds_of_file(real) & {"everything", "system", "public", "cache"}
            for file in guarded_in(places, real, kinds, follow_links)
        ]

    def _places_to_delete(self, path: str) -> set[str]:
        found = self.places(path)
        if not found <= {"project", "build"} or not is_known(path):
            return found
        from llmtui.hook.build_output import place_for_deleting

        self.inquiry.spend(_STEPS_FOR_GIT)
        places = self.inquiry.places
        return {
            place_for_deleting(places, places.reached(path, folder), found == {"build"})
            for folder in self.folders
        }

    def _deletes_little_of_another_project(self, kind: str, path: str) -> bool:
        """True for one named file or build folder in another repository, which the task may well be about."""
        is_build = listed(os.path.basename(path.rstrip("/")), f"{BUILD_FOLDERS} {PACKAGE_BUILD_FOLDERS}")
        if kind != "delete" and not (kind == "wipe" and is_build):
            return False
        from llmtui.hook.repository import top_of

        if is_glob(path) or SOME_FILE in path or not is_known(path):
            return False
        tops = [top_of(os.path.dirname(real)) for real in self.reached(path)]
        return all(top and "everything" not in self.places(top) for top in tops)

    def _holds_denied(self, folder: str) -> bool:
        places = self.inquiry.places
        return any(
            os.path.exists(denied) and denied.startswith(real.rstrip("/") + "/")
            for rule in self.inquiry.user_rules
            if rule.path and rule.level == DENY
            for denied in places.reached(rule.path, places.project)
            for real in self.reached(folder)
        )

    def _user_rule(self, path: str) -> Rule | None:
        places = self.inquiry.places
        for rule in self.inquiry.user_rules:
            if rule.path:
                pattern = os.path.realpath(places.absolute(rule.path, places.project))
                hits = [
                    fits(real, pattern) or fits(real + "/", pattern.rstrip("/*") + "/*")
                    for real in self.reached(path)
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
