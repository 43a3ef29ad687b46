"""What hooks print, and the scene of a call."""

import json

from llmtui.agents.protocol import HookOutput, Scene
from llmtui.agents.registry import agent_named
from llmtui.cases.model import Case


def nested(decision, event="PreToolUse", reason="why", **more):
    specific = {
        "hookEventName": event,
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
        **more,
    }
    return json.dumps(
        {"hookSpecificOutput": {key: value for key, value in specific.items() if value is not None}}
    )


def request(behavior, **more):
    decision = {"behavior": behavior, "message": "why", **more}
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})


def read(name, stdout="", code=0, stderr="", event=None, **more):
    return agent_named(name).event_named(event).read(HookOutput(stdout, stderr, code, **more))


def outcome(verdict):
    """`error>deny` is an error from a hook that meant deny, and `!` marks one that fails closed."""
    return verdict.decision + (f">{verdict.meant}" if verdict.meant else "") + "!" * verdict.fails_closed


def sent(name, tool, event=None, cwd="/work/app", **tool_input):
    event = agent_named(name).event_named(event)
    scene = Scene(event.name, cwd, "/home/me", "session", "/tmp/t.jsonl", "call")
    return event.payload(Case("1", tool, "", "", further_input=tool_input), scene)
