"""One permission rule, such as `Bash(git log *)`: its parts, and whether it can have any effect."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from llmtui.agents.claude_permissions import tools
from llmtui.agents.effects import Cause

RuleKind = Literal["deny", "ask", "allow"]
RULE_KINDS: tuple[RuleKind, ...] = ("deny", "ask", "allow")

_RULE = re.compile(r"([^\s(),]+)(?:\((.+)\))?", re.DOTALL)
_PARAMETER = re.compile(r"\s*([\w-]+)\s*:\s*(.*?)\s*", re.DOTALL)
_MAIN_KEYS = ("command", "file_path", "path", "notebook_path", "url")
_INSTEAD = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read", "Grep": "Read"}


class Rule(NamedTuple):
    kind: RuleKind
    text: str
    tool: str
    specifier: str
    """What stands in the brackets. Empty for a rule about the whole tool."""
    file: str = ""
    anchor: Path = Path()
    """Where a path with one leading slash starts."""

    @property
    def cause(self) -> Cause:
        return Cause("rule", self.text, self.file)

    def names(self, tool: str) -> bool:
        """True if the rule is about this tool, by its name, its MCP server or a pattern."""
        if "*" in self.tool:
            return wildcard_fits(tool, self.tool) and (self.kind != "allow" or _names_one_server(self.tool))
        is_server = self.tool.startswith("mcp__") and self.tool.count("__") == 1
        return tool == self.tool or (is_server and tool.startswith(f"{self.tool}__"))

    @property
    def parameter(self) -> tuple[str, str] | None:
        """The key and the pattern of a rule like `Bash(run_in_background:true)`."""
        found = _PARAMETER.fullmatch(self.specifier) if self.kind != "allow" else None
        return (found[1], found[2]) if found and found[1] not in _MAIN_KEYS else None


def parse_rule(kind: RuleKind, text: str) -> Rule | None:
    """Returns None for text that is no rule, which Claude Code skips."""
    if not (parts := _RULE.fullmatch(text)):
        return None
    specifier = re.sub(r"\\([()\\])", r"\1", parts[2] or "")
    return Rule(kind, text, tools.current_name(parts[1]), "" if specifier == "*" else specifier)


def wildcard_fits(text: str, pattern: str) -> bool:
    """True if the text fits a pattern in which only `*` is special."""
    return fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", pattern))


def flaw_in_rule(kind: RuleKind, text: str) -> str | None:
    """Returns why a rule has no effect, or not the one that it seems to have, with the fix."""
    if (rule := parse_rule(kind, text)) is None:
        return "Claude Code skips this rule. Write one rule in each string, as Tool or Tool(specifier)."
    tool, specifier = rule.tool, rule.specifier
    if "*" in tool and kind == "allow" and not _names_one_server(tool):
        return (
            "Claude Code skips an allow rule with a wildcard in its tool's name, "
            "unless it follows mcp__SERVER__."
        )
    if tool.startswith("mcp__") and specifier and not rule.parameter:
        return f"A rule for an MCP tool takes no pattern, so this one has no effect. Write {tool}."
    if "*" not in tool and "_" not in tool and (meant := tools.misspelt(tool)):
        return f"Claude Code has no tool {tool}, so this rule has no effect. Did you mean {meant}?"
    if not specifier:
        return None
    key, _, value = map(str.strip, specifier.partition(":"))
    if key in _MAIN_KEYS and key == tools.main_key(tool) and value != "*":
        return f'A rule cannot name the key {key}, so this one has no effect. Leave out "{key}:".'
    if tool in _INSTEAD and not rule.parameter:
        return f"Claude Code never reads a path in a {tool} rule. Write {_INSTEAD[tool]}({specifier})."
    if tool == "WebFetch" and not specifier.startswith("domain:") and not re.match("prompt:", specifier):
        return "A WebFetch rule matches only by host, so this one has no effect. Write WebFetch(domain:HOST)."
    if tool == "WebSearch" and not rule.parameter:
        return "A WebSearch rule takes no pattern, so this one has no effect. Write WebSearch."
    if tool == "Bash":
        return _flaw_in_command_pattern(specifier)
    if tool in ("Read", "Edit"):
        return _flaw_in_path_pattern(tool, specifier)
    return None


def _names_one_server(pattern: str) -> bool:
    return bool(re.match(r"mcp__[^*]+?__", pattern))


def _flaw_in_command_pattern(pattern: str) -> str | None:
    if pattern == ":*":
        return "This rule names no command, so it has no effect. For every command, write Bash."
    meant = pattern.strip().replace(" :*", " *").replace(":*", " *")
    if re.search(r"^[^:]*:\*\s", pattern):
        return f":* is a wildcard only at the end, so this rule has no effect. Write Bash({meant})."
    if pattern.endswith(" :*") or pattern != pattern.lstrip():
        return f"A stray space keeps this rule from matching. Write Bash({meant})."
    if pattern.endswith(":*") and re.search(r"\*(?!:\*$|$)", pattern):
        return f"Before :*, a * is no wildcard, so this rule has no effect. Write Bash({pattern[:-2]} *)."
    if re.search(r"\$HOME\b", pattern):
        return (
            "Claude Code expands $HOME in a command before it compares, so this rule never matches. "
            "Use ~ or a path."
        )
    return None


def _flaw_in_path_pattern(tool: str, pattern: str) -> str | None:
    if pattern.endswith(":*"):
        return f"Only a Bash rule may end in :*, so this one has no effect. Write {tool}({pattern[:-2]}/**)."
    if pattern.startswith("../"):
        return "A rule's path cannot climb with .., so this rule has no effect. Start it with // or ~/."
    if re.match(r"/(Users|home|etc|tmp|var|usr|root|private)/", pattern):
        return f"One leading slash is relative to the settings, not to the root. Write {tool}(/{pattern})."
    if re.match(r"\$\{?[A-Z_]+\}?/", pattern):
        return (
            "Claude Code expands no variable in a rule, so this one has no effect. Start it with /, // or ~/."
        )
    return None
