"""The tools of Claude Code, in whose terms every case is written."""

# The required keys of each tool with their neutral values. The first is the one that says most about a call.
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


def usual_key(tool_name: str) -> str:
    """The `tool_input_key` that a case for this tool most likely has. Empty for a tool that is not known."""
    return next(iter(REQUIRED_INPUT.get(tool_name, ())), "")
