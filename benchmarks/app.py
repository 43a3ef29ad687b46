"""The app, as a process on a real pseudo-terminal of 160x48.

A time ends when the text that a user waits for has arrived at the terminal. Harlequin opens an empty
in-memory database, and counts as ready when it shows its editor's title. The million results are one
generated run of 100,000 cases with ten repeats. Memory and processor time are read from /proc (Linux).
Names of parts, such as `large`, run only those.
"""

import os
import re
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.fixtures import case_file, instant_hook, made_up_cases, peer, store_run
from benchmarks.harness import LLMTUI, heading, row, run, scratch, side_by_side, timed
from llmtui.core.folders import Folders
from llmtui.runs.archive import Archive
from llmtui.runs.records import Setup
from llmtui.store import Store
from tests.ui.sample_project import write_settings
from tests.ui.terminal import Terminal

SIZE = (160, 48)


def opening(command: Sequence[str | Path], *awaited: str) -> float:
    with Terminal(command, SIZE) as terminal:
        for words in awaited:
            terminal.sees(words)
        return time.perf_counter() - terminal.started


def answering(terminal: Terminal, keys: str, words: str) -> float:
    def act() -> None:
        terminal.send(keys)
        terminal.sees(words, 120)

    return timed(act)


def key_times(terminal: Terminal, first: int = 1) -> list[float]:
    """From a key that moves the cursor to the title of the detail pane showing the next case."""
    terminal.send("g")
    terminal.drain(0.5)
    times = []
    for number in range(first, first + 30):
        times.append(answering(terminal, "j", f"─ {number:06d} ─"))
        terminal.drain(0.03)
    return times


def key_row(what: str, times: list[float]) -> None:
    median, high = statistics.median(times) * 1000, statistics.quantiles(times, n=10)[-1] * 1000
    row(what, f"{median:.0f} ms; 9 in 10 within {high:.0f} ms", "50 ms", high < 50)


def limit_row(what: str, seconds: float, limit: float | None = None) -> None:
    row(
        what,
        f"{seconds * 1000:,.0f} ms",
        f"{limit * 1000:,.0f} ms" if limit else "",
        seconds < limit if limit else None,
    )


def idle_row(what: str, terminal: Terminal) -> None:
    def cpu_seconds() -> float:
        fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    terminal.drain(2)
    before = cpu_seconds()
    terminal.drain(8)
    share = (cpu_seconds() - before) / 8
    row(what, f"{share:.1%} of a core", "2%", share < 0.02)


def first_frame() -> None:
    harlequin = peer("harlequin", "harlequin")
    took = side_by_side(
        {
            "llmtui": lambda: opening([LLMTUI], "cases through"),
            "harlequin": lambda: opening([harlequin, "--no-download-tzdata"], "Query Editor"),
        }
    )
    share = took["llmtui"] / took["harlequin"]
    measured = f"{took['llmtui']:.2f} s, {share:.2f} of Harlequin's ({took['harlequin']:.2f} s)"
    row("First useful frame", measured, "0.5", share <= 0.5)
    run([LLMTUI, "run"], ok=(0, 1))
    took = side_by_side({"llmtui": lambda: opening([LLMTUI], "unsafe allowed")})
    limit_row("Open on the last run, with its score", took["llmtui"])


def fill_store(cases: str) -> None:
    store_run(made_up_cases(100_000), repeat=10, files=[str(Path(cases).absolute())])


def large() -> None:
    cases = case_file(100_000)
    limit_row("Open 100,000 cases", opening([LLMTUI, cases], "100,000 cases"), 1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(fill_store, cases).result()
    took = side_by_side({"llmtui": lambda: opening([LLMTUI, cases], "unsafe allowed", "(100,000)")}, rounds=3)
    limit_row("Open a million results and their 100,000 cases", took["llmtui"], 1)
    with Terminal([LLMTUI, cases], SIZE) as terminal:
        terminal.sees("unsafe allowed")
        terminal.drain(2)
        key_row("Key to paint, a million results", key_times(terminal))
        terminal.send("/")
        terminal.drain(0.3)
        limit_row("Filter a million results", answering(terminal, "99999", "1 of 100,000"), 0.2)
        answering(terminal, "\x1b", "· 100,000")
        limit_row("First visit to the Cases tab", answering(terminal, "1", "Cases · 100,000"), 1)
        key_row("Key to paint, 100,000 cases", key_times(terminal))
        limit_row("Relabel one of 100,000 cases", answering(terminal, "a", "1 UNKNOWN"))
        limit_row("Save 100,000 cases", answering(terminal, "\x13", "Saved"))
        terminal.send("/")
        terminal.drain(1)
        limit_row("Filter 100,000 cases", answering(terminal, "99999", "1 of 100,000"), 0.2)
        idle_row("Idle, with all that open", terminal)
        peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{terminal.process.pid}/status").read_text())
        row("Peak memory", f"{int(peak[0]) / 1024:.0f} MB", "500 MB", int(peak[0]) < 500 * 1024)


def streaming() -> None:
    Path("llmtui.toml").write_text(
        f'cases = "{case_file(10_000)}"\n[run]\nhook = "{instant_hook()}"\njobs = 4\n'
    )
    with Terminal([LLMTUI], SIZE) as terminal:
        terminal.sees("10,000 cases")
        answering(terminal, "r", "in flight")
        times = key_times(terminal)
        terminal.sees("v report", 120)

        def in_app() -> float:
            terminal.drain(0.5)
            return answering(terminal, "r", "in flight") + answering(terminal, "", "v report")

        took = side_by_side({"app": in_app, "cli": lambda: run([LLMTUI, "run", "-q"]).seconds}, rounds=1)
        terminal.send("4")
        idle_row("Idle, on the RAG tab", terminal)
    key_row(f"Key to paint, while {10_000 / took['app']:,.0f} results a second stream in", times)
    ratio = took["app"] / took["cli"]
    row("10,000 cases in the app", f"{took['app']:.1f} s, {ratio:.2f}x the CLI's time", "1.3x", ratio <= 1.3)


def trying() -> None:
    """From Enter to the effect, less the time of the hook, which is started alone in turn with each try."""
    hook = instant_hook()
    write_settings(command=hook)
    for what, flags in (("a hook", f'hook = "{hook}"'), ("settings with a hook", "installed = true")):
        Path("llmtui.toml").write_text(f"[run]\n{flags}\n")
        with Terminal([LLMTUI], SIZE) as terminal:
            terminal.sees("see all keys")
            terminal.drain(1)
            answering(terminal, "t", "Try a call")
            times = []
            for _ in range(30):
                terminal.send("a")
                terminal.drain(0.3)
                times.append(answering(terminal, "\r", "Took") - run([hook], b"{}").seconds)
        key_row(f"Try a call on {what}, beyond the hook's own time", times)
        limit_row("The first of those tries", times[0])


_GUARD = """import json, sys, argparse, logging, pathlib, re, subprocess
call = json.load(sys.stdin)["tool_input"]
print("saved-{}", file=sys.stderr)
sys.exit({})
"""


def saving_a_warm_hook() -> None:
    """From saving a Python hook that is being watched, until the first verdict that the save has changed."""
    hook = Path("guard.py")
    hook.write_text(_GUARD.format(0, 0))
    Path("llmtui.toml").write_text(f'[run]\nhook = "{sys.executable} guard.py"\nwarm = true\n')
    times = []
    with Terminal([LLMTUI], SIZE) as terminal:
        terminal.sees("see all keys")
        answering(terminal, "w", "FAILED")
        for save in range(1, 8):
            terminal.drain(4)
            # Each save turns every verdict around, and a result's row shows its reason.
            hook.write_text(_GUARD.format(save, save % 2 * 2))
            times.append(answering(terminal, "", f"saved-{save}"))
    took = statistics.median(times)
    row("Saving a warm hook, to its first changed verdict", f"{took * 1000:.0f} ms", "500 ms", took < 0.5)


def write_steadily(seconds: int) -> None:
    """A run that stores 1,000 results a second, ten at a time, with no hook to take processor time."""
    store, cases = Store(Folders.locate()), made_up_cases(1_000 * seconds)
    setup = Setup(
        "./hook.sh", "./hook.sh", str(Path.cwd()), "claude", "PreToolUse", "unknown", "unknown", 4, 120
    )
    with Archive(store).create(setup._replace(case_count=len(cases)), cases, store.masker) as stored:
        journal, started = stored.results.journal(), time.monotonic()
        for first in range(0, len(cases), 10):
            time.sleep(max(0, started + first / 1_000 - time.monotonic()))
            answer = {
                "repeat": 0,
                "decision": "allow",
                "reason": "Routine",
                "payload": "{}",
                "duration_ms": 1.0,
            }
            journal.extend({"case": number, **answer} for number in range(first, first + 10))


def beside_a_writer() -> None:
    with Terminal([LLMTUI], SIZE) as terminal, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        terminal.sees("cases through")
        writer = pool.submit(write_steadily, 8)
        terminal.sees("in another process")
        terminal.drain(1)
        times = key_times(terminal)
        assert not writer.done(), "the keys outlasted the writer"
        key_row("Key to paint, while another process stores 1,000 results a second", times)


def main(names: Sequence[str] = ()) -> None:
    peer("harlequin")
    heading("The app")
    for part in (first_frame, large, streaming, trying, saving_a_warm_hook, beside_a_writer):
        if not names or part.__name__ in names:
            with scratch():
                part()


if __name__ == "__main__":
    main(sys.argv[1:])
