import asyncio
import os
import signal
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from llmtui.rag.history import read_history
from tests.rag.support import SHOP, children_of, llmc_database, many_files, validate, write
from tests.support import LLMTUI, is_running, wait_until


async def test_the_very_next_answer_holds_a_new_caller(project, store):
    write(project, SHOP)
    server = StdioServerParameters(command=LLMTUI[0], args=[*LLMTUI[1:], "rag", "mcp"], env=dict(os.environ))
    texts = []
    async with Client(server) as client, asyncio.timeout(60):

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            envelope = result.structured_content
            validate(envelope)
            texts.append(result.content[0].text)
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
        assert texts[-1].splitlines() == [
            "FRESH, 3 items.",
            "shop/prices.py",
            "1-2: def total(items):",
            "shop/cart.py",
            "1: from shop.prices import total",
            "5: return total(items)",
        ]
        meta, page = await call(
            "where_used", symbol="total", limit=1.0, offset=1, path="shop", match=["resolved"]
        )
        assert page == before[1:2]
        assert "2 to 2 of 3. Offset 2 gives the next" in texts[-1]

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
        assert texts[-1].endswith("\ntotal shop/refund.py:2?: total([])")
        llmc_database(project, {"gone.py": b""})
        assert [route["index"] for route in (await call("status"))[1]] == ["llmtui", "llmc"]
        assert "llmc: STALE" in texts[-1]
        assert "\nremoved gone.py" in texts[-1]
        for tool, arguments in [
            ("search", {}),
            ("search", {"query": 3}),
            ("search", {"query": "a", "limit": -1}),
            ("lineage", {"symbol": "a", "direction": "sideways"}),
            ("where_used", {"name": "a"}),
            ("where_used", {"symbol": "a", "limit": 1.5}),
            ("where_used", {"symbol": "a", "match": ["surely"]}),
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
