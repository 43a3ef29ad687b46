"""The code index beside universal-ctags and ripgrep.

The corpora are the Django 5.2 source distribution (Python) and the effect 3.14.0 npm package (TypeScript
and JavaScript), each copied and committed to a new git repository. Every llmtui figure includes its
freshness check. Contenders take turns, with a warm page cache, and each figure is a median. ctags reads the
languages that llmtui parses, and finds definitions only. ripgrep searches the whole tree for the whole
word. An MCP call is timed at the official client, against a server that is already running. Growth is
measured on ten copies of Django.
"""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from mcp import Client, StdioServerParameters

from benchmarks.harness import LLMTUI, WORK, Usage, heading, row, run, scratch, side_by_side
from llmtui.core.folders import Folders
from llmtui.rag import Repository, Watcher


class Corpus(NamedTuple):
    archive: str
    fetch: list[str]
    symbol: str
    common_symbol: str
    edited: str
    other_symbols: tuple[str, ...]


DJANGO = Corpus(
    "Django-5.2.tar.gz",
    [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "django", "django==5.2"],
    "get_object_or_404",
    "filter",
    "django/contrib/admin/options.py",
    ("slugify", "reverse_lazy", "QuerySet", "cached_property", "get_queryset"),
)
EFFECT = Corpus(
    "effect-3.14.0.tgz",
    ["npm", "pack", "effect@3.14.0"],
    "uninterruptibleMask",
    "map",
    "src/internal/queue.ts",
    ("acquireRelease", "unsafeFork", "takeBetween", "interruptAsFork", "makeSemaphore"),
)
DOWNLOADS = WORK / "rag"
CTAGS = ["ctags", "-R", "--languages=Python,JavaScript,TypeScript", "-f", "../tags"]


def main() -> None:
    from benchmarks import search  # it imports this module

    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    for corpus in (DJANGO, EFFECT):
        if not (DOWNLOADS / corpus.archive).exists():
            subprocess.run(corpus.fetch, cwd=DOWNLOADS, check=True, capture_output=True)
        with scratch() as project:
            heading(f"Code index: {corpus.archive}")
            os.chdir(unpack(corpus, project))
            indexing(corpus)
            queries(corpus)
            asyncio.run(over_mcp(corpus))
            idling()
            if corpus is DJANGO:
                growth(project)
    search.main()


def unpack(corpus: Corpus, folder: Path) -> Path:
    with tarfile.open(DOWNLOADS / corpus.archive) as archive:
        archive.extractall(folder, filter="data")
    [root] = folder.iterdir()
    git = [
        "git",
        "-C",
        root,
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.invalid",
        "-c",
        "gc.auto=0",
    ]
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "corpus"]):
        run([*git, *arguments])
    return root


def rag(*arguments: str) -> Usage:
    return run([LLMTUI, "rag", *arguments])


def drop_index() -> None:
    shutil.rmtree(Folders.locate().cache, ignore_errors=True)


def cold_index() -> Usage:
    drop_index()
    return rag("index")


def add_caller(corpus: Corpus) -> None:
    with open(corpus.edited, "a") as file:
        file.write(f"{corpus.symbol}()\n")


def ripgrep(symbol: str) -> float:
    return run(["rg", "--line-number", "--word-regexp", symbol, "."]).seconds


def beside(seconds: float, peer: str, peer_seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms, {seconds / peer_seconds:.2f}x {peer} ({peer_seconds * 1000:,.0f} ms)"


def indexing(corpus: Corpus) -> None:
    def again() -> float:
        add_caller(corpus)
        return rag("index").seconds

    took = side_by_side({"cold": lambda: cold_index().seconds, "ctags": lambda: run(CTAGS).seconds}, rounds=3)
    cold, ctags = took["cold"], took["ctags"]
    row("Cold index", beside(cold, "ctags", ctags), "4 s, or 8x ctags", cold <= max(4, 8 * ctags))
    megabytes = Repository(".", Folders.locate()).build().index_bytes / 1e6
    row("Index on disk", f"{megabytes:.1f} MB", "30 MB", megabytes <= 30)
    seconds = statistics.median(again() for _ in range(5))
    row("One changed file", f"{seconds * 1000:.0f} ms", "300 ms", seconds <= 0.3)


def queries(corpus: Corpus) -> None:
    commands = {
        "Where-used by CLI": ["where-used", corpus.symbol],
        f"Where-used of a common name (`{corpus.common_symbol}`)": ["where-used", corpus.common_symbol],
        "Search": ["search", corpus.symbol],
        "Search in plain words": ["search", "how", "is", "an", "interrupted", "request", "handled"],
        "Lineage, 3 levels": ["lineage", corpus.symbol, "--depth", "3"],
        "Status": ["status"],
    }
    contenders = {name: lambda words=words: rag(*words).seconds for name, words in commands.items()}
    took = side_by_side({**contenders, "ripgrep": lambda: ripgrep(corpus.symbol)})
    peer, first = took.pop("ripgrep"), took.pop("Where-used by CLI")
    target = "150 ms, or 2.6x ripgrep"
    row("Where-used by CLI", beside(first, "ripgrep", peer), target, first <= max(0.15, 2.6 * peer))
    for name, seconds in took.items():
        row(name, beside(seconds, "ripgrep", peer))
    add_caller(corpus)
    for state in ("a stale index", "no index"):
        seconds = statistics.median(rag("where-used", corpus.symbol).seconds for _ in range(3))
        row(f"Where-used by CLI with {state}", beside(seconds, "ripgrep", peer))
        drop_index()
    rag("index")


async def over_mcp(corpus: Corpus) -> None:
    async with Client(
        StdioServerParameters(command=LLMTUI, args=["rag", "mcp"], env=dict(os.environ))
    ) as client:

        async def ask(symbol: str) -> tuple[float, float]:
            await asyncio.sleep(0.2)  # An agent reads one answer before it asks again.
            start = time.perf_counter()
            await client.call_tool("where_used", {"symbol": symbol})
            return time.perf_counter() - start, ripgrep(symbol)

        def report(what: str, rounds: list[tuple[float, float]]) -> None:
            seconds, peer = map(statistics.median, zip(*rounds, strict=True))
            row(what, beside(seconds, "ripgrep", peer), "faster than ripgrep", seconds < peer)

        async def everything() -> dict[str, Any]:
            return (
                await client.call_tool("where_used", {"symbol": corpus.symbol, "limit": 0})
            ).structured_content

        before = await everything()
        # The server keeps its answers, so each name has just one first time.
        report("Where-used by MCP, a name's first time", [await ask(name) for name in corpus.other_symbols])
        report(f"The same for a common name (`{corpus.common_symbol}`)", [await ask(corpus.common_symbol)])
        report("Where-used by MCP, asked again", [await ask(corpus.symbol) for _ in range(15)])
        add_caller(corpus)
        start = time.perf_counter()
        after = await everything()
        seconds = time.perf_counter() - start
        holds = len(after["items"]) == len(before["items"]) + 1
        verdict = f"{seconds * 1000:.0f} ms, {after['meta']['status']}, {after['meta']['freshness_state']}"
        row("The MCP answer straight after a caller is added", verdict, "holds the caller", holds)


def idling() -> None:
    watcher = Watcher(Repository(".", Folders.locate()))
    watcher.poll()
    before, start, checks = sum(os.times()[:4]), time.perf_counter(), 0
    while checks < 5:
        time.sleep(0.1)
        if watcher.due:
            checks += 1
            watcher.poll()
    seconds = time.perf_counter() - start
    share = (sum(os.times()[:4]) - before) / seconds
    row("Watching while idle", f"{share:.1%} of a core, every {seconds / checks:.1f} s", "2%", share < 0.02)


def alone(*arguments: str) -> Usage:
    """Started from a small process, since a child's peak memory is never less than its parent's."""
    code = "import sys; from benchmarks.harness import run; print(*run(sys.argv[1:]))"
    command = [sys.executable, "-c", code, LLMTUI, "rag", *arguments, "--repo", os.getcwd()]
    return Usage(*map(float, subprocess.check_output(command, cwd=WORK.parent).split()))


def growth(project: Path) -> None:
    def measure() -> dict[str, Usage]:
        drop_index()
        return {
            "Cold index": alone("index"),
            "Where-used": min(alone("where-used", DJANGO.symbol) for _ in range(3)),
        }

    one, large = measure(), project / "large"
    for number in range(10):
        shutil.copytree(
            ".", large / f"copy{number}", ignore=shutil.ignore_patterns(".git"), copy_function=os.link
        )
    os.chdir(large)
    for name, ten in measure().items():
        slower, bigger = ten.seconds / one[name].seconds, ten.megabytes / one[name].megabytes
        measured = f"{ten.seconds:.2f} s ({slower:.1f}x), {ten.megabytes:.0f} MB of memory ({bigger:.1f}x)"
        row(f"{name} at ten times the size", measured, "linear: 12x", max(slower, bigger) <= 12)


if __name__ == "__main__":
    main()
