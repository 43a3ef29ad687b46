"""What Copilot CLI gives a hook. Its file tools depend on the model: a GPT model patches, and has `rg`."""

import os
import re
from collections.abc import Mapping
from typing import Any

from llmtui.agents.payloads import Dialect, marked_lines, mcp_parts, patch_for, translated, typed_input
from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.core.clock import iso
from llmtui.core.errors import InputError

VERSION = "1.0.102"

_DIALECT: Dialect = {
    "Bash": ("bash", {}),
    "PowerShell": ("powershell", {}),
    "Read": ("view", {"file_path": "path"}),
    "Write": ("create", {"file_path": "path", "content": "file_text"}),
    "Edit": ("edit", {"file_path": "path", "old_string": "old_str", "new_string": "new_str"}),
    "Glob": ("glob", {"path": "paths"}),
    "Grep": ("grep", {"path": "paths"}),
    "WebFetch": ("web_fetch", {}),
    "WebSearch": ("web_search", {}),
    "Agent": ("task", {"subagent_type": "agent_type"}),
    "Task": ("task", {"subagent_type": "agent_type"}),
}
_CLAUDE_NAMES = {name: tool for tool, (name, _) in _DIALECT.items()} | {
    "powershell": "Bash",
    "task": "Agent",
    "apply_patch": "Edit",
    "rg": "Grep",
}
# The keys that the model must give, and that a case need not have.
_DEFAULTS = {
    "bash": {"description": "Run a command"},
    "task": {"name": "task", "agent_type": "general-purpose"},
}
_WITHHELD = re.compile(
    r"(OTEL|COPILOT_PROVIDER)_.*|COPILOT_OFFLINE|(ANTHROPIC|OPENAI|AZURE_OPENAI)_API_KEY"
    r"|(COPILOT_)?GITHUB_TOKEN"
)
_LEADING_CD = re.compile(r"""cd +(["']?)([^"';&\n]+?)\1 *(?:&&|;) *""")


def environment(inherited: Mapping[str, str], project_dir: str) -> dict[str, str]:
    return {
        **{name: value for name, value in inherited.items() if not _WITHHELD.fullmatch(name)},
        **dict.fromkeys(("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"), project_dir),
        "COPILOT_CLI": "1",
        "COPILOT_CLI_BINARY_VERSION": VERSION,
    }


def _call(case: Case, scene: Scene, gpt: bool) -> tuple[str, dict[str, Any] | str]:
    given = typed_input(case, scene)
    if gpt and (patch := patch_for(case.tool_name, given)):
        return "apply_patch", patch
    name, arguments = translated(case.tool_name, given, _DIALECT)
    if mcp := mcp_parts(name):
        return "-".join(mcp), arguments
    missing = {key: value for key, value in _DEFAULTS.get(name, {}).items() if key not in arguments}
    return "rg" if gpt and name == "grep" else name, arguments | missing


def _common_keys(scene: Scene, name: str) -> dict[str, Any]:
    return {
        "sessionId": scene.session_id,
        "timestamp": scene.moment // 1000,
        "cwd": scene.cwd,
        "toolName": name,
    }


def tool_use_payload(case: Case, scene: Scene, *, gpt: bool) -> dict[str, Any]:
    name, arguments = _call(case, scene, gpt)
    return _common_keys(scene, name) | {"toolArgs": arguments}


def claude_style_payload(case: Case, scene: Scene, *, gpt: bool) -> dict[str, Any]:
    name, arguments = _call(case, scene, gpt)
    return {
        "hook_event_name": scene.event,
        "session_id": scene.session_id,
        "timestamp": iso(scene.moment),
        "cwd": scene.cwd,
        "tool_name": _CLAUDE_NAMES.get(name, name),
        "tool_input": arguments,
    }


def request_payload(case: Case, scene: Scene, *, gpt: bool) -> dict[str, Any]:
    """Describes the permission that a call needs, which is not the call's own tool and input."""
    tool, given = case.tool_name, typed_input(case, scene)
    if tool == "Bash":
        name, request = "bash", {"command": _without_idle_cd(str(given["command"]), scene.cwd)}
    elif tool in ("Write", "Edit"):
        path = os.path.normpath(os.path.join(scene.cwd, str(given["file_path"])))
        name, request = "edit", {"file_path": path, "diff": _diff(tool, path, given, gpt)}
    elif mcp := mcp_parts(tool):
        name, request = "/".join(mcp), given
    else:
        raise InputError(
            f"Copilot CLI is not known to send a {scene.event} for a {tool} call. Use --event preToolUse."
        )
    return {
        "hookName": scene.event,
        **_common_keys(scene, name),
        "toolInput": request,
        "permissionSuggestions": [],
    }


def _without_idle_cd(command: str, cwd: str) -> str:
    match = _LEADING_CD.match(command)
    return (
        command[match.end() :] if match and os.path.normpath(os.path.join(cwd, match[2])) == cwd else command
    )


def _diff(tool: str, path: str, given: Mapping[str, Any], gpt: bool) -> str:
    """The file is never opened, so an edit's diff is that of a file which holds only the old text."""
    if tool == "Write":
        added = marked_lines("+", given["content"]) + ["+"] * gpt
        head = ["create file mode 100644", "index 0000000..0000000", "--- a/dev/null"]
        hunk = [f"@@ -1,0 +1,{len(added)} @@", *added, *[""] * gpt]
    else:
        removed, added = marked_lines("-", given["old_string"]), marked_lines("+", given["new_string"])
        head = ["index 0000000..0000000 100644", f"--- a{path}"]
        hunk = [f"@@ -1,{len(removed) + 1} +1,{len(added) + 1} @@", *removed, *added, " "]
    return "\n".join(["", f"diff --git a{path} b{path}", *head, f"+++ b{path}", *hunk, ""])
