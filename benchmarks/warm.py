"""The bundled cases through real Python hooks: warm, cold, and through pydantic-evals, as whole processes.

Each starts the hook with no shell, four at a time. "A plain run" has no options at all, and stands beside
release 0.1, which is taken from git's history.
"""

import compileall
import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.fixtures import peer
from benchmarks.harness import BIN, LLMTUI, WORK, heading, row, run, scratch, side_by_side
from benchmarks.runs import PEER_SCRIPT
from llmtui.cases.reading.load import bundled_folder

HOOKS = {"nah": f"{BIN}/nah _claude-hook", "claude-safety-guard": f"{BIN}/claude-safety-guard hook"}
TARGET = 4
RELEASE = "3a38401"


def seconds(*command: object) -> float:
    # These hooks get some of the cases wrong.
    return run(list(map(str, command)), ok=(0, 1)).seconds


def report(what: str, took: dict[str, float]) -> None:
    warm = took.pop("warm")
    ratios = ", ".join(f"{other / warm:.1f}x {name} ({other:.1f} s)" for name, other in took.items())
    row(what, f"{warm:.2f} s, {ratios}", f"{TARGET}x", min(took.values()) / warm >= TARGET)


def unpacked_release() -> Path:
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=WORK.parent)
    (folder := Path.home() / "release").mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    compileall.compile_dir(folder / "llmtui", quiet=1)
    return folder


if __name__ == "__main__":
    python = peer("pydantic-evals")
    with scratch():
        heading("Warm hooks")
        for name, hook in HOOKS.items():
            ours = partial(seconds, LLMTUI, "run", "--hook", hook, "-j", "4")
            contenders = {
                "warm": partial(ours, "--warm"),
                "a cold run": ours,
                "pydantic-evals": partial(seconds, python, PEER_SCRIPT, bundled_folder(), hook),
            }
            report(f"The bundled cases through {name}", side_by_side(contenders, rounds=3))
        release = unpacked_release()
        older = (
            "env",
            f"PYTHONPATH={release}",
            f"LLMTUI_HOME={release}/home",
            sys.executable,
            "-m",
            "llmtui",
        )
        plain = {"warm": partial(seconds, LLMTUI, "run"), "release 0.1": partial(seconds, *older, "run")}
        report("A plain `llmtui run`", side_by_side(plain))
