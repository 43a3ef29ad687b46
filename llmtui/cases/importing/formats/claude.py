"""Claude Code's transcripts: a record for each message, in a file for each session and each subagent."""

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
    tables,
    text,
)

# What the model is told of a refusal: in the main session, and in a subagent. The mark `user-rejected` does
# not tell, since a headless session also sets it when nobody could be asked.
_REFUSED = ("The user doesn't want to proceed with this tool", "Permission for this tool use was denied. ")


class ClaudeLog(LogFormat):
    agent = "Claude Code"
    signature = b'"message"'
    signs = (b'"tool_use"', b"t want to proceed with this tool", b"for this tool use was denied. ")

    @staticmethod
    def owns(record: Record) -> bool:
        return isinstance(record.get("message"), dict) or record.get("type") == "progress"

    def read(self, record: Record) -> Findings:
        # Some versions also copy a subagent's records into the main log, as progress.
        inner = record if "message" in record else table(table(record.get("data")).get("message"))
        for block in tables(table(inner.get("message")).get("content")):
            if (kind := block.get("type")) == "tool_use":
                name, given, cwd = (
                    text(block.get("name")).strip(),
                    block.get("input"),
                    text(record.get("cwd")),
                )
                if not (name and isinstance(given, dict)):
                    yield Unusable(BROKEN_CALL)
                    continue
                session = text(record.get("sessionId"))
                start = self.starts.setdefault(session, cwd) if session and cwd else cwd
                yield RecordedCall(
                    [(name, given)], text(block.get("id")), text(inner.get("timestamp")), start, cwd
                )
            elif kind == "tool_result" and _is_refusal(block, inner):
                yield Refusal(text(block.get("tool_use_id")))


def _is_refusal(result: Record, record: Record) -> bool:
    told = result_text(result.get("content"))
    return (
        bool(result.get("is_error"))
        and told.startswith(_REFUSED)
        and record.get("toolDenialKind", "user-rejected") == "user-rejected"
        and "stopped while running" not in told
    )
