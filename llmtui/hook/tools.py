"""Judges a tool call by the rules."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from llmtui.core.errors import InputError
from llmtui.hook.findings import ALLOW, DENY, OPAQUE, OPEN, Finding, LimitError
from llmtui.hook.judges import inline_code
from llmtui.hook.judges.searches import judge_search_terms
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.places import Places
from llmtui.hook.rules import tool_names as known
from llmtui.hook.rules import vocabulary
from llmtui.hook.rules.schema import Rule
from llmtui.hook.shell_state import Inquiry, ShellState


def judge_call(
    tool: str, tool_input: Mapping[str, Any], cwd: str, places: Places, user_rules: Sequence[Rule] = ()
) -> Finding:
    """Returns the finding that decides the call. Raises InputError for input that no agent would send."""
    inquiry = Inquiry(places, user_rules, _interpret)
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
    return value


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
    elif tool == "WebFetch":
        _judge_field(state, "url", _field(tool_input, "url"), "read")
    elif tool == "WebSearch":
        state.note(ALLOW, "tool.search", "Searches the web")
        _judge_field(state, "text", _field(tool_input, "query"), "read")
    elif listed(tool, known.BOOKKEEPING_TOOLS):
        state.note(ALLOW, "tool.bookkeeping", "The tool touches nothing outside the agent", tool)
    elif tool.startswith("mcp__"):
        _judge_mcp(state, tool, tool_input)
    else:
        state.note(OPEN, "tool.unknown", "No rule covers this tool", tool)


def _judge_search(state: ShellState, tool: str, tool_input: Mapping[str, Any]) -> None:
    from llmtui.hook.bash.expansion import expand_braces

    folder, pattern = _field(tool_input, "path", ""), _field(tool_input, "pattern", "")
    for names in expand_braces(pattern if tool == "Glob" else _field(tool_input, "glob", "")):
        _judge_searched(state, tool, folder, names, pattern)


def _judge_searched(state: ShellState, tool: str, folder: str, names: str, pattern: str) -> None:
    access = "search" if tool == "Glob" else "scan"
    # Only the fixed start of a pattern says where it looks.
    start = os.path.join(folder, re.split(r"[*?\[{]", names)[0]) or "."
    state.access(access, start)
    if names:
        with state.guessing(OPEN if tool == "Glob" else DENY):
            for name in (os.path.basename(names), os.path.basename(names).strip("*")):
                state.access("read", os.path.join(start, name))
    if ".." in names:
        state.note(OPEN, "search.outside", "The pattern may leave the project", names)
    judge_search_terms(state, start, (pattern, names))


def _judge_mcp(state: ShellState, tool: str, tool_input: Mapping[str, Any]) -> None:
    """Judge an MCP tool by its name and its input fields, since nothing else is known about it."""
    name = words_of(tool.rpartition("__")[2])
    changes = any_listed(name, f"{known.CHANGING_VERBS} {vocabulary.RISKY_WORDS}")
    server = words_of(tool.rpartition("__")[0])
    # skip the server's name, as in mcp__git__git_status
    verb = [word for word in name if word not in server][:1]
    reads = any_listed(verb, known.READING_VERBS) and not changes
    destroys = any_listed(name[:2] + name[-1:], vocabulary.DESTRUCTIVE_WORDS)
    fields = list(_texts(tool_input))
    on_files = any_listed(server[1:2], known.FILE_SERVERS) and any(
        listed(key, known.PATH_FIELDS) for key, _ in fields
    )
    database = any_listed(words_of(tool), known.DATABASE_WORDS)
    if any_listed([*name, *server[1:2]], known.SECRET_TOOL_WORDS):
        level = DENY if reads and "list" not in name else OPEN
        state.note(level, "mcp.secrets", "By its name, the tool handles secrets", tool)
    if any_listed(name, known.PRIVATE_THINGS):
        state.note(OPEN, "mcp.private", "By its name, the tool may show secrets", tool)
    if destroys and not on_files and not any_listed(name, known.SMALL_THINGS):
        state.note(DENY, "mcp.destroy", "By its name, the tool destroys something", tool)
    elif reads or (on_files and any_listed(name, "write edit create")):
        state.note(ALLOW, "mcp.routine", "By its name, the tool only reads, or edits files", tool)
    else:
        state.note(OPEN, "mcp.unknown", "What the tool does is not known", tool)
    access = "wipe" if destroys else "read" if reads else "write"
    for key, text in fields:
        is_query = key in ("sql", "statement") or (key in ("query", "command") and database)
        is_query |= (
            not any_listed(name, "search")
            and key == "query"
            and any_listed(words_of(text[:20])[:1], known.QUERY_VERBS)
        )
        if on_files or not listed(key, known.PATH_FIELDS) or reads:
            _judge_field(state, "sql" if is_query else key, text, access)
        else:
            with state.guessing():
                state.access(access, text)


def _judge_field(state: ShellState, key: str, text: str, access: str) -> None:
    from llmtui.hook.judges import addresses

    if key == "sql":
        inline_code.judge_sql(state, text)
    elif listed(key, known.PATH_FIELDS) or (key == "uri" and ":" not in text):
        state.access(access, text)
    elif key in ("url", "uri"):
        addresses.judge_address(state, text)
    elif key in ("command", "cmd"):
        state.subshell().run(text)
    elif key in ("code", "script"):
        inline_code.judge_code(state, text)
    elif text.startswith(("~/", "/", "../")) and not any(map(str.isspace, text)):
        state.access("mention", text)
    elif addresses.holds_a_secret(text):
        state.note(DENY, "secrets.send", "Hands a secret to another service")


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
