"""Copilot CLI's events, its subagents' among them."""

from pathlib import Path

from llmtui.cases.importing.formats.records import (
    BROKEN_CALL,
    Findings,
    LogFormat,
    Record,
    RecordedCall,
    Refusal,
    Unusable,
    table,
    tables,
    text,
)
from llmtui.cases.importing.formats.vocabulary import translated


class CopilotLog(LogFormat):
    agent = "Copilot CLI"
    signature = b'"data"'
    signs = (b'"tool.execution_start"', b'"session.', b'"permission.completed"', b'"abort"', b"user rejected")

    def __init__(self, path: Path, starts: dict[str, str]) -> None:
        super().__init__(path, starts)
        self._cancelled, self._is_aborted = "", False

    @staticmethod
    def owns(record: Record) -> bool:
        return (isinstance(record.get("data"), dict) and "type" in record) or "timeline" in record

    def read(self, record: Record) -> Findings:
        # The first versions wrote one document, which names no folder.
        for event in tables(record.get("timeline")):
            if event.get("type") in ("tool_call_requested", "tool_call_completed"):
                yield self._call(text(event.get("name")), event, text(event.get("callId")), event)
        data = table(record.get("data"))
        call_id = text(data.get("toolCallId"))
        match record.get("type"):
            case "tool.execution_start":
                yield self._call(text(data.get("toolName")), data, call_id, record)
                self._cancelled, self._is_aborted = "", False
            case "session.start" | "session.resume" | "session.context_changed":
                self.start = self.cwd = text((table(data.get("context")) or data).get("cwd")) or self.cwd
            case "permission.completed":
                answer = table(data.get("result")).get("kind")
                if answer == "denied-interactively-by-user" and "hook" not in text(
                    data.get("decisionSource")
                ):
                    yield Refusal(call_id)
                self._cancelled = call_id if answer == "cancelled" else ""
            case "abort":
                self._is_aborted = "user" in text(data.get("reason"))
            case "tool.execution_complete":
                if text(table(data.get("error")).get("message")).startswith(
                    "The user rejected this tool call"
                ):
                    yield Refusal(call_id)
        # Escape at a prompt cancels it and ends the turn, which are logged in either order.
        if self._cancelled and self._is_aborted:
            yield Refusal(self._cancelled)

    def _call(self, name: str, data: Record, call_id: str, event: Record) -> RecordedCall | Unusable:
        if server := text(data.get("mcpServerName")):
            name = f"mcp__{server}__{text(data.get('mcpToolName')) or name.removeprefix(f'{server}-')}"
        if not (name.strip() and isinstance(given := data.get("arguments", {}), dict | str)):
            return Unusable(BROKEN_CALL)
        calls = translated(name.strip(), given)
        return RecordedCall(calls, call_id, text(event.get("timestamp")), self.start, self.cwd)
