"""Copilot CLI: a decision at the top level. A crash fails closed, and a timeout fails open."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from llmtui.agents.answers import (
    AGENT_JSON,
    crash,
    denial_by_exit_code,
    error,
    flaw_in_json,
    intent_in,
    json_object,
    missing_text,
    never_closed,
    read_flat,
    specific_in,
    trimmed,
    unless_rewrite_is_lost,
)
from llmtui.agents.copilot_payload import (
    VERSION,
    claude_style_payload,
    environment,
    request_payload,
    tool_use_payload,
)
from llmtui.agents.payloads import bash
from llmtui.agents.protocol import Agent, Event, HookOutput, Verdict

_NAME = "Copilot CLI"
_DECISION, _REASON = "permissionDecision", "permissionDecisionReason"
# Where a rewrite keeps an input that is plain text, as a patch is.
_TEXT = "input"
REQUIRED_KEYS = {
    **dict.fromkeys(("bash", "Bash"), ("command",)),
    **dict.fromkeys(("view", "Read", "edit", "Edit"), ("path",)),
    **dict.fromkeys(("create", "Write"), ("path", "file_text")),
    **dict.fromkeys(("grep", "rg", "Grep", "glob", "Glob"), ("pattern",)),
}


def _read(read_stdout: Callable[[HookOutput], Verdict], reason_key: str, answer: HookOutput) -> Verdict:
    if lost := never_closed(answer):
        return lost._replace(fails_closed=answer.failure == "no_start")
    answer = answer._replace(
        stdout="\n".join(line for line in answer.stdout.split("\n") if not _is_progress(line))
    )
    if answer.exit_code == 2:
        return denial_by_exit_code(answer, (reason_key,))
    return read_stdout(answer) if answer.exit_code == 0 else crash(answer)._replace(fails_closed=True)


def _is_progress(line: str) -> bool:
    event = (json_object(line) if "progress" in line else None) or {}
    return event.get("type") == "progress" and isinstance(event.get("message"), str)


def _read_tool_use(answer: HookOutput, *, reads_nested: bool) -> Verdict:
    output = json_object(answer.stdout) or {}
    if flaw := flaw_in_json(output):
        return error(f"{_NAME} cannot read the answer: {flaw}.", intent_in(answer.stdout))
    specific = specific_in(output) if reads_nested else {}
    if specific.get(_DECISION) is not None:
        answer = answer._replace(stdout=json.dumps(specific))
    verdict = read_flat(answer, _NAME, _DECISION, ("deny", "allow", "ask"), (_REASON,))
    new = output.get("modifiedArgs") if specific.get("updatedInput") is None else specific["updatedInput"]
    if verdict.decision == "deny" or (new is None and "modifiedArgs" not in output):
        return unless_rewrite_is_lost(
            verdict, output, _NAME, "Give the new input as a top-level modifiedArgs."
        )
    if isinstance(new, str):
        new = {_TEXT: new} if (decoded := json_object(new)) is None else decoded
    if isinstance(new, dict):
        return verdict._replace(rewritten_input=new)
    cause = f"{_NAME} refuses a new input that is not an object. Give the whole input, or no such key."
    return error(cause, intent_in(answer.stdout), fails_closed=True)


def _read_request(answer: HookOutput) -> Verdict:
    try:
        flaw = flaw_in_json(AGENT_JSON.decode(trimmed(answer.stdout) or "{}"))
    except (ValueError, RecursionError):
        flaw = "its stdout is not one JSON value"
    if flaw:
        fix = 'Send other text to stderr, and print only {"behavior":"deny","message":"why"}'
        return error(
            f"{_NAME} cannot read the answer: {flaw}. {fix}", intent_in(answer.stdout), fails_closed=True
        )
    verdict = read_flat(answer, _NAME, "behavior", ("deny", "allow"), ("message",))
    return unless_rewrite_is_lost(
        verdict, json_object(answer.stdout) or {}, _NAME, "Rewrite it in preToolUse."
    )


def _flaw_in_rewrite(
    name_key: str, input_key: str, payload: Mapping[str, Any], new: Mapping[str, Any]
) -> str | None:
    # What it takes in place of a patch has not been observed, so no refusal is claimed.
    if isinstance(payload[input_key], str):
        return None
    return missing_text(new, REQUIRED_KEYS.get(payload[name_key], ()))


def events(*, gpt: bool) -> tuple[Event, ...]:
    return (
        Event(
            "preToolUse",
            partial(tool_use_payload, gpt=gpt),
            partial(_read, partial(_read_tool_use, reads_nested=False), _REASON),
            flaw_in_rewrite=partial(_flaw_in_rewrite, "toolName", "toolArgs"),
        ),
        # With this spelling in its settings, a hook gets Claude Code's names, and may give its answers.
        Event(
            "PreToolUse",
            partial(claude_style_payload, gpt=gpt),
            partial(_read, partial(_read_tool_use, reads_nested=True), _REASON),
            flaw_in_rewrite=partial(_flaw_in_rewrite, "tool_name", "tool_input"),
        ),
        Event(
            "permissionRequest", partial(request_payload, gpt=gpt), partial(_read, _read_request, "message")
        ),
    )


AGENT = Agent(
    name="copilot",
    events=events(gpt=False),
    shell=bash,
    environment=environment,
    observed=VERSION,
    waits_for_pipes=True,
    timeout=30.0,
)
