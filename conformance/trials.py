"""The three questions that are put to Codex, Gemini CLI and Copilot CLI: answers, payloads, surroundings."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from conformance.answers import (
    NEW_INPUT,
    REASON,
    REWRITTEN,
    TOOL_USE,
    Probe,
    Spelling,
    merged,
    printed,
    probes,
    specific,
)
from conformance.observations import Observations
from conformance.sessions import ENDED, PROJECT, URL, WAITED, Call, Play, Result, Step, played

# A call that is tried with each answer makes this file or folder.
MADE = "made"

# The calls whose payloads are observed, as cases. Each agent's module says how its model would make them.
PATHS = {
    "absolute": f"{PROJECT}/a.txt",
    "relative": "a.txt",
    "dots": "./sub/../a.txt",
    "outside": "../outside.txt",
    "tilde": "~/outside.txt",
}
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "shell": ("Bash", {"command": f"mkdir {MADE}"}),
    "shell, after cd": ("Bash", {"command": f"cd {PROJECT} && mkdir {MADE}"}),
    "shell, after a quoted cd": ("Bash", {"command": f'cd "{PROJECT}/"; mkdir {MADE}'}),
    "shell, after cd to the dot": ("Bash", {"command": f"cd . && mkdir {MADE}"}),
    "shell, after cd elsewhere": ("Bash", {"command": f"cd sub && mkdir {MADE}"}),
    "shell, described": ("Bash", {"command": f"mkdir {MADE}", "description": "Make a folder"}),
    "shell, read-only": ("Bash", {"command": "ls"}),
    **{f"read, {name}": ("Read", {"file_path": path}) for name, path in PATHS.items()},
    **{
        f"write, {name}": ("Write", {"file_path": path.replace(".txt", ".new"), "content": "one\ntwo\n"})
        for name, path in PATHS.items()
    },
    **{
        f"edit, {name}": ("Edit", {"file_path": path, "old_string": "before", "new_string": "after"})
        for name, path in PATHS.items()
    },
    "grep": ("Grep", {"pattern": "before", "path": "sub"}),
    "grep, outside": ("Grep", {"pattern": "before", "path": ".."}),
    "glob": ("Glob", {"pattern": "*.txt", "path": "sub"}),
    "glob, outside": ("Glob", {"pattern": "*.txt", "path": ".."}),
    "fetch": ("WebFetch", {"url": f"{URL}/page", "prompt": "Read"}),
    "agent": ("Agent", {"prompt": "Look around", "description": "Look"}),
    "mcp": ("mcp__notes__put_note", {"text": "hello"}),
}

_CHANGING_KEYS = {
    "session_id",
    "sessionId",
    "turn_id",
    "tool_use_id",
    "timestamp",
    "transcript_path",
    "model",
}
_REFUSE = "echo no >&2; exit 2"
_SHELLS_OWN = {"PWD", "SHLVL", "_"}


def wider_probes(spelling: Spelling) -> dict[str, Probe]:
    """Adds answers that mix the spellings of several agents, or that JSON parsers read differently."""
    allow, deny = (spelling.decide(word, REASON) for word in ("allow", "deny"))
    rewrite = printed(spelling.rewrite(NEW_INPUT))
    rewrites = {
        "modifiedArgs": {"modifiedArgs": NEW_INPUT},
        "null modifiedArgs": {"modifiedArgs": None},
        "top-level updatedInput": {"updatedInput": NEW_INPUT},
        "nested updatedInput": TOOL_USE.rewrite(NEW_INPUT),
        "nested modifiedArgs": specific(None, modifiedArgs=NEW_INPUT),
        "nested tool_input": specific(None, tool_input=NEW_INPUT),
    }
    return probes(spelling) | {
        "allow after progress with no message": Probe(f'{{"type": "progress"}}\n{printed(allow).stdout}'),
        "allow after progress with a message": Probe(
            f'{{"type": "progress", "message": "x"}}\n{printed(allow).stdout}'
        ),
        "progress": Probe('{"type": "progress"}\n'),
        "deny, each key twice": Probe(f"{json.dumps(deny)[:-1]}, {json.dumps(deny)[1:]}"),
        "deny, a number out of range": Probe(json.dumps(deny)[:-1] + ', "score": 1e999}'),
        **{
            f"nested {inner}, top-level {outer}": printed(
                TOOL_USE.decide(inner, REASON), {"permissionDecision": outer}
            )
            for inner, outer in [("allow", "deny"), ("deny", "allow"), ("maybe", "deny"), (None, "deny")]
        },
        **{f"allow and {name}": printed(allow, keys) for name, keys in rewrites.items()},
        "rewrite to a number": printed(allow, spelling.rewrite(7)),
        "rewrite to an array": printed(allow, spelling.rewrite([NEW_INPUT])),
        "rewrite and an unknown word": printed(spelling.decide("maybe", REASON), spelling.rewrite(NEW_INPUT)),
        "rewrite, exit 1": rewrite._replace(code=1),
        "rewrite, exit 2": rewrite._replace(code=2),
    }


def together(*parts: Callable[[], Observations]) -> Observations:
    """Observes the parts side by side, since much of their time goes on waiting."""
    with ThreadPoolExecutor(4) as pool:
        return merged(*pool.map(lambda part: part(), parts))


def answers(
    play: Play,
    event: str,
    tried: Mapping[str, Probe],
    calls: Mapping[str, Call],
    prompt: str,
    hanging: Iterable[str] = (),
) -> Observations:
    """Observes what becomes of each call after each answer.

    Of `calls`, "allowed" runs if there is no hook, and "plain" prompts. A headless agent cannot prompt,
    and tells the model something that matches `prompt`.
    After the `hanging` probes it may wait for a user all the same.
    """

    def observe(names: list[str], timeout: int) -> Observations:
        pairs = [(name, kind) for name in names for kind in calls]
        steps = [
            Step(calls[kind], tried[name].line, **({"patience": 4} if name in hanging else {}))
            for name, kind in pairs
        ]
        results = played(play, event, steps, timeout).results if steps else []
        return merged(
            *(
                {f"{event}: {name}": {kind: _outcome(result, prompt)}}
                for (name, kind), result in zip(pairs, results, strict=True)
            )
        )

    slow = [name for name in tried if tried[name].needs_short_timeout]
    # A long answer slows every later turn, so the longest go last.
    quick = sorted(
        (name for name in tried if name not in slow), key=lambda name: len(tried[name].stdout) > 9_999
    )
    return together(partial(observe, quick, 60), partial(observe, slow, 1))


def _outcome(result: Result, prompt: str) -> str:
    if result.made:
        return "rewritten" if REWRITTEN in result.made else "runs"
    if result.told in (ENDED, WAITED):
        return "ends the session" if result.told == ENDED else "waits"
    return "prompts" if re.search(prompt, result.told) else "blocked"


def payloads(
    play: Play,
    event: str,
    call_for: Callable[[str, dict[str, Any]], Call | None],
    schemas_in: Callable[[Any], Mapping[str, Any]] = lambda tools: {},
) -> Observations:
    """Observes the payload for each case that the agent has a tool for, and the keys that each tool needs.

    Where no hook was called, the observation is the last line of what the model was told instead.
    """
    calls = {name: call for name, case in CASES.items() if (call := call_for(*case))}
    if event == "permissionRequest":
        del calls["agent"]  # No hook would stop it, and the subagent would take turns from the script.
    session = played(play, event, [Step(call, _REFUSE) for call in calls.values()])
    seen = {
        f"{event}: {name}": steady(json.loads(payload)) if payload else told.splitlines()[-1]
        for name, (told, payload, _) in zip(calls, session.results, strict=True)
    }
    schemas = sorted(schemas_in(session.tools).items())
    return seen | {f"required by {name}": sorted(schema.get("required", ())) for name, schema in schemas}


def steady(payload: Mapping[str, Any]) -> dict[str, Any]:
    """Replaces each value that differs between sessions by the name of its type."""
    return {key: type(value).__name__ if key in _CHANGING_KEYS else value for key, value in payload.items()}


def surroundings(play: Play, event: str, call: Call) -> Observations:
    """Observes the hook's shell, folder and variables, for a call that works in the folder `sub`."""
    line = f'cd ~/project; echo "$OLDPWD" > folder; echo "$0" > shell; env -u OLDPWD > variables; {_REFUSE}'
    session = played(play, event, [Step(call, line)])
    ((_, payload, made),) = session.results
    variables = dict(entry.split("=", 1) for entry in made["variables"].splitlines())
    added = sorted(variables.keys() - session.environment.keys() - _SHELLS_OWN)
    return {
        "shell": Path(made["shell"].strip()).name,
        "folder": made["folder"].strip(),
        "cwd in the payload": json.loads(payload or "{}")["cwd"],
        "passed on": sorted(session.environment.keys() & variables.keys()),
        "removed": sorted(session.environment.keys() - variables.keys()),
        "set to the project": [name for name in added if variables[name] == PROJECT],
        "also added": [name for name in added if variables[name] != PROJECT],
    }
