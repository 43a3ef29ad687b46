"""The `llmtui-hook` command. It runs before every tool call, so it imports as little as it can."""

import gc
import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from llmtui.core.errors import InputError, describe

MAX_INPUT_BYTES = 32 << 20
MAX_REASON_CHARACTERS = 1000
EVENTS = ("PreToolUse", "PermissionRequest")

HELP = """\
Usage: llmtui-hook [OPTIONS]

  A permission hook for Claude Code. It reads one tool call as JSON on stdin, and
  allows it, denies it, asks about it, or has no opinion.

Options:
  --config FILE          Your rules and model. [default: hook.toml in llmtui's
                         configuration folder]
  --model PROVIDER/NAME  Ask this model about the calls that the rules leave open.
  --no-rules             Send every call to the model.
  --measure              Let the model's SAFE allow, and exit 1 if it gives no answer.
  --expect-outage        With --measure: answer a failed model call as a guard would.
  --version              Show the version and exit.
  -h, --help             Show this message and exit.

  Example: echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | llmtui-hook"""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if "--version" in arguments:
        from llmtui import __version__

        print(f"llmtui-hook {__version__}")
        return 0
    if "--help" in arguments or "-h" in arguments or sys.stdin.isatty():
        print(HELP)
        return 0
    gc.disable()  # collecting while the rules are imported would take 5% of the hook's time
    event = EVENTS[0]
    try:
        from llmtui.hook.decide import Options, decide

        payload = _read_input()
        event = payload.get("hook_event_name", event)
        options = Options(**_read_options(arguments))
        action, reason = (
            decide(payload, options) if event in EVENTS else ("pass_through", "[no rule] Not a tool call")
        )
    except InputError as error:
        action, reason = "ask", f"[rule hook.bad-input] Cannot judge this call: {error}"
    except Exception as error:  # a crash would let the call go on unseen
        action, reason = (
            "ask",
            f"[rule hook.fault] llmtui-hook failed: {type(error).__name__}: {describe(error)}",
        )
    gc.freeze()  # otherwise the collection at exit takes 10% of the hook's time
    if len(reason) > MAX_REASON_CHARACTERS or not reason.isprintable():
        from llmtui.core.text import one_line

        reason = one_line(reason, MAX_REASON_CHARACTERS)
    return _write(action, reason, event)


def _read_options(arguments: Sequence[str]) -> dict[str, Any]:
    # argparse and click each take longer than the rules do, and their exit code 2 would mean "deny".
    values: dict[str, Any] = {}
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if argument in ("--no-rules", "--measure", "--expect-outage"):
            values[argument[2:].replace("-", "_")] = True
        elif name in ("--config", "--model") and (value := value if equals else next(rest, "")):
            values[name[2:]] = os.path.expanduser(value) if name == "--config" else value
        else:
            raise InputError(f"{argument} is not an option of llmtui-hook, or lacks its value")
    return values


def _read_input() -> dict[str, Any]:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        raise InputError(f"the input is larger than the limit of {MAX_INPUT_BYTES >> 20} MB")
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the input is not JSON ({error})") from error
    if not isinstance(payload, dict):
        raise InputError("the input is not a JSON object")
    return payload


def _write(action: str, reason: str, event: object) -> int:
    output: dict[str, object] = {}
    if event == "PreToolUse" and action in ("allow", "deny", "ask"):
        output = {"permissionDecision": action, "permissionDecisionReason": reason}
    elif event == "PermissionRequest" and action == "deny":
        output = {"decision": {"behavior": "deny", "message": reason}}
    else:
        # PermissionRequest has no ask, since silence shows the prompt, and no place for an allow's reason.
        if event == "PermissionRequest" and action == "allow":
            output = {"decision": {"behavior": "allow"}}
        print(reason, file=sys.stderr)
    if output:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **output}}))
    return int(action == "fail")
