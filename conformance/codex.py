"""Codex, against a scripted Responses API."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from conformance import trials
from conformance.answers import REASON, REQUEST, TOOL_USE, printed, specific
from conformance.model import event_stream
from conformance.observations import Observations
from conformance.sandbox import SCRATCH, require_sandbox
from conformance.sessions import HOOK, MCP_SERVER, Call, Session
from conformance.trials import MADE, together, wider_probes

_NAMED = ("PreToolUse", "PermissionRequest", "PostToolUse", "SessionStart", "UserPromptSubmit", "Stop")
PROBES = {
    event: wider_probes(spelling)
    | {f"deny, named {name}": printed(spelling.decide("deny", REASON), specific(name)) for name in _NAMED}
    for event, spelling in (("PreToolUse", TOOL_USE), ("PermissionRequest", REQUEST))
}

_CONFIG = """
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[mcp_servers.notes]
command = {command}
args = {args}
required = true
startup_timeout_sec = 60
"""


def _reply(session: Session, path: str, request: Any) -> dict[str, Any] | str:
    if not path.endswith("/responses"):
        return {}
    outputs = [item["output"] for item in request["input"] if item.get("type", "").endswith("call_output")]
    item: dict[str, Any] = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Done."}],
    }
    if turn := session.next_call(request.get("tools"), outputs):
        call_id, (tool, arguments) = turn
        namespace, _, name = tool.rpartition(".")
        item = {"call_id": call_id, "name": name} | ({"namespace": namespace} if namespace else {})
        if isinstance(arguments, str):
            item |= {"type": "custom_tool_call", "input": arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(arguments)}
    return event_stream(
        [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}},
        ]
    )


def play(session: Session, sandbox: str = "workspace-write") -> None:
    handler = {"type": "command", "command": HOOK, "timeout": session.timeout}
    session.write(".codex/hooks.json", {"hooks": {session.event: [{"hooks": [handler]}]}})
    with session.model(_reply) as url:
        server = {key: json.dumps(value) for key, value in MCP_SERVER.items()}
        session.write(".codex/config.toml", _CONFIG.format(url=url, **server))
        # The last option is Codex's own for automation whose hooks are known.
        arguments = ["exec", "--json", "-s", sandbox, "--dangerously-bypass-hook-trust", "go"]
        session.run("codex", arguments, {"MOCK_KEY": "dummy"})


def _shell(command: str, **more: str) -> Call:
    return Call("exec_command", {"cmd": command, "login": False, **more})


def _escalated(command: str, **more: str) -> Call:
    """Returns a call that asks to leave Codex's own sandbox, which is what makes it prompt."""
    return _shell(command, sandbox_permissions="require_escalated", **more)


def patch_for(tool: str, given: dict[str, Any]) -> Call:
    change = "Add File: {}\n+one\n+two" if tool == "Write" else "Update File: {}\n@@\n-before\n+after"
    return Call("apply_patch", f"*** Begin Patch\n*** {change.format(given['file_path'])}\n*** End Patch\n")


def _call_for(shell: Callable[..., Call], tool: str, given: dict[str, Any]) -> Call | None:
    if tool == "Bash":
        described = shell is _escalated and "description" in given
        return shell(given["command"], **({"justification": given["description"]} if described else {}))
    if tool == "Read":
        return _shell(f"cat {given['file_path']}")
    if tool in ("Write", "Edit"):
        return patch_for(tool, given)
    return Call("mcp__notes.put_note", given) if tool.startswith("mcp__") else None


def logged_call_for(tool: str, given: dict[str, Any]) -> Call | None:
    return _call_for(_escalated if "mkdir" in given.get("command", "") else _shell, tool, given)


def answers() -> Observations:
    plain = {"plain": _escalated(f"touch {MADE}")}
    calls = {"PreToolUse": {"allowed": _shell(f"touch {MADE}")} | plain, "PermissionRequest": plain}
    prompt = "approval request failed"
    return together(
        *(partial(trials.answers, play, event, PROBES[event], calls[event], prompt) for event in PROBES)
    )


def payloads() -> Observations:
    # Only a read-only sandbox makes every patch prompt.
    read_only = partial(play, sandbox="read-only")
    return together(
        partial(trials.payloads, play, "PreToolUse", partial(_call_for, _shell)),
        partial(trials.payloads, read_only, "PermissionRequest", partial(_call_for, _escalated)),
    )


def surroundings() -> Observations:
    require_sandbox()
    observe = partial(trials.surroundings, play, "PreToolUse", _shell("ls", workdir="sub"))
    seen = observe()
    for name in ("sh", "zsh", "fish"):
        # The hook only reports its shell's name, so any shell can stand in under that name.
        (shell := SCRATCH / name).symlink_to("/bin/sh")
        Path("/etc/passwd").write_text(f"user:x:{os.getuid()}:{os.getgid()}::{SCRATCH}:{shell}\n")
        seen[f"shell, if the account's is {name}"] = observe()["shell"]
    return seen


SUITES = {"answers": answers, "payloads": payloads, "surroundings": surroundings}
