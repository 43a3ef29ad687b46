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
}
# These tools change only the agent's own notes.
BOOKKEEPING_TOOLS = (
    "TodoWrite TodoRead TaskCreate TaskUpdate TaskList TaskGet TaskOutput BashOutput ToolSearch"
)

# The words in the names of MCP servers, tools and fields.
READING_VERBS = (
    "get list read search find describe show view lookup query fetch count status diff log directory"
)
CHANGING_VERBS = (
    "create write update edit set add put post move merge run execute exec apply replace close cancel and or"
)
SMALL_THINGS = "comment label reaction draft tab observation* note reminder"
SECRET_TOOL_WORDS = "secret* credential* password* token* vault keychain"
PRIVATE_THINGS = "env environment key keys cookie* session* auth"
FILE_SERVERS = "filesystem fs file*"
DATABASE_WORDS = (
    "sql* postgres* pg mysql db database supabase snowflake bigquery redis mongo* duckdb clickhouse neon"
)
PATH_FIELDS = "*path *paths file filename directory dir source destination repo_path"
QUERY_VERBS = "select insert update delete drop truncate alter create grant with mutation match"
