"""Claude Code's own tools, by how their calls are checked."""

from llmtui.cases.tools import SHELLS, usual_key

READERS = ("Read", "Grep", "Glob")
EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")

# These run without a prompt unless a rule says otherwise.
UNASKED = frozenset(
    """
    Agent AskUserQuestion CronCreate CronDelete CronList EndConversation EnterPlanMode ExitWorktree
    ListAgents ListMcpResourcesTool LSP PushNotification ReadMcpResourceTool RemoteTrigger ReportFindings
    ScheduleWakeup SendMessage SendUserFile TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate
    TodoWrite ToolSearch WaitForMcpServers
    """.split()
)
_OTHERS = "Artifact Cd EnterWorktree ExitPlanMode PowerShell Skill WebFetch WebSearch Workflow"

KNOWN = frozenset({*SHELLS, *READERS, *EDITORS, *UNASKED, *_OTHERS.split()})

_RENAMED = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop", "BashOutput": "TaskOutput"}


def current_name(tool: str) -> str:
    return _RENAMED.get(tool, tool)


def main_key(tool: str) -> str:
    return "path" if tool in ("Grep", "Glob") else usual_key(tool)


def misspelt(name: str) -> str | None:
    """Returns the tool that a name is a slip for. A name that is far from all may be a newer tool's."""
    from difflib import get_close_matches

    if name in KNOWN:
        return None
    by_lower = {tool.lower(): tool for tool in KNOWN} | {"shell": "Bash", "fetch": "WebFetch"}
    close = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.85)
    return by_lower[close[0]] if close else None


def may_edit(tool: str) -> bool:
    """True for a tool that plan mode always asks the user about."""
    return tool in EDITORS or tool.startswith("mcp__")
