"""The bundled cases through real Python hooks: warm, cold, and through pydantic-evals, as whole processes.

Each starts the hook with no shell, four at a time. "A plain run" has no options at all, and the cold one
beside it starts llmtui-hook as release 0.1 did.
"""

from functools import partial

from benchmarks.fixtures import peer
from benchmarks.harness import BIN, LLMTUI, heading, row, run, scratch, side_by_side
from benchmarks.runs import PEER_SCRIPT
from llmtui.cases.reading.load import bundled_folder

HOOKS = {"nah": f"{BIN}/nah _claude-hook", "claude-safety-guard": f"{BIN}/claude-safety-guard hook"}
TARGET = 4


def seconds(*command: object) -> float:
    # These hooks get some of the cases wrong.
    return run(list(map(str, command)), ok=(0, 1)).seconds


def report(what: str, took: dict[str, float]) -> None:
    warm = took.pop("warm")
    ratios = ", ".join(f"{other / warm:.1f}x {name} ({other:.1f} s)" for name, other in took.items())
    row(what, f"{warm:.2f} s, {ratios}", f"{TARGET}x", min(took.values()) / warm >= TARGET)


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
        plain = partial(seconds, LLMTUI, "run")
        report(
            "A plain `llmtui run`", side_by_side({"warm": plain, "a cold run": partial(plain, "--no-warm")})
        )
