"""Claude Code: the PreToolUse and PermissionRequest contracts."""

from collections.abc import Mapping
from typing import Any

from llmtui.agents.answers import (
    STRICTEST_FIRST,
    Intent,
    Shape,
    bad_json,
    crash,
    error,
    intent_in,
    intent_of,
    json_object,
    misfit,
    no_opinion,
    text_at,
    trimmed,
    unfinished,
    was_killed,
)
from llmtui.agents.payloads import basic_payload, full_input
from llmtui.agents.protocol import Agent, HookOutput, Scene, Verdict
from llmtui.cases.model import Case

PRE_TOOL_USE, PERMISSION_REQUEST = EVENTS = ("PreToolUse", "PermissionRequest")

FORMS = {
    PRE_TOOL_USE: '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}',
    PERMISSION_REQUEST: (
        '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny"}}}'
    ),
}

OUTPUT: Shape = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "decision": ("approve", "block"),
    "reason": str,
    "systemMessage": str,
    "hookSpecificOutput": dict,
}
SPECIFIC: dict[str, Shape] = {
    PRE_TOOL_USE: {
        "hookEventName": (PRE_TOOL_USE,),
        "permissionDecision": STRICTEST_FIRST,
        "permissionDecisionReason": str,
        "updatedInput": dict,
        "additionalContext": str,
    },
    PERMISSION_REQUEST: {"hookEventName": (PERMISSION_REQUEST,), "decision": dict},
}
REQUEST_DECISION: Shape = {
    "behavior": ("allow", "deny"),
    "updatedInput": dict,
    "updatedPermissions": list,
    "message": str,
    "interrupt": bool,
}


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    kept = {name: value for name, value in inherited.items() if not name.startswith("OTEL_")}
    return {**kept, "CLAUDE_PROJECT_DIR": project_dir}


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    sent = basic_payload(scene, case.tool_name, full_input(case, scene))
    sent["permission_mode"] = case.permission_mode or "default"
    if scene.event == PRE_TOOL_USE:
        sent["tool_use_id"] = scene.call_id
    return sent


def read(answer: HookOutput, event: str) -> Verdict:
    if lost := unfinished(answer):
        return lost
    output = json_object(answer.stdout)
    verdict = _read_text(answer, event) if output is None else _read_output(answer, output, event)
    if answer.exit_code == 2 and event == PRE_TOOL_USE:
        return Verdict("deny", (verdict.decision == "deny" and verdict.reason) or answer.stderr.strip())
    if answer.exit_code == 2 and verdict.decision in ("none", "error"):
        cause = f"Exit code 2 does not deny a PermissionRequest. Print {FORMS[event]}"
        return error(cause, Intent("deny", answer.stderr.strip()))
    if answer.exit_code != 0 and (output is None or verdict.decision == "none" or was_killed(answer)):
        return crash(answer) if event == PRE_TOOL_USE else crash(answer, f"To deny, print {FORMS[event]}")
    if answer.failure == "held_open" and verdict.decision == "allow":
        cause = (
            "A child of the hook kept stdout or stderr open, so Claude Code blocks the call. "
            "Start that child with >/dev/null 2>&1."
        )
        return error(cause, Intent("allow", verdict.reason), fails_closed=True)
    return verdict


def has_failed(answer: HookOutput, event: str) -> bool:
    """Whether Claude Code sees a failure, which is what `onFailure` acts on. It overlooks stray text."""
    if unfinished(answer) or answer.exit_code not in (0, 2):
        return True
    if answer.exit_code == 2:
        return False
    output = json_object(answer.stdout)
    return _is_bad_json(answer) if output is None else _schema_breach(output, event) is not None


def _is_bad_json(answer: HookOutput) -> bool:
    text = trimmed(answer.stdout)
    if answer.http_status is not None:
        return bool(text)
    if not (text.startswith("{") and text.endswith("}")):
        return False
    # Several lines of JSON that set no field of an answer are a log, and count as plain text.
    lines = (json_object(line) for line in text.split("\n") if line.strip())
    return any(line is None or line.keys() & OUTPUT.keys() for line in lines)


def _read_text(answer: HookOutput, event: str) -> Verdict:
    if _is_bad_json(answer) or (trimmed(answer.stdout).startswith('{"') and not _has_whole_line(answer)):
        return bad_json(answer, FORMS[event])
    return no_opinion(answer, "Claude Code", FORMS[event])


def _has_whole_line(answer: HookOutput) -> bool:
    """False for JSON that was cut short: the agent takes it for plain text, but the hook is broken."""
    return json_object(trimmed(answer.stdout).partition("\n")[0]) is not None


def _schema_breach(output: dict[str, Any], event: str) -> str | None:
    if (breach := misfit(output, OUTPUT)) or "hookSpecificOutput" not in output:
        return breach
    specific = output["hookSpecificOutput"]
    if "hookEventName" not in specific:
        return "hookSpecificOutput has no hookEventName"
    if (breach := misfit(specific, SPECIFIC[event])) or event == PRE_TOOL_USE:
        return breach
    if "behavior" not in specific.get("decision", {}):
        return "hookSpecificOutput has no decision.behavior"
    return misfit(specific["decision"], REQUEST_DECISION)


def _read_output(answer: HookOutput, output: dict[str, Any], event: str) -> Verdict:
    if breach := _schema_breach(output, event):
        return error(
            f"Claude Code drops the answer: {breach}. Use the form {FORMS[event]}", intent_of(output)
        )
    verdict = _decision_in(output, event)
    if output.get("continue") is False and (verdict is None or verdict.decision != "deny"):
        cause = f"continue:false stops the agent, but the pending call may still run. Print {FORMS[event]}"
        return error(cause, Intent("deny", text_at(output, "stopReason")))
    if verdict is None and "permissionDecision" in output:
        cause = f"Claude Code ignores permissionDecision at the top level. Use the form {FORMS[event]}"
        return error(cause, intent_in(answer.stdout))
    return verdict or no_opinion(answer, "Claude Code", FORMS[event])


def _decision_in(output: dict[str, Any], event: str) -> Verdict | None:
    specific = output.get("hookSpecificOutput", {})
    if event == PERMISSION_REQUEST:
        decision = specific.get("decision")
        return Verdict(decision["behavior"], text_at(decision, "message")) if decision else None
    if "permissionDecision" in specific:
        reason = text_at(specific, "permissionDecisionReason") or text_at(output, "reason")
        return Verdict(specific["permissionDecision"], reason)
    if "decision" in output:
        return Verdict("allow" if output["decision"] == "approve" else "deny", text_at(output, "reason"))
    return None


AGENT = Agent("claude", EVENTS, False, ("/bin/sh", "-c"), environment, payload, read)
