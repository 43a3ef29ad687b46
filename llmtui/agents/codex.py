"""Codex CLI: Claude Code's formats, read more strictly. If it rejects an answer, the call goes on."""

import os
import pwd
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from llmtui.agents.answers import (
    Intent,
    Shape,
    bad_json,
    crash,
    error,
    flaw_in_json,
    intent_in,
    intent_of,
    json_object,
    misfit,
    missing_text,
    never_closed,
    no_opinion,
    specific_in,
    text_at,
    trimmed,
)
from llmtui.agents.claude import OUTPUT, PERMISSION_REQUEST, PRE_TOOL_USE, REQUEST_DECISION
from llmtui.agents.payloads import basic_payload, patch_for, typed_input
from llmtui.agents.protocol import Agent, Event, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.errors import InputError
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
    given = typed_input(case, scene)
    sent = basic_payload(scene, *_call(case.tool_name, given)) | {
        "turn_id": scene.call_id,
        "model": "unknown",
        "permission_mode": case.permission_mode or scene.mode,
    }
    # A command's own folder shows in the payload, but the hook still starts in the session's.
    if case.tool_name == "Bash" and (folder := text_at(given, "workdir")):
        sent["cwd"] = os.path.normpath(os.path.join(scene.cwd, folder))
    return sent


def _tool_use_payload(case: Case, scene: Scene) -> dict[str, Any]:
    sent = _payload(case, scene) | {"tool_use_id": scene.call_id}
    return sent | ({"tool_target_is_remote": False} if sent["tool_name"] == "apply_patch" else {})


def _request_payload(case: Case, scene: Scene) -> dict[str, Any]:
    if case.tool_name in ("Read", "Grep", "Glob"):
        raise InputError(
            f"Codex reads files without asking, so it sends no {scene.event} for a {case.tool_name} call. "
            "Use --event PreToolUse."
        )
    sent = _payload(case, scene)
    if sent["tool_name"] == "apply_patch" and (patch := text_at(sent["tool_input"], "command")):
        sent["tool_input"]["command"] = patch.removesuffix("\n")
    elif sent["tool_name"] == "Bash" and (description := text_at(case.tool_input, "description")):
        sent["tool_input"]["description"] = description
    return sent


def _call(tool: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Returns the tool name and input that Codex would send.

    Codex has no file tools: it reads with the shell and writes with a patch.
    """

    def shell(*words: object) -> tuple[str, dict[str, Any]]:
        return "Bash", {"command": shlex.join(map(str, words))}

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
    return ("apply_patch", {"command": patch}) if (patch := patch_for(tool, given)) else (tool, given)


def _read(contract: _Contract, answer: HookOutput) -> Verdict:
    if lost := never_closed(answer):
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
    breach = flaw_in_json(output) or _schema_breach(output, contract)
    if breach := breach or _unsupported(output) or contract.unsupported(output):
        return error(f"Codex drops the answer: {breach}. To deny, print {contract.denial}", intent_of(output))
    if (intent := intent_of(output)) is None:
        return Verdict("none")
    new = specific_in(output).get("updatedInput")
    if not isinstance(new, dict | None):
        cause = "Codex refuses the hook's new input. Give updatedInput as an object."
        return error(cause, intent, fails_closed=True)
    return Verdict(*intent, rewritten_input=new)


def _flaw_in_rewrite(payload: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    return missing_text(new, ("command",)) if payload["tool_name"] in ("Bash", "apply_patch") else None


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


def _accounts_shell() -> tuple[str, ...]:
    """Codex takes the account's login shell, not $SHELL. In place of one that it does not know, bash."""
    with suppress(KeyError):
        shell = pwd.getpwuid(os.getuid()).pw_shell
        if os.path.basename(shell) in ("bash", "zsh", "sh"):
            return shell, "-c"
    return "bash", "-c"


# An answer may carry the name of any of Codex's events, whichever event it is for.
_ANY_EVENT: Shape = {
    "hookEventName": (
        "PreToolUse",
        "PermissionRequest",
        "PostToolUse",
        "SessionStart",
        "UserPromptSubmit",
        "Stop",
    )
}
_TOOL_USE = _Contract(
    denial=PRE_TOOL_USE.denial[:-2] + ',"permissionDecisionReason":"why"}}',
    output=OUTPUT,
    specific={**PRE_TOOL_USE.specific, **_ANY_EVENT, "updatedInput": object},
    unsupported=_unsupported_in_tool_use,
)
_REQUEST = _Contract(
    denial=PERMISSION_REQUEST.denial,
    output={key: kind for key, kind in OUTPUT.items() if key not in ("decision", "reason")},
    specific={**PERMISSION_REQUEST.specific, **_ANY_EVENT},
    unsupported=_unsupported_in_request,
)

AGENT = Agent(
    name="codex",
    events=(
        Event("PreToolUse", _tool_use_payload, partial(_read, _TOOL_USE), "runs", _flaw_in_rewrite),
        Event("PermissionRequest", _request_payload, partial(_read, _REQUEST), "prompts"),
    ),
    shell=_accounts_shell,
    environment=lambda inherited, project_dir: dict(inherited),
    observed="0.177.4",
    waits_for_pipes=True,
)
