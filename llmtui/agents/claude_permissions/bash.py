"""What the rules say of a Bash call."""

from collections.abc import Sequence
from functools import lru_cache

from llmtui.agents.claude_permissions import read_only, wrappers
from llmtui.agents.claude_permissions.bash_paths import PathCheck, ShellCall
from llmtui.agents.claude_permissions.command_line import (
    COMMANDS_REMEMBERED,
    Clarity,
    Command,
    CommandLine,
    Word,
)
from llmtui.agents.claude_permissions.command_patterns import CommandPatterns, StrictPatterns
from llmtui.agents.claude_permissions.file_access import FileAccess
from llmtui.agents.claude_permissions.file_commands import reads_files
from llmtui.agents.claude_permissions.rules import RULE_KINDS, Rule
from llmtui.agents.claude_permissions.ruling import READ_ONLY, Gap, Ruling, no_rule_for
from llmtui.agents.claude_permissions.subjects import command_subject
from llmtui.agents.effects import Cause

_CRITICAL = Cause("built-in", "removal of a critical folder")

_EDITING = frozenset({"cp", "mkdir", "mv", "rm", "rmdir", "sed", "touch"})


class BashRules:
    def __init__(self, rules: Sequence[Rule], files: FileAccess, matched: set[Rule]) -> None:
        self._paths = PathCheck(rules, files)
        self._home = files.folders.home
        self._matched = matched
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
        line = CommandLine(text, self._home)
        denying, asking = self._strict.catching(line)
        self._matched.update(denying, asking)
        if denying:
            return Ruling("deny", denying[0].cause)
        call = self._paths.followed(line, cwd, edits)
        objections = [] if line.clarity == Clarity.OPAQUE else self._paths.objections(call)
        by_stance = {objection.stance: objection for objection in reversed(objections)}
        if "deny" in by_stance:
            return by_stance["deny"]
        if asking:
            return Ruling("ask", asking[0].cause)
        if self._paths.removes_a_critical_folder(line, call.moved_to or cwd):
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

    def _approval(self, call: ShellCall) -> Ruling:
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
            because = self._paths.approval_of_output(line.outputs[0], call) or because
        unsure = line.doubtful or any(ruling.unsure for ruling in rulings)
        return Ruling("allow", because, unsure, changes=any(ruling.changes for ruling in rulings))

    def _approval_of_one(self, command: Command, edits: Cause | None, may_only_read: bool) -> Ruling:
        exact, loose = self._patterns["allow"].approving(command)
        self._matched.update(exact, loose)
        words, plain = command.words, wrappers.sets_only_harmless_variables(command)
        reads = read_only.is_read_only(words) if plain and may_only_read else "no"
        if self._paths.denies_reads and words[0].value == "xargs":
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
