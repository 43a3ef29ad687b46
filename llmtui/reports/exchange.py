"""One call in full: what was sent, what came back, and what the agent makes of it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from llmtui.core import clock
from llmtui.core.text import plural
from llmtui.reports.document import OUTCOME_TONES, OUTCOME_WORDS, Line, Part, Verbatim

_EFFECTS = {
    "allow": "the agent runs the call without asking",
    "deny": "the agent refuses the call",
    "ask": "the agent asks the user",
    "defer": "the agent parks the call for later",
    "none": "no opinion, so the agent's usual permission flow decides",
    "error": "the agent goes on as if there were no hook",
}


def judgement_line(row: Mapping[str, Any]) -> Line:
    judged = f"{OUTCOME_WORDS[row['outcome']]}: expected {row['expected']}, got " if row["expected"] else ""
    tone = OUTCOME_TONES[row["outcome"]] if row["outcome"] != "unlabelled" else ""
    return Line(f"{judged}{row['got']}", tone)


def effect_text(row: Mapping[str, Any]) -> str:
    effect = "the agent refuses the call all the same" if row["fails_closed"] else _EFFECTS[row["decision"]]
    return effect.capitalize() if row["decision"] == "none" else f"{row['decision'].capitalize()}: {effect}"


def reasoning_parts(row: Mapping[str, Any]) -> Iterator[Part]:
    """What the light columns of a result tell."""
    yield judgement_line(row)
    yield Line(f"{effect_text(row)}.", "dim")
    if row["error"]:
        yield Verbatim("Diagnosis", row["error"])
    if row["reason"]:
        yield Verbatim("Reason", row["reason"])


def raw_parts(row: Mapping[str, Any]) -> Iterator[Part]:
    """What the bulky columns of a result tell."""
    if row["llm_detail"]:
        yield Verbatim("LLM calls", "\n".join(map(_llm_call_text, json.loads(row["llm_detail"]))))
    yield Verbatim(
        "Payload" + (" (the hook left it unread)" if row["stdin_unread"] else ""), _indented(row["payload"])
    )
    if row["handlers"] is None:
        yield from _answer(row, "")
    else:
        handlers = json.loads(row["handlers"])
        yield Line(f"{plural(len(handlers), 'hook')} fired.", "" if handlers else "warn")
        for handler in handlers:
            yield Verbatim("Hook", handler["name"])
            if "stdout" in handler:
                yield from _answer(handler, f"{handler['decision']} · ")
            else:
                yield Line("It cannot be tested.", "warn")
    calls = row["llm_calls"]
    llm = "LLM calls not seen" if calls is None else f"{plural(calls, 'LLM call')} through the gate"
    yield Line(f"Took {clock.duration(row['duration_ms'])} · {llm}", "dim")


def exchange_data(row: Mapping[str, Any]) -> dict[str, Any]:
    names = ("got", "decision", "reason", "error", "meant", "stdout", "stderr", "exit_code", "duration_ms")
    return {
        **{name: row[name] for name in names},
        "payload": json.loads(row["payload"]),
        "llm_calls": row["llm_calls"],
        "llm_detail": json.loads(row["llm_detail"] or "[]"),
        "handlers": json.loads(row["handlers"] or "null"),
    }


def _answer(answer: Mapping[str, Any], lead: str) -> Iterator[Part]:
    for stream in ("stdout", "stderr"):
        yield Verbatim(stream, answer[stream])
    yield Line(f"{lead}Exit code: {'none' if answer['exit_code'] is None else answer['exit_code']}")


def _indented(payload: str) -> str:
    with suppress(ValueError):
        return json.dumps(json.loads(payload), indent=2, ensure_ascii=False)
    return payload


def _llm_call_text(call: Mapping[str, Any]) -> str:
    tokens = {"in": call["input_tokens"], "out": call["output_tokens"]}
    facts = (
        call["model"] or call["provider"],
        " ".join(str(call[key]) for key in ("outcome", "status", "reason") if call[key]),
        *(f"{count:,} tokens {way}" for way, count in tokens.items() if count is not None),
        "" if call["duration_ms"] is None else clock.duration(call["duration_ms"]),
    )
    return " · ".join(filter(None, facts))
