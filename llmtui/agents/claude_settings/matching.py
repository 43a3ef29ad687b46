"""Which calls a Claude Code hook sees: its group's `matcher`, and its own `if` condition.

A condition is written like a permission rule, but Claude Code matches it by simpler means.
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from llmtui.agents.claude_permissions import tools
from llmtui.agents.claude_permissions.path_patterns import PathPatterns
from llmtui.agents.claude_permissions.rules import Rule, parse_rule
from llmtui.cases.tools import PATH_KEYS

Payload = Mapping[str, Any]
Test = Callable[[Payload], bool]

_NAMES_ONLY = r"[A-Za-z0-9_\- ,|]+"
# Group 1 matches syntax that only Python has. The rest steps over escapes and character classes.
_PYTHON_ONLY = r"(\(\?(?:[aiLmsux]+\)|[P>#(])|[*+?}]\+|\{,|\\[AZ])|\\.|\[(?:\\.|[^\]\\])*\]"
_WITH_A_PATH = ("Read", "Edit", "Write", "NotebookEdit")
_WITH_A_COMMAND = ("Bash", "Monitor", "PowerShell")


def matcher_test(matcher: str) -> Callable[[str], bool]:
    """Returns a test of a tool's name. A matcher that is no JavaScript pattern matches nothing."""
    if matcher in ("", "*"):
        return lambda tool: True
    if re.fullmatch(_NAMES_ONLY, matcher):
        names = set(map(tools.current_name, _names_in(matcher)))
        return lambda tool: tools.current_name(tool) in names
    if isinstance(pattern := _pattern_or_flaw(matcher), str):
        return lambda tool: False
    return lambda tool: bool(pattern.search(tool) or (tool == "Agent" and pattern.search("Task")))


def condition_test(condition: str, anchor: Path, home: str) -> Test:
    """Returns a test of a payload. `anchor` is where a path with one leading slash starts."""
    if not condition:
        return lambda payload: True
    rule = parse_rule("allow", condition)
    if rule is None or (rule.specifier and rule.tool not in (*_WITH_A_PATH, *_WITH_A_COMMAND)):
        return lambda payload: False
    if not rule.specifier:
        return lambda payload: tools.current_name(payload["tool_name"]) == rule.tool
    fits = (
        _path_test(rule._replace(anchor=anchor), home)
        if rule.tool in _WITH_A_PATH
        else _command_test(rule, home)
    )
    return lambda payload: tools.current_name(payload["tool_name"]) == rule.tool and fits(payload)


def flaw_in_matcher(matcher: str) -> str | None:
    """Returns why a matcher, or one of its names, can never fire for a tool, with the fix."""
    if matcher in ("", "*"):
        return None
    if re.fullmatch(_NAMES_ONLY, matcher):
        return next(filter(None, map(_flaw_in_name, _names_in(matcher))), None)
    rule, fires = parse_rule("allow", matcher), any(map(matcher_test(matcher), tools.KNOWN))
    if rule and rule.specifier and rule.tool in tools.KNOWN and not fires:
        return (
            "A matcher sees only the tool's name, so this one never fires. "
            f'Write "matcher": "{rule.tool}", and give the hook "if": "{matcher}".'
        )
    if isinstance(flaw := _pattern_or_flaw(matcher), str):
        return f"This matcher {flaw}, so it never fires. Write tools' names with | between them."
    if re.search(r"==|&&|\bmatches\b|tool_input", matcher) and not fires:
        return "A matcher is a pattern for the tool's name, not an expression, so this one never fires."
    return None


def flaw_in_condition(condition: str, matcher: str) -> str | None:
    """Returns why an `if` condition can never fire under its matcher, with the fix."""
    if not condition:
        return None
    rule = parse_rule("allow", condition)
    if rule is None or re.search(r"\) *(\|\|?|&&|,) *[A-Z]\w+\(", condition):
        return (
            "A condition is one rule, such as Bash(git *), so this one never fires. "
            "List the hook once for each."
        )
    if "*" in rule.tool or (rule.tool.startswith("mcp__") and rule.tool.count("__") == 1):
        return (
            "A condition needs one tool's whole name, so this one never fires. "
            "Use the matcher for several tools."
        )
    if meant := tools.misspelt(rule.tool):
        return f"Claude Code has no tool {rule.tool}, so this condition never fires. Did you mean {meant}?"
    if rule.specifier and rule.tool not in (*_WITH_A_PATH, *_WITH_A_COMMAND):
        return (
            f"A condition cannot look into a {rule.tool} call, so this one never fires. "
            f"Write {rule.tool}, and let the hook check the input."
        )
    if rule.tool == "Bash" and re.fullmatch(
        r"(run_in_background|dangerouslyDisableSandbox):\w+", rule.specifier
    ):
        return "A condition cannot match a parameter, so this one never fires. Let the hook check the input."
    if not matcher_test(matcher)(rule.tool):
        return f"The matcher does not cover {rule.tool}, so this hook never fires. Add {rule.tool} to it."
    return None


def _names_in(matcher: str) -> list[str]:
    return [name.strip() for name in re.split("[,|]", matcher) if name.strip()]


def _flaw_in_name(name: str) -> str | None:
    if name.startswith("mcp__") and name.count("__") == 1:
        return f"{name} is no tool's whole name, so it never matches. Write {name}__.*"
    if " " in name:
        return f"{name} is read as one name, so it never matches. Put | between the names."
    if "_" not in name and (meant := tools.misspelt(tools.current_name(name))):
        return f"Claude Code has no tool {name}, so that name never matches. Did you mean {meant}?"
    return None


def _pattern_or_flaw(matcher: str) -> re.Pattern[str] | str:
    for found in re.finditer(_PYTHON_ONLY, matcher):
        if found[1]:
            return f"uses {found[1]}, which JavaScript does not read that way"
    try:
        return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", matcher), re.ASCII)
    except (re.error, RecursionError, OverflowError) as error:
        return f"is not a regular expression ({error})"


def _path_test(rule: Rule, home: str) -> Test:
    # A pattern that starts with a wildcard also matches outside the project.
    is_loose = rule.specifier.startswith("**/") or (
        rule.specifier.startswith("*") and "/" not in rule.specifier
    )
    anywhere = rule._replace(specifier=f"//**/{rule.specifier.removeprefix('**/')}")
    patterns = PathPatterns([anywhere if is_loose else rule], home)

    def test(payload: Payload) -> bool:
        path = str(payload["tool_input"].get(PATH_KEYS[rule.tool], "")).replace("\0", "")
        return any(patterns.matching(spelling, payload["cwd"]) for spelling in (path, os.path.realpath(path)))

    return test


def _command_test(rule: Rule, home: str) -> Test:
    from llmtui.agents.claude_permissions.command_line import Clarity, CommandLine
    from llmtui.agents.claude_permissions.command_patterns import CommandPatterns, unquoted
    from llmtui.agents.claude_permissions.wrappers import ALL, behind

    patterns = CommandPatterns([rule])
    names_only_a_program = re.fullmatch(r"[^\s*:]+([ :]?\*)?", rule.specifier)

    def test(payload: Payload) -> bool:
        line = CommandLine(str(payload["tool_input"].get("command", "")), home)
        # Where Claude Code cannot tell what would run, it fires the hook.
        if line.hides_commands or (
            line.clarity == Clarity.OPAQUE and line.expands and not names_only_a_program
        ):
            return True
        texts = [unquoted(words) for command in line.commands for words in behind(command.words, ALL)]
        return bool(patterns.exactly(texts) or patterns.loosely(texts))

    return test
