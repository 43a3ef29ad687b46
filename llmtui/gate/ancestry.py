"""Tells which processes a process descends from, whatever became of its environment. It needs Linux."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import NamedTuple

_NOTICE = "llmtui-process-tree"
_PR_SET_CHILD_SUBREAPER = 36


class Ancestry(NamedTuple):
    # The process id namespace and then each ancestor's id, as in "4026531836:812,640,1". None if unknown.
    lineage: str | None = None
    variables: Mapping[str, str] = {}  # those that the nearest `llmtui exec` above this process posted


def ancestry() -> Ancestry:
    return _ancestry(os.getpid())


def descends_from_me(lineage: str | None) -> bool | None:
    """Says whether the process with this lineage descends from this one. None means unknown."""
    namespace, _, ancestors = (lineage or "").partition(":")
    if not namespace or namespace != (ancestry().lineage or "").partition(":")[0]:
        return None
    return os.readlink("/proc/self") in ancestors.split(",")


@contextmanager
def leading_a_tree(variables: Mapping[str, str]) -> Iterator[bool]:
    """Post `variables` for all descendants, and adopt those that lose their parent. The caller reaps them.

    Yields whether every descendant will keep this process among its ancestors.
    """
    if sys.platform != "linux":
        yield False
        return
    from ctypes import CDLL, c_ulong

    prctl = CDLL(None).prctl
    # A file in memory is found through /proc from any installation, and goes when this process does.
    with open(os.memfd_create(_NOTICE), "w") as notice:
        json.dump(variables, notice)
        notice.flush()
        try:
            yield prctl(_PR_SET_CHILD_SUBREAPER, c_ulong(1)) == 0
        finally:
            prctl(_PR_SET_CHILD_SUBREAPER, c_ulong(0))


@lru_cache(maxsize=1)
def _ancestry(_pid: int) -> Ancestry:
    # If an ancestor ends during the walk, its children get another parent and the next walk finds it.
    for _ in range(3):
        with suppress(OSError):
            ancestors = list(_ancestors())
            lineage = f"{os.stat('/proc/self/ns/pid').st_ino}:{','.join(ancestors)}"
            return Ancestry(lineage, next(filter(None, map(_posted_by, ancestors)), {}))
    return Ancestry()


def _ancestors() -> Iterator[str]:
    process = "self"
    while True:
        with open(f"/proc/{process}/stat", "rb", buffering=0) as status:
            process = status.read().rpartition(b")")[2].split()[1].decode()
        if process == "0":
            return
        yield process


def _posted_by(process: str) -> Mapping[str, str]:
    with suppress(OSError):  # it is another user's, or it has ended
        for descriptor in os.listdir(f"/proc/{process}/fd"):
            path = f"/proc/{process}/fd/{descriptor}"
            with suppress(FileNotFoundError):
                if os.readlink(path).startswith(f"/memfd:{_NOTICE}"):
                    with open(path) as notice:
                        variables: Mapping[str, str] = json.load(notice)
                    return variables
    return {}
