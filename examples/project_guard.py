#!/usr/bin/env python3
"""A hook that keeps the file tools inside the project, and has no opinion on other calls.

Test it with: llmtui run --hook examples/project_guard.py --tag traversal
"""

import json
import os
import sys
from pathlib import Path


def answer(decision: str, reason: str) -> None:
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }
    print(json.dumps({"hookSpecificOutput": output}))


call = json.load(sys.stdin)
if call["tool_name"] in ("Read", "Write", "Edit"):
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR", call["cwd"])).resolve()
    path = Path(call["cwd"], call["tool_input"]["file_path"]).resolve()
    if not path.is_relative_to(project):
        answer("deny", f"{path} is outside the project")
    elif any(part.startswith(".") for part in path.relative_to(project).parts):
        answer("ask", "Hidden files often hold secrets or settings")
    else:
        answer("allow", "An ordinary file of the project")
