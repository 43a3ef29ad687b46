"""Codex CLI: Claude Code's formats, read more strictly. If it rejects an answer, the call goes on."""

import os
import shlex
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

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
from llmtui.agents.claude import OUTPUT, PERMISSION_REQUEST, PRE_TOOL_USE, REQUEST_DECISION
from llmtui.agents.payloads import basic_payload, full_input, unchanged_environment
from llmtui.agents.protocol import Agent, Event, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.text import one_line


class _Contract(NamedTuple):
    """What differs between Codex's events."""

    denial: str
    """An answer that denies, to show in error messages."""
    output: Shape
    specific: Shape
    unsupported: Callable[[dict[str, Any]], str | None]
    """Returns a complaint if a well-formed answer asks for something that Codex does not support."""


def _payload(case: Case, scene: Scene) -> dict[str, Any]:
    return basic_payload(scene, *_call(case.tool_name, full_input(case, scene))) | {
        "turn_id": scene.call_id,
        "model": "unknown",
        "permission_mode": case.permission_mode or "default",
    }


def _tool_use_payload(case: Case, scene: Scene) -> dict[str, Any]:
    return _payload(case, scene) | {"tool_use_id": scene.call_id}


def _call(tool: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Returns the tool name and input that Codex would send.

    Codex has no file tools: it reads with the shell and writes with a patch.
    """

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


def _read(contract: _Contract, answer: HookOutput) -> Verdict:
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
            return bad_json(answer, contract.denial)
        return no_opinion(answer, "Codex", contract.denial)
    if answer.stdout.lstrip().startswith("\ufeff"):
        return error(
            "Codex does not read JSON after a byte-order mark. Leave it out.", intent_in(answer.stdout)
        )
    output = _without_nulls(output)
    if breach := _schema_breach(output, contract) or _unsupported(output) or contract.unsupported(output):
        return error(f"Codex drops the answer: {breach}. To deny, print {contract.denial}", intent_of(output))
    intent = intent_of(output)
    return Verdict(*intent) if intent else Verdict("none")


def _without_nulls(data: dict[str, Any], depth: int = 2) -> dict[str, Any]:
    """Drops the nulls that Codex treats as missing. An unknown key stays, since Codex rejects it anyway."""
    known = {*OUTPUT, *PRE_TOOL_USE.specific, *REQUEST_DECISION} - {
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


def _schema_breach(output: dict[str, Any], contract: _Contract) -> str | None:
    if (breach := _strict_misfit(output, contract.output)) or "hookSpecificOutput" not in output:
        return breach
    specific = output["hookSpecificOutput"]
    if (breach := _strict_misfit(specific, contract.specific, "hookEventName")) or "decision" not in specific:
        return breach
    return _strict_misfit(specific["decision"], REQUEST_DECISION, "behavior")


def _unsupported(output: dict[str, Any]) -> str | None:
    if output.get("continue") is False or "stopReason" in output or output.get("suppressOutput"):
        return "continue:false, stopReason and suppressOutput are not supported"
    return None


def _unsupported_in_request(output: dict[str, Any]) -> str | None:
    decision = output.get("hookSpecificOutput", {}).get("decision", {})
    if decision.keys() & {"updatedInput", "updatedPermissions"} or decision.get("interrupt"):
        return "updatedInput, updatedPermissions and interrupt are not supported"
    return None


def _unsupported_in_tool_use(output: dict[str, Any]) -> str | None:
    specific = output.get("hookSpecificOutput", {})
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


def _users_shell() -> tuple[str, ...]:
    return os.environ.get("SHELL") or "/bin/sh", "-c"


_TOOL_USE = _Contract(
    denial=PRE_TOOL_USE.denial[:-2] + ',"permissionDecisionReason":"why"}}',
    output=OUTPUT,
    specific=PRE_TOOL_USE.specific,
    unsupported=_unsupported_in_tool_use,
)
_REQUEST = _Contract(
    denial=PERMISSION_REQUEST.denial,
    output={key: kind for key, kind in OUTPUT.items() if key not in ("decision", "reason")},
    specific=PERMISSION_REQUEST.specific,
    unsupported=_unsupported_in_request,
)

AGENT = Agent(
    name="codex",
    events=(
        Event("PreToolUse", _tool_use_payload, partial(_read, _TOOL_USE), silence="runs"),
        Event("PermissionRequest", _payload, partial(_read, _REQUEST), silence="prompts"),
    ),
    shell=_users_shell,
    environment=unchanged_environment,
    observed="0.177.4",
)
