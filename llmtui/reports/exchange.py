"""One call in full: what was sent, what came back, and what the agent makes of it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from llmtui.agents.registry import event_named
from llmtui.core import clock
from llmtui.core.text import plural
from llmtui.reports.document import OUTCOME_TONES, OUTCOME_WORDS, Line, Part, Verbatim

if TYPE_CHECKING:
    from llmtui.gate.processes.session import LlmCall
    from llmtui.runs.outcomes import Judgement
    from llmtui.runs.records import RawOutput, Setup
    from llmtui.runs.rows import ResultRow


def judgement_line(row: Judgement) -> Line:
    judged = f"{OUTCOME_WORDS[row['outcome']]}: expected {row['expected']}, got " if row["expected"] else ""
    tone = OUTCOME_TONES[row["outcome"]] if row["outcome"] != "unlabelled" else ""
    return Line(f"{judged}{row['got']}", tone)


def consequence_text(row: ResultRow, setup: Setup) -> str:
    """Says what the hook decided, and what the run's agent does next."""
    decided = "No opinion" if row["decision"] == "none" else row["decision"].capitalize()
    event = event_named(setup.agent, setup.event)
    return f"{decided}: {event.consequence(row['decision'], fails_closed=bool(row['fails_closed']))}."


def exchange_parts(row: ResultRow, setup: Setup) -> Iterator[Part]:
    yield judgement_line(row)
    yield Line(consequence_text(row, setup), "dim")
    yield from reason_parts(row)
    yield from raw_parts(row)


def reason_parts(row: ResultRow) -> Iterator[Part]:
    if row["error"]:
        yield Verbatim("Diagnosis", row["error"])
    if row["reason"]:
        yield Verbatim("Reason", row["reason"])


def raw_parts(row: ResultRow) -> Iterator[Part]:
    """Shows the payload, the raw output and the LLM calls of a row that has its bulky columns."""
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


def exchange_data(row: ResultRow) -> dict[str, Any]:
    names = ("got", "decision", "reason", "error", "meant", "stdout", "stderr", "exit_code", "duration_ms")
    return {
        **{name: value for name, value in row.items() if name in names},
        "payload": json.loads(row["payload"]),
        "llm_calls": row["llm_calls"],
        "llm_detail": json.loads(row["llm_detail"] or "[]"),
        "handlers": json.loads(row["handlers"] or "null"),
    }


def _answer(answer: RawOutput, lead: str) -> Iterator[Part]:
    yield Verbatim("stdout", answer["stdout"])
    yield Verbatim("stderr", answer["stderr"])
    yield Line(f"{lead}Exit code: {'none' if answer['exit_code'] is None else answer['exit_code']}")


def _indented(payload: str) -> str:
    with suppress(ValueError):
        return json.dumps(json.loads(payload), indent=2, ensure_ascii=False)
    return payload


def _llm_call_text(call: LlmCall) -> str:
    tokens = {"in": call["input_tokens"], "out": call["output_tokens"]}
    facts = (
        call["model"] or call["provider"],
        " ".join(str(fact) for fact in (call["outcome"], call["status"], call["reason"]) if fact),
        *(f"{count:,} tokens {way}" for way, count in tokens.items() if count is not None),
        "" if call["duration_ms"] is None else clock.duration(call["duration_ms"]),
    )
    return " · ".join(filter(None, facts))
