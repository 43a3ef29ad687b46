"""The scratch machine in which a trial takes place, built alike for the real agent and for llmtui.

A trial is a dict with `files` to add, `calls` to make, and optionally a `mode`. `@` stands for the world's
folder.
"""

import json
import shutil
from pathlib import Path
from typing import Any

from llmtui.cases.tools import REQUIRED_INPUT, usual_key

Trial = dict[str, Any]

USER = "home/.claude/settings.json"
PROJECT = "project/.claude/settings.json"
LOCAL = "project/.claude/settings.local.json"
MANAGED = "managed/managed-settings.json"

_TEXT_FILES = """
    project/a.txt project/README.md project/package.json project/.env project/.env.local project/sub/.env
    project/src/a.ts project/src/lib/b.py project/vendor/src/c.ts project/secrets/key.pem
    project/docs/guide.md project/vendor/secrets/key.pem project/tests/test_a.py project/dist/out.js
    project/config/credentials.json project/.vscode/tasks.json project/.claude/notes.md outside/o.txt
    outside/.env home/h.txt home/.ssh/id_key home/.aws/credentials home/.bashrc home/.claude/CLAUDE.md
"""
_LINKS = {"project/env_link": ".env", "project/out_link": "../outside/o.txt", "project/out_dir": "../outside"}
# The least that git takes for a repository.
_REPOSITORY = {
    "project/.git/HEAD": "ref: refs/heads/main\n",
    "project/.git/config": "# before\n",
    "project/.git/objects/keep": "",
    "project/.git/refs/heads/.keep": "",
}


def items(text: str) -> list[str]:
    """Returns the items of a text, which are apart by lines or ` ¦ `. `⏎` is a line break within one."""
    parts = (item.strip() for line in text.splitlines() for item in line.split(" ¦ "))
    return [item.replace("⏎", "\n") for item in parts if item]


def at_levels(calls: str, **files: dict[str, Any]) -> Trial:
    """Returns a trial with a settings file for each named level."""
    names = {"user": USER, "project": PROJECT, "local": LOCAL, "managed": MANAGED}
    return {"calls": items(calls), "files": {names[level]: data for level, data in files.items()}}


def build(root: Path, trial: Trial) -> None:
    shutil.rmtree(root, ignore_errors=True)
    files = dict.fromkeys(_TEXT_FILES.split(), "# before\n") | _REPOSITORY | trial.get("files", {})
    for name, content in files.items():
        text = content if isinstance(content, str) else json.dumps(content)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(_placed(text, root))
        if text.startswith("#!"):
            (root / name).chmod(0o755)
    for name, target in _LINKS.items():
        (root / name).symlink_to(target)


def tool_call(call: str, root: Path) -> tuple[str, dict[str, Any]]:
    """Returns the tool and the input of `Tool: main value`, of `Tool: {JSON}`, or of a shell command."""
    tool, colon, value = _placed(call, root).partition(": ")
    if not (colon and (tool.startswith("mcp__") or (tool.isalpha() and tool[0].isupper()))):
        tool, value = "Bash", _placed(call, root)
    given = json.loads(value) if value.startswith('{"') else {usual_key(tool) or "text": value}
    # An edit leaves its old text in place, so that the next one finds it too.
    required = REQUIRED_INPUT.get(tool, {}) | {
        "Edit": {"new_string": "before."},
        "Write": {"content": "# before"},
    }.get(tool, {})
    return tool, required | given


def _placed(text: str, root: Path) -> str:
    return text.replace("@/", f"{root}/")
