"""What the rules say of a Bash call."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from llmtui.agents.claude_permissions import read_only, wrappers
from llmtui.agents.claude_permissions.command_line import (
    COMMANDS_REMEMBERED,
    Clarity,
    Command,
    CommandLine,
    Word,
)
from llmtui.agents.claude_permissions.command_patterns import CommandPatterns, StrictPatterns
from llmtui.agents.claude_permissions.file_access import FileAccess
from llmtui.agents.claude_permissions.file_commands import Use, reads_files, uses_of
from llmtui.agents.claude_permissions.rules import RULE_KINDS, Rule
from llmtui.agents.claude_permissions.ruling import READ_ONLY, Gap, Ruling, no_rule_for, outside, protected
from llmtui.agents.claude_permissions.subjects import command_subject, folder_subject
from llmtui.agents.effects import Cause

_UNCHECKABLE_PATH = Cause("built-in", "a path that cannot be checked")
_AFTER_CD = Cause("built-in", "cd with git, a write or another cd")
_CRITICAL = Cause("built-in", "removal of a critical folder")

_EDITING = frozenset({"cp", "mkdir", "mv", "rm", "rmdir", "sed", "touch"})
_CLIMBS_BACK = re.compile(r"(^|/)(?!\.\.?/)[^/]+/(\./)*\.\.(/|$)")
_EMPTY_VARIABLE = re.compile(r"\$\{?\w+\}?/\*?|\$\{?(HOME|PWD)\}?/?|\$\(pwd\)/?\*?")


class _Call(NamedTuple):
    line: CommandLine
    cwd: str
    edits: Cause | None
    """The mode, if it approves edits in the project."""
    moved_to: str | None
    """The folder that a `cd` in the line leads to."""
    is_certain: bool
    """True if what follows a `cd` can run only there. Otherwise its paths must also do for `cwd`."""


class BashRules:
    def __init__(self, rules: Sequence[Rule], files: FileAccess, matched: set[Rule]) -> None:
        self._files = files
        self._folders = files.folders
        self._matched = matched
        self._denies_reads = any(
            rule.specifier for rule in rules if (rule.tool, rule.kind) == ("Read", "deny")
        )
        self._patterns = {
            kind: CommandPatterns(
                rule for rule in rules if (rule.tool, rule.kind) == ("Bash", kind) and rule.specifier
            )
            for kind in RULE_KINDS
        }
        self._strict = StrictPatterns(self._patterns["deny"], self._patterns["ask"])
        self._approval_of = lru_cache(COMMANDS_REMEMBERED)(self._approval_of_one)

    def ruling(self, text: str, cwd: str, edits: Cause | None) -> Ruling:
        """`edits` is the mode, if it approves edits in the project."""
        line = CommandLine(text, self._folders.home)
        denying, asking = self._strict.catching(line)
        self._matched.update(denying, asking)
        if denying:
            return Ruling("deny", denying[0].cause)
        call = self._call(line, cwd, edits)
        objections = [] if line.clarity == Clarity.OPAQUE else self._objections(call)
        by_stance = {objection.stance: objection for objection in reversed(objections)}
        if "deny" in by_stance:
            return by_stance["deny"]
        if asking:
            return Ruling("ask", asking[0].cause)
        if self._removes_a_critical_folder(line, call.moved_to or cwd):
            return Ruling("critical", _CRITICAL)
        if "protected" in by_stance and line.clarity == Clarity.PLAIN:
            return by_stance["protected"]
        approval, obstacle = self._approval(call), by_stance.get("open")
        if obstacle and approval.gap:
            return approval._replace(gap=approval.gap._replace(obstacle=obstacle.because))
        if obstacle:
            changes = approval.changes or bool(line.outputs)
            return obstacle._replace(changes=changes, gap=Gap(line, [], obstacle.because))
        return approval._replace(unsure=True) if "allow" in by_stance else approval

    def _call(self, line: CommandLine, cwd: str, edits: Cause | None) -> _Call:
        folder, is_certain = cwd, ";" not in line.flow
        for command in line.commands:
            if command.words[0].value in ("cd", "pushd"):
                target = command.words[1].value if command.words[1:] else "~"
                folder = self._folders.absolute(target, folder)
                is_certain &= target.startswith(("/", "~", "."))  # CDPATH could lead a bare name anywhere
        return _Call(line, cwd, edits, None if folder == cwd else folder, is_certain)

    def _approval(self, call: _Call) -> Ruling:
        """Returns whether something approves each command. Its paths are checked apart from this."""
        line = call.line
        if line.clarity != Clarity.PLAIN:
            exact = self._patterns["allow"].exactly([line.text]) if line.clarity == Clarity.OPAQUE else []
            self._matched.update(exact)
            if exact:
                return Ruling("allow", exact[0].cause, changes=True)
            because = Cause("built-in", f"shell syntax that no rule approves: {line.obscured_by}")
            return Ruling("open", because, changes=True, gap=Gap(line, []))
        rulings = [
            self._approval_of(command, call.edits, not line.expands or _substitutes_only_reads(command, line))
            for command in line.commands
        ]
        if refused := [number for number, ruling in enumerate(rulings) if ruling.stance == "open"]:
            self._matched.update(exact := self._patterns["allow"].exactly([line.text]))
            if exact:
                return Ruling("allow", exact[0].cause, changes=True)
            gap = Gap(line, [line.commands[number] for number in refused])
            return Ruling("open", rulings[refused[0]].because, changes=True, gap=gap)
        # A rule or the mode says more about why the call runs than a read-only command beside it does.
        because = next((ruling.because for ruling in rulings if ruling.because != READ_ONLY), READ_ONLY)
        if because == READ_ONLY and line.outputs:
            because = self._approval_of_output(line.outputs[0], call) or because
        unsure = line.doubtful or any(ruling.unsure for ruling in rulings)
        return Ruling("allow", because, unsure, changes=any(ruling.changes for ruling in rulings))

    def _approval_of_one(self, command: Command, edits: Cause | None, may_only_read: bool) -> Ruling:
        exact, loose = self._patterns["allow"].approving(command)
        self._matched.update(exact, loose)
        words, plain = command.words, wrappers.sets_only_harmless_variables(command)
        reads = read_only.is_read_only(words) if plain and may_only_read else "no"
        if self._denies_reads and words[0].value == "xargs":
            # The files that it would read are not known, so only a rule for xargs itself approves it.
            inner = wrappers.wrapped_by(wrappers.XARGS, words)
            if inner and reads_files(inner[0].value):
                reads, loose = "no", self._patterns["allow"].loosely([command.text])
        if rules := exact or ([] if not loose or _needs_an_exact_rule(wrappers.innermost(words)) else loose):
            return Ruling("allow", rules[0].cause, changes=reads == "no")
        if reads != "no":
            return Ruling("allow", READ_ONLY, unsure=reads == "unsure")
        if edits and plain and _is_a_plain_edit(words):
            # The documentation lists mv as such an edit, but the agent was seen to prompt for it.
            return Ruling("allow", edits, unsure=words[0].value == "mv", changes=True)
        return Ruling("open", no_rule_for(command_subject(command)), changes=True)

    def _output_path(self, word: Word, call: _Call) -> str:
        return self._folders.absolute(word.value, (call.is_certain and call.moved_to) or call.cwd)

    def _approval_of_output(self, word: Word, call: _Call) -> Cause | None:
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

    def _objections(self, call: _Call) -> list[Ruling]:
        """Returns what speaks against the line's paths. An `allow` among them stands for a doubt."""
        line = call.line
        found = [self._objection(Use(word, True, False), call, call.moved_to) for word in line.inputs]
        for word in line.outputs:
            objection = self._objection(Use(word, False, True), call, call.moved_to)
            if not objection and not self._approval_of_output(word, call):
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
            if folder and not call.is_certain and self._denies_reads and reads_files(program):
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
        self, words: list[Word], uses: list[Use], objections: list[Ruling | None], call: _Call
    ) -> list[Ruling | None]:
        # An option can name another target, so each path is held against the deny rules, and no further.
        if any(word.value.startswith("-") for word in words):
            written = (self._objection(use._replace(writes=True), call, call.moved_to) for use in uses)
            denials = (found for found in written if found and found.stance == "deny")
            return [*denials, Ruling("open", _UNCHECKABLE_PATH)]
        paths = (self._folders.absolute(use.word.value, call.cwd) for use in uses)
        kept = max(self._files.of("Read", path, call.cwd).protected for path in paths)
        return [*objections, Ruling("protected", protected(kept)) if kept and not call.moved_to else None]

    def _objection(self, use: Use, call: _Call, after_cd: str | None) -> Ruling | None:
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

    def _removes_a_critical_folder(self, line: CommandLine, cwd: str) -> bool:
        if "rm" not in line.text.replace("'", "").replace('"', "").replace("\\", ""):
            return False
        for command in line.commands:
            words = wrappers.innermost(command.words)
            program = words[0].value.rpartition("/")[2]
            if program in ("sh", "bash", "zsh") and len(words) > 2 and words[1].value == "-c":
                if self._removes_a_critical_folder(CommandLine(words[2].value, self._folders.home), cwd):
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


def _needs_an_exact_rule(words: list[Word]) -> bool:
    """True for a command that can run or delete what its prefix does not show."""
    program, values = words[0].value, [word.value for word in words]
    if program == "find":
        return read_only.find_acts(values) or any(word.is_glob for word in words)
    if program == "awk":
        return any("system(" in value for value in values)
    return program in wrappers.NEVER_BY_PREFIX or (program == "jq" and "-f" in values)


def _substitutes_only_reads(command: Command, line: CommandLine) -> bool:
    substitutions = [word.typed for word in command.words if not word.known]
    inner = (other for other in line.commands if any(other.text in typed for typed in substitutions))
    return all(read_only.is_read_only(other.words) != "no" for other in inner)


def _is_a_plain_edit(words: list[Word]) -> bool:
    if words[0].value != "nohup":
        *_, words = wrappers.behind(words, wrappers.TRANSPARENT)
    values = [word.value for word in words]
    if values[0] == "sed":
        return read_only.sed_only_substitutes(values)
    return values[0] in _EDITING
