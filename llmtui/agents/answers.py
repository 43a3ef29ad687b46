"""Helpers for reading any agent's hook output: failures, JSON, and the decision that a hook meant."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from llmtui.agents.protocol import Decision, HookOutput, Verdict
from llmtui.core.text import one_line

STRICTEST_FIRST: tuple[Decision, ...] = ("deny", "defer", "ask", "allow")
CANNOT_START = (126, 127)
MAX_JSON_ATTEMPTS = 200

_WORDS: dict[str, Decision] = {
    "allow": "allow",
    "approve": "allow",
    "deny": "deny",
    "block": "deny",
    "ask": "ask",
    "defer": "defer",
}
_DECISION_KEYS = ("permissiondecision", "behavior", "decision", "permission")
_REASON_KEYS = ("permissiondecisionreason", "reason", "message", "usermessage", "agentmessage")
_REWRITE_KEYS = ("updatedInput", "modifiedArgs", "tool_input")
_DECISION_IN_TEXT = (
    r"""(?i)(?:decision|behavior|permission)\\?["']?\s{0,9}:\s{0,9}\\?["']"""
    rf"({'|'.join(_WORDS)})\b"
)
_TYPE_NAMES = {str: "a string", bool: "true or false", dict: "an object", list: "an array"}

# Maps each key of a JSON object to its type, or to the values that it may have.
Shape = Mapping[str, type | tuple[str, ...]]


class Intent(NamedTuple):
    decision: Decision
    reason: str = ""


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


AGENT_JSON = json.JSONDecoder(parse_constant=_refuse_constant)


def trimmed(text: str) -> str:
    return text.strip().removeprefix("\ufeff").lstrip()


def json_object(text: str) -> dict[str, Any] | None:
    """Returns the text as a JSON object, or None unless the whole text is one object."""
    text = trimmed(text)
    try:
        return AGENT_JSON.decode(text) if text.startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    """Yields the JSON objects that are embedded in the text."""
    position = 0
    for _ in range(MAX_JSON_ATTEMPTS):
        if (start := text.find("{", position)) < 0:
            return
        try:
            found, position = AGENT_JSON.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
        else:
            yield found


def text_at(data: Mapping[str, Any], *keys: str) -> str:
    """Returns the first non-empty string under one of these keys, or else an empty string."""
    return next((data[key] for key in keys if isinstance(data.get(key), str) and data[key]), "")


def misfit(data: Mapping[str, Any], shape: Shape) -> str | None:
    """Returns a complaint about the first value that does not fit `shape`. Unknown keys are ignored."""
    for key, value in data.items():
        kind = shape.get(key, object)
        if not (value in kind if isinstance(kind, tuple) else isinstance(value, kind)):
            wanted = " or ".join(kind) if isinstance(kind, tuple) else _TYPE_NAMES[kind]
            shown = _TYPE_NAMES[type(value)] if isinstance(value, dict | list) else json.dumps(value)
            return f"{key} must be {wanted}, not {one_line(shown, 40)}"
    return None


def intent_of(data: Mapping[str, Any], depth: int = 2) -> Intent | None:
    """Returns the decision in an object, under any agent's key and in any spelling."""
    plain = {key.lower().replace("_", "").replace("-", ""): value for key, value in data.items()}
    reason = text_at(plain, *_REASON_KEYS)
    for key in ("hookspecificoutput", *_DECISION_KEYS):
        value = plain.get(key)
        if isinstance(value, dict) and depth and (inner := intent_of(value, depth - 1)):
            return Intent(inner.decision, inner.reason or reason)
        if isinstance(value, str) and (decision := _WORDS.get(value.strip().lower())):
            return Intent(decision, reason)
    return None


def strictest_in(text: str) -> Intent | None:
    """Returns the strictest decision among the JSON objects that are embedded in the text."""
    intents = filter(None, map(intent_of, _objects_in(text)))
    return min(intents, key=lambda intent: STRICTEST_FIRST.index(intent.decision), default=None)


def intent_in(text: str) -> Intent | None:
    """Returns the strictest decision that a text tries to give, however it is wrapped or broken."""
    if (whole := json_object(text)) is not None:
        return intent_of(whole)
    if found := strictest_in(text):
        return found
    word = match[1] if (match := re.search(_DECISION_IN_TEXT, text)) else trimmed(text).strip('"')
    return Intent(_WORDS[word.lower()]) if word.lower() in _WORDS else None


def error(cause: str, intent: Intent | None = None, *, fails_closed: bool = False) -> Verdict:
    if intent is None:
        return Verdict("error", error=cause, fails_closed=fails_closed)
    return Verdict(
        "error", intent.reason, f"The hook meant {intent.decision}. {cause}", intent.decision, fails_closed
    )


def unfinished(answer: HookOutput) -> Verdict | None:
    """Returns an error verdict if the hook's answer never reached the agent, or else None."""
    if answer.failure == "no_start":
        return error(f"The hook could not start{_last_stderr_line(answer)}. Check its command or address.")
    if answer.failure == "timeout":
        return error("The hook timed out, so its output is dropped. Make it faster, or raise the timeout.")
    if answer.failure == "flood":
        return error("The hook wrote more output than the limit, and was stopped. Print one short answer.")
    if answer.http_status is not None and not 200 <= answer.http_status < 300:
        return error(f"The hook answered HTTP {answer.http_status}. Send every decision with status 200.")
    return None


def never_closed(answer: HookOutput) -> Verdict | None:
    """Does what `unfinished` does, for an agent that waits until the hook's pipes are closed."""
    if answer.failure != "held_open":
        return unfinished(answer)
    cause = (
        "A child of the hook kept stdout or stderr open until the timeout, so the answer is dropped. "
        "Start that child with >/dev/null 2>&1."
    )
    return error(cause, Intent("deny") if answer.exit_code == 2 else intent_in(answer.stdout))


def flaw_in_json(value: object) -> str | None:
    """Returns why a strict parser, such as Codex's or Copilot's, refuses JSON that Python has read."""
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except UnicodeEncodeError:
        return "a string holds half of a surrogate pair, as if it was cut in the middle of a character"
    except (ValueError, RecursionError):
        return "it holds a number that is out of range, or is nested too deeply"
    return None


def missing_text(tool_input: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    """Returns a complaint about the first of these keys that does not hold a string."""
    if missing := next((key for key in keys if key not in tool_input), None):
        return f"{missing} is missing"
    return misfit(tool_input, dict.fromkeys(keys, str))


def unless_rewrite_is_lost(verdict: Verdict, output: Mapping[str, Any], agent: str, fix: str) -> Verdict:
    """Returns the verdict, or an error if the answer holds a new input that the agent passes over."""
    if verdict.rewritten_input is not None or verdict.decision in ("deny", "error"):
        return verdict
    places = (output, specific_in(output))
    if not (key := next((key for key in _REWRITE_KEYS for at in places if at.get(key) is not None), None)):
        return verdict
    intent = None if verdict.decision == "none" else Intent(verdict.decision, verdict.reason)
    acts = f"takes the {intent.decision} but " if intent else ""
    lost = error(f"{agent} {acts}ignores this {key}, so the call keeps its own input. {fix}", intent)
    return lost._replace(acts_as=lost.meant)


def specific_in(output: Mapping[str, Any]) -> dict[str, Any]:
    specific = output.get("hookSpecificOutput")
    return specific if isinstance(specific, dict) else {}


def was_killed(answer: HookOutput) -> bool:
    return answer.exit_code is not None and answer.exit_code < 0


def crash(answer: HookOutput, fix: str = "To deny, exit with 2, or print a JSON decision.") -> Verdict:
    """Returns the error verdict for an exit code that means nothing to the agent."""
    code, words = answer.exit_code, _last_stderr_line(answer)
    if code in CANNOT_START:
        cause = (
            f"The command could not start (exit {code}){words}. Check its path, and that it is executable."
        )
    elif code is None or code < 0:
        cause = f"The hook was killed{f' by signal {-code}' if code else ''}{words}."
    else:
        cause = f"The hook failed with exit code {code}{words}. {fix}"
    return error(cause, intent_in(answer.stdout))


def no_opinion(answer: HookOutput, agent: str, form: str) -> Verdict:
    """Returns the verdict when the agent finds no decision: `none`, or an error if the hook meant one."""
    if intent := intent_in(answer.stdout):
        if json_object(answer.stdout) is not None:
            return error(f"{agent} ignores a decision in this shape. Use the form {form}", intent)
        cause = f"{agent} reads a decision only if stdout is one JSON object and nothing else."
        return error(f"{cause} Send other text to stderr, and use the form {form}", intent)
    if (misplaced := json_object(answer.stderr)) and (intent := intent_of(misplaced)):
        return error(f"{agent} does not read a decision from stderr. Print it on stdout.", intent)
    return Verdict("none")


def bad_json(answer: HookOutput, form: str) -> Verdict:
    cause = "Its stdout is not one valid JSON object. Build it with a JSON library, and print only"
    return error(f"{cause} {form}", intent_in(answer.stdout))


def denial_by_exit_code(answer: HookOutput, reason_keys: tuple[str, ...]) -> Verdict:
    return Verdict("deny", text_at(json_object(answer.stdout) or {}, *reason_keys) or answer.stderr.strip())


def read_flat(
    answer: HookOutput, agent: str, key: str, words: tuple[Decision, ...], reason_keys: tuple[str, ...]
) -> Verdict:
    """Returns the verdict, after exit code 0, of an agent that reads the decision from a top-level key."""
    form = f'{{"{key}":"deny","{reason_keys[0]}":"why"}}'
    output = json_object(answer.stdout)
    if output is None and trimmed(answer.stdout).startswith("{"):
        return bad_json(answer, form)
    if output is None or output.get(key) is None:
        return no_opinion(answer, agent, form)
    if breach := misfit(output, {key: words}):
        return error(f"{agent} ignores the answer: {breach}.", intent_of(output))
    return Verdict(output[key], text_at(output, *reason_keys))


def _last_stderr_line(answer: HookOutput) -> str:
    last_line = answer.stderr.strip().rpartition("\n")[2]
    return f": {one_line(last_line).rstrip('.')}" if last_line else ""
