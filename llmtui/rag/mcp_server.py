"""An MCP server that gives an agent the index's status and the three queries, over stdio."""

import asyncio
import json
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from llmtui import __version__
from llmtui.core.errors import InputError
from llmtui.core.toml import Kind, check_table
from llmtui.rag.envelope import RagError, RagResult, error_result, fallback_result, ok_result
from llmtui.rag.refresher import Refresher
from llmtui.rag.repository import DEFAULT_LIMIT, DIRECTIONS, MAX_DEPTH, Repository
from llmtui.rag.route import LLMC, OWN

SCHEMA_FILE = Path(__file__).with_name("envelope.schema.json")

_INSTRUCTIONS = (
    "Navigates the code in {root}. Every call checks the disk first, so items reflect the files as they are "
    "now, your own edits included. meta.status is OK if they came from a fresh index, and FALLBACK if files "
    "had to be read live. meta.message says if the list was cut or files were skipped. An item whose match "
    "is 'name' was tied to the symbol by its name alone, and may belong to something else."
)
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "query": {"type": "string", "description": "Words, in any case style, or a literal piece of a line."},
    "symbol": {"type": "string", "description": "name, Class.name or path/file.py:name"},
    "direction": {"type": "string", "enum": list(DIRECTIONS), "default": "upstream"},
    "depth": {"type": "integer", "minimum": 1, "maximum": MAX_DEPTH, "default": 1},
    "limit": {"type": "integer", "minimum": 0, "default": DEFAULT_LIMIT, "description": "0 gives all items."},
    "index": {"type": "string", "enum": [OWN, LLMC], "default": OWN},
}
# The description of each tool, then its required and its optional arguments.
_TOOLS = {
    "status": ("Whether the code index is fresh, why, and which files changed.", [], ["index"]),
    "search": ("Find definitions by the words in their names, then matching lines.", ["query"], ["limit"]),
    "where_used": ("Each line that defines, imports, calls or mentions a symbol.", ["symbol"], ["limit"]),
    "lineage": (
        "The callers (upstream) or callees (downstream) of a symbol, as a tree linked by id and parent.",
        ["symbol"],
        ["direction", "depth", "limit"],
    ),
}


def serve(repository: Repository, warn: Callable[[str], None]) -> None:
    """Answer until the client closes its end. A folder that cannot be used is refused at once."""
    # Let Ctrl-C kill the process: the SDK waits on stdin in a thread that it cannot interrupt, and a kill at
    # any moment loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    repository.route(OWN, record=False)
    with Refresher(repository, warn) as refresher:
        asyncio.run(_serve(repository, refresher))


async def _serve(repository: Repository, refresher: Refresher) -> None:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(name) for name in _TOOLS])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await asyncio.to_thread(_answer, repository, call.name, call.arguments or {})
        if result.meta.status == "FALLBACK":
            refresher.nudge()
        envelope = result.to_dict()
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=json.dumps(envelope, separators=(",", ":")))],
            structured_content=envelope,
            is_error=result.meta.status == "ERROR",
        )

    server = Server(
        "llmtui",
        version=__version__,
        instructions=_INSTRUCTIONS.format(root=ascii(str(repository.root))),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


def _describe(name: str) -> types.Tool:
    description, required, optional = _TOOLS[name]
    properties = {argument: _ARGUMENTS[argument] for argument in required + optional}
    envelope = json.loads(SCHEMA_FILE.read_bytes())
    # The schema leaves the items out: a client validates each answer, and that would take longer than the
    # query.
    outline = {"meta": envelope["properties"]["meta"], "items": {"type": "array"}}
    return types.Tool(
        name=name,
        description=description,
        input_schema={"type": "object", "properties": properties, "required": required},
        output_schema={"type": "object", "properties": outline, "required": envelope["required"]},
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _answer(repository: Repository, tool: str, given: dict[str, Any]) -> RagResult[Any]:
    try:
        arguments = _checked(tool, {name: value for name, value in given.items() if value is not None})
        if tool != "status":
            result: RagResult[Any] = getattr(repository, tool)(**arguments)
            return result
        route = repository.route(arguments.get("index", OWN))
    except InputError as error:
        code = error.code if isinstance(error, RagError) else "INVALID_QUERY"
        return error_result(error_code=code, message=str(error))
    wrap = ok_result if route.use_rag else fallback_result
    return wrap(
        [route], freshness_state=route.freshness_state, message=route.reason, index_status=route.status
    )


def _checked(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if tool not in _TOOLS:
        raise InputError(f"There is no tool named {tool!r}. Use one of: {', '.join(_TOOLS)}.")
    _, required, optional = _TOOLS[tool]
    kinds: dict[str, Kind] = {
        name: int if _ARGUMENTS[name]["type"] == "integer" else str for name in required + optional
    }
    check_table(arguments, kinds, tool)
    if missing := [name for name in required if name not in arguments]:
        raise InputError(f"{tool}: {missing[0]} is required")
    return arguments
