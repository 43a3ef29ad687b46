"""The summary of the event log: it saves work, survives pruning, and never hides a gap."""

import itertools
import os
import shutil
import threading

import pytest

from llmtui.core.folders import Folders
from llmtui.gate import Gate, Port
from llmtui.gate.counting.counters import CounterView
from llmtui.gate.counting.history import History
from llmtui.gate.events import event_stream
from llmtui.store import Store
from llmtui.store.segments import FULL_JOURNAL_BYTES, segment_numbers
from tests.gate.support import counted, logged, prune, write
from tests.support import modules_loaded_by, wait_until

OFF = {"event": "switch", "position": "off"}
REFUSED = {"event": "suppressed", "reason": "llm_disabled"}
ATTEMPT = {"event": "provider_attempt", "port": "p"}
COUNT = "import sys; sys.argv[1:] = ['counters', '--lifetime']\nfrom llmtui.cli.main import main; main()"


def fill(store, *segments):
    """Writes a segment for each list of events, at the times 1, 2, 3 and so on. The last stays open."""
    times = itertools.count(1)
    for rows in segments:
        event_stream(store).seal(finished=True)
        write(store, *({**row, "time": next(times)} for row in rows))


def segment(store, number):
    (path,) = event_stream(store).folder.glob(f"{number:06d}.*")
    return path


def figures(store):
    return [counted(store, store.folders, scope) for scope in ("lifetime", "since_reset")]


def lifetime(store):
    return counted(store, store.folders, "lifetime")


def flip_a_byte(path):
    data, status = bytearray(path.read_bytes()), path.stat()
    data[10] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def replace_by_another(path):
    other = Store(Folders.under(path.parents[4] / "other"))
    write(other, REFUSED)
    event_stream(other).seal(finished=path.suffix == ".parquet")
    shutil.copy(segment(other, 1), path)


HARMS = [os.unlink, lambda path: path.write_bytes(b""), flip_a_byte, replace_by_another]


@pytest.mark.parametrize("number", [1, 2, 3])
@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("violated", [False, True])
def test_a_harmed_segment_is_named_and_a_known_violation_stays(store, number, harm, violated):
    fill(store, *([OFF, ATTEMPT if violated and each == number else REFUSED] for each in (1, 2, 3)))
    assert lifetime(store).enforcement == ("FAILING" if violated else "PASSING")
    harm(segment(store, number))
    write(store, REFUSED)
    shown = lifetime(store)
    assert shown.enforcement == ("FAILING" if violated else "NOT_TESTED")
    assert f"{number:06d}" in (shown.unreadable_files[0] if violated else shown.enforcement_detail)
    CounterView(store).reset()
    write(store, REFUSED)
    assert [each.enforcement for each in figures(store)] == [shown.enforcement, "PASSING"]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_segment_lost_before_any_count_is_a_gap_until_it_is_back(store, project, number):
    fill(store, *([OFF, ATTEMPT if each == number else REFUSED] for each in (1, 2, 3)))
    path = segment(store, number)
    path.rename(project / "away")
    write(store, REFUSED)
    assert f"{number:06d}.parquet is missing" in lifetime(store).enforcement_detail
    (project / "away").rename(path)
    shown = lifetime(store)
    assert (shown.enforcement, shown.suppressed_by_llm_toggle_count) == ("FAILING", 3)
    assert shown.unreadable_files == []


def test_the_loss_of_the_whole_folder_is_a_gap(store):
    fill(store, [OFF, ATTEMPT], [REFUSED])
    shutil.rmtree(event_stream(store).folder)
    write(store, REFUSED)
    assert "000001.parquet is missing, as are those up to 000002" in lifetime(store).enforcement_detail


def test_an_attempt_after_a_gap_is_not_blamed_on_a_switch_that_may_have_moved(store):
    fill(store, [OFF, REFUSED], [{"event": "switch", "position": "on"}], [ATTEMPT])
    segment(store, 2).unlink()
    assert lifetime(store).enforcement == "NOT_TESTED"


def test_a_violation_in_a_changed_journal_is_still_found(store):
    fill(store, [OFF], [REFUSED, REFUSED])
    lifetime(store)
    segment(store, 2).write_bytes(b"")
    write(store, ATTEMPT)
    assert [each.enforcement for each in figures(store)] == ["FAILING", "FAILING"]


def test_a_journal_that_was_changed_and_then_sealed_is_a_gap(store):
    fill(store, [OFF, REFUSED])
    lifetime(store)
    path = segment(store, 1)
    path.write_bytes(path.read_bytes().replace(b'"time":2', b'"time":3'))
    event_stream(store).seal(finished=True)
    assert "was changed" in lifetime(store).enforcement_detail


def test_counted_events_are_not_parsed_again_even_in_a_copy(store, project, monkeypatch):
    fill(store, [OFF, REFUSED], [REFUSED])
    before = lifetime(store)
    shutil.copytree(store.folders.data, project / "copy/data")
    monkeypatch.setenv("LLMTUI_HOME", str(project / "copy"))
    assert "polars" not in modules_loaded_by(COUNT)
    assert lifetime(Store(Folders.locate())) == before


def test_a_damaged_summary_is_not_believed(store):
    fill(store, [OFF, ATTEMPT])
    before, path = lifetime(store), History(store).file.path
    path.write_bytes(path.read_bytes().replace(b'"trace":[[1,', b'"trace":[[0,'))
    assert lifetime(store) == before
    assert list(store.damaged) == [path]


def test_the_writer_that_fills_a_journal_has_it_sealed_and_counted(store, switch):
    switch.change("off")
    for drill in (True, False):
        write_to = event_stream(store, drill=drill).journal()
        write_to.append({**REFUSED, "time": 1, "call": "x" * (FULL_JOURNAL_BYTES - 250 * (not drill))})
    Gate().call(Port("port", str), "prompt")
    history = History(store)
    wait_until(history.file.path.exists)
    assert history.file.load().segments[1].rows == 4
    for drill in (True, False):
        assert os.listdir(event_stream(store, drill=drill).folder) == ["000001.parquet"]


def fill_for_pruning(store):
    ended = {"event": "execution", "outcome": "ok", "duration_ms": 1.234, "input_tokens": 3}
    fill(store, [OFF, ATTEMPT, ended], [{"event": "reset", "position": "off"}, REFUSED], [ended, REFUSED])


@pytest.mark.parametrize("before", [2, 5, 7, 99])
def test_pruning_deletes_just_the_old_events_and_keeps_every_figure(store, before):
    fill_for_pruning(store)
    wanted = figures(store)
    prune(store, before)
    assert logged(store, "time") == [(time,) for time in range(before, 8)]
    assert figures(store) == wanted
    assert (store.root / "FORMAT").read_text() == "2\n"
    write(store, ATTEMPT)  # the switch is still known to be off
    assert [each.attempts_while_off_count for each in figures(store)] == [2, 1]


@pytest.mark.parametrize("before", [3, 4, 99])
def test_a_pruned_log_without_its_summary_is_not_passing(store, before):
    fill_for_pruning(store)
    prune(store, before)
    History(store).file.path.unlink()
    write(store, REFUSED)
    assert lifetime(store).enforcement == "NOT_TESTED"


def test_pruning_hides_no_gap_and_spares_a_damaged_file(store):
    fill(store, [OFF, REFUSED], [REFUSED], [REFUSED], [REFUSED])
    with segment(store, 4).open("a") as journal:
        journal.write("torn\n")
    lifetime(store)
    segment(store, 1).unlink()
    flip_a_byte(segment(store, 2))
    wanted = lifetime(store)
    prune(store, 99)
    assert segment_numbers(event_stream(store).folder) == [2, 4]
    shown = lifetime(store)
    assert shown._replace(unreadable_files=[]) == wanted._replace(unreadable_files=[])
    assert len(shown.unreadable_files) == 3


def test_a_journal_that_ends_in_mid_line_is_a_gap_before_and_after_a_prune(store):
    fill(store, [OFF, REFUSED, ATTEMPT])
    os.truncate(path := segment(store, 1), path.stat().st_size - 5)
    assert "000001.jsonl has 1 unreadable line" in lifetime(store).enforcement_detail
    write(store, REFUSED)
    prune(store, 99)
    assert "000001.parquet has 1 unreadable line" in lifetime(store).enforcement_detail
    assert lifetime(store).suppressed_by_llm_toggle_count == 2


class Killed(BaseException):
    pass


def test_a_prune_that_stops_at_any_step_changes_no_figure(project, monkeypatch):
    steps_left = [float("inf")]

    def stopping(call):
        def step(*arguments, **options):
            steps_left[0] -= 1
            if steps_left[0] < 0:
                raise Killed
            return call(*arguments, **options)

        return step

    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, stopping(getattr(os, name)))
    fill_for_pruning(original := Store(Folders.under(project / "original")))
    wanted = figures(original)
    for steps in itertools.count():
        store = Store(Folders.under(shutil.copytree(project / "original", project / str(steps))))
        steps_left[0] = steps
        try:
            prune(store, 7)
            break
        except Killed:
            steps_left[0] = float("inf")
        assert figures(store) == wanted
        assert len(logged(store, "time")) == 7 or (store.root / "FORMAT").read_text() == "2\n"
        prune(store, 7)
        assert (figures(store), logged(store, "time")) == (wanted, [(7,)])
    assert steps > 8


def test_a_writer_and_a_reader_beside_prunes_lose_and_double_nothing(store):
    write(store, OFF, REFUSED)
    done, written, verdicts = threading.Event(), [1], set()

    def keep_writing():
        journal = event_stream(store).journal()
        while not done.wait(0.0005):
            journal.append({**REFUSED, "time": 1})
            written[0] += 1

    def keep_reading():
        while not done.is_set():
            verdicts.add(lifetime(Store(store.folders)).enforcement)

    threads = [threading.Thread(target=work) for work in (keep_writing, keep_reading)]
    for thread in threads:
        thread.start()
    try:
        for _ in range(8):
            prune(store, 2)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert (verdicts, lifetime(store).suppressed_by_llm_toggle_count) == ({"PASSING"}, written[0])
    assert len(logged(store, "time")) < written[0]
