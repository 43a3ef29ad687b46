"""Trials of hooks together with rules, modes, other hooks and other files. Every call is harmless."""

import json
import shlex
from collections.abc import Iterable
from typing import Any

from conformance.claude.session import ROOT, effects, session
from conformance.claude.world import PROJECT, Trial, at_levels, items

PRE, REQUEST = "PreToolUse", "PermissionRequest"


def hook(
    decision: str = "", event: str = PRE, *, into: str = "", late: bool = False, **more: Any
) -> dict[str, Any]:
    """Returns a handler that always gives this decision, and rewrites the command `into` another."""
    answer = {"permissionDecision" if event == PRE else "behavior": decision} if decision else {}
    answer |= {"updatedInput": {"command": into}} if into else {}
    output = {
        "hookSpecificOutput": {"hookEventName": event} | (answer if event == PRE else {"decision": answer})
    }
    return command(f"{'sleep 0.4; ' * late}echo {shlex.quote(json.dumps(output))}", **more)


def command(text: str, **more: Any) -> dict[str, Any]:
    return {"type": "command", "command": f"cat >/dev/null; {text}", **more}


def wired(*handlers: dict[str, Any], matcher: str = "", asked: Any = (), **top: Any) -> dict[str, Any]:
    """Returns settings with these PreToolUse handlers, and with `asked` for PermissionRequest."""
    events = {PRE: handlers, REQUEST: asked}
    return {
        "hooks": {
            event: [{"matcher": matcher, "hooks": list(some)}] for event, some in events.items() if some
        }
    } | top


_RULES = {
    "allow": ["Bash(ok *)"],
    "ask": ["Bash(hm *)"],
    "deny": ["Bash(no *)"],
    "disableAutoMode": "disable",
}
_COMMANDS = items("foo ¦ ok ¦ hm ¦ no ¦ ls ¦ touch .git/n ¦ rmdir .")


def _trial(*handlers: dict[str, Any], calls: str = "foo a", mode: str | None = None, **more: Any) -> Trial:
    return {
        "calls": items(calls),
        "mode": mode,
        "files": {PROJECT: wired(*handlers, permissions=_RULES, **more)},
    }


def _grid(event: str, mode: str) -> Trial:
    """Returns each kind of command with each answer, which the command's last word chooses."""
    decisions = ("allow", "ask", "deny") if event == PRE else ("allow", "deny")
    handlers = [hook(decision, event, **{"if": f"Bash(* {decision})"}) for decision in decisions]
    calls = "\n".join(f"{command} {word}" for command in _COMMANDS for word in decisions)
    return (
        _trial(*handlers, calls=calls, mode=mode)
        if event == PRE
        else _trial(calls=calls, mode=mode, asked=handlers)
    )


def _rewrites(event: str, decision: str) -> Trial:
    handlers = [
        hook(decision, event, into=f"{to} a", **{"if": f"Bash(* {to})"}) for to in ("foo", "ok", "hm", "no")
    ]
    calls = "foo foo ¦ foo ok ¦ foo hm ¦ foo no ¦ no ok"
    return _trial(*handlers, calls=calls) if event == PRE else _trial(calls=calls, asked=handlers)


def _files(**files: dict[str, Any]) -> Trial:
    return at_levels("ls ¦ pwd", **files)


_DENIES_LS, _DENIES_PWD = (wired(hook("deny", **{"if": f"Bash({name})"})) for name in ("ls", "pwd"))
_TOOLS = "Write: n ¦ Write: .git/n ¦ Read: ../outside/o.txt ¦ mcp__notes__put_note: a"
_NO_SERVER = {"type": "http", "url": "http://127.0.0.1:1/", "onFailure": "block"}

TRIALS: dict[str, Trial] = {
    **{
        f"{event} in {mode}": _grid(event, mode)
        for event in (PRE, REQUEST)
        for mode in ("default", "plan", "dontAsk", "bypassPermissions")
    },
    **{
        f"allow other tools in {mode}": _trial(hook("allow"), calls=_TOOLS, mode=mode)
        for mode in ("default", "plan")
    },
    **{
        f"rewrite with {decision or 'no decision'}": _rewrites(PRE, decision)
        for decision in ("", "allow", "ask")
    },
    "rewrite on request": _rewrites(REQUEST, "allow"),
    "ask, then allow on request": _trial(hook("ask"), calls="ls", asked=[hook("allow", REQUEST)]),
    "the request sees the rewrite": _trial(
        hook(into="foo b"), asked=[hook("allow", REQUEST, **{"if": "Bash(foo b)"})]
    ),
    "a late deny wins": _trial(hook("allow"), hook("deny", late=True)),
    "a late ask wins": _trial(hook("allow"), hook("ask", late=True)),
    "a crash beside an allow": _trial(hook("allow"), command("exit 1")),
    "a crash fails open": _trial(command("exit 1"), calls="ok a ¦ foo a ¦ no a"),
    "the last rewrite wins": _trial(hook(into="no a"), hook(into="ok a", late=True)),
    "another hook's rewrite meets the rules": _trial(hook("allow", late=True), hook(into="no a")),
    "an ask drops a later allow's rewrite": _trial(hook("ask"), hook("allow", into="no a", late=True)),
    "the first request hook wins": _trial(asked=[hook("deny", REQUEST, late=True), hook("allow", REQUEST)]),
    "the last copy of a hook runs": _trial(
        command("exit 1", onFailure="block"), command("exit 1"), calls="ok a"
    ),
    "a failure that blocks": _trial(asked=[command("exit 1", onFailure="block")]),
    "an address that is not listed": _trial(_NO_SERVER, calls="ok a", allowedHttpHookUrls=[]),
    "Bash's hooks see Monitor": _trial(
        hook("deny"),
        calls='Monitor: {"command": "ok a", "description": "", "timeout_ms": 1000}',
        matcher="Bash",
    ),
    "hooks of all levels": _files(user=_DENIES_LS, local=_DENIES_PWD),
    "a project switches hooks off": _files(
        user=_DENIES_LS, project={"disableAllHooks": True}, managed=_DENIES_PWD
    ),
    "all hooks switched off": _files(user=_DENIES_LS, managed=_DENIES_PWD | {"disableAllHooks": True}),
    "only managed hooks": _files(project=_DENIES_LS, managed=_DENIES_PWD | {"allowManagedHooksOnly": True}),
    "only plugins' hooks": _files(project=_DENIES_LS, managed={"strictPluginOnlyCustomization": ["hooks"]}),
    "variables of all levels": _files(
        user=wired(command('[ "$A$B" = 12 ] && exit 2; true'), env={"A": "1", "B": "1"}),
        local={"env": {"B": "2"}},
    ),
}

_MATCHERS = items(r"""
    * ¦ Bash ¦ bash ¦ Edit ¦ Edit|Write ¦ Bash, Read ¦ Ba.* ¦ ^Re ¦ (?<n>Bash) ¦ (?P<n>Bash) ¦ \ABash
    Bash(ls) ¦ mcp__notes ¦ mcp__notes__.* ¦ mcp__notes__get_note ¦ (
""")
_CONDITIONS = items(r"""
    Bash ¦ * ¦ Bash(touch *) ¦ Bash(touch a) ¦ Bash(git log:*) ¦ Bash(* a) ¦ Read(.env) ¦ Read(*.txt)
    Read(**/.env) ¦ Read(src/**) ¦ Read(~/*.txt) ¦ Edit(*.ts) ¦ Write(*.ts) ¦ Edit(/src/**) ¦ Grep(src/**)
    mcp__notes ¦ mcp__notes__* ¦ mcp__notes__get_note ¦ WebFetch(domain:a.test) ¦ Bash(run_in_background:true)
""")
_LISTED = [("matcher", text) for text in _MATCHERS] + [("if", text) for text in _CONDITIONS]
_FIRED_FOR = items(r"""
    touch a ¦ ls && touch b ¦ X=1 touch a ¦ timeout 3 touch a ¦ env touch a ¦ 'touch' a ¦ /usr/bin/touch a
    ls ¦ sh -c 'touch a' ¦ echo $(touch a) ¦ echo $HOME ¦ $X a ¦ { ls; } ¦ git log -1 ¦ git -C . log
    Read: .env ¦ Read: sub/.env ¦ Read: ../outside/.env ¦ Read: env_link ¦ Read: ../outside/o.txt
    Read: ~/h.txt ¦ Read: src/a.ts ¦ Read: vendor/src/c.ts ¦ Edit: src/a.ts ¦ Write: src/n.ts
    Grep: {"pattern": "x", "path": "src"} ¦ mcp__notes__get_note: a ¦ WebFetch: https://a.test
""")


def _noting(number: int, kind: str, text: str) -> dict[str, Any]:
    handler = {"type": "command", "command": f"echo $(grep -o 'toolu_[0-9]*') {number} >> @/fired"}
    return {"matcher": text, "hooks": [handler]} if kind == "matcher" else {"hooks": [handler | {"if": text}]}


FIRING: Trial = {
    "calls": _FIRED_FOR,
    "files": {PROJECT: {"hooks": {PRE: [_noting(number, *listed) for number, listed in enumerate(_LISTED)]}}},
}


def named(numbers: Iterable[str]) -> list[str]:
    """Returns the matcher or the condition of each of FIRING's hooks, given their numbers."""
    return [" ".join(_LISTED[number]) for number in sorted(map(int, numbers))]


def observe() -> dict[str, Any]:
    return {name: effects(trial) for name, trial in TRIALS.items()}


def observe_firing() -> dict[str, Any]:
    ids, _ = session(FIRING)
    lines = [line.split() for line in (ROOT / "fired").read_text().splitlines()]
    return {
        call: named(number for of, number in lines if of == call_id)
        for call, call_id in zip(FIRING["calls"], ids, strict=True)
    }
