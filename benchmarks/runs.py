"""Runs, reports and the store, as whole processes.

The hook is an instant `sh` script, four at a time, with every result stored and the text report printed.
xargs starts the same script through `sh -c`, as an agent does, but sends no payload and reads no answer.
Large stored runs are generated, with one answer in fifty wrong.
"""

import shutil
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.browser import CHROMIUM, browser
from benchmarks.fixtures import case_file, instant_hook, made_up_cases, peer, store_run
from benchmarks.harness import LLMTUI, heading, row, run, scratch, side_by_side, timed
from llmtui.cli.main import COMMANDS
from llmtui.core.folders import Folders

PEER_SCRIPT = Path(__file__).with_name("peer_pydantic_evals.py")


def seconds(*command: str | Path, stdin: bytes = b"") -> float:
    return run(command, stdin).seconds


def running(python: Path) -> None:
    heading("Running cases")
    hook = instant_hook()
    for count, factor in ((25, 3), (1_000, 2)):
        cases = case_file(count)
        took = side_by_side(
            {
                "llmtui": partial(seconds, LLMTUI, "run", cases, "--hook", hook, "-j", "4"),
                "peer": partial(seconds, python, PEER_SCRIPT, cases, hook),
            }
        )
        ratio = took["peer"] / took["llmtui"]
        measured = f"{took['llmtui']:.2f} s, {ratio:.1f}x pydantic-evals ({took['peer']:.2f} s)"
        row(f"{count:,} cases", measured, f"{factor}x", ratio >= factor)
    memory: list[float] = []

    def llmtui(count: int) -> float:
        usage = run([LLMTUI, "run", case_file(count), "--hook", hook, "-j", "4"])
        memory.append(usage.megabytes)
        return usage.seconds

    xargs = partial(seconds, "xargs", "-P4", "-n1", "sh", "-c", hook, stdin=b"x\n" * 10_000)
    took = side_by_side({"llmtui": partial(llmtui, 10_000), "xargs": xargs}, rounds=3)
    ratio = took["llmtui"] / took["xargs"]
    measured = f"{took['llmtui']:.1f} s, {ratio:.2f}x the time of xargs ({took['xargs']:.1f} s)"
    row("10,000 cases", measured, "1.5x", ratio <= 1.5)
    row("10,000 cases, memory", f"{max(memory):.0f} MB", "200 MB", max(memory) < 200)
    large = llmtui(100_000)
    row("100,000 cases", f"{large:.0f} s and {memory[-1]:.0f} MB", "linear", large < 12 * took["llmtui"])


def median_row(what: str, arguments: Sequence[str], limit: float | None = None) -> None:
    took = side_by_side({"llmtui": partial(seconds, LLMTUI, *arguments)}, rounds=3)["llmtui"]
    row(
        what,
        f"{took * 1000:,.0f} ms",
        f"{limit * 1000:,.0f} ms" if limit else "",
        took < limit if limit else None,
    )


def fill_store(size: int, count: int) -> list[str]:
    cases = made_up_cases(size)
    return [store_run(cases, seed=seed) for seed in range(count)]


def stored_runs() -> None:
    heading("Stored runs")
    # In another process, since a child's peak memory counts its parent's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        first, second = pool.submit(fill_store, 100_000, 2).result()
        median_row("Compare two runs of 100,000 results", ["compare", first, second], 1)
        for output_format in ("text", "md", "csv", "json", "junit", "html"):
            median_row(f"Report of 100,000 results as {output_format}", ["report", "--format", output_format])
        seconds(LLMTUI, "report", "-o", "ci.json")
        median_row("Report of 100,000 results, from their JSON report", ["report", "ci.json"])
        median_row("One exchange out of 100,000", ["runs", "show", "latest", "050000"])
        pool.submit(fill_store, 25, 5_000).result()
    median_row("5,000 runs: list the newest 20", ["runs"])
    shutil.rmtree(Folders.locate().cache)
    cold = seconds(LLMTUI, "runs", "--format", "json")
    row("5,000 runs: list all, with nothing cached", f"{cold:.1f} s", "2 s", cold < 2)
    median_row("5,000 runs: list all", ["runs", "--format", "json"])
    median_row("5,000 runs: report the latest", ["report"])
    # A project of its own, in the same store.
    Path("other/.git").mkdir(parents=True)
    with chdir("other"):
        fill_store(25, 1)
        median_row("Report the latest, beside 5,000 runs of another project", ["report"])


# Each takes the time from an action of the reader's until the browser has laid out its result.
_TIME_OF = """(() => {{
    const start = performance.now(), [search, show] = document.querySelectorAll("input, select");
    {};
    search.dispatchEvent(new Event("input", {{bubbles: true}}));
    document.body.offsetHeight;
    return (performance.now() - start) / 1000;
}})()"""
_ACTIONS = {
    "show all cases": 'show.value = ""',
    "the first search": 'search.value = "rm -rf"',
    "a further search": 'search.value = "data/99"',
}


def html_page(size: int = 10_000) -> None:
    heading(f"The HTML report of {size:,} results")
    fill_store(size, 1)
    median_row("Write it", ["report", "--format", "html"])
    seconds(LLMTUI, "report", "-o", page := Path("report.html"))
    row("Its size", f"{page.stat().st_size / 1e6:.1f} MB")
    if not CHROMIUM:
        row("In a browser", "not measured, since chromium is not on PATH")
        return
    with browser() as chromium:

        def load() -> float:
            return timed(lambda: (chromium.open(page), chromium.value("document.body.offsetHeight")))

        actions = {name: partial(chromium.value, _TIME_OF.format(code)) for name, code in _ACTIONS.items()}
        for name, took in side_by_side({"load": load, **actions}).items():
            limit = 2 if name == "load" else 0.1
            row(f"In Chromium: {name}", f"{took * 1000:,.0f} ms", f"{limit * 1000:,.0f} ms", took < limit)


def start_up() -> None:
    heading("Start-up")
    median_row("`llmtui --help`", ["--help"], 0.1)
    took = side_by_side({name: partial(seconds, LLMTUI, name, "--help") for name in COMMANDS}, rounds=3)
    slowest = max(took, key=took.__getitem__)
    row(
        f"The slowest command's `--help` ({slowest})",
        f"{took[slowest] * 1000:.0f} ms",
        "100 ms",
        took[slowest] < 0.1,
    )
    median_row("`llmtui try`, through llmtui-hook", ["try", "Bash", "git status"])


def main() -> None:
    python = peer("pydantic-evals")
    for part in (start_up, partial(running, python), stored_runs, html_page):
        with scratch():
            part()


if __name__ == "__main__":
    main()
