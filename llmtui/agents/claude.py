"""Claude Code: how it reads one hook's answer to PreToolUse or PermissionRequest."""

from collections.abc import Callable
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
    strictest_in,
    text_at,
    trimmed,
    unfinished,
)
from llmtui.agents.claude_inputs import tool_input_of as tool_input_of
from llmtui.agents.claude_payload import VERSION, environment
from llmtui.agents.claude_payload import payload as payload
from llmtui.agents.claude_schemas import flaw_in_input as flaw_in_input
from llmtui.agents.payloads import posix_shell
from llmtui.agents.protocol import Agent, Event, HookOutput, Silence, Verdict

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
_TOP_LEVEL: Shape = {**OUTPUT, "terminalSequence": str}
# Only the keys that go with a behavior are read, and so only those can void the answer.
_KEYS_OF_BEHAVIOR = {"allow": ("updatedInput", "updatedPermissions"), "deny": ("message", "interrupt")}
_RULES: Shape = {"rules": list, "behavior": ("allow", "deny", "ask")}
_PERMISSION_UPDATES: dict[str, Shape] = {
    **dict.fromkeys(("addRules", "replaceRules", "removeRules"), _RULES),
    **{kind: {"directories": list} for kind in ("addDirectories", "removeDirectories")},
    "setMode": {"mode": ("default", "manual", "auto", "acceptEdits", "dontAsk", "bypassPermissions", "plan")},
}
_DESTINATIONS = ("session", "localSettings", "projectSettings", "userSettings", "cliArg")


class Contract(NamedTuple):
    """What differs between Claude Code's events."""

    event: str
    denial: str
    """An answer that denies, to show in error messages."""
    specific: Shape
    """The keys of `hookSpecificOutput`."""
    further_breach: Callable[[dict[str, Any]], str | None]
    """Returns what else is wrong with a `hookSpecificOutput` whose keys have the right types."""
    decision_in: Callable[[dict[str, Any]], Verdict]
    """Returns the decision and the rewrite in a valid answer."""
    exit_2_denies: bool
    refuses_unfinished: bool
    """True if it refuses the call, and does not just ask, when the rest of an answer may be missing."""
    silence: Silence


def _tool_use_decision(output: dict[str, Any]) -> Verdict:
    specific, older = output.get("hookSpecificOutput", {}), output.get("decision")
    decision = specific.get("permissionDecision", "allow" if older == "approve" else "none")
    if older == "block" and decision != "deny":
        return Verdict("deny", text_at(output, "reason"))
    if decision == "none":
        return Verdict("none", rewritten_input=specific.get("updatedInput"))
    reason = text_at(specific, "permissionDecisionReason") or text_at(output, "reason")
    rewrite = specific.get("updatedInput") if decision in ("allow", "ask") else None
    return Verdict(decision, reason, rewritten_input=rewrite)


def _request_decision(output: dict[str, Any]) -> Verdict:
    if not (decision := output.get("hookSpecificOutput", {}).get("decision")):
        return Verdict("none")
    # Here an empty object keeps the call's own input.
    rewrite = (decision.get("updatedInput") or None) if decision["behavior"] == "allow" else None
    return Verdict(decision["behavior"], text_at(decision, "message"), rewritten_input=rewrite)


def _request_breach(specific: dict[str, Any]) -> str | None:
    if "behavior" not in (decision := specific.get("decision", {})):
        return "hookSpecificOutput has no decision.behavior"
    keys = ("behavior", *_KEYS_OF_BEHAVIOR.get(text_at(decision, "behavior"), ()))
    used = {key: decision[key] for key in keys if key in decision}
    if breach := misfit(used, REQUEST_DECISION):
        return breach
    return next(filter(None, map(_update_breach, used.get("updatedPermissions", ()))), None)


def _update_breach(update: object) -> str | None:
    if not isinstance(update, dict) or text_at(update, "type") not in _PERMISSION_UPDATES:
        return "an entry of updatedPermissions has no known type"
    shape: Shape = {**_PERMISSION_UPDATES[update["type"]], "destination": _DESTINATIONS}
    if missing := next((key for key in shape if key not in update), None):
        return f"an entry of updatedPermissions has no {missing}"
    return misfit(update, shape)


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
    refuses_unfinished=True,
    silence="rules",
)
PERMISSION_REQUEST = Contract(
    event="PermissionRequest",
    denial='{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny"}}}',
    specific={"hookEventName": ("PermissionRequest",), "decision": dict},
    further_breach=_request_breach,
    decision_in=_request_decision,
    exit_2_denies=False,
    refuses_unfinished=False,
    silence="prompts",
)
CONTRACTS = {contract.event: contract for contract in (PRE_TOOL_USE, PERMISSION_REQUEST)}


def read(contract: Contract, output: HookOutput, *, blocks_on_failure: bool = False) -> Verdict:
    """Returns what Claude Code makes of one hook's output.

    `blocks_on_failure` stands for `onFailure: "block"`. A rewrite is not checked: see `flaw_in_input`.
    """
    if lost := unfinished(output):
        verdict = lost if output.failure == "flood" else error(str(lost.error), intent_in(output.stdout))
    else:
        verdict = _read_finished(contract, output)
    if verdict.decision == "deny":
        return verdict
    if output.failure == "held_open" and _may_be_unfinished(contract, output):
        cause = (
            "A child of the hook kept stdout or stderr open, so Claude Code does not trust the answer. "
            "Start that child with >/dev/null 2>&1."
        )
        return error(cause, intent_in(output.stdout), fails_closed=contract.refuses_unfinished)
    if not (blocks_on_failure and _has_failed(contract, output)):
        return verdict
    if verdict.decision != "error":
        verdict = crash(output, "Exit with 0 after printing a decision.")
    cause = f'{verdict.error} (onFailure is "block": the call is refused.)'
    return verdict._replace(error=cause, fails_closed=True, rewritten_input=None, acts_as=None)


def _read_finished(contract: Contract, answer: HookOutput) -> Verdict:
    exit_2 = Intent("deny", answer.stderr.strip()) if answer.exit_code == 2 else None
    if _says_async(answer):
        # The exit code is lost too if the first line says so, since the agent reads no further.
        if exit_2 and contract.exit_2_denies and _first_line_object(answer) is None:
            return Verdict(*exit_2)
        cause = 'Claude Code takes no decision from a hook that prints "async": true. Remove that key.'
        intent = exit_2 or strictest_in(answer.stdout)
        return error(cause, intent) if intent else crash(answer) if answer.exit_code else Verdict("none")
    output = json_object(answer.stdout)
    verdict = _read_text(answer, contract) if output is None else _read_output(answer, output, contract)
    if exit_2 and contract.exit_2_denies:
        return Verdict("deny", (verdict.decision == "deny" and verdict.reason) or exit_2.reason)
    if exit_2 and verdict.decision in ("none", "error"):
        cause = f"Exit code 2 does not deny a {contract.event}. Print {contract.denial}"
        failed = error(cause, exit_2)
    elif answer.exit_code and (output is None or verdict.decision == "none"):
        failed = (
            crash(answer) if contract.exit_2_denies else crash(answer, f"To deny, print {contract.denial}")
        )
    else:
        return verdict
    return failed._replace(rewritten_input=verdict.rewritten_input, acts_as=verdict.acts_as)


def _says_async(answer: HookOutput) -> bool:
    output = json_object(answer.stdout) or (answer.http_status is None and _first_line_object(answer)) or {}
    return output.get("async") is True


def _may_be_unfinished(contract: Contract, answer: HookOutput) -> bool:
    """True if Claude Code distrusts what it has read by the time that it stops waiting for the pipes."""
    if not trimmed(answer.stdout).startswith("{") or _says_async(answer):
        return False
    output = json_object(answer.stdout)
    if output is None or _schema_breach(output, contract):
        return True
    verdict = contract.decision_in(output)
    return verdict.decision in ("allow", "defer") or verdict.rewritten_input is not None


def _has_failed(contract: Contract, answer: HookOutput) -> bool:
    """True if Claude Code sees a failure, which is what `onFailure` acts on. Stray text is no failure."""
    # The limit on output is llmtui's own, so the agent may well have gone on.
    if answer.failure == "flood":
        return False
    if answer.exit_code == 2:
        return contract.exit_2_denies
    if unfinished(answer) or answer.exit_code:
        return True
    if _says_async(answer):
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
    return any(line is None or line.keys() & {*_TOP_LEVEL, "async"} for line in lines)


def _read_text(answer: HookOutput, contract: Contract) -> Verdict:
    # The agent takes cut-off JSON for plain text, but it means that the hook is broken.
    is_cut_off = trimmed(answer.stdout).startswith('{"') and _first_line_object(answer) is None
    if is_cut_off or _is_bad_json(answer):
        return bad_json(answer, contract.denial)
    return no_opinion(answer, "Claude Code", contract.denial)


def _first_line_object(answer: HookOutput) -> dict[str, Any] | None:
    return json_object(trimmed(answer.stdout).partition("\n")[0])


def _schema_breach(output: dict[str, Any], contract: Contract) -> str | None:
    if (breach := misfit(output, _TOP_LEVEL)) or "hookSpecificOutput" not in output:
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
    if output.get("continue") is False and verdict.decision != "deny":
        acts_as = None if verdict.decision == "none" else verdict.decision
        beside = f", and the {acts_as} beside it still counts" if acts_as else ""
        cause = (
            f"continue:false ends the session only after the pending call{beside}. Print {contract.denial}"
        )
        stopped = error(cause, Intent("deny", text_at(output, "stopReason")))
        return stopped._replace(rewritten_input=verdict.rewritten_input, acts_as=acts_as)
    if verdict.decision != "none":
        return verdict
    if "permissionDecision" in output:
        cause = f"Claude Code ignores permissionDecision at the top level. Use the form {contract.denial}"
        undecided = error(cause, intent_in(answer.stdout))
    else:
        undecided = no_opinion(answer, "Claude Code", contract.denial)
    return undecided._replace(rewritten_input=verdict.rewritten_input)


AGENT = Agent(
    name="claude",
    events=tuple(
        Event(
            name,
            payload,
            partial(read, contract),
            contract.silence,
            flaw_in_rewrite=lambda sent, new: flaw_in_input(sent["tool_name"], new),
        )
        for name, contract in CONTRACTS.items()
    ),
    shell=posix_shell,
    environment=environment,
    observed=VERSION,
    session_variables=lambda sent: {"CLAUDE_CODE_SESSION_ID": sent.get("session_id", "")},
)
