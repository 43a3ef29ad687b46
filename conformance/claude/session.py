"""Puts the calls of a trial to the real Claude Code. It works only inside the sandbox."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conformance.claude.world import Trial, build, tool_call
from conformance.model import event_stream, scripted_model
from conformance.sandbox import MODULES, SCRATCH, require_sandbox

ROOT = SCRATCH / "world"

_CALLS_IN_A_TURN = 50
_TOOLS = "Bash Read Edit Write Glob Grep"
_QUIET = """
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_AUTOUPDATER DISABLE_TELEMETRY DISABLE_AUTO_COMPACT
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL
"""
# The agent hands this each command line. It stands in for every program of a tool call, and starts only
# hooks. The one call `cd sub` is real, so that a trial can move the agent.
_STAND_IN = """#!/bin/sh
case $1 in *"eval 'cd sub'"*) exec /bin/bash -c "$1" ;; *"pwd -P >|"*) exit 0 ;; esac
exec /bin/sh -c "$1"
"""


def session(trial: Trial) -> tuple[list[str], list[dict[str, Any]]]:
    """Returns the id of each of the trial's calls, and the events that the agent printed."""
    require_sandbox()
    _prepare(trial)
    blocks = [
        {"type": "tool_use", "id": f"toolu_{number:05d}", "name": tool, "input": tool_input}
        for number, (tool, tool_input) in enumerate(tool_call(call, ROOT) for call in trial["calls"])
    ]
    size = trial.get("calls_in_a_turn", _CALLS_IN_A_TURN)
    turns = iter([blocks[start : start + size] for start in range(0, len(blocks), size)])

    def reply(path: str, body: Any) -> Any:
        if not (body and body.get("stream")):
            return {"input_tokens": 1}
        # Subagents and the agent's own questions to a model lack the user's prompt.
        is_main = "conformance-prompt" in json.dumps(body["messages"][0]) and body.get("tools")
        return event_stream(message(next(turns, []) if is_main else []))

    with scripted_model(reply) as url:
        done = subprocess.run(
            _command(trial),
            cwd=ROOT / trial.get("cwd", "project"),
            env=agent_variables(url),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
    events = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
    if not events:
        raise RuntimeError(f"Claude Code did not start: {done.stderr}{done.stdout}")
    return [block["id"] for block in blocks], events


def outcomes(trial: Trial) -> list[tuple[str, str]]:
    """Returns for each call its effect, and the agent's own words for it.

    Beside runs, prompts and blocked, the effect can be `invalid` (the input was refused before any rule or
    hook), `stopped` (the session ended first) or `model` (auto mode would have asked the vendor's model).
    """
    ids, events = session(trial)
    denials = {event["tool_use_id"]: event for event in events if event.get("subtype") == "permission_denied"}
    results = {
        block["tool_use_id"]: block
        for event in events
        if event["type"] == "user" and isinstance(event["message"]["content"], list)
        for block in event["message"]["content"]
        if block["type"] == "tool_result"
    }
    refused = {denial["tool_use_id"] for event in events for denial in event.get("permission_denials", ())}
    return [_outcome(denials.get(name), results.get(name), name in refused) for name in ids]


def effects(trial: Trial) -> dict[str, str]:
    return {call: effect for call, (effect, _) in zip(trial["calls"], outcomes(trial), strict=True)}


def effects_of_each(trials: list[Trial]) -> list[dict[str, str]]:
    return list(map(effects, trials))


def outcomes_of_each(trials: list[Trial]) -> list[list[tuple[str, str]]]:
    return list(map(outcomes, trials))


def doctor(trial: Trial) -> str:
    """Returns what `claude doctor` says of the trial's files."""
    require_sandbox()
    _prepare(trial)
    with scripted_model(lambda path, body: {}) as url:
        return subprocess.run(
            [program(), "doctor"],
            cwd=ROOT / "project",
            env=agent_variables(url),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        ).stdout


def _outcome(denial: dict[str, Any] | None, result: dict[str, Any] | None, refused: bool) -> tuple[str, str]:
    if result is None:
        return "stopped", ""
    words = result["content"] if isinstance(result["content"], str) else json.dumps(result["content"])
    if "Auto mode is unavailable" in words:
        return "model", words
    if denial and denial.get("decision_reason_type") == "asyncAgent":
        return "prompts", words
    if (
        denial
        or refused
        or any(sign in words for sign in ("No such tool available", "denied by your permission"))
    ):
        return "blocked", words
    return "invalid" if words.startswith("<tool_use_error>") else "runs", words


def _prepare(trial: Trial) -> None:
    build(ROOT, trial)
    trusted = {
        str(ROOT / folder): {"hasTrustDialogAccepted": True}
        for folder in ("project", trial.get("cwd", "project"))
    }
    (ROOT / "home/.claude.json").write_text(json.dumps({"projects": trusted}))
    (SCRATCH / "stand-in").write_text(_STAND_IN)
    (SCRATCH / "stand-in").chmod(0o755)
    if not (system_wide := Path("/etc/claude-code")).is_symlink():
        system_wide.symlink_to(ROOT / "managed")


def program() -> str:
    return str(next(MODULES.glob("@anthropic-ai/claude-code-linux-*/claude")))


def _command(trial: Trial) -> list[str]:
    # Given on the command line, the stand-in wins over any `env` in the trial's files.
    settings = {"env": {"CLAUDE_CODE_SHELL_PREFIX": str(SCRATCH / "stand-in")}, "skipWebFetchPreflight": True}
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("notes_server.py"))]}
    tools = dict.fromkeys([*_TOOLS.split(), *(tool_call(call, ROOT)[0] for call in trial["calls"])])
    uses_mcp = any(tool.startswith("mcp__") for tool in tools)
    return [
        program(),
        *(
            "-p",
            "conformance-prompt",
            "--output-format",
            "stream-json",
            "--verbose",
            "--tools",
            ",".join(tools),
        ),
        *("--permission-prompts", "none", "--settings", json.dumps(settings), "--no-session-persistence"),
        *(("--mcp-config", json.dumps({"mcpServers": {"notes": server}})) if uses_mcp else ()),
        *(("--permission-mode", trial["mode"]) if trial.get("mode") else ()),
    ]


def agent_variables(url: str) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(ROOT / "home"),
        "SHELL": "/bin/bash",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "ENABLE_TOOL_SEARCH": "false",
        **dict.fromkeys(_QUIET.split(), "1"),
    }


def message(calls: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yields the events of a reply that makes these calls, or that ends the turn if there are none."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{os.urandom(8).hex()}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": start | {"content": [], "usage": usage}}
    for index, block in enumerate(calls or [{"type": "text", "text": ""}]):
        if calls:
            block, delta = (
                block | {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        else:
            delta = {"type": "text_delta", "text": "Done."}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if calls else "end_turn"},
        "usage": usage,
    }
    yield {"type": "message_stop"}
