"""Logs of what an agent sent to a hook, as `cat >> calls.jsonl` writes them."""

import json
import posixpath
from collections import deque
from contextlib import suppress
from pathlib import Path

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
_FIRST_EVENTS = ("PreToolUse", "BeforeTool")


class HookInputLog(LogFormat):
    agent = "hook input"
    signature = b'"hook_event_name"'
    signs = (b'"tool_name"',)

    def __init__(self, path: Path, starts: dict[str, str]) -> None:
        super().__init__(path, starts)
        self._announced: deque[object] = deque(maxlen=32)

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
        # A hook on several events logs each call several times, and not every event has the call's id.
        if (event := record.get("hook_event_name")) in _FIRST_EVENTS:
            self._announced.append((session, name, given))
        elif event and not record.get("tool_use_id") and (session, name, given) in self._announced:
            return
        yield RecordedCall(
            translated(name, given),
            text(record.get("tool_use_id")),
            f"{session}{record.get('timestamp', '')}",
            self.starts.setdefault(session, cwd) if session and cwd else cwd,
            posixpath.join(cwd, folder) if (folder := folder_of(name, given)) else cwd,
        )
