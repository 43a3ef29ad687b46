"""Gemini CLI, against a scripted Gemini API."""

from functools import partial
from typing import Any

from conformance import trials
from conformance.answers import Spelling, specific
from conformance.model import event_stream
from conformance.observations import Observations
from conformance.sessions import HOOK, MCP_SERVER, Call, Session
from conformance.trials import MADE, together, wider_probes

_EVENT = "BeforeTool"
_SPELLING = Spelling(
    lambda word, reason: {"decision": word, "reason": reason}, lambda new: specific(_EVENT, tool_input=new)
)
PROBES = {_EVENT: wider_probes(_SPELLING)}

_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"disableLoopDetection": True},
    # A headless session offers the model only the tools that are allowed.
    "tools": {
        "allowed": ["run_shell_command(touch)", "write_file", "replace", "web_fetch"],
        "shell": {"enableInteractiveShell": False},
        "useRipgrep": False,
    },
    "mcpServers": {"notes": MCP_SERVER | {"trust": True}},
}


def _reply(session: Session, path: str, request: Any) -> dict[str, Any] | str:
    if "countTokens" in path:
        return {"totalTokens": 1}
    parts = [part for content in request["contents"] for part in content["parts"]]
    results = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
    part: dict[str, Any] = {"text": "Done."}
    if turn := session.next_call(request.get("tools"), results):
        part = {"functionCall": {"name": turn[1].tool, "args": turn[1].arguments}}
    reply = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    return event_stream([reply], named=False) if "stream" in path else reply


def play(session: Session) -> None:
    handler = {"type": "command", "command": HOOK, "timeout": session.timeout * 1000}
    settings = _SETTINGS | {"hooks": {session.event: [{"hooks": [handler]}]}}
    if session.has_user:  # with one command allowed, it would deny the others unasked
        settings["tools"] = _SETTINGS["tools"] | {"allowed": []}
    session.write(".gemini/settings.json", settings)
    with session.model(_reply) as url:
        variables = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        session.run("gemini", ["-m", "gemini-2.5-pro", "-o", "stream-json", "-p", "go"], variables)


def _shell(command: str, **more: str) -> Call:
    return Call("run_shell_command", {"command": command, **more})


def call_for(tool: str, given: dict[str, Any]) -> Call:
    match tool:
        case "Bash":
            return _shell(**given)
        case "Read" | "Write":
            return Call(f"{tool.lower()}_file", given)
        case "Edit":
            return Call("replace", given | {"instruction": "Replace the text."})
        case "Grep" | "Glob":
            name = "grep_search" if tool == "Grep" else "glob"
            return Call(name, {"pattern": given["pattern"], "dir_path": given["path"]})
        case "Agent":
            return Call("invoke_agent", {"agent_name": "generalist", "prompt": given["prompt"]})
        case "WebFetch":
            return Call("web_fetch", {"prompt": f"{given['prompt']} {given['url']}"})
    return Call("mcp_notes_put_note", given)


def _schemas_in(tools: Any) -> dict[str, Any]:
    return {tool["name"]: tool["parametersJsonSchema"] for tool in tools[0]["functionDeclarations"]}


def answers() -> Observations:
    observe = partial(trials.answers, play, _EVENT, prompt="denied by policy", hanging=["ask"])
    # Each answer that ends a session costs another start, so the plain call only shows what allow adds.
    few = {name: PROBES[_EVENT][name] for name in ("silence", "allow", "deny")}
    return together(
        partial(observe, PROBES[_EVENT], {"allowed": _shell(f"touch {MADE}")}),
        partial(observe, few, {"plain": _shell(f"mkdir {MADE}")}),
    )


def payloads() -> Observations:
    return trials.payloads(play, _EVENT, call_for, _schemas_in)


def surroundings() -> Observations:
    return trials.surroundings(play, _EVENT, _shell("ls", dir_path="sub"))


SUITES = {"answers": answers, "payloads": payloads, "surroundings": surroundings}
