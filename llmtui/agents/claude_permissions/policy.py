"""The permission rules of all settings files together, and what they say of a call to any tool."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from llmtui.agents.claude_permissions import tools, web
from llmtui.agents.claude_permissions.bash import BashRules
from llmtui.agents.claude_permissions.file_access import FileAccess
from llmtui.agents.claude_permissions.modes import Mode
from llmtui.agents.claude_permissions.places import AgentFolders
from llmtui.agents.claude_permissions.rules import RULE_KINDS, Rule, RuleKind, parse_rule, wildcard_fits
from llmtui.agents.claude_permissions.ruling import READ_IN_PROJECT, Ruling, no_rule_for, outside, protected
from llmtui.agents.claude_permissions.subjects import folder_subject, host_subject
from llmtui.agents.effects import Cause
from llmtui.agents.loaded_settings import Settings, value_in
from llmtui.cases.tools import PATH_KEYS, SHELLS

_UNASKED = Cause("built-in", "a tool that needs no approval")
_UNKNOWN_TOOL = Cause("built-in", "a tool that was not observed")
_DOCUMENTATION = Cause("built-in", "a documentation site")
_SANDBOXED = Cause("built-in", "the sandbox")
_NO_READS_OUTSIDE = Cause("built-in", "blockReadsOutsideWorkingDirectories")
# In auto mode, Claude Code drops the allow rules that would approve any code at all.
_RUNS_ANY_CODE = re.compile(
    r"(python[\d.]*|node|bash|sh|zsh|npx|bunx?|deno|ruby|perl|php|sudo|env|xargs|ssh|tsx|\w+ run)\b.*\*|\*.*"
)

Input = Mapping[str, Any]


def rules_in(settings: Settings) -> Iterator[Rule]:
    """Yields the rules that count, with those of the strongest file first."""
    managed = [file for file in settings.files if file.level == "managed"]
    alone = any(file.data.get("allowManagedPermissionRulesOnly") for file in managed)
    for file in reversed(managed if alone else settings.files):
        for kind in RULE_KINDS:
            for text in dict.fromkeys(value_in(file.data, "permissions", kind) or ()):
                if rule := parse_rule(kind, text):
                    yield rule._replace(file=file.name, anchor=file.anchor)


class Policy:
    """Safe to use from many threads."""

    def __init__(self, settings: Settings) -> None:
        self.rules = list(rules_in(settings))
        self.matched: set[Rule] = set()
        """The rules that have matched a call so far, whether or not they decided it."""
        additional = (
            value_in(file.data, "permissions", "additionalDirectories") or () for file in settings.files
        )
        self._folders = AgentFolders(settings.places, (folder for some in additional for folder in some))
        self._files = FileAccess(self.rules, self._folders, self.matched)
        self._bash = BashRules(self.rules, self._files, self.matched)
        self._sandboxes = bool(settings.value("sandbox", "enabled")) and (
            settings.value("sandbox", "autoAllowBashIfSandboxed") is not False
        )
        self._blocks_reads = bool(settings.value("permissions", "blockReadsOutsideWorkingDirectories"))
        self._tool_rules = cache(self._rules_for)

    def refusal_before_hooks(self, tool: str, tool_input: Input, cwd: str) -> Cause | None:
        """Returns the deny rule that keeps a call from any hook, by removing its tool or its file."""
        tool = tools.current_name(tool)
        denying = self._whole_tool(tool, "deny")
        if (
            not denying
            and tool in ("Read", "Edit", "Write")
            and (path := self._path_of(tool, tool_input, cwd))
        ):
            denying = self._whole_tool("Read", "deny") or self._files.of("Read", path, cwd).rules["deny"]
            if tool != "Read":
                denying = denying or self._files.of("Edit", path, cwd).rules["deny"]
        return denying[0].cause if denying else None

    def ruling(self, tool: str, tool_input: Input, cwd: str, mode: Mode) -> Ruling:
        tool = tools.current_name(tool)
        if refusal := self.refusal_before_hooks(tool, tool_input, cwd):
            return Ruling("deny", refusal)
        denying, asking, allowing = (self._about(tool, tool_input, kind) for kind in RULE_KINDS)
        own = self._by_the_tool(tool, tool_input, cwd, mode)
        if denying or own.stance == "deny":
            return Ruling("deny", denying[0].cause) if denying else own
        sandboxed = self._sandboxes and tool in SHELLS and not tool_input.get("dangerouslyDisableSandbox")
        if asking and not (sandboxed and not asking[0].specifier):
            return Ruling("ask", asking[0].cause)
        is_an_edit = tools.may_edit(tool)
        if own.stance in ("ask", "critical", "protected"):
            return own
        if mode.name == "plan" and is_an_edit and own.because.kind != "built-in":
            own = Ruling("open", mode.cause, changes=True)
        elif allowing and not (mode.name == "plan" and is_an_edit):
            own = own._replace(stance="allow", because=allowing[0].cause, unsure=False)
        if own.stance == "open" and sandboxed:
            # A sandboxed command needs no approval, but the sandbox may be missing on the user's machine.
            return Ruling("allow", _SANDBOXED, unsure=True)
        if mode.may_ask_a_model and own.stance == "allow" and _goes_to_the_model(tool, own.because):
            return own._replace(stance="open")
        return own

    def _rules_for(self, tool: str, kind: RuleKind) -> tuple[list[Rule], list[Rule]]:
        """Returns the rules about a tool as a whole, and the rules that may be about its input."""
        # A Monitor call is a shell command, but a rule that allows all of Bash does not allow it.
        also = "Bash" if tool == "Monitor" and kind != "allow" else tool
        rules = [rule for rule in self.rules if rule.kind == kind and (rule.names(tool) or rule.names(also))]
        judged_apart = tool in (*SHELLS, *PATH_KEYS)
        about_input = [rule for rule in rules if rule.specifier and (rule.parameter or not judged_apart)]
        return [rule for rule in rules if not rule.specifier], about_input

    def _whole_tool(self, tool: str, kind: RuleKind) -> list[Rule]:
        self.matched.update(rules := self._tool_rules(tool, kind)[0])
        return rules

    def _about(self, tool: str, tool_input: Input, kind: RuleKind) -> list[Rule]:
        """Returns the matching rules, but for those about a command or a path."""
        self.matched.update(
            fitting := [rule for rule in self._tool_rules(tool, kind)[1] if _fits(rule, tool, tool_input)]
        )
        return fitting + self._whole_tool(tool, kind)

    def _by_the_tool(self, tool: str, tool_input: Input, cwd: str, mode: Mode) -> Ruling:
        if tool in SHELLS:
            return self._bash.ruling(str(tool_input.get("command", "")), cwd, mode.approval_of_edits)
        if tool in tools.READERS:
            return self._reading(self._path_of(tool, tool_input, cwd) or cwd, cwd, mode)
        if tool in tools.EDITORS:
            return self._writing(self._path_of(tool, tool_input, cwd) or cwd, cwd, mode)
        if tool == "WebFetch":
            if web.is_preapproved(url := str(tool_input.get("url", ""))):
                return Ruling("allow", _DOCUMENTATION)
            return Ruling("open", no_rule_for(f"fetching from {host_subject(url)}"))
        if tool == "WebSearch" or tool.startswith("mcp__"):
            return Ruling("open", no_rule_for(tool), changes=tool != "WebSearch")
        return (
            Ruling("allow", _UNASKED)
            if tool in tools.UNASKED
            else Ruling("allow", _UNKNOWN_TOOL, unsure=True)
        )

    def _path_of(self, tool: str, tool_input: Input, cwd: str) -> str | None:
        path = tool_input.get(PATH_KEYS[tool])
        if tool == "Glob" and isinstance(pattern := tool_input.get("pattern"), str):
            # A pattern is searched for from the folder before its first wildcard.
            folder = re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0]
            folder = f"./{folder}" if folder.startswith("~") else folder  # a pattern's ~ is not the home
            return self._folders.absolute(folder, self._folders.absolute(str(path or ""), cwd))
        return self._folders.absolute(path, cwd) if isinstance(path, str) else None

    def _reading(self, path: str, cwd: str, mode: Mode) -> Ruling:
        access = self._files.of("Read", path, cwd)
        for kind in ("deny", "ask"):
            if rules := access.rules[kind]:
                return Ruling(kind, rules[0].cause)
        if access.working or access.own:
            return access.own or Ruling("allow", READ_IN_PROJECT)
        if self._blocks_reads:
            return Ruling("deny", _NO_READS_OUTSIDE)
        # A file that may be edited may also be read.
        if rules := access.rules["allow"] or self._files.of("Edit", path, cwd).rules["allow"]:
            return Ruling("allow", rules[0].cause)
        if mode.may_ask_a_model:
            return Ruling("allow", mode.cause)
        return Ruling("open", outside(folder_subject(path, self._folders)))

    def _writing(self, path: str, cwd: str, mode: Mode) -> Ruling:
        access = self._files.of("Edit", path, cwd)
        for kind in ("deny", "ask"):
            if rules := access.rules[kind]:
                return Ruling(kind, rules[0].cause)
        if access.own:
            return access.own
        if access.protected:
            return Ruling("protected", protected(access.protected))
        if rules := access.rules["allow"]:
            return Ruling("allow", rules[0].cause)
        if access.working and mode.approval_of_edits:
            return Ruling("allow", mode.approval_of_edits)
        folder = folder_subject(path, self._folders)
        because = no_rule_for(f"editing {folder}") if access.working else outside(folder)
        return Ruling("open", because, changes=True)


def _fits(rule: Rule, tool: str, tool_input: Input) -> bool:
    if (parameter := rule.parameter) and isinstance(value := tool_input.get(parameter[0]), str | int | float):
        return wildcard_fits(value if isinstance(value, str) else json.dumps(value), parameter[1])
    if tool == "WebFetch":
        return web.domain_fits(rule.specifier, str(tool_input.get("url", "")))
    if tool == "Agent":
        return rule.kind == "deny" and rule.specifier == tool_input.get("subagent_type")
    if tool == "Skill":
        return rule.kind != "ask" and re.sub(r"[ :]\*$", "", rule.specifier) == tool_input.get("skill")
    if tool == "PowerShell":
        pattern = re.sub(r":\*$", " *", rule.specifier.lower())
        parts = [part.strip() for part in re.split(r"[|;&\n]", str(tool_input.get("command", "")).lower())]
        return any(wildcard_fits(part, pattern) or part == pattern.removesuffix(" *") for part in parts)
    return False


def _goes_to_the_model(tool: str, because: Cause) -> bool:
    if tool == "Agent":
        return True
    rule = parse_rule("allow", because.name) if because.kind == "rule" and tool in SHELLS else None
    return rule is not None and (not rule.specifier or bool(_RUNS_ANY_CODE.fullmatch(rule.specifier)))
