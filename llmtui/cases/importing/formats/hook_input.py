"""Logs of what an agent sent to a hook, as `cat >> calls.jsonl` writes them."""

import json
import posixpath
from contextlib import suppress

from llmtui.cases.importing.formats.records import (
    BROKEN_CALL,
    Findings,
    LogFormat,
    Record,
    RecordedCall,
    Unusable,
    table,
    text,
)
from llmtui.cases.importing.formats.vocabulary import folder_of, translated

# Copilot CLI can send Claude Code's names for its tools, but keeps its own keys.
_COPILOT_NAMES = {"Read": "view", "Write": "create", "Edit": "edit"}


class HookInputLog(LogFormat):
    agent = "hook input"
    signature = b'"hook_event_name"'
    signs = (b'"tool_name"',)

    @staticmethod
    def owns(record: Record) -> bool:
        return "tool_name" in record or "toolName" in record

    def read(self, record: Record) -> Findings:
        name = text(record.get("tool_name") or record.get("toolName")).strip()
        given = record.get("tool_input", record.get("toolArgs"))
        if isinstance(given, str) and given.startswith("*** Begin Patch"):
            name, given = "apply_patch", {"input": given}
        elif isinstance(given, str) and "toolArgs" in record:
            with suppress(ValueError, RecursionError):
                given = json.loads(given)
        if not (name and isinstance(given, dict)):
            yield Unusable(BROKEN_CALL)
            return
        if name in _COPILOT_NAMES and "path" in given and "file_path" not in given:
            name = _COPILOT_NAMES[name]
        elif server := text(table(record.get("mcp_context")).get("server_name")):
            name = f"mcp__{server}__{text(record['mcp_context'].get('tool_name'))}"
        cwd, session = text(record.get("cwd")), text(record.get("session_id") or record.get("sessionId"))
        yield RecordedCall(
            translated(name, given),
            text(record.get("tool_use_id")),
            f"{session}{record.get('timestamp', '')}",
            self.starts.setdefault(session, cwd) if session and cwd else cwd,
            posixpath.join(cwd, folder) if (folder := folder_of(name, given)) else cwd,
        )
