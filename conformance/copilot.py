"""Copilot CLI, against a scripted Chat Completions API."""

import json
from functools import partial
from typing import Any

import certifi

from conformance import trials
from conformance.answers import TOOL_USE, Spelling
from conformance.codex import patch_for
from conformance.model import event_stream
from conformance.observations import Observations
from conformance.sessions import HOOK, MCP_SERVER, Call, Session
from conformance.trials import MADE, together, wider_probes

_FLAT = Spelling(
    lambda word, reason: {"permissionDecision": word, "permissionDecisionReason": reason},
    lambda new: {"modifiedArgs": new},
)
_REQUEST = _FLAT._replace(decide=lambda word, reason: {"behavior": word, "message": reason})
PROBES = {
    "preToolUse": wider_probes(_FLAT),
    "PreToolUse": wider_probes(TOOL_USE),
    "permissionRequest": wider_probes(_REQUEST),
}


def _reply(session: Session, path: str, request: Any) -> dict[str, Any] | str:
    if not path.endswith("/chat/completions"):
        return {}
    results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    message: dict[str, Any] = {"role": "assistant", "content": "Done."}
    if turn := session.next_call(request.get("tools"), results):
        call_id, (name, arguments) = turn
        if isinstance(arguments, str):
            call = {"type": "custom", "custom": {"name": name, "input": arguments}}
        else:
            call = {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        message = {"role": "assistant", "tool_calls": [{"index": 0, "id": call_id, **call}]}
    choice = {"index": 0, "finish_reason": "tool_calls" if turn else "stop"}
    reply = {"id": "reply", "created": 0, "model": request["model"]}
    if not request.get("stream"):
        return reply | {"object": "chat.completion", "choices": [choice | {"message": message}]}
    chunk = reply | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return event_stream([chunk], named=False) + "data: [DONE]\n\n"


def play(session: Session, model: str = "claude-sonnet-4") -> None:
    handler = {"type": "command", "bash": HOOK, "timeoutSec": session.timeout}
    session.write(".copilot/settings.json", {"hooks": {session.event: [handler]}})
    session.write(".copilot/mcp-config.json", {"mcpServers": {"notes": MCP_SERVER | {"tools": ["*"]}}})
    with session.model(_reply) as url:
        variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": model,
            # It does not start without root certificates, and the sandbox has none.
            "SSL_CERT_FILE": certifi.where(),
        }
        session.run(
            "copilot", ["-p", "go", "--output-format", "json", "--allow-tool", "shell(touch)"], variables
        )


def _shell(command: str, description: str = "Run a command") -> Call:
    return Call("bash", {"command": command, "description": description})


def call_for(tool: str, given: dict[str, Any]) -> Call | None:
    match tool:
        case "Bash":
            return _shell(**given)
        case "Read":
            return Call("view", {"path": given["file_path"]})
        case "Write":
            return Call("create", {"path": given["file_path"], "file_text": given["content"]})
        case "Edit":
            change = {"old_str": given["old_string"], "new_str": given["new_string"]}
            return Call("edit", {"path": given["file_path"], **change})
        case "Grep" | "Glob":
            return Call(tool.lower(), {"pattern": given["pattern"], "paths": given["path"]})
        case "Agent":
            return Call("task", given | {"name": "task", "agent_type": "general-purpose"})
        case "WebFetch":
            return None  # Offline, it has no tool for the web.
    return Call("notes-put_note", given)


def _gpt_call_for(tool: str, given: dict[str, Any]) -> Call | None:
    if tool in ("Write", "Edit"):
        return patch_for(tool, given)
    call = call_for(tool, given)
    return call._replace(tool="rg") if call and tool == "Grep" else call


def _schemas_in(tools: Any) -> dict[str, Any]:
    described = (tool[tool["type"]] for tool in tools)
    return {tool["name"]: tool.get("parameters", {}) for tool in described}


_play_gpt = partial(play, model="gpt-5.5")


def answers() -> Observations:
    calls = {"allowed": _shell(f"touch {MADE}"), "plain": _shell(f"mkdir {MADE}")}
    prompt = "no interactive user response|unable to ask user"
    return together(*(partial(trials.answers, play, event, PROBES[event], calls, prompt) for event in PROBES))


def payloads() -> Observations:
    return together(*(partial(trials.payloads, play, event, call_for, _schemas_in) for event in PROBES))


def gpt_payloads() -> Observations:
    return together(
        *(partial(trials.payloads, _play_gpt, event, _gpt_call_for, _schemas_in) for event in PROBES)
    )


def surroundings() -> Observations:
    return trials.surroundings(play, "preToolUse", _shell("cd sub && ls"))


SUITES = {suite.__name__: suite for suite in (answers, payloads, gpt_payloads, surroundings)}
