"""The tools of Codex, Gemini CLI and Copilot CLI, in the terms of Claude Code."""

import re
import shlex
from collections.abc import Iterator

from llmtui.cases.importing.formats.records import Record, ToolCall, text
from llmtui.cases.tools import REQUIRED_INPUT

_PATH = "file_path|absolute_path|path"
_SEARCHED = {"pattern": "pattern", "path": "dir_path|paths|path"}
# The names of a tool, Claude Code's name for it, and the keys from which each of its own keys is taken.
_TOOLS: list[tuple[str, str, dict[str, str]]] = [
    (
        "exec_command shell shell_command local_shell container.exec run_shell_command bash",
        "Bash",
        {"command": "cmd|command", "run_in_background": "is_background"},
    ),
    ("powershell", "PowerShell", {"command": "command"}),
    ("read_file view view_image", "Read", {"file_path": _PATH}),
    ("write_file create", "Write", {"file_path": _PATH, "content": "content|file_text"}),
    (
        "replace edit str_replace insert",
        "Edit",
        {"file_path": _PATH, "old_string": "old_string|old_str", "new_string": "new_string|new_str"},
    ),
    ("glob", "Glob", _SEARCHED),
    ("list_directory list_dir", "Glob", {"path": _SEARCHED["path"]}),
    (
        "grep_search search_file_content grep rg grep_files",
        "Grep",
        _SEARCHED | {"glob": "include_pattern|include|glob", "output_mode": "output_mode"},
    ),
    ("web_fetch", "WebFetch", {"url": "url", "prompt": "prompt"}),
    ("google_web_search web_search", "WebSearch", {"query": "query"}),
    (
        "invoke_agent delegate_to_agent task spawn_agent",
        "Agent",
        {"prompt": "prompt|message|objective", "subagent_type": "agent_name|agent_type"},
    ),
    ("activate_skill skill", "Skill", {"skill": "name|skill"}),
    ("read_mcp_resource", "ReadMcpResourceTool", {"server": "server", "uri": "uri"}),
    # These only keep the agent's own books, so their input is of no interest.
    ("update_plan write_todos update_todo update_topic report_intent task_complete", "TodoWrite", {}),
    ("ask_user request_user_input", "AskUserQuestion", {}),
    (
        "read_bash read_powershell list_bash read_background_output list_background_processes",
        "TaskOutput",
        {},
    ),
    ("read_agent wait wait_agent", "TaskOutput", {}),
    ("stop_bash stop_powershell close_agent", "TaskStop", {}),
    ("write_agent send_input send_message", "SendMessage", {}),
    ("list_agents", "ListAgents", {}),
    ("list_mcp_resources list_mcp_resource_templates", "ListMcpResourcesTool", {}),
    ("enter_plan_mode", "EnterPlanMode", {}),
    ("exit_plan_mode", "ExitPlanMode", {}),
]
_BY_NAME = {
    name: (tool, [(key, source) for key, sources in keys.items() for source in reversed(sources.split("|"))])
    for names, tool, keys in _TOOLS
    for name in names.split()
}
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory")
_PATCHED_FILE = r"(?m)^\*\*\* (Add|Update|Delete) File: (.*\S).*\n?"


def translated(name: str, given: Record | str) -> list[ToolCall]:
    """Returns the calls by which Claude Code would do the same. A tool that it lacks keeps its name."""
    if isinstance(given, str):
        given = {"input": given}
    if name == "apply_patch":
        return list(_patched(text(given.get("input") or given.get("command") or given.get("patch")))) or [
            (name, given)
        ]
    if name == "str_replace_editor":
        name = text(given.get("command")) if text(given.get("command")) in _BY_NAME else name
    elif name == "write_stdin" and not given.get("chars"):
        name = "wait"
    elif name == "read_many_files" and isinstance(paths := given.get("include") or given.get("paths"), list):
        return [("Read", {"file_path": path}) for path in paths]
    if name not in _BY_NAME:
        return [(name, given)]
    tool, keys = _BY_NAME[name]
    taken = {key: value for key, source in keys if (value := given.get(source)) not in (None, False)}
    calls = _completed(tool, taken)
    needed = next(iter(REQUIRED_INPUT.get(tool, ())), "")
    is_whole = all(called != tool or isinstance(its.get(needed), str) for called, its in calls)
    return calls if calls and (is_whole or not needed) else [(name, given)]


def folder_of(name: str, given: Record | str) -> str:
    """Returns the folder that a shell call names for itself, if any."""
    if isinstance(given, dict) and name in _BY_NAME and _BY_NAME[name][0] == "Bash":
        return next((folder for key in _FOLDER_KEYS if (folder := text(given.get(key)))), "")
    return ""


def _completed(tool: str, given: Record) -> list[ToolCall]:
    if tool == "Bash" and isinstance(words := given.get("command"), list):
        match words := list(map(str, words)):
            case ["apply_patch", patch]:
                return list(_patched(patch))
            case [shell, "-c" | "-lc", script] if re.fullmatch(r"(.*/)?(ba|z)?sh", shell):
                return [(tool, {"command": script})]
        return [(tool, {"command": shlex.join(words)})]
    if tool == "WebFetch" and "url" not in given:
        urls = re.findall(r"""https?://[^\s<>"'`]*[^\s<>"'`.,;:!?)]""", text(given.get("prompt")))
        return [(tool, {"url": url} | given) for url in urls]
    if tool == "Glob":
        given = {"pattern": "*"} | given
    if isinstance(paths := given.get("path"), list):
        return [(tool, given | {"path": path}) for path in paths or ["."]]
    return [(tool, given)]


def _patched(patch: str) -> Iterator[ToolCall]:
    parts = re.split(_PATCHED_FILE, patch)
    for action, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = body.split("\n")
        old, new = ([line[1:] for line in lines if line[:1] in (" ", mark)] for mark in "-+")
        if action == "Add":
            yield "Write", {"file_path": path, "content": "".join(f"{line}\n" for line in new)}
        elif action == "Delete":
            yield "Bash", {"command": f"rm {_operand(path)}"}
        else:
            yield "Edit", {"file_path": path, "old_string": "\n".join(old), "new_string": "\n".join(new)}
            if moved := re.match(r"\*\*\* Move to: (.*\S)", body):
                yield "Bash", {"command": f"mv {_operand(path)} {_operand(moved[1])}"}


def _operand(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)
