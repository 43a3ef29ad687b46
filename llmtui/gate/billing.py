"""What is logged of a call so that it can be priced later. Nothing here knows a price."""

from collections.abc import Mapping
from typing import Any

from llmtui.gate import reasons

# The values of an execution's `billing`. An event of llmtui 0.1 has none.
STATED = "stated"  # the reply stated all the tokens
UNSTATED = "unstated"  # the call may have been billed, and its tokens are not all known
MIXED = "mixed"  # some of its tokens have another price: audio, images or a second model's
FREE = "free"  # no model worked on it

# The cache's counts are parts of the input, the hour's writes of all writes, and reasoning of the output.
COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "cache_write_1h_tokens",
    "reasoning_tokens",
    "web_searches",
)
# What else a price depends on.
TERMS = ("billing", "reply_model", "server", "self_hosted", "service_tier")
MAX_NAME = 200
# A proxy answers with these when it loses a provider that may have gone on working.
_LOST_ON_THE_WAY = (502, 504, 524)


def as_name(value: object) -> str | None:
    """Returns `value` as a name that the store can hold, or None if it is none."""
    return value[:MAX_NAME].encode(errors="replace").decode() or None if isinstance(value, str) else None


def server_of(address: str) -> str | None:
    """Returns the host and port in a provider's address, or None if that is no URL."""
    return as_name(address.partition("://")[2].partition("/")[0].partition("?")[0].rpartition("@")[2])


def billing_of(ending: Mapping[str, Any]) -> str:
    """Judges an attempt by its reason, its status and the tokens that its reply stated."""
    if ending.get("input_tokens") is not None:
        return UNSTATED if ending.get("output_tokens") is None else STATED
    status = ending.get("status") or 0
    was_rejected = status >= 300 and status not in _LOST_ON_THE_WAY
    return FREE if was_rejected and ending.get("reason") not in reasons.SWITCHED_OFF else UNSTATED
