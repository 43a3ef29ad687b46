"""The wire formats: which one a path speaks, and how each spells an error or an answer."""

import json
import re
from typing import Any, NamedTuple

SSE = "text/event-stream"
NDJSON = "application/x-ndjson"
JSON = "application/json"

# A call's port name comes from this table and never from the path itself, which can hold a secret.
_KINDS = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "messages",
    "/api/chat": "chat",
    "/api/generate": "generate",
    "/embeddings": "embeddings",
    "/api/embed": "embeddings",
    "/models": "models",
    "/api/tags": "models",
    "/api/show": "models",
}
# The reply to such a POST states tokens that it did not spend: a count, or those of an earlier call.
_FREE = re.compile(r"/(count_tokens|input_tokens|tokenize|cancel|archive|(completions|sessions|runs)/[^/]+)$")
# The ports of calls that only check whether a server or a model is there.
PROBE_PORTS = ("gateway/models", "gateway/probe")
_ERROR_TYPES = {
    403: "permission_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
}


class WireFormat(NamedTuple):
    dialect: str  # openai, anthropic or ollama
    kind: str
    consumes: bool = True  # whether the tokens that the reply states are spent by this request

    @classmethod
    def of(cls, provider: str, method: str, path: str) -> "WireFormat":
        """Returns a request's format. The path decides, since one server can speak all three dialects."""
        unlisted = "probe" if method in ("GET", "HEAD") else "other"
        path = path.rstrip("/")
        consumes = method == "POST" and not _FREE.search(path)
        kind = next((kind for end, kind in _KINDS.items() if path.endswith(end)), unlisted)
        if path.startswith("/api/"):
            return cls("ollama", kind, consumes)
        if kind == "messages":
            return cls("anthropic", kind, consumes)
        speaks_openai = kind in ("chat", "responses") or (provider == "ollama" and path.startswith("/v1/"))
        return cls("openai" if speaks_openai else provider, kind, consumes)

    @property
    def port(self) -> str:
        return f"gateway/{self.kind}"

    @property
    def generates(self) -> bool:
        return self.kind in ("chat", "responses", "messages", "generate")

    @property
    def stream_type(self) -> str:
        return NDJSON if self.dialect == "ollama" else SSE

    def error(self, status: int, code: str, message: str) -> dict[str, Any]:
        kind = _ERROR_TYPES.get(status, "api_error")
        if self.dialect == "ollama":
            return {"error": message}
        if self.dialect == "anthropic":
            return {"type": "error", "error": {"type": kind, "message": message}, "request_id": None}
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def frame(self, event: dict[str, Any]) -> bytes:
        """Returns the bytes of one event in a stream."""
        if self.dialect == "ollama":
            return f"{json.dumps(event)}\n".encode()
        name = "" if self.kind == "chat" else f"event: {event.get('type', 'error')}\n"
        return f"{name}data: {json.dumps(event)}\n\n".encode()
