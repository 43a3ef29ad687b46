"""A log of the payloads that hooks are sent. Its order is that of the calls, unless they only read."""

import json
from typing import Any

from conformance.claude.session import ROOT

# A shell command that adds its stdin to the log and passes it on.
RECORD = "tee -a @/payloads"
RECORDER = {"hooks": [{"type": "command", "command": f"{RECORD} > /dev/null"}]}


def recorded() -> dict[int, dict[str, Any]]:
    """Returns for each call's number in the last session the payload of each event, in their order."""
    log, number = ROOT / "payloads", -1
    payloads: dict[int, dict[str, Any]] = {}
    for line in log.read_bytes().splitlines() if log.exists() else ():
        payload = json.loads(line)
        # A PermissionRequest has no id, and belongs to the call before it.
        number = int(payload.get("tool_use_id", str(number)).removeprefix("toolu_"))
        payloads.setdefault(number, {})[payload["hook_event_name"]] = payload
    return payloads
