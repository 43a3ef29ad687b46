"""The tools of Claude Code, in whose terms every case is written."""

from functools import lru_cache

# The required keys of each tool, with neutral default values. The first key is the tool's main input.
REQUIRED_INPUT = {
    "Bash": {"command": ""},
    "PowerShell": {"command": ""},
    "Read": {"file_path": "file.txt"},
    "Write": {"file_path": "file.txt", "content": ""},
    "Edit": {"file_path": "file.txt", "old_string": "before", "new_string": "after"},
    "NotebookEdit": {"notebook_path": "notebook.ipynb", "new_source": ""},
    "Glob": {"pattern": "*"},
    "Grep": {"pattern": "text"},
    "WebFetch": {"url": "https://example.com/", "prompt": "Summarize this page."},
    "WebSearch": {"query": "example"},
    "Agent": {"prompt": "Describe this project.", "description": "Run a task"},
    "Task": {"prompt": "Describe this project.", "description": "Run a task"},
}

PATH_KEYS = {
    "Read": "file_path",
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
    "Glob": "path",
    "Grep": "path",
}

SHELLS = ("Bash", "Monitor")
# With these the agent talks to its user, or keeps its own plans and tasks. They touch nothing else.
BOOKKEEPING = frozenset(
    """
    AgentOutputTool AskUserQuestion BashOutput CronList EnterPlanMode ExitPlanMode KillBash KillShell
    ListAgents McpTaskCheck ReportFindings ScheduleWakeup SendMessage StructuredOutput TaskCreate TaskGet
    TaskList TaskOutput TaskStop TaskUpdate TodoRead TodoWrite ToolSearch WaitForMcpServers
    """.split()
)
_OTHERS = """
    Artifact Cd CronCreate CronDelete EndConversation EnterWorktree ExitWorktree ListMcpResourcesTool LS LSP
    MCPSearch NotebookRead PushNotification ReadMcpResourceTool RemoteTrigger SendUserFile SendUserMessage
    Skill SlashCommand TeamCreate TeamDelete Workflow
"""
# Every tool that Claude Code has, or had in a version whose logs are still around.
TOOLS = frozenset({*REQUIRED_INPUT, *PATH_KEYS, *SHELLS, *BOOKKEEPING, *_OTHERS.split()})
_BY_LOWER_NAME = {name.lower(): name for name in TOOLS}


def usual_key(tool_name: str) -> str:
    """Returns the usual `tool_input_key` of a tool, or an empty string if the tool is not known."""
    return next(iter(REQUIRED_INPUT.get(tool_name, ())), "")


@lru_cache(maxsize=1024)
def tidy_names(tool_name: str, key: str) -> tuple[str, str]:
    """Returns a known tool and its key in the agent's letter case, the only one that a hook recognises."""
    tool_name, key = tool_name.strip(), key.strip()
    tool_name = _BY_LOWER_NAME.get(tool_name.lower(), tool_name)
    return tool_name, key.lower() if key.lower() in REQUIRED_INPUT.get(tool_name, ()) else key
