"""Codex CLI: Claude Code's shapes, read more strictly. Whatever it does not accept lets the call go on."""

import os
import shlex
from typing import Any

from llmtui.agents.answers import (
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
    trimmed,
    unfinished,
)
from llmtui.agents.claude import EVENTS, OUTPUT, PERMISSION_REQUEST, PRE_TOOL_USE, REQUEST_DECISION, SPECIFIC
from llmtui.agents.claude import FORMS as CLAUDE_FORMS
from llmtui.agents.payloads import basic_payload, full_input, unchanged_environment
from llmtui.agents.protocol import Agent, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.text import one_line

FORMS = {
    **CLAUDE_FORMS,
    PRE_TOOL_USE: CLAUDE_FORMS[PRE_TOOL_USE][:-2] + ',"permissionDecisionReason":"why"}}',
}

_OUTPUT: dict[str, Shape] = {
    PRE_TOOL_USE: OUTPUT,
    PERMISSION_REQUEST: {key: kind for key, kind in OUTPUT.items() if key not in ("decision", "reason")},
}


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    sent = basic_payload(scene, *_call(case.tool_name, full_input(case, scene)))
    sent |= {
        "turn_id": scene.call_id,
        "model": "unknown",
        "permission_mode": case.permission_mode or "default",
    }
    if scene.event == PRE_TOOL_USE:
        sent["tool_use_id"] = scene.call_id
    return sent


def _call(tool: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Codex has no file tools: it reads with the shell and writes with a patch."""

    def marked(mark: str, key: str) -> list[str]:
        return [mark + line for line in str(given[key]).removesuffix("\n").split("\n")]

    def shell(*words: object) -> tuple[str, dict[str, Any]]:
        return "Bash", {"command": shlex.join(map(str, words))}

    def patch(*lines: str) -> tuple[str, dict[str, Any]]:
        return "apply_patch", {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])}

    match tool:
        case "Bash" | "PowerShell":
            return "Bash", {"command": given["command"]}
        case "Read":
            return shell("cat", given["file_path"])
        case "Grep":
            return shell("rg", "-e", given["pattern"], given.get("path", "."))
        case "Glob":
            return shell("rg", "--files", "-g", given["pattern"], given.get("path", "."))
        case "WebFetch":
            return shell("curl", "-sSL", given["url"])
        case "Write":
            return patch(f"*** Add File: {given['file_path']}", *marked("+", "content"))
        case "Edit":
            change = (*marked("-", "old_string"), *marked("+", "new_string"))
            return patch(f"*** Update File: {given['file_path']}", "@@", *change)
        case "NotebookEdit":
            return patch(f"*** Update File: {given['notebook_path']}", "@@", *marked("+", "new_source"))
    return tool, given


def read(answer: HookOutput, event: str) -> Verdict:
    if lost := unfinished(answer):
        return lost
    if answer.exit_code == 2:
        cause = "Codex takes exit code 2 as a denial only if stderr has text. Print the reason there."
        return (
            Verdict("deny", answer.stderr.strip()) if answer.stderr.strip() else error(cause, Intent("deny"))
        )
    if answer.exit_code != 0:
        return crash(answer, "Codex reads stdout only after exit code 0.")
    if (output := json_object(answer.stdout)) is None:
        if trimmed(answer.stdout).startswith(("{", "[")):
            return bad_json(answer, FORMS[event])
        return no_opinion(answer, "Codex", FORMS[event])
    if answer.stdout.lstrip().startswith("\ufeff"):
        return error(
            "Codex does not read JSON after a byte-order mark. Leave it out.", intent_in(answer.stdout)
        )
    output = _without_nulls(output)
    if breach := _schema_breach(output, event) or _unsupported(output, event):
        return error(f"Codex drops the answer: {breach}. To deny, print {FORMS[event]}", intent_of(output))
    intent = intent_of(output)
    return Verdict(*intent) if intent else Verdict("none")


def _without_nulls(data: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    """Codex takes null for a missing value, but an unknown key is unknown even then."""
    known = {*OUTPUT, *SPECIFIC[PRE_TOOL_USE], *REQUEST_DECISION} - {
        "continue",
        "suppressOutput",
        "interrupt",
    }
    return {
        key: _without_nulls(value, depth - 1) if depth and isinstance(value, dict) else value
        for key, value in data.items()
        if value is not None or key not in known
    }


def _strict_misfit(data: dict[str, Any], shape: Shape, required: str = "") -> str | None:
    if unknown := [key for key in data if key not in shape]:
        return f"it does not know the key {one_line(unknown[0], 40)!r}"
    return f"{required} is missing" if required and required not in data else misfit(data, shape)


def _schema_breach(output: dict[str, Any], event: str) -> str | None:
    if (breach := _strict_misfit(output, _OUTPUT[event])) or "hookSpecificOutput" not in output:
        return breach
    specific = output["hookSpecificOutput"]
    if (breach := _strict_misfit(specific, SPECIFIC[event], "hookEventName")) or "decision" not in specific:
        return breach
    return _strict_misfit(specific["decision"], REQUEST_DECISION, "behavior")


def _unsupported(output: dict[str, Any], event: str) -> str | None:
    if output.get("continue") is False or "stopReason" in output or output.get("suppressOutput"):
        return "continue:false, stopReason and suppressOutput are not supported"
    specific = output.get("hookSpecificOutput", {})
    if event == PERMISSION_REQUEST:
        decision = specific.get("decision", {})
        if decision.keys() & {"updatedInput", "updatedPermissions"} or decision.get("interrupt"):
            return "updatedInput, updatedPermissions and interrupt are not supported"
        return None
    if specific.keys() & {"permissionDecision", "permissionDecisionReason", "updatedInput"}:
        word, reason = specific.get("permissionDecision"), specific.get("permissionDecisionReason")
    else:
        word, reason = output.get("decision"), output.get("reason")
    if "updatedInput" in specific:
        return None if word == "allow" else "updatedInput needs the decision allow"
    if word in ("deny", "block"):
        return None if (reason or "").strip() else "a denial needs a reason"
    if word in ("allow", "approve"):
        return "a hook allows by printing nothing"
    if word:
        return f"{word} is not supported"
    return None if reason is None else "it has a reason and no decision"


# Codex starts a hook in the user's own shell.
_SHELL = (os.environ.get("SHELL") or "/bin/sh", "-c")

AGENT = Agent("codex", EVENTS, True, _SHELL, unchanged_environment, payload, read, (PERMISSION_REQUEST,))
