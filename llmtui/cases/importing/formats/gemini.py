"""Gemini CLI's chats: a line for each change of a message, or in older versions one JSON document."""

import json
import posixpath
import re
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
from llmtui.cases.importing.formats.vocabulary import folder_of, translated
from llmtui.cases.importing.log_files import gemini_folder, gemini_hash

# Other reasons stand for calls that were only waiting in line, or that the user stopped as they ran.
_REFUSED = r"\[Operation Cancelled\] Reason: User (denied execution|did not allow tool call)"


class GeminiLog(LogFormat):
    agent = "Gemini CLI"
    signature = b'"timestamp"'
    signs = (b'"toolCalls"', b'"sessionId"', b'"cwd"', b'"tool_name"')

    def __init__(self, path: Path, starts: dict[str, str]) -> None:
        super().__init__(path, starts)
        self._hash = ""
        self._read: set[tuple[str, str]] = set()

    @staticmethod
    def owns(record: Record) -> bool:
        return "toolCalls" in record or "projectHash" in record or "$set" in record

    def read(self, record: Record) -> Findings:
        if "projectHash" in record:
            self._hash, self.start = text(record["projectHash"]), gemini_folder(self.path)
            self._find_start([str(Path.cwd())])
        for message in [record, *tables((table(record.get("$set")) or record).get("messages"))]:
            for call in tables(message.get("toolCalls")):
                yield from self._call(call, text(message.get("id") or message.get("timestamp")))

    def _call(self, call: Record, message_id: str) -> Findings:
        name, given, call_id = text(call.get("name")).strip(), call.get("args"), text(call.get("id"))
        if not (name and isinstance(given, dict)):
            yield Unusable(BROKEN_CALL)
            return
        if (message_id, call_id or json.dumps(given)) not in self._read:
            self._read.add((message_id, call_id or json.dumps(given)))
            if not self.start:
                self._find_start(
                    re.findall(r"(?<![\w.])/[^\s\"'\\;]+", json.dumps(given, ensure_ascii=False))
                )
            cwd = posixpath.join(self.start, folder) if (folder := folder_of(name, given)) else self.start
            mcp = re.fullmatch(r"(.+) \((.+) MCP Server\)", text(call.get("displayName")))
            calls = [(f"mcp__{mcp[2]}__{mcp[1]}", given)] if mcp else translated(name, given)
            yield RecordedCall(calls, call_id, message_id, self.start, cwd)
        for part in tables(call.get("result")) if call.get("status") == "cancelled" else ():
            if re.match(
                _REFUSED, text(table(table(part.get("functionResponse")).get("response")).get("error"))
            ):
                yield Refusal(call_id)

    def _find_start(self, paths: list[str]) -> None:
        """A log names its project only by a hash, which a folder above one of its paths may have."""
        folders = (str(folder) for path in paths[:20] for folder in (Path(path), *Path(path[:500]).parents))
        self.start = self.start or next((up for up in folders if gemini_hash(up) == self._hash), "")
