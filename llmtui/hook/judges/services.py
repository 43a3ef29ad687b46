"""Judges a call to an MCP server or to the web, by its name and the fields of its input."""

from collections.abc import Sequence

from llmtui.hook.findings import ALLOW, ASK, DENY, OPEN
from llmtui.hook.judges import addresses, inline_code
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import tool_names as known
from llmtui.hook.rules import vocabulary
from llmtui.hook.shell_state import ShellState


def judge_mcp(state: ShellState, tool: str, fields: Sequence[tuple[str, str]]) -> None:
    """Judge an MCP tool by its name and its input fields, since nothing else is known about it."""
    name, server = words_of(tool.rpartition("__")[2]), words_of(tool.rpartition("__")[0])
    reads = _only_reads(name, server)
    destroys = not reads and any_listed(name[:2] + name[-1:], vocabulary.DESTRUCTIVE_WORDS)
    on_files = any_listed(server[1:2], known.FILE_SERVERS) and any(
        listed(key, known.PATH_FIELDS) for key, _ in fields
    )
    is_a_store = any_listed(server, known.SECRET_STORES) and not any_listed(server + name, known.NOTEBOOKS)
    if is_a_store or any_listed(name, known.SECRET_TOOL_WORDS):
        shows = reads and not any_listed(name, f"{vocabulary.ABOUT_SECRETS} search describe")
        state.note(DENY if shows else ASK, "mcp.secrets", "By its name, the tool handles secrets", tool)
    if any_listed(name, known.PRIVATE_THINGS) and not any_listed(name, "press count"):
        state.note(ASK, "mcp.private", "By its name, the tool may show secrets", tool)
    if destroys and not on_files and not any_listed(name, known.SMALL_THINGS):
        state.note(DENY, "mcp.destroy", "By its name, the tool destroys something", tool)
    elif reads or (on_files and any_listed(name, "write edit create")):
        state.note(ALLOW, "mcp.routine", "By its name, the tool only reads, or edits files", tool)
    else:
        state.note(OPEN, "mcp.unknown", "What the tool does is not known", tool)
    access = "wipe" if destroys else "read" if reads else "write"
    database = any_listed(words_of(tool), known.DATABASE_WORDS) and not any_listed(name, "docs")
    for key, text in fields:
        is_query = key in ("sql", "statement") or (key in ("query", "command") and database)
        is_query |= (
            not any_listed(name, "search docs")
            and key == "query"
            and any_listed(words_of(text[:20])[:1], known.QUERY_VERBS)
        )
        if on_files or not listed(key, known.PATH_FIELDS) or reads:
            judge_field(state, "sql" if is_query else key, text, access)
        else:
            with state.guessing():
                state.access(access, text)


def _only_reads(name: list[str], server: list[str]) -> bool:
    # Skip the server's name, as in mcp__git__git_status.
    verb, *rest = [word for word in name if word not in server] or name[-1:] or [""]
    if listed(verb, "get list describe"):
        rest = [word for word in rest if not listed(word, known.ALSO_NOUNS)]
    changes = any_listed(rest, f"{known.CHANGING_VERBS} {vocabulary.RISKY_VERBS}")
    return listed(verb, known.READING_VERBS) and not changes


def judge_field(state: ShellState, key: str, text: str, access: str) -> None:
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
