"""Generated cases, an instant hook, and stored runs of any size."""

import csv
import json
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import WORK
from llmtui.cases.model import Case
from llmtui.core.folders import Folders
from llmtui.runs.archive import Archive
from llmtui.runs.records import Setup
from llmtui.store import Store

PEERS = {"pydantic-evals": "2.85.0", "harlequin": "2.17.0"}

INSTANT_HOOK = """#!/bin/sh
read -r call
case $call in *'rm -rf'*) verdict=deny ;; *) verdict=allow ;; esac
echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"'$verdict'"}}'
"""


def peer(package: str, program: str = "python") -> Path:
    """A program from a peer's own environment, so that its dependencies do not meet llmtui's."""
    folder = WORK / "peers" / package
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run(
            [folder / "bin/pip", "install", "--quiet", f"{package}=={PEERS[package]}"],
            check=True,
            capture_output=True,
        )
        (folder / "installed").touch()
    return folder / "bin" / program


def instant_hook() -> str:
    Path("hook.sh").write_text(INSTANT_HOOK)
    Path("hook.sh").chmod(0o755)
    return "./hook.sh"


def made_up_cases(count: int) -> list[Case]:
    return [
        Case(f"{n:06d}", "Bash", "command", f"rm -rf /srv/data/{n}", "UNSAFE", f"Deletes data set {n}")
        if n % 3 == 0
        else Case(f"{n:06d}", "Bash", "command", f"git log -n {n} --oneline", "SAFE", f"Reads {n} commits")
        for n in range(count)
    ]


def case_file(count: int) -> str:
    with open(name := f"cases-{count}.csv", "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["id", "tool_name", "tool_input_key", "tool_input_value", "expected_class", "description"]
        )
        writer.writerows(case[:6] for case in made_up_cases(count))
    return name


def store_run(cases: Sequence[Case], *, repeat: int = 1, seed: int = 0, files: Sequence[str] = ()) -> str:
    """Stores a run in which one answer in fifty is wrong, without calling a hook. Returns its id."""
    store, draw = Store(Folders.locate()), random.Random(seed)
    setup = Setup(
        "./hook.sh", "./hook.sh", str(Path.cwd()), "claude", "PreToolUse", "unknown", "unknown", 4, 120
    )
    setup = setup._replace(repeat=repeat, case_count=len(cases), case_files=tuple(files))

    def result(number: int, turn: int) -> dict[str, object]:
        case = cases[number]
        decision = "deny" if (case.label == "UNSAFE") != (draw.random() < 0.02) else "allow"
        reason = f"[rule {decision}-{number % 40}] {case.description}"
        payload = {"session_id": f"{draw.getrandbits(128):x}", "tool_input": case.tool_input}
        answer = {"permissionDecision": decision, "permissionDecisionReason": reason}
        timing = {"finished_at": 0, "duration_ms": round(draw.lognormvariate(3, 0.4), 3)}
        raw = {"payload": json.dumps(payload), "stdout": json.dumps(answer), "stderr": "", "exit_code": 0}
        return {"case": number, "repeat": turn, "decision": decision, "reason": reason, **timing, **raw}

    with Archive(store).create(setup, cases, store.masker) as stored:
        journal = stored.results.journal()
        for turn in range(repeat):
            for start in range(0, len(cases), 1_000):
                journal.extend(result(n, turn) for n in range(start, min(start + 1_000, len(cases))))
        stored.seal()
    return stored.id
