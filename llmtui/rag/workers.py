"""Parses many files on every core.

The workers are plain child interpreters. `multiprocessing` would fork, which is unsafe beside threads, or
spawn, which fails once an app has replaced the standard streams. A worker ends when its input does, so
none outlives a parent that was killed.
"""

import marshal
import os
import selectors
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, cast

from llmtui.core.errors import LlmtuiError
from llmtui.rag.entries import Entry, read_content
from llmtui.rag.fulltext.passages import FilePassages, passages_of
from llmtui.rag.fulltext.terms import Terms

MAX_WORKERS = 16
_BATCH_BYTES = 200_000  # this much takes about as long to parse as a worker takes to start
_OVERHEAD_BYTES = 1_000  # what a file costs however small it is
_REPORT_SECONDS = 0.1

Batch = list[tuple[str, int]]
Parsed = tuple[Entry, FilePassages]


def parse_files(
    root: Path, files: Batch, keep: Callable[[FilePassages], None], report: Callable[[int], None]
) -> list[Entry]:
    """Returns the entries of `files`, which are pairs of path and stamp, and gives their passages to `keep`.

    `report` is called with the number of files done, and may raise to stop the work.
    """
    batches = _batches(root, files)
    report(0)
    entries: list[Entry] = []

    def collect(parsed: Iterable[Parsed]) -> None:
        for entry, passages in parsed:
            entries.append(entry)
            keep(passages)

    if len(batches) <= 1:
        collect(_parse(root, files, Terms()))
        return entries
    with ExitStack() as stack:
        busy = stack.enter_context(selectors.DefaultSelector())
        for _ in range(min(_cores(), MAX_WORKERS, len(batches))):
            worker = _Worker(root)
            stack.callback(worker.stop)
            worker.give(batches.pop())
            busy.register(worker.answers, selectors.EVENT_READ, worker)
        while busy.get_map():
            for ready, _ in busy.select(_REPORT_SECONDS):
                parsed = ready.data.take()
                if batches:
                    ready.data.give(batches.pop())
                else:
                    busy.unregister(ready.fileobj)
                collect(parsed)
            report(len(entries))
    return entries


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(root: Path, files: Batch) -> list[Batch]:
    """Split files into batches. The largest come last and are handed out first, so workers end together."""
    sizes = dict.fromkeys(files, _OVERHEAD_BYTES)
    for file in files:
        with suppress(OSError):
            sizes[file] += os.lstat(f"{root}/{file[0]}").st_size
    batches: list[Batch] = []
    room = 0
    for file in sorted(files, key=sizes.__getitem__):
        if room <= 0:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(file)
        room -= sizes[file]
    return batches


def _parse(root: Path, files: Batch, terms: Terms) -> Iterator[Parsed]:
    for path, stamp in files:
        content = read_content(root, path)
        entry = Entry.of(path, stamp, content)
        if entry.needs_parsing:
            entry.parse(content.text)
        yield entry, passages_of(entry, content.text, terms)


class _Worker:
    def __init__(self, root: Path) -> None:
        self._batch: Batch = []
        # -P keeps the current folder, which may be the repository, from supplying modules.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self.answers = cast(IO[bytes], self._process.stdout)

    def give(self, batch: Batch) -> None:
        self._batch = batch
        with suppress(BrokenPipeError):  # `take` reports it
            _send(batch, self._requests)

    def take(self) -> list[Parsed]:
        try:
            return [(Entry.from_fields(one), FilePassages(*other)) for one, other in _receive(self.answers)]
        except EOFError:
            raise LlmtuiError(
                f"A parser stopped with code {self._process.wait()} at or near {self._batch[-1][0]}. "
                "The index is as it was."
            ) from None

    def stop(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._requests.close()
        self.answers.close()
        self._process.wait()


def _send(value: Any, pipe: IO[bytes]) -> None:
    marshal.dump(marshal.dumps(value), pipe)  # as one string, since marshal reads a pipe a value at a time
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(marshal.load(pipe))


def _serve(root: Path) -> None:
    import gc

    gc.disable()  # parsing makes millions of objects and no cycles
    terms = Terms()
    with suppress(EOFError, BrokenPipeError):
        while True:
            parsed = _parse(root, _receive(sys.stdin.buffer), terms)
            _send([(entry.fields(), tuple(passages)) for entry, passages in parsed], sys.stdout.buffer)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
