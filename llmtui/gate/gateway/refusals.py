"""The error replies that the gateway itself gives when it refuses or ends a call."""

from math import ceil

from aiohttp import web

from llmtui.gate import reasons
from llmtui.gate.gateway.wire_format import WireFormat
from llmtui.gate.vendors import REASON_HEADER

# 403 is never retried, even by a client that ignores `x-should-retry`.
STATUSES = {
    reasons.KILL_SWITCH_ACTIVE: 403,
    reasons.LLM_DISABLED: 403,
    reasons.NO_PROVIDER_AVAILABLE: 403,
    reasons.NOT_RECORDED: 403,
    reasons.BREAKER_OPEN: 503,
    reasons.RATE_LIMITED: 429,
    reasons.STORE_UNAVAILABLE: 503,
    reasons.REQUEST_TOO_LARGE: 413,
    reasons.TIMEOUT: 504,
    reasons.PROVIDER_UNREACHABLE: 502,
    reasons.CLIENT_LEFT: 400,
}


def error_body(wire: WireFormat, reason: str, detail: str = "") -> dict[str, object]:
    message = f"llmtui: {reasons.EXPLANATIONS[reason]} ({reason})" + (f": {detail}" if detail else "")
    return wire.error(STATUSES[reason], reason, message)


def refusal(
    wire: WireFormat, reason: str, detail: str = "", retry_after: float | None = None
) -> web.Response:
    # Only a failed connection may be retried, since an SDK would retry that without the gateway too.
    retry = {} if reason == reasons.PROVIDER_UNREACHABLE else {"x-should-retry": "false"}
    headers = {REASON_HEADER: reason, **retry}
    if retry_after is not None:  # for clients that retry anyway, as Vercel's does
        headers |= {"Retry-After": str(ceil(retry_after)), "retry-after-ms": str(ceil(retry_after * 1000))}
    return web.json_response(error_body(wire, reason, detail), status=STATUSES[reason], headers=headers)
