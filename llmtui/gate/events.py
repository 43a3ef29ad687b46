"""The log of LLM events, from which every counter and the enforcement verdict are derived."""

import json
from collections.abc import Mapping
from typing import Any

from llmtui.core.clock import duration
from llmtui.core.text import one_line
from llmtui.store import Store, Stream, Table

PROVIDER_ATTEMPT = "provider_attempt"  # written before anything is sent
EXECUTION = "execution"  # how that attempt ended
SUPPRESSED = "suppressed"
FALLBACK_ONLY = "fallback_only"  # a port's fallback answered, and nothing had been sent
SWITCH = "switch"
RESET = "reset"
CONNECTION_REFUSED = "connection_refused"  # by a seal
PROGRAM = "program"  # a sealed `exec` or `run` has ended, or an `exec` that is not sealed has begun

# How much of a program's traffic was seen.
ALL_CONNECTIONS = "all_connections"
GATE_ONLY = "gate_only"
COVERAGE_MEANS = {
    ALL_CONNECTIONS: "Each program that was counted was sealed.",
    GATE_ONLY: "A program that is not sealed can call a model unseen.",
}

LLM_EVENTS = Table(
    "llm_events",
    {
        "time": "time",
        "event": "word",
        "call": "word",  # shared by the events of one attempt or refusal
        "door": "word",  # library or gateway
        "port": "text",
        "provider": "text",
        "model": "text",
        "reason": "word",
        "outcome": "word",  # ok, error, timeout, cut (by the switch), abandoned, fault or replayed
        "status": "int",
        "input_tokens": "int",
        "output_tokens": "int",
        # `billing.py` explains what follows, down to the tier.
        "cache_read_tokens": "int",
        "cache_write_tokens": "int",
        "cache_write_1h_tokens": "int",
        "reasoning_tokens": "int",
        "web_searches": "int",
        "billing": "word",
        "reply_model": "text",
        "server": "text",  # the host and port that answered
        "self_hosted": "bool",
        "service_tier": "text",
        "duration_ms": "float",
        "input_hash": "word",  # keyed, so a guessed prompt cannot be confirmed from the log alone
        "run": "text",
        "scope": "text",  # the switched-off process tree that the event is in, if any
        "process": "word",  # the caller's ancestors, as `ancestry.Ancestry.lineage` gives them
        "change": "word",  # on, off, kill or revive
        "position": "word",  # the shared switch after a change or a reset: on, off or killed
        "host": "text",  # of a refused connection, with its port if that is known
        "coverage": "word",  # all_connections if the event is of a program under the filter
        "verdict": "word",  # of --expect-no-calls: passed or not_passed
        "evidence": "json",  # the JSON of `exec --report`
    },
)


def event_stream(store: Store, *, drill: bool = False) -> Stream:
    return store.stream(LLM_EVENTS, under="drills" if drill else "", is_log=not drill)


def account_of(event: Mapping[str, Any]) -> str:
    """Returns an event's details, without its time and kind, on one printable line."""
    facts = (
        event["port"],
        "/".join(filter(None, (event["provider"], event["model"]))),
        *(event[key] for key in ("change", "outcome", "reason", "status", "host", "verdict")),
        event["event"] == PROGRAM and event["coverage"],
        event["evidence"] and " ".join(json.loads(event["evidence"])["command"]),
        event["duration_ms"] is not None and duration(event["duration_ms"]),
        event["scope"] and f"(process tree {event['scope']})",
    )
    return "  ".join(one_line(str(fact)) for fact in facts if fact)
