"""Codex's rollouts: each item of the conversation as a `payload`, or bare in the first versions."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from llmtui.cases.cells import STRICT_JSON
from llmtui.cases.importing.formats.records import (
    BROKEN_CALL,
    Findings,
    LogFormat,
    Record,
    RecordedCall,
    Refusal,
    Unusable,
    result_text,
    table,
    text,
)
from llmtui.cases.importing.formats.vocabulary import folder_of, translated

COMPUTED_CALL = "a call whose input a Codex script computes"

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
# The output of a command that ran starts otherwise, so it cannot pass for a refusal.
_REFUSED = re.compile(
    r"(exec command|patch) rejected by user$"
    r"|\w+ failed\b.*Rejected\(\\*\"(exec command |patch )?rejected by user\\*\"\)\W*$"
    r"|(Wall time: .*\nOutput:\s*)?(\[\{\"type\":\"text\",\"text\":\")?user rejected MCP tool call",
)


class CodexLog(LogFormat):
    agent = "Codex"
    signature = b'"payload"'
    signs = (
        b'_call"',
        b'"session_meta"',
        b'"turn_context"',
        b'"declined"',
        b" by user",
        b"user rejected MCP",
    )

    def __init__(self, path: Path, starts: dict[str, str]) -> None:
        super().__init__(path, starts)
        self._declined = self._aborted = ""

    @staticmethod
    def owns(record: Record) -> bool:
        return isinstance(record.get("payload"), dict) or record.get("type") in (*_CALLS, *_RESULTS)

    def read(self, record: Record) -> Findings:
        item = table(record.get("payload")) or record
        kind, call_id = item.get("type"), text(item.get("call_id"))
        if kind in _CALLS:
            yield from self._calls(item, call_id, text(record.get("timestamp")))
        elif kind in _RESULTS:
            told = result_text(item.get("output"))
            self._aborted = call_id if "aborted by user" in told[:100] else self._aborted
            if _REFUSED.match(told):
                yield Refusal(call_id)
        elif (ended := table(item.get("item")) or item).get("status") == "declined":
            self._declined = text(ended.get("id")) or call_id
        elif record.get("type") in ("session_meta", "turn_context") and (cwd := text(item.get("cwd"))):
            self.start = self.cwd = cwd
        # Escape aborts a call as it waits or runs. Only at a prompt is it declined too, in either order.
        if self._declined and self._declined == self._aborted:
            yield Refusal(self._declined)
            self._declined = self._aborted = ""

    def _calls(self, item: Record, call_id: str, time: str) -> Findings:
        name, given = text(item.get("name")), item.get("input", item.get("arguments"))
        if item["type"] == "local_shell_call":
            name, given = "shell", item.get("action")
        elif item["type"] == "function_call" and isinstance(given, str):
            try:
                given = STRICT_JSON.decode(given or "{}")
            except (ValueError, RecursionError):
                given = None
        if (namespace := text(item.get("namespace"))).startswith("mcp__"):
            name = f"{namespace.removesuffix('__')}__{name.lstrip('_')}"
        if not (name.strip() and isinstance(given, dict | str)):
            yield Unusable(BROKEN_CALL)
        elif name == "exec" and isinstance(given, str):
            from llmtui.cases.importing.formats.codex_scripts import calls_in_script

            yield from self._scripted(calls_in_script(given), call_id, time)
        else:
            yield self._call(name, given, call_id, time)

    def _scripted(
        self, calls: Iterable[tuple[str, Record | str | None]], call_id: str, time: str
    ) -> Findings:
        for number, (name, given) in enumerate(calls):
            its_id = call_id and f"{call_id}/{number}"
            yield Unusable(COMPUTED_CALL) if given is None else self._call(name, given, its_id, time)

    def _call(self, name: str, given: Record | str, call_id: str, time: str) -> RecordedCall:
        cwd = posixpath.join(self.cwd, folder) if (folder := folder_of(name, given)) else self.cwd
        return RecordedCall(translated(name, given), call_id, time, self.start, cwd)
