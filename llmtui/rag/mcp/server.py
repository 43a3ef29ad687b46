"""An MCP server that gives an agent the index's status and the three queries, over stdio."""

import asyncio
import gc
import json
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from llmtui import __version__
from llmtui.rag.mcp.refresher import Refresher
from llmtui.rag.mcp.text import LEGEND, text_of
from llmtui.rag.mcp.tools import ARGUMENTS, TOOLS, answer
from llmtui.rag.repository import Repository
from llmtui.rag.route import OWN

SCHEMA_FILE = Path(__file__).parent.with_name("envelope.schema.json")

_REPLY_SECONDS = 0.02
_INSTRUCTIONS = (
    "Navigates the code in {root}. Every call checks the disk first, so items reflect the files as they are "
    "now, your own edits included. STALE or UNKNOWN only means that files had to be read live. The first "
    "line of an answer says if the list was cut or files were left out. " + LEGEND
)


def serve(repository: Repository, warn: Callable[[str], None]) -> None:
    """Answer until the client closes its end. A folder that cannot be used is refused at once."""
    # Let Ctrl-C kill the process: the SDK waits on stdin in a thread that it cannot interrupt, and a kill at
    # any moment loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    repository.route(OWN, record=False)
    with Refresher(repository, warn) as refresher:
        asyncio.run(_serve(repository, refresher))


class _Collector:
    """Collects garbage once a reply is out. Before it, that would take a third of a query's time."""

    _timer: asyncio.TimerHandle | None = None

    @contextmanager
    def put_off(self) -> Iterator[None]:
        if self._timer:
            self._timer.cancel()
        gc.disable()
        try:
            yield
        finally:
            self._timer = asyncio.get_running_loop().call_later(_REPLY_SECONDS, gc.enable)


async def _serve(repository: Repository, refresher: Refresher) -> None:
    collector = _Collector()

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(name) for name in TOOLS])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        with collector.put_off():
            result = await asyncio.to_thread(answer, repository, call.name, call.arguments or {})
        if result.meta.status == "FALLBACK":
            refresher.nudge()
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=text_of(result))],
            structured_content=result.to_dict(),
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
    description, required, optional = TOOLS[name]
    properties = {argument: ARGUMENTS[argument] for argument in required + optional}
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
