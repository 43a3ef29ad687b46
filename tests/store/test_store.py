import random
import stat
import subprocess
import sys
import time

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.core.errors import StoreError
from llmtui.core.folders import Folders
from llmtui.store import Store, Table
from llmtui.store.frames import parse_journal
from tests.support import modules_loaded_by, wait_until

NOTES = Table("notes", {"writer": "int", "number": "int", "text": "text"})

OPEN_STREAM = """
import sys
from llmtui.core.folders import Folders
from llmtui.store import Store, Table
stream = Store(Folders.locate()).stream(Table("notes", {"writer": "int", "number": "int", "text": "text"}))
journal = stream.journal()
"""


def start(code, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", OPEN_STREAM + code, *map(str, arguments)], stdout=subprocess.PIPE
    )


def numbers(stream):
    return stream.read()["number"].to_list()


@pytest.fixture
def stream(store):
    return store.stream(NOTES)


def test_reading_an_empty_store_creates_nothing(stream, folders):
    assert stream.read().schema == {"writer": pl.Int64, "number": pl.Int64, "text": pl.String}
    assert not folders.data.exists()


def test_writing_does_not_load_polars():
    assert "polars" not in modules_loaded_by(OPEN_STREAM + "journal.append({'number': 1})")


def test_rows_keep_their_order_across_seals_and_a_tail_sees_each_once(stream):
    journal, tail = stream.journal(), stream.tail()
    journal.append({"number": 1})
    assert tail.read_new()["number"].to_list() == [1]
    journal.append({"number": 2})
    stream.seal(finished=True)
    journal.append({"number": 3})
    assert tail.read_new()["number"].to_list() == [2, 3]
    assert tail.read_new() is None
    assert numbers(stream) == [1, 2, 3]
    assert sorted(path.name for path in stream.folder.iterdir()) == ["000001.parquet", "000002.jsonl"]


def test_eight_writers_beside_a_sealer_and_a_reader_lose_nothing(stream):
    code = (
        "for n in range(1500): journal.append({'writer': int(sys.argv[1]), 'number': n, 'text': 'x' * 900})"
    )
    writers = [start(code, number) for number in range(8)]
    tail, seen = stream.tail(["writer", "number"]), []
    while any(writer.poll() is None for writer in writers):
        stream.seal(finished=True)
        seen.append(tail.read_new())
    seen.append(tail.read_new())
    followed = pl.concat(part for part in seen if part is not None)
    assert followed.equals(stream.read(["writer", "number"]))
    assert followed.group_by("writer").agg("number")["number"].to_list() == [list(range(1500))] * 8
    assert not stream.store.damaged


def test_a_torn_line_costs_that_line_alone(stream):
    journal = stream.journal()
    journal.append({"number": 1})
    path = stream.folder / "000001.jsonl"
    with path.open("ab") as file:
        file.write(b'{"number": 2, "te')
    assert numbers(stream) == [1]
    journal.append({"number": 3})
    assert numbers(stream) == [1, 3]
    assert stream.store.damaged == {path: "1 unreadable line left out"}
    stream.seal(finished=True)
    assert numbers(stream) == [1, 3]
    assert path.with_suffix(".unreadable").read_bytes() == b'{"number": 2, "te'


@given(st.lists(st.integers(0, 99) | st.binary(min_size=1, max_size=20).map(lambda junk: b"?" + junk)))
def test_any_junk_between_lines_leaves_the_other_lines(items):
    data = b"".join(item + b"\n" if isinstance(item, bytes) else b'{"number":%d}\n' % item for item in items)
    rows, bad = parse_journal(data, NOTES)
    assert rows["number"].to_list() == [item for item in items if isinstance(item, int)]
    assert bool(bad) == any(isinstance(item, bytes) for item in items)


def test_a_full_disk_is_an_error_that_costs_one_line(stream):
    code = """
import resource, signal
from llmtui.core.errors import StoreError
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
try:
    for n in range(100): journal.append({"number": n})
except StoreError:
    print(n)
"""
    refused = int(start(code).communicate()[0])
    stream.journal().append({"number": 99})
    assert refused > 0
    assert numbers(stream) == [*range(refused), 99]


def test_a_kill_while_writing_and_sealing_loses_no_row_that_was_written(stream):
    code = """
for n in range(int(sys.argv[1]), 10**9):
    journal.append({"number": n})
    print(n, flush=True)
    stream.seal(finished=True)
"""
    pause = random.Random(1)
    for _ in range(4):
        child = start(code, len(numbers(stream)))
        first = [child.stdout.readline() for _ in range(3)]
        time.sleep(pause.random() / 20)
        child.kill()
        last = int([*first, *child.communicate()[0].split()][-1])
        assert numbers(stream) in (list(range(last + 1)), list(range(last + 2)))


def test_a_crash_between_the_steps_of_a_seal_neither_doubles_nor_hides_rows(stream):
    stream.journal().append({"number": 1})
    path = stream.folder / "000001.jsonl"
    lines = path.read_bytes()
    stream.seal(finished=True)
    path.write_bytes(lines)
    stream.journal().append({"number": 2})
    assert numbers(stream) == [1, 2]


def test_a_damaged_file_is_named_and_does_not_hide_the_others(stream):
    for number in range(3):
        stream.journal().append({"number": number})
        stream.seal(finished=True)
    damaged = stream.folder / "000002.parquet"
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert numbers(stream) == [0, 2]
    assert list(stream.store.damaged) == [damaged]


def test_a_writer_outlives_the_removal_of_its_folder(stream):
    journal = stream.journal()
    journal.append({"number": 1})
    subprocess.run(["rm", "-r", stream.store.root], check=True)
    journal.append({"number": 2})
    assert numbers(stream) == [2]


def test_the_lock_shuts_out_other_processes(stream):
    with stream.journal() as journal:
        child = start("print(flush=True); journal.append({'number': 2})")
        child.stdout.readline()
        time.sleep(0.1)
        journal.append({"number": 1})
    wait_until(lambda: child.poll() is not None)
    assert numbers(stream) == [1, 2]


def test_secrets_are_masked_and_files_are_private(folders, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "marker-0123456789")
    stream = Store(folders).stream(NOTES)
    stream.journal().append({"text": "key: marker-0123456789"})
    stream.seal(finished=True)
    stream.journal().append({"number": 1})
    assert stream.read()["text"][0] == "key: <masked:SERVICE_TOKEN>"
    assert {stat.S_IMODE(path.stat().st_mode) for path in folders.data.rglob("*")} == {0o700, 0o600}


def test_a_newer_format_is_refused_untouched(stream, folders):
    stream.journal().append({"number": 1})
    (stream.store.root / "FORMAT").write_text("99\n")
    before = {path: path.stat().st_mtime_ns for path in folders.data.rglob("*")}
    with pytest.raises(StoreError, match="format 99"):
        Store(folders)
    with pytest.raises(StoreError, match="format 99"):
        stream.journal().append({"number": 2})
    assert {path: path.stat().st_mtime_ns for path in folders.data.rglob("*")} == before


def test_text_that_is_not_unicode_costs_that_character_alone(stream):
    stream.journal().append({"text": "caf\udce9 \ud83d é\u2028"})
    assert stream.read()["text"].to_list() == ["caf? ? é\u2028"]


def test_a_suspended_holder_of_the_lock_is_waited_for_once_and_not_for_ever(stream, monkeypatch):
    child = start("import os, signal\nwith journal: print(flush=True); os.kill(os.getpid(), signal.SIGSTOP)")
    try:
        child.stdout.readline()
        journal = stream.journal()
        for patience in (0.05, 3_600):
            monkeypatch.setattr("llmtui.store.journal.MAX_LOCK_SECONDS", patience)
            with pytest.raises(StoreError, match="Ctrl-Z"):
                journal.append({"number": 1})
    finally:
        child.kill()
        child.communicate()
    journal.append({"number": 2})
    assert numbers(stream) == [2]


def test_a_seal_removes_what_a_killed_one_left(stream):
    stream.journal().append({"number": 1})
    (stream.folder / ".000001.parquet.0badc0de.tmp").write_text("half")
    stream.seal(finished=True)
    assert [path.name for path in stream.folder.iterdir()] == ["000001.parquet"]


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no such paths")
def test_a_store_whose_path_is_not_utf_8_is_read(project):
    stream = Store(Folders.under(project / "caf\udce9")).stream(NOTES)
    stream.journal().append({"number": 1})
    stream.seal(finished=True)
    assert numbers(stream) == [1]
