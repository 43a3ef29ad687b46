"""One call in full: what was sent, what came back, and what the agent makes of it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from llmtui.agents.registry import event_named
from llmtui.core import clock
from llmtui.core.text import plural
from llmtui.gate.events import ALL_CONNECTIONS, GATE_ONLY
from llmtui.reports.document import OUTCOME_TONES, OUTCOME_WORDS, Line, Part, Verbatim, effect_line
from llmtui.reports.refusal_parts import advice_parts, refusal_note

if TYPE_CHECKING:
    from llmtui.gate.processes.session import LlmCall
    from llmtui.runs.outcomes import Judgement
    from llmtui.runs.records import RawOutput, Setup
    from llmtui.runs.rows import ResultRow


def expected_and_got(row: Judgement) -> str:
    expected = f"expected {row['expected_word']}, " if row["expected_word"] else ""
    return f"{expected}got {row['got_word']}"


def judgement_line(row: Judgement) -> Line:
    if row["correct"] is None:
        return Line(row["got_word"], "bad" if row["outcome"] == "error" else "")
    return Line(f"{OUTCOME_WORDS[row['outcome']]}: {expected_and_got(row)}", OUTCOME_TONES[row["outcome"]])


def effect_parts(row: ResultRow, setup: Setup) -> Iterator[Part]:
    """Says what the run's agent does with the call."""
    if row["effect"] is None or not setup.tests_settings:
        decided = "No opinion" if row["decision"] == "none" else row["decision"].capitalize()
        event = event_named(setup.agent, setup.event)
        yield Line(
            f"{decided}: {event.consequence(row['decision'], fails_closed=bool(row['fails_closed']))}.", "dim"
        )
    if row["effect"] and setup.tests_settings:
        yield effect_line(row)
    elif row["effect"] and row["because_kind"] != "hook":
        yield Line(f"{effect_line(row).text}, unless a rule says otherwise.", "dim")
    if row["rewritten_input"]:
        yield Verbatim("Rewritten input", _indented(row["rewritten_input"]))


def exchange_parts(row: ResultRow, setup: Setup) -> Iterator[Part]:
    yield judgement_line(row)
    yield from effect_parts(row, setup)
    yield from reason_parts(row)
    yield from raw_parts(row)


def reason_parts(row: ResultRow) -> Iterator[Part]:
    if row["unmet"]:
        yield Verbatim("Not as expected", row["unmet"])
    if row["error"]:
        yield Verbatim("Diagnosis", row["error"])
    if row["reason"]:
        yield Verbatim("Reason", row["reason"])
    if row["refused"]:
        yield Line(f"{refusal_note(row['refused'])}.", "warn")
        yield from advice_parts(json.loads(row["refused"]))
    if row["sealed"] is False:
        yield Line("Coverage: gate_only. The hook was not sealed, so a call may have gone out.", "warn")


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
        yield Line(f"{plural(len(handlers), 'hook')} fired." if handlers else "No hook fired.")
        for handler in handlers:
            yield Verbatim(f"{handler.get('event', '')} hook".strip(), handler["name"])
            if "stdout" in handler:
                yield from _answer(handler, f"{handler['decision']} · ")
            else:
                yield Line("It cannot be tested.", "warn")
        if not handlers:
            return
    calls = row["llm_calls"]
    llm = "LLM calls not seen" if calls is None else f"{plural(calls, 'LLM call')} through the gate"
    yield Line(f"Took {clock.duration(row['duration_ms'])}{' warm' if row['warm'] else ''} · {llm}", "dim")


def exchange_data(row: ResultRow) -> dict[str, Any]:
    names = ("got", "decision", "reason", "error", "meant", "stdout", "stderr", "exit_code", "duration_ms")
    return {
        **{name: value for name, value in row.items() if name in names},
        "effect": row["effect"],
        "unsure": row["unsure"],
        "unmet": row["unmet"],
        "fails_closed": row["fails_closed"],
        "rewritten_input": json.loads(row["rewritten_input"] or "null"),
        "because": row["effect"]
        and {"kind": row["because_kind"], "name": row["because_name"], "file": row["because_file"]},
        "payload": json.loads(row["payload"]),
        "llm_calls": row["llm_calls"],
        "llm_detail": json.loads(row["llm_detail"] or "[]"),
        "coverage": ALL_CONNECTIONS if row["sealed"] else GATE_ONLY,
        "refused": json.loads(row["refused"] or "[]"),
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
