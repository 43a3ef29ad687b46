"""What a killed process leaves in the store."""

import subprocess
import sys

import pytest

from llmtui.cases.model import Case
from llmtui.runs.archive import Archive
from llmtui.runs.scoring import score
from tests.runs import helpers

SETUP = helpers.SETUP._replace(case_count=2)
CASES = [Case(name, "Bash", "command", "ls", "SAFE") for name in "ab"]
ANSWER = {"case": 0, "repeat": 0, "decision": "allow", "reason": "", "duration_ms": 1.0}

PREAMBLE = f"""
import os, pathlib, shutil
from llmtui.cases.model import Case
from llmtui.core.folders import Folders
from llmtui.runs.archive import Archive
from llmtui.runs.records import Setup
from llmtui.store import Store
archive = Archive(store := Store(Folders.locate()))
die = lambda *_: os.kill(os.getpid(), 9)
create = lambda: archive.create({SETUP!r}, [Case("a", "Bash", "command", "ls", "SAFE")], store.masker)
"""


@pytest.mark.parametrize(
    "moment",
    [
        "pathlib.Path.rename = die\nwith create(): pass",
        "with create() as run: pass\nshutil.rmtree = die\nrun.delete()",
    ],
    ids=["creating", "deleting"],
)
def test_half_a_run_is_never_listed_and_the_next_run_removes_it(store, moment):
    assert subprocess.run([sys.executable, "-c", PREAMBLE + moment]).returncode == -9
    archive = Archive(store)
    assert (archive.names(), len(list(archive.folder.glob(".*/cases/*")))) == ([], 1)
    with archive.create(SETUP, CASES, store.masker) as run:
        assert list(archive.folder.iterdir()) == [run.folder]


def test_a_run_is_sealed_once_nothing_writes_it(store):
    def kinds():
        return {path.suffix for stream in (run.cases, run.results) for path in stream.folder.iterdir()}

    with Archive(store).create(SETUP, CASES, store.masker) as run:
        run.results.journal().append(ANSWER)
        assert (score(run).status, kinds()) == ("running", {".jsonl"})
    assert (score(run).status, kinds()) == ("interrupted", {".parquet"})
    assert (score(run).summary.correct, run.answered()) == (1, [b"\1\0"])


def test_a_run_is_listed_only_with_its_whole_baseline(store):
    def rows():
        yield {"id": "a"}
        listed_meanwhile.extend(archive.names())
        yield {"id": "b"}

    archive, listed_meanwhile = Archive(store), []
    with archive.create(SETUP, CASES, store.masker, rows()) as run:
        assert run.baseline.read()["id"].to_list() == ["a", "b"]
    assert listed_meanwhile == []
