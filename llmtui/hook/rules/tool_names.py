"""What the rules know about tools other than the shell."""

# For each file tool: the input field that holds the path, and the kind of access.
FILE_TOOLS = {
    "Read": ("file_path", "read"),
    "Write": ("file_path", "write"),
    "Edit": ("file_path", "write"),
    "MultiEdit": ("file_path", "write"),
    "NotebookEdit": ("notebook_path", "write"),
    "NotebookRead": ("notebook_path", "read"),
    "LS": ("path", "list"),
    "LSP": ("filePath", "read"),
}
# These tools act only on the agent itself. Each call of a subagent comes to the hook in its turn.
OWN_TOOLS = """
    TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet TaskOutput TaskStop BashOutput KillShell
    KillBash ToolSearch Task Agent EnterPlanMode EnterWorktree ListMcpResourcesTool CronList
"""
# With such an input, a subagent works out of the user's sight.
WIDENING = (("mode", "bypassPermissions"), ("isolation", "remote"))
# To allow one of these would answer for the user, or grant what a skill asks for.
DIALOG_TOOLS = "AskUserQuestion ExitPlanMode ExitWorktree Skill SlashCommand"

# The words in the names of MCP servers, tools and fields.
READING_VERBS = (
    "get list read search find describe show view lookup query fetch count status diff log directory"
)
CHANGING_VERBS = (
    "create write update edit set add put post move merge run execute exec apply replace close cancel and or"
)
ALSO_NOUNS = "run post merge deployment* migration* migrations uploads"
SMALL_THINGS = "comment label reaction draft tab observation* note reminder record row item task event"
SECRET_TOOL_WORDS = "secret secrets credential* password* token keychain"
SECRET_STORES = "secret* credential* password* vault keyvault keychain bitwarden"
NOTEBOOKS = "obsidian note notes"  # a vault of notes
PRIVATE_THINGS = "env environment key keys tokens cookie* auth"
FILE_SERVERS = "filesystem fs file*"
DATABASE_WORDS = (
    "sql* postgres* pg mysql db database supabase snowflake bigquery redis mongo* duckdb clickhouse neon"
)
PATH_FIELDS = "*path *paths file filename directory dir source destination repo_path"
QUERY_VERBS = "select insert update delete drop truncate alter create grant with mutation match"
