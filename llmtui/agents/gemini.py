"""Gemini CLI's BeforeTool, as its source code reads it: JSON decides on any exit code, even on stderr."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from llmtui.agents.answers import (
    CANNOT_START,
    Intent,
    bad_json,
    crash,
    error,
    intent_of,
    json_object,
    misfit,
    no_opinion,
    text_at,
    trimmed,
    unfinished,
)
from llmtui.agents.payloads import Dialect, bash, basic_payload, mcp_parts, translated
from llmtui.agents.protocol import Agent, Decision, Event, HookOutput, Scene, Verdict
from llmtui.cases.model import Case
from llmtui.core.clock import iso, now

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
}


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    return {
        **inherited,
        **dict.fromkeys(("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"), project_dir),
    }


def payload(case: Case, scene: Scene) -> dict[str, Any]:
    name, tool_input = translated(case, scene, _DIALECT)
    extra: dict[str, Any] = {"timestamp": iso(now())}
    if case.tool_name == "WebFetch":
        tool_input = {"prompt": f"{tool_input['prompt']} {tool_input['url']}"}
    elif case.tool_name == "Edit":
        tool_input.setdefault("instruction", "Replace the text.")
    elif mcp := mcp_parts(name):
        name = f"mcp_{mcp[0]}_{mcp[1]}"
        extra["mcp_context"] = {"server_name": mcp[0], "tool_name": mcp[1]}
    return basic_payload(scene, name, tool_input) | extra


def read(answer: HookOutput) -> Verdict:
    if lost := unfinished(answer):
        return lost
    text = trimmed(answer.stdout) or trimmed(answer.stderr)
    output = json_object(_unwrapped(text))
    if output is not None and (verdict := _decision_in(output)):
        return verdict
    if answer.exit_code == 2:
        if text and output is None:
            return Verdict("deny", text)
        cause = f"Gemini CLI takes exit code 2 as a denial only with plain text, or with {FORM}"
        return error(cause, Intent("deny"))
    if answer.exit_code != 0:
        # Plain text denies after any exit code above 1, even the shell's own "not found".
        refuses = (
            output is None and bool(text or answer.exit_code in CANNOT_START) and (answer.exit_code or 0) > 1
        )
        return crash(answer, f"To deny, print {FORM}")._replace(fails_closed=refuses)
    if output is None and trimmed(answer.stdout).startswith("{"):
        return bad_json(answer, FORM)
    if (
        output
        and (breach := misfit(output, {"decision": tuple(_DECISIONS)}))
        and output["decision"] is not None
    ):
        return error(f"Gemini CLI ignores the answer, and allows the call: {breach}.", intent_of(output))
    return no_opinion(answer._replace(stdout=text) if output else answer, "Gemini CLI", FORM)


def _unwrapped(text: str) -> str:
    """Decodes text that is a JSON string, since Gemini CLI accepts an object that was encoded twice."""
    with suppress(ValueError):
        return str(json.loads(text)) if text.startswith('"') else text
    return text


def _decision_in(output: dict[str, Any]) -> Verdict | None:
    decision = "deny" if output.get("continue") is False else _DECISIONS.get(text_at(output, "decision"))
    return Verdict(decision, text_at(output, "stopReason", "reason", "systemMessage")) if decision else None


AGENT = Agent(
    name="gemini",
    events=(Event("BeforeTool", payload, read, silence="runs"),),
    shell=bash,
    environment=environment,
    observed="0.72.0",
)
