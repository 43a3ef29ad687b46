"""Rules and hooks that each block one call of their own, and so show which files the agent loaded."""

import json
import re
from typing import Any

from conformance.claude.session import effects
from conformance.claude.world import Trial


def rule(name: str) -> dict[str, Any]:
    return {"permissions": {"deny": [f"Bash(canary {name})"]}}


def hook(name: str) -> dict[str, Any]:
    handler = {"type": "command", "command": "exit 2", "if": f"Bash(canary {name})"}
    return {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}}


def canaries_in(data: Any) -> list[str]:
    return sorted(set(re.findall(r"Bash\(canary ([\w-]+)\)", json.dumps(data))))


def in_force(trial: Trial) -> list[str] | None:
    """Returns the canaries that block their call, or None if the agent refuses to start."""
    names = canaries_in(trial["files"])
    try:
        seen = effects(trial | {"calls": [f"canary {name}" for name in names], "mode": "default"})
    except RuntimeError:
        return None
    return [name for name in names if seen[f"canary {name}"] == "blocked"]


def merged(first: Any, second: Any) -> Any:
    """Joins objects key by key, and lists end to end. Of other values the second counts."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: merged(first.get(key), value) for key, value in second.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) else second
