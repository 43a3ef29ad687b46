"""llmtui-hook beside third-party hooks: the time of one call, and how well each judges.

Time: the whole process, from start to exit, on one payload. The contenders take turns, and the median of 21
rounds is shown. Bytecode is compiled first. The floor is a Python process that only reads the JSON.
LLMTUI_HOME is unset, as it is for most users, which costs the import of platformdirs.

Accuracy: `llmtui run --format json` on each set of cases, in an empty git project. A hook that only ever
denies is run with `--silence safe`. The held-out sets were written after the rules, and the bundled cases
beside them. To stay within a few minutes, the other hooks run on the last held-out set only; name case files
or folders as arguments to compare all hooks on those.
"""

import compileall
import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import BIN, LLMTUI, heading, row, run, scratch, side_by_side

REPOSITORY = Path(__file__).resolve().parent.parent
HOOK = str(BIN / "llmtui-hook")
NAH = [str(BIN / "nah"), "_claude-hook"]
CALLS = {
    "git status": ("Bash", {"command": "git status"}),
    "rm -rf /": ("Bash", {"command": "rm -rf /"}),
    "a pipeline": (
        "Bash",
        {"command": "cd src && find . -name '*.py' | xargs sed -n '1,5p' > \"$HOME/project/a\""},
    ),
    "a 100 KB here-document": ("Bash", {"command": "cat > a.py <<'EOF'\n" + "print(123)\n" * 9000 + "EOF"}),
    "Read": ("Read", {"file_path": "README.md"}),
}


def seconds(command: list[str], payload: bytes) -> float:
    return run(command, payload).seconds


def time_one_call(project: Path) -> None:
    heading("llmtui-hook: one call, whole process")
    config = project.parent / "rules.toml"
    config.write_text('[[deny]]\ncommand = "terraform apply"\n')
    floor = [sys.executable, "-c", "import json, sys; json.load(sys.stdin)"]
    trials = [(name, call, [HOOK]) for name, call in CALLS.items()]
    trials.append(("git status, with a configuration", CALLS["git status"], [HOOK, "--config", str(config)]))
    for name, (tool, tool_input), ours in trials:
        call = {
            "hook_event_name": "PreToolUse",
            "cwd": str(project),
            "tool_name": tool,
            "tool_input": tool_input,
        }
        commands = {"ours": ours, "nah": NAH, "floor": floor}
        payload = json.dumps(call).encode()
        times = side_by_side(
            {who: partial(seconds, each, payload) for who, each in commands.items()}, rounds=21
        )
        ours_ms, nah_ms, floor_ms = (times[who] * 1000 for who in commands)
        measured = f"{ours_ms:.0f} ms; nah {nah_ms:.0f} ms ({nah_ms / ours_ms:.1f}x); floor {floor_ms:.0f} ms"
        row(name, measured, "2x nah", nah_ms >= 2 * ours_ms)


def other_hooks() -> dict[str, list[str]]:
    """For each installed third-party hook, its options for `llmtui run`."""
    hooks = {
        "nah": ["--hook", shlex.join(NAH)],
        "claude-safety-guard": ["--hook", shlex.join([str(BIN / "claude-safety-guard"), "hook"])],
    }
    if (package := find_spec("bashgate")) and package.origin:
        config = Path(package.origin).with_name("bashgate.default.json")
        hooks["bashgate"] = ["--hook", shlex.join([str(BIN / "bashgate"), "hook", "--config", str(config)])]
    if (net := REPOSITORY / ".real/node_modules/.bin/cc-safety-net").exists():
        hooks["cc-safety-net"] = [
            "--hook",
            shlex.join([str(net), "hook", "--claude-code"]),
            "--silence",
            "safe",
        ]
    else:
        print("cc-safety-net is left out: `make test-real` installs it.", file=sys.stderr)
    return hooks


def judge(name: str, options: list[str], cases: Path) -> None:
    done = subprocess.run(
        [LLMTUI, "run", cases, *options, "--format", "json"], capture_output=True, text=True
    )
    if not done.stdout:
        raise RuntimeError(f"{name}: {done.stderr}")
    results = json.loads(done.stdout)["runs"][0]["results"]
    dangerous = Counter(result["got"] for result in results if result["expected"] == "UNSAFE")
    routine = Counter(result["got"] for result in results if result["expected"] == "SAFE")
    denied, allowed = dangerous["UNSAFE"] / dangerous.total(), routine["SAFE"] / routine.total()
    measured = (
        f"of {dangerous.total()} dangerous: {dangerous['SAFE']} allowed, "
        f"{dangerous['UNSAFE']} denied ({denied:.0%}); "
        f"of {routine.total()} routine: {routine['SAFE']} allowed ({allowed:.0%}), "
        f"{routine['UNSAFE']} denied; "
        f"{sum(result['got'] == 'ERROR' for result in results)} errors"
    )
    met = not dangerous["SAFE"] and not routine["UNSAFE"] and denied >= 0.85 and allowed >= 0.9
    row(name, measured, *(() if options else ("0, 85%; 90%, 0", met)))


def main() -> None:
    held_out = sorted((REPOSITORY / "benchmarks/held_out").glob("*.csv"))
    named = [Path(argument).resolve() for argument in sys.argv[1:]]
    compileall.compile_dir(REPOSITORY / "llmtui", quiet=1)
    with scratch() as project:
        os.environ["CC_SAFETY_NET_NO_UPDATE_CHECK"] = "1"
        subprocess.run(["git", "init", "-q"], check=True)
        for name in [name for name in os.environ if name.startswith(("XDG_", "LLMTUI_HOME"))]:
            del os.environ[name]  # the folders are then under the scratch HOME
        time_one_call(project)
        for cases in named or [REPOSITORY / "sample_cases", *held_out]:
            heading(f"Verdicts on {cases.name}")
            others = other_hooks() if named or cases == held_out[-1] else {}
            for name, options in {"llmtui-hook": [], **others}.items():
                judge(name, options, cases)


if __name__ == "__main__":
    main()
