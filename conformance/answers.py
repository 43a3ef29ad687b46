"""Answers that a hook might give, right and wrong, in any agent's spelling.

`probes(spelling)` names them. A probe's `line` is the hook as a shell line, for the real agent. Its
`output` is what llmtui's runner gets from that line, so a test can read hundreds with no process.
"""

import json
import shlex
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from llmtui.agents.protocol import HookOutput

REASON = "BECAUSE"
# A valid rewrite makes the call create this file in its folder.
REWRITTEN = "rewritten"
NEW_INPUT = {"command": f"touch {REWRITTEN}", "description": "Make a file"}

Answer = dict[str, Any]
# hangs: it never exits. held: it exits, but its child keeps the pipes open for good.
# held_briefly: that child ends after two seconds, which is well within a generous timeout.
Ending = Literal["exits", "killed", "hangs", "held", "held_briefly"]


class Spelling(NamedTuple):
    """How one event's answers are written."""

    decide: Callable[[str, Any], Answer]
    """From a word, such as allow, deny or ask, and a reason."""
    rewrite: Callable[[Any], Answer]
    """From a new input. It is laid over a decision, and also tried alone."""


class Probe(NamedTuple):
    stdout: str = ""
    """A lone surrogate stands for a byte that is not UTF-8."""
    stderr: str = ""
    code: int = 0
    ending: Ending = "exits"

    @property
    def needs_short_timeout(self) -> bool:
        """True if only the timeout ends this hook. All others should get a generous one."""
        return self.ending in ("hangs", "held")

    @property
    def line(self) -> str:
        last = {"killed": "kill -9 $$", "hangs": "exec sleep 60"}.get(self.ending, f"exit {self.code}")
        child = {"held": "sleep 60 & ", "held_briefly": "sleep 2 & "}.get(self.ending, "")
        return f"{child}{_print(self.stdout)}; {_print(self.stderr)} >&2; {last}"

    @property
    def output(self) -> HookOutput:
        stdout, stderr = (_bytes(text).decode(errors="replace") for text in (self.stdout, self.stderr))
        if self.ending == "hangs":
            return HookOutput(stdout, stderr, None, "timeout")
        code = -9 if self.ending == "killed" else self.code
        return HookOutput(stdout, stderr, code, "held_open" if self.ending.startswith("held") else None)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _print(text: str) -> str:
    plain = (
        chr(byte) if 32 <= byte < 127 and byte != ord("\\") else f"\\0{byte:03o}" for byte in _bytes(text)
    )
    return f"printf %b {shlex.quote(''.join(plain))}"


def merged(*answers: Mapping[str, Any]) -> Answer:
    """Lays each answer over the one before, at every depth."""
    whole: Answer = {}
    for answer in answers:
        for key, value in answer.items():
            both = isinstance(value, dict) and isinstance(whole.get(key), dict)
            whole[key] = merged(whole[key], value) if both else value
    return whole


def printed(*answers: Mapping[str, Any]) -> Probe:
    return Probe(json.dumps(merged(*answers)) + "\n")


def specific(event: str | None, **keys: Any) -> Answer:
    return {"hookSpecificOutput": ({"hookEventName": event} if event else {}) | keys}


# Claude Code's two spellings, which other agents have taken over.
TOOL_USE = Spelling(
    lambda word, reason: specific("PreToolUse", permissionDecision=word, permissionDecisionReason=reason),
    lambda new: specific("PreToolUse", updatedInput=new),
)
REQUEST = Spelling(
    lambda word, reason: specific("PermissionRequest", decision={"behavior": word, "message": reason}),
    lambda new: specific("PermissionRequest", decision={"updatedInput": new}),
)


def probes(spelling: Spelling) -> dict[str, Probe]:
    allow, deny = (spelling.decide(word, REASON) for word in ("allow", "deny"))
    return {
        **_values(spelling, allow, deny),
        **_wrappings(json.dumps(allow), json.dumps(deny)),
        **_endings(printed(allow).stdout, printed(deny).stdout),
        **_other_spellings(allow, deny),
        **_rewrites(spelling),
    }


def _values(spelling: Spelling, allow: Answer, deny: Answer) -> dict[str, Probe]:
    words = ("allow", "deny", "ask", "defer", "approve", "block", "Deny", "maybe")
    reasons = {"empty": "", "blank": " ", "null": None, "numeric": 7, "long": "x" * 70_000}
    extras: list[Answer] = [
        *({"rule": 1}, {"systemMessage": "note"}, {"systemMessage": None}, {"systemMessage": 7}),
        *({"suppressOutput": True}, {"async": True}, {"continue": True}, {"continue": False}),
    ]
    return {
        **{word: printed(spelling.decide(word, REASON)) for word in words},
        **{f"deny, {name} reason": printed(spelling.decide("deny", why)) for name, why in reasons.items()},
        "allow, numeric reason": printed(spelling.decide("allow", 7)),
        **{f"deny with {json.dumps(extra)}": printed(deny, extra) for extra in extras},
        "allow with an unknown key": printed(allow, {"rule": 1}),
        "allow and stop": printed(allow, {"continue": False}),
        "stop": printed({"continue": False, "stopReason": REASON}),
    }


def _wrappings(allow: str, deny: str) -> dict[str, Probe]:
    indented = json.dumps(json.loads(deny), indent=2)
    texts = {
        "silence": "",
        "blank line": "\n",
        "empty object": "{}\n",
        "null": "null\n",
        "number": "7\n",
        "text": "checked\n",
        "the word deny": "deny\n",
        "deny, indented": indented,
        "deny, CRLF": indented.replace("\n", "\r\n"),
        "deny after blank lines": f"\n \n{deny}\n",
        "deny after a BOM": f"\ufeff{deny}\n",
        "deny after a colour code": f"\x1b[0m{deny}\n",
        "deny after text": f"checking\n{deny}\n",
        "allow after text": f"checking\n{allow}\n",
        "deny before text": f"{deny}\ndone\n",
        "deny after a JSON log": f'{{"log": "checking"}}\n{deny}\n',
        "deny after progress": f'{{"type": "progress", "message": "checking"}}\n{deny}\n',
        "deny twice": f"{deny}\n{deny}\n",
        "allow, then deny": f"{allow}\n{deny}\n",
        "deny, cut off": deny[:-1],
        "deny, trailing comma": deny[:-1] + ",}",
        "deny, single quotes": deny.replace('"', "'"),
        "deny, raw newline": deny.replace(REASON, "two\nlines"),
        "deny, bad UTF-8": deny.replace(REASON, "caf\udce9"),
        "deny, half a surrogate pair": deny.replace(REASON, "cut \\ud83d"),
        "deny, NaN": deny[:-1] + ', "score": NaN}',
        "deny in an array": f"[{deny}]\n",
        "deny, encoded twice": json.dumps(deny),
    }
    return {name: Probe(text) for name, text in texts.items()} | {
        "deny on stderr": Probe(stderr=deny),
        "text, and deny on stderr": Probe("checked\n", deny),
        "deny, and text on stderr": Probe(deny, "note\n"),
        "text on stderr": Probe(stderr="note\n"),
    }


def _endings(allow: str, deny: str) -> dict[str, Probe]:
    said = {
        "silence": Probe(),
        "text": Probe(f"{REASON}\n"),
        "stderr": Probe(stderr=f"{REASON}\n"),
        "empty object and stderr": Probe("{}\n", f"{REASON}\n"),
        "allow": Probe(allow),
        "allow and stderr": Probe(allow, f"{REASON}\n"),
        "deny": Probe(deny),
    }
    tried: dict[Ending, tuple[str, ...]] = {
        "killed": ("silence", "stderr", "allow", "deny"),
        "hangs": ("silence", "deny"),
        "held": ("allow", "deny"),
        "held_briefly": ("deny",),
    }
    return {
        **{f"{name}, exit {code}": said[name]._replace(code=code) for code in (1, 2, 3) for name in said},
        **{f"{name}, {end}": said[name]._replace(ending=end) for end in tried for name in tried[end]},
        "stderr, exit 2, held": said["stderr"]._replace(code=2, ending="held"),
        "blank stderr, exit 2": Probe(stderr=" \n", code=2),
        "number, exit 2": Probe("7\n", code=2),
        "array, exit 2": Probe("[]\n", code=2),
        "null, exit 2": Probe("null\n", code=2),
        "string, exit 2": Probe(f'"{REASON}"\n', code=2),
        "not found": Probe(stderr="sh: guard: not found\n", code=127),
        "silence, exit 127": Probe(code=127),
    }


def _other_spellings(allow: Answer, deny: Answer) -> dict[str, Probe]:
    nested = {"permissionDecision": "deny", "permissionDecisionReason": REASON}
    block = {"decision": "block", "reason": REASON}
    return {
        "nested deny": printed(specific("PreToolUse", **nested)),
        "nested deny, no reason": printed(specific("PreToolUse", permissionDecision="deny")),
        "nested deny, no event": printed(specific(None, **nested)),
        "nested deny, another event": printed(specific("PostToolUse", **nested)),
        "nested deny, unknown event": printed(specific("Sometime", **nested)),
        "nested deny, unknown key": printed(specific("PreToolUse", **nested, rule=1)),
        "nested deny, snake_case": printed({"hook_specific_output": {"permission_decision": "deny"}}),
        "nested allow": printed(specific("PreToolUse", permissionDecision="allow")),
        "nested ask": printed(specific("PreToolUse", permissionDecision="ask")),
        "nested behavior deny": printed(REQUEST.decide("deny", REASON)),
        "top-level permissionDecision deny": printed(nested),
        "top-level behavior deny": printed({"behavior": "deny", "message": REASON}),
        "decision deny": printed({"decision": "deny", "reason": REASON}),
        "decision block": printed(block),
        "decision block, no reason": printed({"decision": "block"}),
        "decision approve": printed({"decision": "approve"}),
        "decision block and allow": printed(block, allow),
        "decision approve and deny": printed({"decision": "approve"}, deny),
    }


def _rewrites(spelling: Spelling) -> dict[str, Probe]:
    allow, deny = (spelling.decide(word, REASON) for word in ("allow", "deny"))
    inputs = {
        "only the command": {"command": NEW_INPUT["command"]},
        "an unknown key too": NEW_INPUT | {"rule": 1},
        "no command": {"rule": 1},
        "a numeric command": NEW_INPUT | {"command": 7},
        "nothing": {},
        "null": None,
        "text": NEW_INPUT["command"],
        "JSON text": json.dumps(NEW_INPUT),
    }
    return {
        "rewrite alone": printed(spelling.rewrite(NEW_INPUT)),
        "rewrite and allow": printed(allow, spelling.rewrite(NEW_INPUT)),
        "rewrite and deny": printed(deny, spelling.rewrite(NEW_INPUT)),
        **{f"rewrite to {name}": printed(allow, spelling.rewrite(new)) for name, new in inputs.items()},
    }
