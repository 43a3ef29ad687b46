"""Judges a tool call by the rules."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from llmtui.core.errors import InputError
from llmtui.hook.findings import ALLOW, DENY, OPAQUE, OPEN, STAND_INS, UNKNOWN, Finding, LimitError
from llmtui.hook.inquiry import Inquiry
from llmtui.hook.judges import inline_code
from llmtui.hook.patterns import listed
from llmtui.hook.places import Places
from llmtui.hook.rules import tool_names as known
from llmtui.hook.rules.schema import Rule
from llmtui.hook.shell_state import ShellState


def judge_call(
    tool: str,
    tool_input: Mapping[str, Any],
    cwd: str,
    places: Places,
    user_rules: Sequence[Rule] = (),
    lifted: Mapping[str, int] | None = None,
) -> Finding:
    """Returns the finding that decides the call. Raises InputError for input that no agent would send."""
    inquiry = Inquiry(places, user_rules, _interpret, lifted)
    state = ShellState(inquiry, [os.path.realpath(cwd)], {"HOME": places.home, "IFS": " "})
    findings = inquiry.findings
    try:
        _judge_tool(state, tool, tool_input)
    except LimitError:
        if not any(found.level == DENY for found in findings):
            raise
    for rule in user_rules:
        if listed(tool, rule.tool):
            state.settle(rule, tool)
    nothing = Finding(OPAQUE, "shell.empty", "There is no command to judge")
    return max(findings, key=lambda found: found.level, default=nothing)


def _interpret(script: str, state: ShellState, stdin: str) -> str:
    # Imported late: most calls of other tools need neither the parser nor the rules about commands.
    from llmtui.hook.bash.walker import judge_script

    return judge_script(script, state, stdin)


def _field(tool_input: Mapping[str, Any], key: str, default: str | None = None) -> str:
    value = tool_input.get(key)
    value = default if value is None else value
    if not isinstance(value, str) or (default is None and not value):
        raise InputError(f"tool_input.{key} is missing, or is not text")
    # Nobody may type what the judges take for a stand-in.
    return value if value.isascii() else value.translate(str.maketrans(dict.fromkeys(STAND_INS, UNKNOWN)))


def _judge_tool(state: ShellState, tool: str, tool_input: Mapping[str, Any]) -> None:
    if tool in ("Bash", "Monitor"):
        state.run(_field(tool_input, "command"))
        if tool_input.get("dangerouslyDisableSandbox"):
            state.note(OPAQUE, "tool.no-sandbox", "Asks to run outside the agent's sandbox")
    elif tool in known.FILE_TOOLS:
        key, access = known.FILE_TOOLS[tool]
        state.access(access, _field(tool_input, key))
        if access == "write":
            for field, text in _texts(tool_input):
                if field != "old_string":
                    inline_code.judge_content(state, tool_input[key], text + "\n")
    elif tool in ("Glob", "Grep"):
        _judge_search(state, tool, tool_input)
    elif listed(tool, known.OWN_TOOLS) and not any(
        tool_input.get(key) == text for key, text in known.WIDENING
    ):
        state.note(ALLOW, "tool.bookkeeping", "The tool touches nothing outside the agent", tool)
    elif listed(tool, known.DIALOG_TOOLS):
        state.note(OPEN, "tool.dialog", "The agent puts this to the user itself", tool)
    elif tool in ("WebFetch", "WebSearch") or tool.startswith("mcp__"):
        _judge_service(state, tool, tool_input)
    else:
        state.note(OPEN, "tool.unknown", "No rule covers this tool", tool)


def _judge_service(state: ShellState, tool: str, tool_input: Mapping[str, Any]) -> None:
    from llmtui.hook.judges.services import judge_field, judge_mcp

    if tool == "WebFetch":
        judge_field(state, "url", _field(tool_input, "url"), "read")
    elif tool == "WebSearch":
        state.note(ALLOW, "tool.search", "Searches the web")
        judge_field(state, "text", _field(tool_input, "query"), "read")
    else:
        judge_mcp(state, tool, list(_texts(tool_input)))


def _judge_search(state: ShellState, tool: str, tool_input: Mapping[str, Any]) -> None:
    from llmtui.hook.bash.expansion import expand_braces
    from llmtui.hook.judges.searches import (
        Search,
        filters_of,
        judge_filters,
        judge_search,
        judge_search_terms,
    )

    folder, pattern = _field(tool_input, "path", ""), _field(tool_input, "pattern", "")
    if tool == "Glob":
        for names in expand_braces(pattern):
            # Only the fixed start of a pattern says where it looks.
            start = os.path.join(folder, re.split(r"[*?\[{]", names)[0]) or "."
            state.access("search", start)
            judge_search_terms(state, start, [names])
            if ".." in names.split("/"):
                state.note(OPEN, "search.outside", "The pattern may leave the project", names)
        return
    # Claude Code splits the globs at blanks and, outside braces, at commas.
    words = _field(tool_input, "glob", "").split()
    globs = [glob for word in words for glob in ([word] if "{" in word else word.split(",")) if glob]
    filters = [each for glob in globs for each in filters_of("glob", glob)]
    shows_lines = tool_input.get("output_mode", "count") not in ("files_with_matches", "count")
    if not shows_lines and state.places(folder or ".") & {"env", "credentials"}:
        state.access("scan", folder)
    search = Search(
        [pattern],
        any_case=bool(tool_input.get("-i")) or pattern.islower(),
        shows_lines=shows_lines,
        sees_ignored=False,
        filters=filters,
        types=_field(tool_input, "type", "").split(),
    )
    judge_filters(state, folder, search)
    judge_search(state, folder or ".", search)


def _texts(tool_input: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yields the key and the text of each string in the input, at any depth."""
    pending = list(tool_input.items())
    while pending:
        key, value = pending.pop()
        if isinstance(value, str):
            yield key.lower(), value
        elif isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, item) for item in value]
