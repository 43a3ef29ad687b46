"""Trials of hooks together with rules, modes, other hooks and other files. Every call is harmless."""

import json
import shlex
from typing import Any

PRE, REQUEST = "PreToolUse", "PermissionRequest"
MODES = ("default", "acceptEdits", "plan", "dontAsk", "bypassPermissions")


def hook(
    decision: str = "", event: str = PRE, *, into: str = "", late: bool = False, **more: Any
) -> dict[str, Any]:
    """Returns a handler that always gives this decision, and rewrites the command `into` another."""
    answer = {"permissionDecision" if event == PRE else "behavior": decision} if decision else {}
    answer |= {"updatedInput": {"command": into}} if into else {}
    output = {
        "hookSpecificOutput": {"hookEventName": event} | (answer if event == PRE else {"decision": answer})
    }
    return command(f"{'sleep 0.4; ' * late}echo {shlex.quote(json.dumps(output))}", **more)


def command(text: str, **more: Any) -> dict[str, Any]:
    return {"type": "command", "command": f"cat >/dev/null; {text}", **more}


def wired(*handlers: dict[str, Any], matcher: str = "", asked: Any = (), **top: Any) -> dict[str, Any]:
    """Returns settings with these PreToolUse handlers, and with `asked` for PermissionRequest."""
    events = {PRE: handlers, REQUEST: asked}
    return {
        "hooks": {
            event: [{"matcher": matcher, "hooks": list(some)}] for event, some in events.items() if some
        }
    } | top
