import json
import shutil

import pytest
from click.testing import CliRunner

from llmtui.cli.main import cli
from llmtui.gate.events import event_stream
from llmtui.rag.history import read_history
from llmtui.runs.archive import Archive
from tests.gate.support import counted, everything_under, logged, write
from tests.support import LLMTUI, REPOSITORY
from tests.ui.terminal import Terminal

# The stored fixture was written on 2 January 2027, and this is 40 days later.
NOW = 1_802_353_600_000_000


@pytest.fixture(autouse=True)
def old_store(folders, monkeypatch):
    shutil.copytree(REPOSITORY / "tests/store/format_1", folders.data / "store")
    monkeypatch.setattr("llmtui.core.clock.now", lambda: NOW)


def prune(*arguments):
    return CliRunner().invoke(cli, ["prune", *arguments])


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--older-than", "30d"], 2, "Add --yes"),
        (["--older-than", "30d", "--dry-run", "--yes"], 0, "7 runs"),
        (["--older-than", "6w", "--yes"], 0, "nothing to delete"),
        (["--older-than", "999999999y", "--yes"], 0, "nothing to delete"),
        (["--older-than", "6m", "--yes"], 2, "not an age"),
        (["--older-than", "-1d", "--yes"], 2, "not an age"),
        (["--older-than", "30", "--yes"], 2, "not an age"),
        (["--yes"], 2, "--older-than"),
    ],
)
def test_nothing_is_deleted_unasked(folders, arguments, code, words):
    before = everything_under(folders.data)
    done = prune(*arguments)
    assert done.exit_code == code, done.output
    assert words in done.output
    assert everything_under(folders.data) == before


def test_all_that_is_old_goes_but_a_running_run_and_the_counters(store, folders):
    write(store, {"event": "suppressed", "reason": "llm_disabled"})
    events, wanted = len(logged(store, "time")), counted(store, folders, "lifetime")
    with next(Archive(store).runs()).held() as running:
        planned = json.loads(prune("--older-than", "30d", "--dry-run", "--format", "json").stdout)
        done = json.loads(prune("--older-than", "30d", "--yes", "--format", "json").stdout)
    assert done == {**planned, "deleted": True} != planned
    counts = [done[kind]["count"] for kind in ("runs", "llm_events", "drill_events", "index_checks")]
    assert counts == [6, events - 1, 4, 4]
    assert [run.id for run in Archive(store).runs()] == done["running_run_ids"] == [running.id]
    assert logged(store, "time") == [(NOW,)]
    assert (len(event_stream(store, drill=True).read()), len(read_history(store))) == (0, 0)
    assert counted(store, folders, "lifetime") == wanted
    assert not store.damaged


def test_it_asks_on_a_terminal(store):
    write(store, {"event": "suppressed", "time": 1})
    for answer, words, left in (("\r", "Nothing was deleted", True), ("y\r", "Deleted", False)):
        with Terminal([*LLMTUI, "prune", "--older-than", "50y"]) as terminal:
            terminal.sees("[y/N]")
            terminal.send(answer)
            terminal.sees(words)
        assert ((1,) in logged(store, "time")) == left
