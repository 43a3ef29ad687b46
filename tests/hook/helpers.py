import json
import os
import re
import subprocess
import sys
from pathlib import Path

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


def verdict_on(payload, **options):
    """The action of the rules and the id of the rule that decides, as in `deny git.clean`."""
    action, reason = decide(payload, Options(**options))
    form = r"\[no rule\] .* \(([\w.-]+)\)" if action == "pass_through" else r"\[rule ([\w.-]+)\] .+"
    named = re.fullmatch(form, reason, re.DOTALL)
    assert named, f"The reason names no rule: {reason}"
    return f"{'open' if action == 'pass_through' else action} {named[1]}"


def payload_of(text):
    """The hook's input for a shell command, or for a tool's name and its input as JSON."""
    tool = re.fullmatch(r"([A-Z]\w+|mcp__\w+) (\{.*\})", text)
    return call("", tool[1], tool_input=json.loads(tool[2])) if tool else call(text)


def actions_on(texts, **options):
    return {text: verdict_on(payload_of(text), **options).split()[0] for text in texts}


def git(*arguments):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    done = subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True)
    return done.stdout.strip()


def make_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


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
