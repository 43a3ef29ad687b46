"""A made-up project with Claude Code settings, a hook of several files, and a week of logged calls."""

import json
import random
import re
from pathlib import Path

GUARD = """import json
import sys

from patterns import DENIED

call = json.load(sys.stdin)["tool_input"].get("command", "")
if found := next((word for word in DENIED if word in call), None):
    print(f"{found} is on the deny list", file=sys.stderr)
    sys.exit(2)
"""
HOOK_COMMAND = 'python3 -S "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py'
PERMISSIONS = {
    "allow": ["Bash(git add *)", "Bash(git checkout *)", "Bash(docker *)"],
    "ask": ["Bash(git push *)"],
    "deny": ["Read(./.env)", "Bash(sudo *)"],
}
# Each command, and how often it was run. {} stands for a module's name.
COMMANDS = {
    "npm test": 118,
    "npm run lint": 64,
    "npm run build": 41,
    "git status": 90,
    "git diff src/{}.ts": 47,
    "git add src/{}.ts": 38,
    'git commit -m "Tidy {}, step {n}"': 33,
    "git push origin main": 12,
    "npx vitest run {}": 27,
    "node scripts/{}.js": 9,
    "ls src": 30,
    "gh pr view": 14,
    "rm -rf dist": 6,
    "curl -s https://example.com/{}": 4,
}
_MODULES = ("cart", "login", "orders", "search", "prices")


def write_settings(command=HOOK_COMMAND, **more):
    hooks = Path(".claude/hooks")
    hooks.mkdir(parents=True, exist_ok=True)
    (hooks / "guard.py").write_text(GUARD)
    (hooks / "patterns.py").write_text('DENIED = ["rm -rf", "--force", "| sh"]\n')
    wired = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}
    settings = {"permissions": PERMISSIONS, **({"hooks": wired} if command else {}), **more}
    Path(".claude/settings.json").write_text(json.dumps(settings, indent=2))


def write_log(commands=COMMANDS):
    draw, project = random.Random(1), str(Path.cwd())
    typed = [
        command.format(draw.choice(_MODULES), n=n)
        for command, times in commands.items()
        for n in range(times)
    ]
    uses = (
        {"type": "tool_use", "id": f"toolu_{number}", "name": "Bash", "input": {"command": command}}
        for number, command in enumerate(typed)
    )
    lines = ({"type": "assistant", "cwd": project, "message": {"content": [use]}} for use in uses)
    log = Path.home() / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", project) / "week.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
