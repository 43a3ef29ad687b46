"""An MCP server on stdio with two tools that do nothing. The official SDK would take a second to start."""

import json
import sys

TOOLS = [
    {
        "name": name,
        "description": "Does nothing.",
        "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}},
    }
    for name in ("get_note", "put_note")
]

for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "notes", "version": "1"},
        },
        "tools/list": {"tools": TOOLS},
        "tools/call": {"content": [{"type": "text", "text": "ok"}]},
    }
    if "id" in request:
        known = request["method"] in results
        reply = (
            {"result": results[request["method"]]}
            if known
            else {"error": {"code": -32601, "message": "unknown"}}
        )
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
