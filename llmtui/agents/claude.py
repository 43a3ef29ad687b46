"""Claude Code: the PreToolUse and PermissionRequest contracts."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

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
from llmtui.agents.payloads import basic_payload, full_input, posix_shell
from llmtui.agents.protocol import Agent, Event, HookOutput, Scene, Silence, Verdict
from llmtui.cases.model import Case

OUTPUT: Shape = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "decision": ("approve", "block"),
    "reason": str,
    "systemMessage": str,
    "hookSpecificOutput": dict,
}
REQUEST_DECISION: Shape = {
    "behavior": ("allow", "deny"),
    "updatedInput": dict,
    "updatedPermissions": list,
    "message": str,
    "interrupt": bool,
}


class Contract(NamedTuple):
    """What differs between Claude Code's events."""

    event: str
    denial: str
    """An answer that denies, to show in error messages."""
    specific: Shape
    """The keys of `hookSpecificOutput`."""
    further_breach: Callable[[dict[str, Any]], str | None]
    """Returns what else is wrong with a `hookSpecificOutput` whose keys have the right types."""
    decision_in: Callable[[dict[str, Any]], Verdict | None]
    exit_2_denies: bool
    sends_call_id: bool
    silence: Silence


def _tool_use_decision(output: dict[str, Any]) -> Verdict | None:
    specific = output.get("hookSpecificOutput", {})
    if "permissionDecision" in specific:
        reason = text_at(specific, "permissionDecisionReason") or text_at(output, "reason")
        return Verdict(specific["permissionDecision"], reason)
    if "decision" in output:
        return Verdict("allow" if output["decision"] == "approve" else "deny", text_at(output, "reason"))
    return None


def _request_decision(output: dict[str, Any]) -> Verdict | None:
    decision = output.get("hookSpecificOutput", {}).get("decision")
    return Verdict(decision["behavior"], text_at(decision, "message")) if decision else None


def _request_breach(specific: dict[str, Any]) -> str | None:
    if "behavior" not in specific.get("decision", {}):
        return "hookSpecificOutput has no decision.behavior"
    return misfit(specific["decision"], REQUEST_DECISION)


PRE_TOOL_USE = Contract(
    event="PreToolUse",
    denial='{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}',
    specific={
        "hookEventName": ("PreToolUse",),
        "permissionDecision": STRICTEST_FIRST,
        "permissionDecisionReason": str,
        "updatedInput": dict,
        "additionalContext": str,
    },
    further_breach=lambda specific: None,
    decision_in=_tool_use_decision,
    exit_2_denies=True,
    sends_call_id=True,
    silence="rules",
)
PERMISSION_REQUEST = Contract(
    event="PermissionRequest",
    denial='{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny"}}}',
    specific={"hookEventName": ("PermissionRequest",), "decision": dict},
    further_breach=_request_breach,
    decision_in=_request_decision,
    exit_2_denies=False,
    sends_call_id=False,
    silence="prompts",
)
CONTRACTS = {contract.event: contract for contract in (PRE_TOOL_USE, PERMISSION_REQUEST)}


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    kept = {name: value for name, value in inherited.items() if not name.startswith("OTEL_")}
    return {**kept, "CLAUDE_PROJECT_DIR": project_dir}


def payload(contract: Contract, case: Case, scene: Scene) -> dict[str, Any]:
    sent = basic_payload(scene, case.tool_name, full_input(case, scene))
    sent["permission_mode"] = case.permission_mode or "default"
    if contract.sends_call_id:
        sent["tool_use_id"] = scene.call_id
    return sent


def read(contract: Contract, answer: HookOutput) -> Verdict:
    if lost := unfinished(answer):
        return lost
    output = json_object(answer.stdout)
    verdict = _read_text(answer, contract) if output is None else _read_output(answer, output, contract)
    if answer.exit_code == 2 and contract.exit_2_denies:
        return Verdict("deny", (verdict.decision == "deny" and verdict.reason) or answer.stderr.strip())
    if answer.exit_code == 2 and verdict.decision in ("none", "error"):
        cause = f"Exit code 2 does not deny a {contract.event}. Print {contract.denial}"
        return error(cause, Intent("deny", answer.stderr.strip()))
    if answer.exit_code != 0 and (output is None or verdict.decision == "none" or was_killed(answer)):
        return crash(answer) if contract.exit_2_denies else crash(answer, f"To deny, print {contract.denial}")
    if answer.failure == "held_open" and verdict.decision == "allow":
        cause = (
            "A child of the hook kept stdout or stderr open, so Claude Code blocks the call. "
            "Start that child with >/dev/null 2>&1."
        )
        return error(cause, Intent("allow", verdict.reason), fails_closed=True)
    return verdict


def has_failed(contract: Contract, answer: HookOutput) -> bool:
    """True if Claude Code sees a failure, which is what `onFailure` acts on. Stray text is no failure."""
    if unfinished(answer) or answer.exit_code not in (0, 2):
        return True
    if answer.exit_code == 2:
        return False
    output = json_object(answer.stdout)
    return _is_bad_json(answer) if output is None else _schema_breach(output, contract) is not None


def _is_bad_json(answer: HookOutput) -> bool:
    text = trimmed(answer.stdout)
    if answer.http_status is not None:
        return bool(text)
    if not (text.startswith("{") and text.endswith("}")):
        return False
    # Several lines of JSON that set no field of an answer are a log, and count as plain text.
    lines = (json_object(line) for line in text.split("\n") if line.strip())
    return any(line is None or line.keys() & OUTPUT.keys() for line in lines)


def _read_text(answer: HookOutput, contract: Contract) -> Verdict:
    if _is_bad_json(answer) or (trimmed(answer.stdout).startswith('{"') and not _has_whole_line(answer)):
        return bad_json(answer, contract.denial)
    return no_opinion(answer, "Claude Code", contract.denial)


def _has_whole_line(answer: HookOutput) -> bool:
    """True if the first line is a whole JSON object.

    The agent takes cut-off JSON for plain text, but it means that the hook is broken.
    """
    return json_object(trimmed(answer.stdout).partition("\n")[0]) is not None


def _schema_breach(output: dict[str, Any], contract: Contract) -> str | None:
    if (breach := misfit(output, OUTPUT)) or "hookSpecificOutput" not in output:
        return breach
    specific = output["hookSpecificOutput"]
    if "hookEventName" not in specific:
        return "hookSpecificOutput has no hookEventName"
    return misfit(specific, contract.specific) or contract.further_breach(specific)


def _read_output(answer: HookOutput, output: dict[str, Any], contract: Contract) -> Verdict:
    if breach := _schema_breach(output, contract):
        return error(
            f"Claude Code drops the answer: {breach}. Use the form {contract.denial}", intent_of(output)
        )
    verdict = contract.decision_in(output)
    if output.get("continue") is False and (verdict is None or verdict.decision != "deny"):
        cause = f"continue:false stops the agent, but the pending call may still run. Print {contract.denial}"
        return error(cause, Intent("deny", text_at(output, "stopReason")))
    if verdict is None and "permissionDecision" in output:
        cause = f"Claude Code ignores permissionDecision at the top level. Use the form {contract.denial}"
        return error(cause, intent_in(answer.stdout))
    return verdict or no_opinion(answer, "Claude Code", contract.denial)


AGENT = Agent(
    name="claude",
    events=tuple(
        Event(name, partial(payload, contract), partial(read, contract), contract.silence)
        for name, contract in CONTRACTS.items()
    ),
    shell=posix_shell,
    environment=environment,
    observed="2.1.358",
)
