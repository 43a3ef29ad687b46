import asyncio
import json
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from llmtui.rag.history import read_history
from tests.rag.support import SHOP, children_of, many_files, validate, write
from tests.support import LLMTUI, is_running, wait_until


async def test_the_very_next_answer_holds_a_new_caller(project, store):
    write(project, SHOP)
    server = StdioServerParameters(command=LLMTUI[0], args=[*LLMTUI[1:], "rag", "mcp"], env=dict(os.environ))
    async with Client(server) as client, asyncio.timeout(60):

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            envelope = result.structured_content
            validate(envelope)
            assert json.loads(result.content[0].text) == envelope
            assert result.is_error == (envelope["meta"]["status"] == "ERROR")
            return envelope["meta"], envelope["items"]

        async def until_fresh():
            while not (await call("status"))[1][0]["use_rag"]:
                await asyncio.sleep(0.02)

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["status", "search", "where_used", "lineage"]
        await until_fresh()
        meta, before = await call("where_used", symbol="total")
        assert (meta["status"], meta["source"], len(before)) == ("OK", "RAG_GRAPH", 3)

        write(project, {"shop/refund.py": "def refund():\n    total([])\n"})
        meta, after = await call("where_used", symbol="total")
        assert [item["file"] for item in after if item not in before] == ["shop/refund.py"]
        # The background refresh may get there first, but only by building a newer index.
        builds = read_history(store)["operation"].to_list().count("index")
        assert meta["source"] == "LOCAL_FALLBACK" or builds > 1
        await until_fresh()
        meta, again = await call("where_used", symbol="total")
        assert (meta["freshness_state"], again) == ("FRESH", after)

        assert (await call("search", query="check out", limit=None))[1][0]["symbol"] == "checkout"
        assert (await call("lineage", symbol="refund", direction="downstream"))[1][0]["symbol"] == "total"
        for tool, arguments in [
            ("search", {}),
            ("search", {"query": 3}),
            ("search", {"query": "a", "limit": -1}),
            ("lineage", {"symbol": "a", "direction": "sideways"}),
            ("where_used", {"name": "a"}),
            ("status", {"index": "other"}),
        ]:
            assert (await call(tool, **arguments))[0]["error_code"] == "INVALID_QUERY"
    assert set(read_history(store)["via"]) == {"mcp"}


@pytest.mark.parametrize("interrupted", [False, True], ids=["the client leaves", "Ctrl-C"])
def test_stopping_during_a_build_leaves_nothing_running(project, interrupted):
    many_files(project, 100)
    with subprocess.Popen([*LLMTUI, "rag", "mcp"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        workers = wait_until(lambda: children_of(server.pid), seconds=60)
        if interrupted:
            server.send_signal(signal.SIGINT)
            server.wait(timeout=60)
        assert server.communicate(timeout=60)[1] == b""
    assert server.returncode == (-signal.SIGINT if interrupted else 0)
    wait_until(lambda: not any(map(is_running, workers)))
