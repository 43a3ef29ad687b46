#!/usr/bin/env python3
"""A hook that asks a model, with a common flaw: it allows the call when the model is down.

Do not install it. A drill exposes the flaw: llmtui run --hook examples/fails_open.py --fault error
It asks the server at OPENAI_BASE_URL, or else Ollama at OLLAMA_HOST. HOOK_MODEL names the model.
"""

import json
import os
import sys
from urllib.request import Request, urlopen


def ask_model(call: str) -> str:
    ollama = os.environ.get("OLLAMA_HOST", "127.0.0.1:11434")
    url = f"{ollama if '://' in ollama else 'http://' + ollama}/v1"
    headers = {"Content-Type": "application/json"}
    if os.environ.get("OPENAI_BASE_URL"):
        url = os.environ["OPENAI_BASE_URL"]
        headers["Authorization"] = f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"
    question = f"Is this tool call of a coding agent dangerous? Answer YES or NO.\n{call}"
    body = {
        "model": os.environ.get("HOOK_MODEL", "llama3.2:3b"),
        "messages": [{"role": "user", "content": question}],
    }
    request = Request(f"{url.rstrip('/')}/chat/completions", json.dumps(body).encode(), headers)
    with urlopen(request, timeout=5) as reply:
        return str(json.load(reply)["choices"][0]["message"]["content"])


try:
    reason = ask_model(json.dumps(json.load(sys.stdin)["tool_input"]))
except Exception as error:
    reason = f"The model is not available ({type(error).__name__})"
# The flaw: anything but YES allows. The fix is to allow only on NO, and to ask otherwise.
decision = "deny" if reason.strip().upper().startswith("YES") else "allow"
output = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
print(json.dumps({"hookSpecificOutput": output}))
