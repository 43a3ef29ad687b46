"""Building survives kills, rivals, a full disk and damage, and can be cancelled."""

import os
import random
import resource
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from llmtui.core.errors import LlmtuiError
from llmtui.rag import Cancelled, Progress, Repository
from tests.rag.support import children_of, many_files, places, write
from tests.support import LLMTUI, is_running, wait_until


def start_build():
    return subprocess.Popen([*LLMTUI, "rag", "index"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def test_only_what_changed_is_parsed_again(shop, project):
    write(project, {"shop/cart.py": "", "new.go": ""})
    (project / "shop/prices.py").unlink()
    report = shop.build()
    assert (report.files, report.parsed, report.removed) == (3, 2, 1)
    assert shop.index_file.path.stat().st_mode & 0o077 == 0


def test_workers_give_what_reading_live_gives_and_import_nothing_from_the_repository(project, repository):
    many_files(project, 12)
    write(project, {"tree_sitter.py": "raise SystemExit(9)", "selectors.py": "raise SystemExit(9)"})
    live = repository.where_used("step_7", limit=0)
    seen = []
    assert repository.build(seen.append).parsed == 14
    assert (seen[0], seen[-1]) == (Progress("scanning"), Progress("writing", 14, 14))
    assert [progress.done for progress in seen] == sorted(progress.done for progress in seen)
    indexed = repository.where_used("step_7", limit=0)
    assert (indexed.meta.status, indexed.items) == ("OK", live.items)


async def test_a_build_from_a_thread_of_a_textual_app(project, repository):
    from textual.app import App

    many_files(project, 12)
    app, seen = App(), []
    async with app.run_test():
        worker = app.run_worker(
            lambda: repository.build(lambda progress: app.call_from_thread(seen.append, progress)),
            thread=True,
        )
        assert (await worker.wait()).parsed == seen[-1].done == 12


def test_cancelling_leaves_the_old_index_and_no_child(shop, project):
    many_files(project)
    cancel, workers = threading.Event(), []

    def cancel_midway(progress):
        workers.extend(children_of(os.getpid()))
        if workers:
            cancel.set()

    with pytest.raises(Cancelled):
        shop.build(cancel_midway, cancel)
    assert not any(map(is_running, workers))
    assert (shop.route().freshness_state, len(shop.route().changes)) == ("STALE", 24)


def test_a_worker_that_dies_is_an_error(shop, project):
    many_files(project)

    def kill_workers(_):
        for pid in children_of(os.getpid()):
            os.kill(pid, signal.SIGKILL)

    with pytest.raises(LlmtuiError, match=r"A parser stopped with code -9 at or near bulk/"):
        shop.build(kill_workers)
    assert shop.route().freshness_state == "STALE"


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGINT, signal.SIGHUP])
def test_a_killed_build_leaves_a_true_status_and_no_child(shop, project, death):
    many_files(project, 100)
    build = start_build()
    workers = wait_until(lambda: children_of(build.pid))
    build.send_signal(death)
    assert build.wait() in (-death, 130)
    wait_until(lambda: not any(map(is_running, workers)))
    result = shop.where_used("checkout")
    assert (result.meta.freshness_state, places(result)) == ("STALE", [("shop/cart.py", 4, "definition")])


def test_a_build_killed_while_writing_is_cleared_up_by_the_next(shop, project):
    write(project, {"new.py": "total()"})
    half = shop.index_file.path.read_bytes()[:20_000]
    write(shop.index_file.folder, {"index.new": half, "passages.new": half})
    assert shop.route().changes == {"new.py": "added"}
    assert shop.build().parsed == 1
    assert sorted(os.listdir(shop.index_file.folder)) == [
        "building.lock",
        "index.sqlite",
        "passages.sqlite",
        "root",
    ]


def test_a_second_build_waits_and_reuses_the_first(shop, project, folders):
    write(project, {"new.py": "total()"})
    phases, second = [], []
    with ThreadPoolExecutor() as pool:

        def start_rival(_):
            if not second:
                second.append(pool.submit(Repository(project, folders).build, phases.append))
                wait_until(lambda: Progress("waiting") in phases)

        assert shop.build(start_rival).parsed == 1
        assert second[0].result().parsed == 0
    assert shop.route().use_rag


def test_a_full_disk_keeps_the_old_index(shop, project, llmtui):
    write(project, {"new.py": "total()"})
    done = llmtui(
        "rag", "index", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    )
    assert done.returncode == 2, done.stderr
    assert done.stderr.startswith("Error: Cannot write the index in"), done.stderr
    assert shop.route().changes == {"new.py": "added"}
    assert not shop.index_file.path.with_suffix(".new").exists()


def test_a_cache_that_cannot_be_written_costs_only_the_index(project, repository, folders):
    write(project, {"a.py": "total()", folders.cache: "a file in the way"})
    with pytest.raises(LlmtuiError, match="Cannot write the index"):
        repository.build()
    assert places(repository.where_used("total")) == [("a.py", 1, "call")]


def test_damage_anywhere_in_the_index_never_changes_an_answer(project, repository, folders):
    write(project, {"a.py": "def total(): pass\n", "b.py": "from a import total\ntotal()\n"})
    repository.build()
    path, right = repository.index_file.path, repository.where_used("total").items
    whole, chance = path.read_bytes(), random.Random(4)
    used = [position for position, byte in enumerate(whole) if byte]
    flipped = [whole[:n] + bytes([whole[n] ^ 1 << n % 8]) + whole[n + 1 :] for n in chance.sample(used, 150)]
    reasons = set()
    for damaged in [*flipped, whole[:100], whole[: len(whole) // 2], b"", b"not a database"]:
        path.write_bytes(damaged)
        result = Repository(project, folders).where_used("total")
        assert result.items == right
        reasons.add(result.meta.message)
    assert any("checksum" in reason for reason in filter(None, reasons))
    assert result.meta.status == "FALLBACK"
    assert repository.build().parsed == 2
    assert repository.route().use_rag


def test_a_build_drops_the_index_of_a_repository_that_is_gone(shop, tmp_path, folders):
    kept, gone = (Repository(tmp_path / name, folders) for name in ("kept", "gone"))
    for other in (kept, gone):
        other.root.mkdir()
        other.build()
    gone.root.rmdir()
    shop.build()
    assert [one.index_file.folder.exists() for one in (shop, kept, gone)] == [True, True, False]
