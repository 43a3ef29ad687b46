"""Gemini CLI's BeforeTool: JSON decides on any exit code, even on stderr."""

import os
from collections.abc import Mapping
from typing import Any

from llmtui.agents.answers import (
    AGENT_JSON,
    Intent,
    bad_json,
    crash,
    error,
    intent_of,
    misfit,
    missing_text,
    never_closed,
    no_opinion,
    specific_in,
    text_at,
    trimmed,
    unless_rewrite_is_lost,
)
from llmtui.agents.payloads import Dialect, bash, basic_payload, mcp_parts, translated, typed_input
from llmtui.agents.protocol import Agent, Decision, Event, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.clock import iso

FORM = '{"decision":"deny","reason":"why"}'

_DECISIONS: dict[str, Decision] = {
    "allow": "allow",
    "approve": "allow",
    "deny": "deny",
    "block": "deny",
    "ask": "ask",
}
_DIALECT: Dialect = {
    "Bash": ("run_shell_command", {"run_in_background": "is_background"}),
    "PowerShell": ("run_shell_command", {}),
    "Read": ("read_file", {}),
    "Write": ("write_file", {}),
    "Edit": ("replace", {"replace_all": "allow_multiple"}),
    "Glob": ("glob", {"path": "dir_path"}),
    "Grep": ("grep_search", {"path": "dir_path", "glob": "include_pattern"}),
    "WebFetch": ("web_fetch", {}),
    "WebSearch": ("google_web_search", {}),
    "Agent": ("invoke_agent", {"subagent_type": "agent_name"}),
    "Task": ("invoke_agent", {"subagent_type": "agent_name"}),
}
REQUIRED_KEYS = {
    "run_shell_command": ("command",),
    "read_file": ("file_path",),
    "write_file": ("file_path", "content"),
    "replace": ("file_path", "old_string", "new_string", "instruction"),
    "glob": ("pattern",),
    "grep_search": ("pattern",),
    "web_fetch": ("prompt",),
    "google_web_search": ("query",),
    "invoke_agent": ("agent_name", "prompt"),
}
_REWRITE_FIX = 'Use the form {"hookSpecificOutput":{"tool_input":{…}}}'


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    return {
        **inherited,
        **dict.fromkeys(("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"), project_dir),
    }


def _session_variables(payload: Mapping[str, Any]) -> dict[str, str]:
    session = text_at(payload, "session_id")
    plans = os.path.join(os.path.dirname(text_at(payload, "transcript_path")), session, "plans")
    return {"GEMINI_SESSION_ID": session, "GEMINI_PLANS_DIR": plans}


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    name, tool_input = translated(case.tool_name, typed_input(case, scene), _DIALECT)
    extra: dict[str, Any] = {"timestamp": iso(scene.moment)}
    if case.tool_name == "WebFetch":
        tool_input = {"prompt": f"{tool_input['prompt']} {tool_input['url']}"}
    elif case.tool_name == "Edit":
        tool_input.setdefault("instruction", "Replace the text.")
    elif case.tool_name in ("Agent", "Task"):
        tool_input = {
            "agent_name": tool_input.get("agent_name", "generalist"),
            "prompt": tool_input["prompt"],
        }
    elif mcp := mcp_parts(name):
        name = f"mcp_{mcp[0]}_{mcp[1]}"
        extra["mcp_context"] = {"server_name": mcp[0], "tool_name": mcp[1], "command": mcp[0], "args": []}
    return basic_payload(scene, name, tool_input) | extra


def read(answer: HookOutput) -> Verdict:
    if lost := never_closed(answer):
        return lost
    text = trimmed(answer.stdout) or trimmed(answer.stderr)
    try:
        value = AGENT_JSON.decode(text)
        # It accepts JSON that was encoded twice, so a string that holds no JSON counts as plain text.
        value = AGENT_JSON.decode(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return _read_text(answer, text)
    output = value if isinstance(value, dict) else {}
    verdict = _decision_in(output) or _without_decision(answer._replace(stdout=text), output)
    if verdict.decision != "deny" and isinstance(new := specific_in(output).get("tool_input"), dict):
        return verdict._replace(rewritten_input=new)
    return unless_rewrite_is_lost(verdict, output, "Gemini CLI", _REWRITE_FIX)


def _read_text(answer: HookOutput, text: str) -> Verdict:
    if text and answer.exit_code == 2:
        return Verdict("deny", text)
    if answer.exit_code == 0 and trimmed(answer.stdout).startswith("{"):
        return bad_json(answer, FORM)
    # Plain text denies after any exit code above 1, even the shell's own "not found".
    return _without_decision(answer, {})._replace(fails_closed=bool(text) and (answer.exit_code or 0) > 2)


def _without_decision(answer: HookOutput, output: dict[str, Any]) -> Verdict:
    if answer.exit_code == 2:
        cause = f"Gemini CLI takes exit code 2 as a denial only with plain text, or with {FORM}"
        return error(cause, Intent("deny"))
    if answer.exit_code != 0:
        return crash(answer, f"To deny, print {FORM}")
    if output.get("decision") is not None and (breach := misfit(output, {"decision": tuple(_DECISIONS)})):
        return error(f"Gemini CLI ignores the decision, and allows the call: {breach}.", intent_of(output))
    return no_opinion(answer, "Gemini CLI", FORM)


def _flaw_in_rewrite(payload: Mapping[str, Any], new: Mapping[str, Any]) -> str | None:
    return missing_text(new, REQUIRED_KEYS.get(payload["tool_name"], ()))


def _decision_in(output: dict[str, Any]) -> Verdict | None:
    decision = "deny" if output.get("continue") is False else _DECISIONS.get(text_at(output, "decision"))
    return Verdict(decision, text_at(output, "stopReason", "reason", "systemMessage")) if decision else None


AGENT = Agent(
    name="gemini",
    events=(Event("BeforeTool", payload, read, "runs", _flaw_in_rewrite),),
    shell=bash,
    environment=environment,
    observed="0.72.0",
    waits_for_pipes=True,
    timeout=60.0,
    session_variables=_session_variables,
)
