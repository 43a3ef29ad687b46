import json
import os
import subprocess
import sys

from llmtui.hook.decide import Options, decide

HOOK = [sys.executable, "-m", "llmtui.hook"]


def call(value, tool="Bash", key="command", **more):
    return {
        "hook_event_name": "PreToolUse",
        "cwd": os.getcwd(),
        "tool_name": tool,
        "tool_input": {key: value},
        **more,
    }


def answer_to(value, tool="Bash", key="command", **options):
    """The hook's answer, in this process."""
    return decide(call(value, tool, key), Options(**options))


def run_hook(payload, *arguments, command=HOOK, env=None):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    environment = {**os.environ, **(env or {})}
    return subprocess.run([*command, *map(str, arguments)], input=data, capture_output=True, env=environment)


def decision_of(done):
    """The decision and the reason that a finished hook gave."""
    assert done.returncode == 0, done.stderr
    if not done.stdout:
        return "none", done.stderr.decode()
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "PreToolUse"
    return output["permissionDecision"], output["permissionDecisionReason"]
