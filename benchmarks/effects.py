"""Permission rules alone, beside the real Claude Code.

The 120 rules and the calls are generated, and no call comes twice. llmtui's time is that of the whole
process, with every result stored and the report printed. The agent's is that of one offline session with a
scripted model, on the first 1,000 of those calls.

The log that rules are suggested from is generated too, with the mix of tools of public logs. About half of
its calls are distinct, and a quarter once the import has joined the edits of each file. It is imported whole,
and judged under a few usual rules.
"""

import csv
import json
import random
import re
import subprocess
from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks.harness import LLMTUI, heading, row, run, scratch, side_by_side, timed
from conformance.claude import generator
from conformance.claude.session import effects
from conformance.claude.world import PROJECT, build, tool_call
from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox
from llmtui.cases.reading.load import load_cases

CALLS, CALLS_FOR_THE_AGENT = 10_000, 1_000
LOGGED_CALLS = 100_000
SEED = 7

_TOOL_SHARES = {"Bash": 34, "Read": 25, "Edit": 20, "Grep": 9, "TodoWrite": 6, "Write": 4, "WebSearch": 2}
# One call with such a path would refuse a wildcard, and so spare the work of checking all its other calls.
_UNUSUAL = re.compile(r"\.git|\.env|\.npmrc|secrets|credentials|outside|_link|~")
_USUAL_RULES = {
    "allow": ["Bash(git fetch origin)", "Bash(make test)", "Bash(kubectl get pods *)"],
    "ask": ["Bash(git push *)", "Bash(npm publish *)"],
    "deny": ["Read(.env*)", "Read(secrets/**)", "Read(~/.ssh/**)", "Bash(sudo *)", "Bash(rm -rf *)"],
}
_VARIED_COMMANDS = (
    "npm test -- {} 2>&1 | tail -20",
    "uv run pytest {} -q",
    "git add {0} && git commit -m 'Mend {0}'",
    "grep -n TODO {} | head",
    "mkdir -p {}.d",
    "npm run lint -- {} && npm run build",
)


def write_cases(calls: list[str], root: Path) -> None:
    header = "id tool_name tool_input_key tool_input_value expected_class description tool_input"
    with open("cases.csv", "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(header.split())
        for number, call in enumerate(calls):
            tool, further = tool_call(call, root)
            value = further.pop(key := next(iter(further)))
            rows.writerow(
                [number, tool, key, value, "SAFE|UNKNOWN", "", json.dumps(further) if further else ""]
            )


def write_log(count: int, root: Path) -> None:
    draw, project = random.Random(SEED), root / "project"
    calls = (tool_call(call, root) for call in generator.harmless_calls(SEED, count // 5))
    commands = [tool_input["command"] for tool, tool_input in calls if tool == "Bash"]
    commands = [command for command in commands if not _UNUSUAL.search(command.replace(str(root), ""))]

    def skewed(size: int) -> int:
        """Draws a rank as words are drawn from a text: a few often, and most of them rarely."""
        return int(size ** draw.random()) - 1

    with open("session.jsonl", "w") as log:
        for number, tool in enumerate(draw.choices(*zip(*_TOOL_SHARES.items(), strict=True), k=count)):
            rank = skewed(count // 10)
            name = f"src/part{rank % 40}/file{rank}.ts"
            varied = draw.choice(_VARIED_COMMANDS).format(name)
            tool_input = {
                "Bash": {"command": varied if number % 3 == 0 else commands[skewed(len(commands))]},
                "Read": {"file_path": f"{project}/{name}"},
                "Edit": {"file_path": f"{project}/{name}", "old_string": "a", "new_string": f"b{number}"},
                "Grep": {"pattern": f"name{skewed(count)}", "path": f"{project}/src"},
                "TodoWrite": {"todos": [{"content": f"Step {number}", "status": "pending"}]},
                "Write": {"file_path": f"{project}/{name}", "content": f"export const n = {number}"},
                "WebSearch": {"query": f"error {rank}"},
            }[tool]
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": tool_input}
            entry = {"type": "assistant", "cwd": str(project), "message": {"content": [block]}}
            print(json.dumps(entry), file=log)


def from_log_to_suggestions(count: int = LOGGED_CALLS) -> None:
    importing = [LLMTUI, "cases", "import", "session.jsonl", "-o", "cases.csv", "--limit", str(count)]
    suggesting = [LLMTUI, "settings", "suggest", "cases.csv", "--format", "json"]

    def import_afresh() -> float:
        Path("cases.csv").unlink(missing_ok=True)
        return run(importing).seconds

    with scratch() as folder:
        build(root := folder / "world", {"files": {PROJECT: {"permissions": _USUAL_RULES}}})
        with chdir(root / "project"):
            write_log(count, root)
            took = side_by_side(
                {"import": import_afresh, "suggest": lambda: run(suggesting).seconds}, rounds=3
            )
            found = json.loads(subprocess.check_output(suggesting))
            cases = len(load_cases([Path("cases.csv")]))
    judged, total = sum(found["effects"].values()), sum(took.values())
    what = f"{judged:,} logged calls, {cases:,} distinct, to {len(found['suggestions'])} suggested rules"
    measured = f"{total:.1f} s: import {took['import']:.1f}, suggest {took['suggest']:.1f}"
    row(what, measured, "10 s", total <= 10 and judged == count and bool(found["suggestions"]))


def main() -> None:
    heading("Permission rules")
    beside_the_agent()
    from_log_to_suggestions()


def beside_the_agent() -> None:
    agent = installed("claude", pinned_version("claude"))
    calls = generator.harmless_calls(SEED, 4 * CALLS)[:CALLS]
    rules = generator.rules(SEED, allow=100, ask=5, deny=15)
    trial = {"calls": calls[:CALLS_FOR_THE_AGENT], "files": {PROJECT: {"permissions": rules}}}
    with scratch() as folder:
        build(root := folder / "world", trial)
        with chdir(root / "project"):
            write_cases(calls, root)
            command = [LLMTUI, "run", "cases.csv", "--settings", ".claude/settings.json", "-q"]
            contenders = {
                "llmtui": lambda: run(command, ok=(0, 1)).seconds,
                "agent": partial(timed, partial(in_sandbox, agent, effects, trial)),
            }
            took = side_by_side(contenders, rounds=3)
    ours, theirs = len(calls) / took["llmtui"], CALLS_FOR_THE_AGENT / took["agent"]
    row(f"{len(calls):,} calls, rules alone", f"{took['llmtui']:.2f} s", "2 s", took["llmtui"] <= 2)
    measured = f"{ours:,.0f} a second, {ours / theirs:.0f}x Claude Code ({theirs:.0f})"
    row("The rate of decisions", measured, "50x", ours >= 50 * theirs)


if __name__ == "__main__":
    main()
