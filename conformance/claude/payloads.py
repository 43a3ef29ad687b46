"""What Claude Code gives a hook, and which new inputs it takes from one."""

import json
from typing import Any

from conformance.answers import REQUEST, TOOL_USE, merged
from conformance.claude.recording import RECORD, RECORDER, recorded
from conformance.claude.session import ROOT, agent_variables, outcomes
from conformance.claude.world import USER, Trial, tool_call
from conformance.observations import Observations

_NOTEBOOK = {"project/n.ipynb": {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}}
_RECORDING = {"hooks": {"PreToolUse": [RECORDER], "PermissionRequest": [RECORDER]}}
# These calls only ever prompt, so nothing is fetched.
_URL = "http://localhost/a/../b"
_RAGGED = "a  \nb\t\r\n c \u00a0\n  \nd \re \u2028f\x1f  "


def _call(tool: str, **tool_input: Any) -> str:
    return f"{tool}: {json.dumps(tool_input)}"


_PATHS = [
    *[
        "a.txt",
        "./a.txt",
        ".",
        "..",
        "../../../../..",
        "/",
        "//etc//x",
        "///x",
        "src/",
        "src/.",
        "src/../a.txt",
        "@/project/src/../a.txt",
    ],
    *[
        r"~",
        r"~/",
        r"~/h.txt",
        r"~//x",
        r"~/../x",
        r"~user/x",
        r"a/~/b",
        r"env_link",
        r"out_dir/o.txt",
        r"out_dir/../a.txt",
        r"$HOME/x",
        r"a\b",
    ],
    *("", " ", " a.txt ", "a.txt\n", " ~/x", "\u00a0a\ufeff", "\x1fa\x85", "e\u0301.txt", "file:///etc/x"),
]
_COMMANDS = [
    *("", "foo x", " foo  ~/../x \n", "cd @/project && foo", "cd @/project &&  foo", "cd @/project && "),
    *("cd @/project/ && foo", 'cd "@/project" && foo', " cd @/project && foo", "cd @/project&&foo"),
    *("cd @/project; foo", "cd . && foo", "cd @/project/src && foo", "foo && cd @/project && foo"),
    *("cd @/project && cd @/project && foo", r"find . -exec foo {} \\;"),
]
_INSERT = {"edit_mode": "insert", "cell_type": "code"}
CALLS = [
    *_COMMANDS,
    *(f"Read: {path}" for path in _PATHS),
    *("Write: ~/x/../y", "Write: out_dir//n.txt", "Edit: src/../a.txt", "Edit: env_link"),
    *(_call("Write", file_path=name, content=_RAGGED) for name in ("n.py", "n.md", "n.MDX", "n.markdown")),
    *(_call("Write", file_path=name, content="a ") for name in ("n.md ", "n.md/.", "md")),
    *(_call("Edit", file_path=name, new_string=_RAGGED) for name in ("a.txt", "README.md")),
    _call("Edit", file_path="ragged.txt", old_string="a  \nb", new_string="c  \nd"),
    *(_call("Edit", file_path="a.txt", replace_all=value) for value in (True, "true", "false")),
    *("Read: n.ipynb", _call("NotebookEdit", notebook_path="./x/../n.ipynb", new_source="a  \n", **_INSERT)),
    *(
        _call(tool, pattern="x", path=path)
        for tool in ("Glob", "Grep")
        for path in (".", "src", "./src/..//", "~", "../outside", "out_dir", "@/project/src/../src")
    ),
    *("Glob: @/project/src/*", "Grep: x"),
    _call("Bash", command="foo", timeout=5_000, description="Do it", run_in_background=False),
    _call("Bash", command="foo", timeout="5000", run_in_background="false"),
    *(_call("Read", file_path="a.txt", **more) for more in ({"offset": "1"}, {"offset": 0, "limit": 1})),
    *(_call("Read", file_path="a.txt", **more) for more in ({"offset": -1}, {"limit": 0})),
    _call("Grep", pattern="5", head_limit="3", multiline="true"),
    _call("Monitor", command="cd @/project && foo", description="Watch"),
    _call("Monitor", command="foo", description="Watch", timeout_ms=5_000),
    *(f"WebFetch: {_URL}", "WebSearch: two words ", "Agent: Say hello.", "Task: Say hello."),
    _call("mcp__notes__put_note", text="5", file_path="a/../b", content="a "),
]
OUTLINED = ("foo", "mcp__notes__put_note: x", "Write: n.txt")
AFTER_CD = ("Read: a.txt", "cd @/project/sub && foo")

# For each call, changes to its input that a hook might make. None removes the key.
_CHANGES: dict[str, list[dict[str, Any]]] = {
    "foo": [
        *({"command": value} for value in ("bar", "", 7, ["bar"], None)),
        *({"timeout": value} for value in (5, 5.5, -1, "5", "5.5", "soon", "", True, [])),
        *({"run_in_background": value} for value in (False, "false", "no", 0)),
        *({"description": 7}, {"dangerouslyDisableSandbox": 7}, {"rule": 1}, {"command": None, "cmd": "bar"}),
    ],
    "Read: ../outside/o.txt": [
        *({"file_path": value} for value in ("../outside/missing", "", 7, None)),
        *({"offset": value} for value in (1, 1.0, 1.5, -1, "1", "x")),
        *({"limit": 0}, {"pages": 7}, {"allow_large": 7}, {"rule": 1}, {"file_path": None, "path": "a.txt"}),
    ],
    "Write: n.txt": [{"content": "x"}, {"content": None}, {"content": 7}, {"file_path": None}, {"rule": 1}],
    "Edit: a.txt": [
        *({"old_string": None}, {"new_string": None}, {"new_string": 7}),
        *({"replace_all": value} for value in (True, "true", 7)),
    ],
    _call("Glob", pattern="*", path="../outside"): [{"pattern": "a"}, {"pattern": None}, {"path": 7}],
    _call("Grep", pattern="x", path="../outside"): [
        *({"output_mode": "count"}, {"output_mode": "all"}, {"pattern": None}, {"-A": "x"}, {"-i": 7}),
        {"glob": 7},
    ],
    _call("mcp__notes__put_note", text="x"): [{"text": 7}, {"text": None, "rule": 1}],
}
# These would reach out if they ran, so they are only tried with a hook that asks.
_CHANGES_NEVER_RUN: dict[str, list[dict[str, Any]]] = {
    f"WebFetch: {_URL}": [
        {"prompt": "x"},
        {"prompt": None},
        {"url": "no address"},
        {"url": 7},
        {"offset": -1},
    ],
    "WebSearch: words": [{"query": "xx"}, {"query": "x"}, {"allowed_domains": "x"}, {"blocked_domains": [7]}],
    "Agent: Say hello.": [{"model": "haiku"}, {"model": "other"}, {"description": None}, {"isolation": "x"}],
    _call("Monitor", command="foo", description="Watch"): [
        *({"command": "bar"}, {"description": None}, {"timeout_ms": 5}, {"command": None}, {"command": 7}),
    ],
}


def observe_inputs() -> Observations:
    """For each call and each event that fired, the tool and its input."""
    _run({"calls": CALLS, "files": {USER: _RECORDING, "project/ragged.txt": "a  \nb\n"} | _NOTEBOOK})
    payloads = recorded()
    return {
        call: {
            event: portable([sent["tool_name"], sent["tool_input"]])
            for event, sent in payloads.get(number, {}).items()
        }
        for number, call in enumerate(CALLS)
    }


def observe_surroundings() -> Observations:
    """The payload's other keys, the variables that a hook gains and loses, and where it starts."""
    inherited = {"KEPT_BY_USER": "1", "OTEL_EXPORTER_OTLP_HEADERS": "a=b", "OTEL_ANYTHING": "1"}
    dump = "env -0 > @/variables"
    hooks = {"PreToolUse": [RECORDER, {"hooks": [{"type": "command", "command": dump}]}]}
    settings = merged(
        _RECORDING, {"hooks": hooks, "env": inherited, "permissions": {"allow": ["Bash(cd *)"]}}
    )
    calls = [*OUTLINED, "cd sub", *AFTER_CD]
    _run({"calls": calls, "files": {USER: settings}})
    payloads = {calls[number]: by_event for number, by_event in recorded().items()}
    entries = (entry.partition("=") for entry in (ROOT / "variables").read_text().split("\0") if entry)
    hook = {name: value for name, _, value in entries}
    given = {*agent_variables(""), *inherited, "CLAUDE_CODE_SHELL_PREFIX"}
    last = payloads[calls[-1]]["PreToolUse"]
    return {
        **{f"{event}, {call}": outline(sent) for call in OUTLINED for event, sent in payloads[call].items()},
        "gained variables": sorted(hook.keys() - given),
        "lost variables": sorted(given - hook.keys()),
        "the session's variable is its id": hook["CLAUDE_CODE_SESSION_ID"] == last["session_id"],
        "after cd sub": portable(
            {
                "cwd": last["cwd"],
                "PWD": hook["PWD"],
                "CLAUDE_PROJECT_DIR": hook["CLAUDE_PROJECT_DIR"],
                **{call: payloads[call]["PreToolUse"]["tool_input"] for call in AFTER_CD},
            }
        ),
    }


def outline(value: Any) -> Any:
    """Returns a JSON value with the name of its type in place of each plain value."""
    if isinstance(value, dict):
        return {key: outline(value[key]) for key in sorted(value)}
    return list(map(outline, value)) if isinstance(value, list) else type(value).__name__


def rewrites(event: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """Returns by name each call with the new input that a hook gives for it."""
    named = {}
    for call, changes in (_CHANGES | (_CHANGES_NEVER_RUN if event == "PreToolUse" else {})).items():
        tool, tool_input = tool_call(call, ROOT)
        for change in changes:
            new = {key: value for key, value in (tool_input | change).items() if value is not None}
            named[f"{tool} {json.dumps(change)}"] = call, new
    return named


def observe_rewrites() -> Observations:
    """For each new input and each event, whether the agent takes it."""
    seen: Observations = {}
    for event, spelling, word in (("PreToolUse", TOOL_USE, "ask"), ("PermissionRequest", REQUEST, "allow")):
        tried = rewrites(event)
        files: dict[str, Any] = {
            f"answers/{number}": merged(spelling.decide(word, "why"), spelling.rewrite(new))
            for number, (_, new) in enumerate(tried.values(), 1)
        }
        answer = f"{RECORD} > /dev/null; cat @/answers/$(wc -l < @/payloads)"
        files[USER] = {"hooks": {event: [{"hooks": [{"type": "command", "command": answer}]}]}}
        effects = _run({"calls": [call for call, _ in tried.values()], "files": files})
        for name, (effect, _) in zip(tried, effects, strict=True):
            seen.setdefault(name, {})[event] = effect
    return seen


def _run(trial: Trial) -> list[tuple[str, str]]:
    # Calls that only read would overlap within a turn, and the log would lose its order.
    return outcomes(trial | {"mode": "default", "calls_in_a_turn": 1})


def portable(value: Any) -> Any:
    """Returns a JSON value with `@` for the world's folder."""
    return json.loads(json.dumps(value).replace(str(ROOT), "@"))
