"""What the benchmarks share: a scratch installation, side-by-side timing, and one table format."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
LLMTUI = str(BIN / "llmtui")
# Downloads and peers are kept here between runs.
WORK = Path(__file__).resolve().parent.parent / ".bench"

_INHERITED = re.compile(
    r"^(LLMTUI|OPENAI|ANTHROPIC|OLLAMA|CLAUDE|XDG)_|_(API_KEY|BASE_URL|PROXY)$|^PYTHONDONT", re.I
)


class Usage(NamedTuple):
    seconds: float
    megabytes: float


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary HOME, LLMTUI_HOME and current folder, with no provider settings and no telemetry."""
    saved, start = dict(os.environ), Path.cwd()
    # The process that seals a full journal may still be writing there at the end.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for name in filter(_INHERITED.search, saved):
            del os.environ[name]
        os.environ.update(HOME=home, LLMTUI_HOME=f"{home}/llmtui", DO_NOT_TRACK="1")
        project = Path(home, "project")
        project.mkdir()
        os.chdir(project)
        try:
            yield project
        finally:
            os.chdir(start)
            os.environ.clear()
            os.environ.update(saved)


def run(command: Sequence[str | Path], stdin: bytes = b"", ok: Sequence[int] = (0,)) -> Usage:
    """The wall time and peak memory of a whole process. An exit code outside `ok` stops the benchmark."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=given, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in ok:
            errors.seek(0)
            raise RuntimeError(f"{command} exited {child.returncode}: {errors.read()[-2000:].decode()}")
    return Usage(seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def side_by_side(contenders: Mapping[str, Callable[[], float]], rounds: int = 5) -> dict[str, float]:
    """The median of each contender's figure. They take turns, so that load on the machine falls on all."""
    figures: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            figures[name].append(measure())
    return {name: statistics.median(values) for name, values in figures.items()}


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| What | Measured | Target | |\n|---|---|---|---|", flush=True)


def row(what: str, measured: str, target: str = "", met: bool | None = None) -> None:
    print(
        f"| {what} | {measured} | {target} | {'' if met is None else 'met' if met else 'MISSED'} |",
        flush=True,
    )
