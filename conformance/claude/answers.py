"""What Claude Code does with one hook's answer.

Each probe is seen in several settings: `plain` for a call that would prompt, `allowed` for one that a rule
allows, and `block` for a hook with `onFailure: "block"`, on an allowed call if the event fires for one.
A setting is left out where it could not change the plain effect.
"""

import json
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from conformance import answers
from conformance.answers import NEW_INPUT, REASON, Probe, printed, specific
from conformance.claude.recording import RECORD, RECORDER, recorded
from conformance.claude.session import outcomes
from conformance.claude.world import USER
from conformance.observations import Observations
from llmtui.agents.protocol import HookOutput

SPELLINGS = {"PreToolUse": answers.TOOL_USE, "PermissionRequest": answers.REQUEST}
SETTINGS = {"PreToolUse": ("plain", "allowed", "block"), "PermissionRequest": ("plain", "block")}

_SHORT_TIMEOUT = 0.3
# Each probe gets a call of its own, `probe N`, and this hook starts the script of that number.
_DISPATCH = f"""exec sh @/probes/"$({RECORD} | sed 's/.*"command":"probe \\([0-9]*\\)".*/\\1/')" """


class Reply(NamedTuple):
    """A probe for an http hook. Without a status, the server hangs up."""

    body: str = ""
    status: int | None = 200
    hangs: bool = False

    @property
    def output(self) -> HookOutput:
        if self.hangs or self.status is None:
            return HookOutput(exit_code=None, failure="timeout" if self.hangs else "no_start")
        return HookOutput(self.body, http_status=self.status, exit_code=None)


NO_START = Reply(status=None)
MISSING_PROGRAM = "missing program"


def command_probes(event: str) -> dict[str, Probe]:
    spelling = SPELLINGS[event]
    allow, ask, deny, defer = (spelling.decide(word, REASON) for word in ("allow", "ask", "deny", "defer"))
    rewrite, stop = spelling.rewrite(NEW_INPUT), {"continue": False}
    extras: list[dict[str, Any]] = [
        *({"async": value} for value in (False, 1, None)),
        *({"async": True, "asyncTimeout": "x"}, {"terminalSequence": 7}, {"stopReason": 7}, {"reason": 7}),
    ]
    own = _tool_use_probes() if event == "PreToolUse" else _request_probes()
    return {
        **answers.probes(spelling),
        **{f"deny with {json.dumps(extra)}": printed(deny, extra) for extra in extras},
        **own,
        "async": printed({"async": True}),
        "async and allow": printed({"async": True}, allow),
        "async and a bad key": printed({"async": True, "systemMessage": 7}),
        "async and deny, indented": Probe(json.dumps({"async": True} | deny, indent=2)),
        "async, then deny": Probe(printed({"async": True}).stdout + printed(deny).stdout),
        "async, exit 1": printed({"async": True})._replace(code=1),
        "async, exit 2": printed({"async": True})._replace(code=2),
        "async, hangs": printed({"async": True})._replace(ending="hangs"),
        "two JSON logs": Probe('{"log": 1}\n{"log": 2}\n'),
        "cut off": Probe('{"hookSpecificOutput": {"hookEv'),
        "braces": Probe("{broken}"),
        "braces, exit 2": Probe("{broken}", code=2),
        "wrong value, exit 2": printed(spelling.decide("maybe", REASON))._replace(code=2),
        "only the event": printed(specific(event)),
        "ask and stop": printed(ask, stop),
        "ask, exit 1": printed(ask)._replace(code=1),
        "ask, killed": printed(ask)._replace(ending="killed"),
        "ask, held": printed(ask)._replace(ending="held"),
        "defer, exit 1": printed(defer)._replace(code=1),
        "stop, exit 1": printed(stop)._replace(code=1),
        "silence, held": Probe(ending="held"),
        "text, held": Probe("checked\n", ending="held"),
        "empty object, held": Probe("{}\n", ending="held"),
        "cut off, held": Probe('{"hookSpecificOutput": {"hookEv', ending="held"),
        "silence, exit 1, held": Probe(code=1, ending="held"),
        "allow, exit 1, held": printed(allow)._replace(code=1, ending="held"),
        "allow and stop, held": printed(allow, stop)._replace(ending="held"),
        "wrong value, held": printed(spelling.decide("maybe", REASON))._replace(ending="held"),
        "unknown key, held": printed({"rule": 1})._replace(ending="held"),
        "stop, held": printed(stop)._replace(ending="held"),
        "defer, held": printed(defer)._replace(ending="held"),
        "approve, held": printed({"decision": "approve"})._replace(ending="held"),
        "only the event, held": printed(specific(event))._replace(ending="held"),
        "async, held": printed({"async": True})._replace(ending="held"),
        "rewrite and ask, held": printed(ask, rewrite)._replace(ending="held"),
        "two JSON logs, held": Probe('{"log": 1}\n{"log": 2}\n', ending="held"),
        "deny before text, held": Probe(printed(deny).stdout + "done\n", ending="held"),
        "async, then deny, exit 2": Probe(printed({"async": True}).stdout + printed(deny).stdout, code=2),
        "async and deny, indented, exit 2": Probe(json.dumps({"async": True} | deny, indent=2), code=2),
        "async after a JSON log": Probe('{"log": 1}\n{"async": true}\n'),
        "terminalSequence after a JSON log": Probe('{"log": 1}\n{"terminalSequence": "x"}\n'),
        "rewrite and ask": printed(ask, rewrite),
        "rewrite and defer": printed(defer, rewrite),
        "rewrite and approve": printed({"decision": "approve"}, rewrite),
        "rewrite and stop": printed(stop, rewrite),
        "rewrite, allow and stop": printed(allow, stop, rewrite),
        "rewrite alone, exit 1": printed(rewrite)._replace(code=1),
        "rewrite alone, held": printed(rewrite)._replace(ending="held"),
        "rewrite and allow, killed": printed(allow, rewrite)._replace(ending="killed"),
        "rewrite and a top-level deny": printed(rewrite, {"permissionDecision": "deny"}),
        "rewrite alone to no command": printed(spelling.rewrite({"rule": 1})),
        "rewrite alone to nothing": printed(spelling.rewrite({})),
        "rewrite to no command, and ask": printed(ask, spelling.rewrite({"rule": 1})),
        "rewrite at the top level": printed(allow, {"updatedInput": NEW_INPUT}),
    }


def _tool_use_probes() -> dict[str, Probe]:
    ask, defer = (answers.TOOL_USE.decide(word, REASON) for word in ("ask", "defer"))
    return {
        "decision block and ask": printed({"decision": "block"}, ask),
        "decision block and defer": printed({"decision": "block"}, defer),
        "decision approve and ask": printed({"decision": "approve"}, ask),
        "defer and stop": printed(defer, {"continue": False}),
        "numeric context": printed(specific("PreToolUse", permissionDecision="deny", additionalContext=7)),
    }


def _request_probes() -> dict[str, Probe]:
    rules = {"type": "addRules", "rules": [{"toolName": "Glob"}], "behavior": "allow"}
    extras: list[dict[str, Any]] = [
        *({"interrupt": True}, {"interrupt": 7}, {"updatedInput": 7}, {"updatedPermissions": 7}),
        *({"updatedPermissions": [entry]} for entry in (7, {}, rules, rules | {"destination": "session"})),
    ]
    return {
        f"{word} beside {json.dumps(extra)}": printed(
            specific("PermissionRequest", decision={"behavior": word} | extra)
        )
        for word in ("allow", "deny")
        for extra in extras
    }


def http_probes(event: str) -> dict[str, Reply]:
    chosen = """
        allow; deny; ask; maybe; silence; blank line; empty object; text; null; deny after text;
        deny after a BOM; deny, cut off; two JSON logs; rewrite and allow; allow and stop; async;
        deny in an array; async and allow; deny with {"async": true}; nested deny, another event
    """
    bodies = {name: probe.stdout for name, probe in command_probes(event).items()}
    return {
        **{name: Reply(bodies[name]) for name in map(str.strip, chosen.split(";"))},
        **{f"deny, status {status}": Reply(bodies["deny"], status) for status in (201, 302, 403, 500)},
        "status 204": Reply(status=204),
        "hangs up": NO_START,
        "too slow": Reply(bodies["deny"], hangs=True),
    }


def observe_tool_use() -> Observations:
    return _observe_commands("PreToolUse")


def observe_requests() -> Observations:
    return _observe_commands("PermissionRequest")


def observe_other_handlers() -> Observations:
    """Http hooks, and a handler with `args`, which has no shell to say that its program is missing."""
    seen: Observations = {}
    for event in SPELLINGS:
        probes = http_probes(event)
        with _serving(list(probes.values())) as url:
            by_name = _observe(event, probes, {"type": "http", "url": url}, {})
        missing = {"type": "command", "command": "@/missing", "args": []}
        by_name |= _observe(event, {MISSING_PROGRAM: NO_START}, missing, {})
        seen |= {f"{event}: {name}": effects for name, effects in by_name.items()}
    return seen


def _observe_commands(event: str) -> Observations:
    probes = command_probes(event)
    scripts = {f"probes/{number}": probe.line for number, probe in enumerate(probes.values())}
    return _observe(event, probes, {"type": "command", "command": _DISPATCH}, scripts)


def _observe(
    event: str, probes: Mapping[str, Probe | Reply], handler: dict[str, Any], files: dict[str, str]
) -> Observations:
    seen: Observations = {name: {} for name in probes}
    for setting in SETTINGS[event]:
        for is_slow in (False, True):
            names = {
                f"probe {number}": name
                for number, (name, probe) in enumerate(probes.items())
                if _is_slow(probe) == is_slow and _may_matter(setting, seen[name].get("plain", ""))
            }
            hook = handler | {"timeout": _SHORT_TIMEOUT if is_slow else 30}
            for call, effect in _effects(list(names), files | {USER: _settings(event, setting, hook)}):
                seen[names[call]][setting] = effect
    return seen


def _is_slow(probe: Probe | Reply) -> bool:
    """Claude Code soon stops waiting for a child that holds the pipes, so only a hang needs the timeout."""
    return probe.output.failure == "timeout"


def _may_matter(setting: str, plain_effect: str) -> bool:
    """A rule can only spare a prompt, and `onFailure` can only block."""
    return plain_effect.startswith("prompts") if setting == "allowed" else plain_effect != "blocked"


def _settings(event: str, setting: str, hook: dict[str, Any]) -> dict[str, Any]:
    is_allowed = event == "PreToolUse" and setting != "plain"
    # A rewrite shows in the input of the call that ran, or of the prompt.
    hooks = {"PostToolUse": [RECORDER], "PermissionRequest": [RECORDER]}
    return {
        "permissions": {"allow": ["Bash"] if is_allowed else []},
        "hooks": hooks
        | {event: [{"hooks": [hook | ({"onFailure": "block"} if setting == "block" else {})]}]},
    }


def _effects(calls: list[str], files: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yields each call with its effect. Where an answer ends the session, another takes the rest."""
    while calls:
        seen = outcomes({"calls": calls, "files": files, "mode": "default", "calls_in_a_turn": 1})
        rewritten = {
            number
            for number, payloads in recorded().items()
            if any(sent["tool_input"]["command"] == NEW_INPUT["command"] for sent in payloads.values())
        }
        effects = [effect for effect, _ in seen]
        count = max(effects.index("stopped"), 1) if "stopped" in effects else len(calls)
        for number, call in enumerate(calls[:count]):
            yield call, effects[number] + " rewritten" * (number in rewritten)
        calls = calls[count:]


@contextmanager
def _serving(replies: list[Reply]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = replies[int(payload["tool_input"]["command"].split()[1])]
            if reply.hangs:
                time.sleep(60)
            if reply.status is not None:
                self.send_response(reply.status)
                self.send_header("Content-Length", str(len(reply.body.encode())))
                self.end_headers()
                self.wfile.write(reply.body.encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
