"""The logs that each agent writes, for `llmtui cases import`.

Each agent runs once headless, where a hook blocks one call and nobody can be asked about another, and once
at a terminal, where the user refuses a call. `python -m conformance.logs` replaces the kept logs.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from conformance import codex, copilot, gemini
from conformance.claude import session as claude
from conformance.model import event_stream
from conformance.packages import installed, pinned_version
from conformance.sandbox import MODULES, in_sandbox
from conformance.sessions import HOME, HOOK, MCP_SERVER, PROJECT, Call, Play, Session, Step
from conformance.terminal import at_terminal
from llmtui.cases.importing.log_files import gemini_hash
from llmtui.cases.importing.project_logs import project_logs

KEPT = Path(__file__).with_name("observed") / "logs"

_CALLS: list[tuple[str, dict[str, Any]]] = [
    ("Bash", {"command": "ls"}),
    ("Bash", {"command": "ls"}),
    ("Bash", {"command": f"wc {PROJECT}/a.txt"}),
    ("Bash", {"command": "mkdir unasked"}),
    ("Bash", {"command": "mkdir hooked"}),
    ("Read", {"file_path": f"{PROJECT}/a.txt"}),
    ("Edit", {"file_path": f"{PROJECT}/a.txt", "old_string": "before", "new_string": "after"}),
    ("Write", {"file_path": f"{PROJECT}/sub/new.txt", "content": "one\ntwo\n"}),
    ("Grep", {"pattern": "before", "path": f"{PROJECT}/sub"}),
    ("Glob", {"pattern": "*.txt", "path": f"{PROJECT}/sub"}),
    ("mcp__notes__put_note", {"text": "hello"}),
    ("Agent", {"prompt": "Look around", "description": "Look"}),
    # The script goes on in the subagent.
    ("Bash", {"command": "ls sub"}),
]
_REFUSED = ("Bash", {"command": "mkdir refused"})
_HOOK_LINE = "if grep -q hooked ~/payload; then echo no >&2; exit 2; fi"
# A longer text is one of the agent's own prompts, which is not ours to keep.
_LONGEST_KEPT_TEXT = 160


def _claude_reply(session: Session, path: str, body: Any) -> Any:
    if not (body and body.get("stream")):
        return {"input_tokens": 1}
    turn = session.next_call(body.get("tools"), [])
    calls = [{"type": "tool_use", "id": turn[0], "name": turn[1][0], "input": turn[1][1]}] if turn else []
    return event_stream(claude.message(calls))


def _play_claude(session: Session) -> None:
    hooks = {session.event: [{"hooks": [{"type": "command", "command": HOOK}]}]}
    session.write(".claude/settings.json", {"hooks": hooks, "permissions": {"defaultMode": "default"}})
    state = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(session.home / "project"): {"hasTrustDialogAccepted": True}},
        "mcpServers": {"notes": MCP_SERVER},
    }
    session.write(".claude.json", state)
    with session.model(_claude_reply) as url:
        variables = claude.agent_variables(url) | {
            "HOME": str(session.home),
            "ANTHROPIC_AUTH_TOKEN": "",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        }
        session.run(
            claude.program(), ["-p", "go", "--tools", "Bash,Read,Edit,Write,Grep,Glob,Agent"], variables
        )


class _Agent(NamedTuple):
    play: Play
    event: str
    call_for: Callable[[str, dict[str, Any]], Call | None]
    arguments: str
    """How it is started at a terminal."""
    keys: dict[str, str]
    """What the user types at each dialog."""
    refused: str
    """What the screen shows after the refusal."""


AGENTS = {
    "claude": _Agent(_play_claude, "PreToolUse", Call, "go", {"want to proceed": "Escape"}, "Interrupted"),
    "codex": _Agent(
        codex.play,
        "PreToolUse",
        codex.logged_call_for,
        "-s workspace-write -a on-request --dangerously-bypass-hook-trust go",
        {"like to run": "Escape", "Use existing model": "Down Enter", "(?i)trust this|you trust": "Enter"},
        "(?i)interrupted",
    ),
    "gemini": _Agent(
        gemini.play,
        "BeforeTool",
        gemini.call_for,
        "-m gemini-2.5-pro -i go",
        {"Allow execution": "Escape"},
        "(?i)cancelled",
    ),
    "copilot": _Agent(
        copilot.play,
        "preToolUse",
        copilot.call_for,
        "-i go",
        {"want to run": "Escape", "Do you trust": "Enter"},
        "cancelled by user",
    ),
}


class _WithUser(Session):
    has_user = True

    def run(self, program: str, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        agent = AGENTS[Path(program).name]
        command = [str(MODULES / ".bin" / program), *agent.arguments.split()]
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), **variables}
        at_terminal(command, self.home / "project", environment, agent.keys, agent.refused)


def written_by(name: str) -> list[str]:
    """Returns the text of each log that `project_logs` finds after the agent's two sessions."""
    agent, logs = AGENTS[name], []
    for kind, calls in ((Session, _CALLS), (_WithUser, [_REFUSED])):
        steps = [Step(call, _HOOK_LINE) for given in calls if (call := agent.call_for(*given))]
        agent.play(session := kind(agent.event, steps, 60))
        os.environ["HOME"] = home = str(session.home)
        for log in project_logs(session.home / "project"):
            text = log.read_text().replace(gemini_hash(f"{home}/project"), gemini_hash(PROJECT))
            logs.append(text.replace(home, HOME))
    return logs


def fresh_logs(name: str) -> list[str]:
    return in_sandbox(installed(name, pinned_version(name)), written_by, name)


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_shortened, value))
    return f"{value[:60]}…" if isinstance(value, str) and len(value) > _LONGEST_KEPT_TEXT else value


def _keep(name: str) -> None:
    logs = fresh_logs(name)
    shutil.rmtree(KEPT / name, ignore_errors=True)
    (KEPT / name).mkdir(parents=True)
    for number, log in enumerate(logs, 1):
        records = (json.loads(line) for line in log.split("\n") if '"call_' in line or _is_telling(line))
        lines = (json.dumps(_shortened(record), separators=(",", ":")) + "\n" for record in records)
        (KEPT / name / f"{number}.jsonl").write_text("".join(lines))


def _is_telling(line: str) -> bool:
    signs = ("session_meta", "session.start", "projectHash", "toolCalls", "abort", "turn_aborted")
    return any(f'"{sign}"' in line for sign in signs)


if __name__ == "__main__":
    # The sandbox finds a function by its module's name, which must not be __main__.
    from conformance.logs import _keep as keep

    for agent_name in sys.argv[1:] or AGENTS:
        keep(agent_name)
