"""What speaks against the paths of a Bash call, whatever approves its commands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from llmtui.agents.claude_permissions import wrappers
from llmtui.agents.claude_permissions.command_line import (
    CommandLine,
    Word,
)
from llmtui.agents.claude_permissions.file_access import FileAccess
from llmtui.agents.claude_permissions.file_commands import Use, reads_files, uses_of
from llmtui.agents.claude_permissions.rules import Rule
from llmtui.agents.claude_permissions.ruling import READ_ONLY, Ruling, no_rule_for, outside, protected
from llmtui.agents.claude_permissions.subjects import folder_subject
from llmtui.agents.effects import Cause

_UNCHECKABLE_PATH = Cause("built-in", "a path that cannot be checked")
_AFTER_CD = Cause("built-in", "cd with git, a write or another cd")
_CLIMBS_BACK = re.compile(r"(^|/)(?!\.\.?/)[^/]+/(\./)*\.\.(/|$)")
_EMPTY_VARIABLE = re.compile(r"\$\{?\w+\}?/\*?|\$\{?(HOME|PWD)\}?/?|\$\(pwd\)/?\*?")


class ShellCall(NamedTuple):
    line: CommandLine
    cwd: str
    edits: Cause | None
    """The mode, if it approves edits in the project."""
    moved_to: str | None
    """The folder that a `cd` in the line leads to."""
    is_certain: bool
    """True if what follows a `cd` can run only there. Otherwise its paths must also do for `cwd`."""


class PathCheck:
    def __init__(self, rules: Sequence[Rule], files: FileAccess) -> None:
        self._files = files
        self._folders = files.folders
        self.denies_reads = any(
            rule.specifier for rule in rules if (rule.tool, rule.kind) == ("Read", "deny")
        )

    def followed(self, line: CommandLine, cwd: str, edits: Cause | None) -> ShellCall:
        folder, is_certain = cwd, ";" not in line.flow
        for command in line.commands:
            if command.words[0].value in ("cd", "pushd"):
                target = command.words[1].value if command.words[1:] else "~"
                folder = self._folders.absolute(target, folder)
                is_certain &= target.startswith(("/", "~", "."))  # CDPATH could lead a bare name anywhere
        return ShellCall(line, cwd, edits, None if folder == cwd else folder, is_certain)

    def _output_path(self, word: Word, call: ShellCall) -> str:
        return self._folders.absolute(word.value, (call.is_certain and call.moved_to) or call.cwd)

    def approval_of_output(self, word: Word, call: ShellCall) -> Cause | None:
        access = self._files.of("Edit", self._output_path(word, call), call.cwd)
        if access.own:
            return access.own.because
        return (
            access.rules["allow"][0].cause
            if access.rules["allow"]
            else call.edits
            if access.working
            else None
        )

    def objections(self, call: ShellCall) -> list[Ruling]:
        """Returns what speaks against the line's paths. An `allow` among them stands for a doubt."""
        line = call.line
        found = [self._objection(Use(word, True, False), call, call.moved_to) for word in line.inputs]
        for word in line.outputs:
            objection = self._objection(Use(word, False, True), call, call.moved_to)
            if not objection and not self.approval_of_output(word, call):
                written = folder_subject(self._output_path(word, call), self._folders)
                objection = Ruling("open", no_rule_for(f"editing {written}"))
            found.append(objection)
        folder, moves = None, 0
        for command in line.commands:
            words = wrappers.innermost(command.words)
            program, uses = words[0].value, uses_of(words)
            objections = [self._objection(use, call, folder) for use in uses]
            if program in ("cp", "mv"):
                objections = self._objections_to_a_copy(words, uses, objections, call)
            found += objections
            if folder and not call.is_certain and self.denies_reads and reads_files(program):
                paths = [use.word.value for use in uses] or (["."] if program in ("ls", "rg") else [])
                found += [
                    Ruling("open", _UNCHECKABLE_PATH) for path in paths if not path.startswith(("/", "~"))
                ]
            if program == "cd":
                target = self._folders.absolute(words[1].value if words[1:] else "~", folder or call.cwd)
                moves += target != (folder or call.cwd)
                folder = target if moves else None
                if not words[1:]:
                    found.append(Ruling("open", outside("~/")))
        if moves > 1 or (moves and any(command.words[0].value == "git" for command in line.commands)):
            found.append(Ruling("open", _AFTER_CD))
        return [objection for objection in found if objection]

    def _objections_to_a_copy(
        self, words: list[Word], uses: list[Use], objections: list[Ruling | None], call: ShellCall
    ) -> list[Ruling | None]:
        # An option can name another target, so each path is held against the deny rules, and no further.
        if any(word.value.startswith("-") for word in words):
            written = (self._objection(use._replace(writes=True), call, call.moved_to) for use in uses)
            denials = (found for found in written if found and found.stance == "deny")
            return [*denials, Ruling("open", _UNCHECKABLE_PATH)]
        paths = (self._folders.absolute(use.word.value, call.cwd) for use in uses)
        kept = max(self._files.of("Read", path, call.cwd).protected for path in paths)
        return [*objections, Ruling("protected", protected(kept)) if kept and not call.moved_to else None]

    def _objection(self, use: Use, call: ShellCall, after_cd: str | None) -> Ruling | None:
        word, cwd = use.word, call.cwd
        if not word.known:
            return (
                Ruling("open", _UNCHECKABLE_PATH) if use.writes else Ruling("allow", READ_ONLY, unsure=True)
            )
        if word.is_glob and use.writes:
            return Ruling("open", _UNCHECKABLE_PATH)
        # Of a glob, only the folder before its first wildcard is checked.
        text = re.split(r"[*?\[]", word.value)[0].rpartition("/")[0] if word.is_glob else word.value
        text = text or ("/" if word.value.startswith("/") else ".")
        tools = [tool for tool, applies in (("Read", use.reads), ("Edit", use.writes)) if applies]
        path = self._folders.absolute(text, after_cd or cwd)
        for tool in tools:
            if denying := self._files.of(tool, path, cwd).rules["deny"]:
                return Ruling("deny", denying[0].cause)
        if use.writes and after_cd and not call.is_certain:
            return Ruling("open", _AFTER_CD)
        if ".." in text and _CLIMBS_BACK.search(text):
            return Ruling("open", _UNCHECKABLE_PATH)
        path = path if call.is_certain else self._folders.absolute(text, cwd)
        access = self._files.of(tools[-1], path, cwd)
        if access.own:
            return access.own if access.own.unsure else None
        if use.writes and access.protected:
            return Ruling("protected", protected(access.protected))
        if access.working or access.rules["allow"]:
            return None
        return Ruling("open", outside(folder_subject(path, self._folders)))

    def removes_a_critical_folder(self, line: CommandLine, cwd: str) -> bool:
        if "rm" not in line.text.replace("'", "").replace('"', "").replace("\\", ""):
            return False
        for command in line.commands:
            words = wrappers.innermost(command.words)
            program = words[0].value.rpartition("/")[2]
            if program in ("sh", "bash", "zsh") and len(words) > 2 and words[1].value == "-c":
                if self.removes_a_critical_folder(CommandLine(words[2].value, self._folders.home), cwd):
                    return True
            elif program in ("rm", "rmdir") and any(self._is_critical(word, cwd) for word in words[1:]):
                return True
        return False

    def _is_critical(self, word: Word, cwd: str) -> bool:
        if not word.known:
            return bool(_EMPTY_VARIABLE.fullmatch(word.value))
        target = (
            word.value.removesuffix("*") if word.value == "*" or word.value.endswith("/*") else word.value
        )
        is_path = word.value and not word.value.startswith("-")
        return bool(is_path) and self._folders.is_critical(self._folders.absolute(target, cwd), cwd)
