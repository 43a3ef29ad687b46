"""The verdict on LLMC's index where there is only its status file to go on."""

import json
import os
import shutil
import time
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.rag import compute_route
from tests.rag.support import SHOP, commit, git, llmc_status, settle, snapshot, write

pytestmark = pytest.mark.rag_freshness

FUTURE = "2999-01-01T00:00:00Z"


@pytest.fixture
def head(project):
    write(project, SHOP)
    return commit(project)


def state(root):
    route = compute_route(root)
    assert route.index == "llmc"
    assert route.use_rag == (route.freshness_state == "FRESH")
    return route.freshness_state


def test_no_status_file(project):
    assert compute_route(project).index == "llmtui"
    route = compute_route(project, "llmc")
    assert (route.use_rag, route.freshness_state, route.status) == (False, "UNKNOWN", None)


def test_each_state_and_commit(project, head):
    for fields, expected in [
        ({}, "FRESH"),
        ({"schema_version": "2", "added_later": 1}, "FRESH"),
        ({"last_indexed_commit": head[:7].upper()}, "FRESH"),
        ({"last_indexed_commit": head[:1]}, "STALE"),
        ({"last_indexed_commit": "abc123"}, "STALE"),
        ({"last_indexed_commit": "--output=written"}, "STALE"),
        ({"last_indexed_commit": None}, "UNKNOWN"),
        ({"last_indexed_commit": ""}, "UNKNOWN"),
        ({"index_state": "rebuilding", "last_indexed_commit": "abc123"}, "UNKNOWN"),
        ({"index_state": "stale"}, "STALE"),
        ({"index_state": "error", "last_error": "Index out of date"}, "STALE"),
        ({"index_state": "ready"}, "UNKNOWN"),
        ({"schema_version": "3"}, "UNKNOWN"),
        ({"schema_version": 1}, "UNKNOWN"),
        ({"last_indexed_at": "Never"}, "UNKNOWN"),
        ({"last_indexed_at": None}, "UNKNOWN"),
    ]:
        llmc_status(project, **{"last_indexed_commit": head} | fields)
        assert state(project) == expected, fields


def test_fresh_says_how_little_was_checked(project, head):
    llmc_status(project, last_indexed_commit=head)
    write(project, {"notes.txt": "LLMC does not index this"})
    route = compute_route(project)
    assert [step.passed for step in route.steps] == [True] * 4
    assert "commit is HEAD and the tree is clean. Only these were checked" in route.reason


def test_the_file_that_llmc_itself_writes_is_read_and_vouches_for_nothing(project, head):
    written = {
        "last_indexed_at": "2026-01-24T22:36:46.123456",
        "last_indexed_commit": None,
        "last_error": None,
    }
    llmc_status(project, ".llmc/rag/index_status.json", schema_version="2", **written)
    route = compute_route(project)
    assert (route.freshness_state, route.status.index_state) == ("UNKNOWN", "fresh")
    assert route.reason.startswith("No commit is recorded")


def test_a_file_written_after_the_status_file_is_never_fresh(project, head):
    write(project, {"README.md": "# Shop"})
    head = commit(project)
    llmc_status(project, last_indexed_commit=head)
    settle(project)
    assert state(project) == "FRESH"
    write(project, {"README.md": "# Store"})
    assert (state(project), compute_route(project).changed_files) == ("STALE", ["README.md"])
    llmc_status(project, last_indexed_commit=head)
    settle(project)
    git(project, "stash", "-q")
    os.utime(project / "README.md", (0, 0))
    assert (state(project), compute_route(project).changed_files) == ("UNKNOWN", ["README.md"])


def test_no_head(project):
    llmc_status(project)
    assert state(project) == "UNKNOWN"
    git(project, "init", "-q")
    assert [step.passed for step in compute_route(project).steps] == [True, True, False, None]
    assert state(project) == "UNKNOWN"


def test_uncommitted_files_go_through_the_mtime_check(project, head):
    write(project, {"shop/prices.py": "changed = 1\n", "shop/new/file.py": ""})
    llmc_status(project, last_indexed_commit=head)
    assert state(project) == "STALE"
    assert compute_route(project).changes == {"shop/new/file.py": "added", "shop/prices.py": "changed"}
    llmc_status(project, last_indexed_commit=head, last_indexed_at=FUTURE)
    assert state(project) == "UNKNOWN"
    git(project, "mv", "shop/cart.py", "shop/basket.py")
    assert state(project) == "STALE"


def test_files_of_later_commits_are_named(project, head):
    llmc_status(project, last_indexed_commit=head[:8])
    write(project, {"shop/tax.py": ""})
    new_head = commit(project)
    route = compute_route(project)
    assert (route.indexed_commit, route.head, route.changed_files) == (head[:8], new_head, ["shop/tax.py"])


def test_an_edit_in_a_nested_repository_counts(project):
    write(project, {"lib/a.py": "one = 1\n"})
    commit(project / "lib")
    llmc_status(project, last_indexed_commit=commit(project))
    assert state(project) == "FRESH"
    write(project, {"lib/a.py": "three = 3\n"})
    assert state(project) == "STALE"


@pytest.mark.parametrize("zone", ["XXX+9", "XXX-9"])
def test_a_time_with_no_zone_is_local(project, head, monkeypatch, request, zone):
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        write(project, {"new.py": ""})
        for minutes, expected in ((-5, "STALE"), (5, "UNKNOWN")):
            local = datetime.fromtimestamp(time.time() + minutes * 60).isoformat()
            llmc_status(project, last_indexed_commit=head, last_indexed_at=local)
            assert state(project) == expected


def test_the_newer_file_counts(project, head):
    first = llmc_status(project, last_indexed_commit=head)
    second = llmc_status(project, ".llmc/rag/index_status.json", index_state="stale")
    os.utime(first, (0, time.time() + 100))
    os.utime(second, (0, time.time() + 200))
    assert state(project) == "STALE"
    os.utime(second, (0, time.time() + 50))
    assert state(project) == "FRESH"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_status_file_saved_on_windows(project, head, encoding):
    path = llmc_status(project, last_indexed_commit=head)
    path.write_text(path.read_text() + "\r\n", encoding=encoding)
    assert state(project) == "FRESH"


def test_what_is_not_a_status_file_is_named(project, tmp_path):
    path = llmc_status(project)
    outside = llmc_status(tmp_path)
    for make, cause in [
        (lambda: path.write_text("[" * 100_000), "while decoding a JSON array"),
        (lambda: path.write_text(" " * 2_000_000), "larger than the limit"),
        (lambda: path.write_text('{"repo": "x"}'), "index_state is missing"),
        (lambda: path.write_text(""), "Expecting value"),
        (lambda: os.mkfifo(path), "not a file"),
        (lambda: path.symlink_to(outside), "not a file inside"),
        (lambda: path.symlink_to(path), "not a file"),
    ]:
        path.unlink()
        make()
        route = compute_route(project)
        assert (route.freshness_state, route.status) == ("UNKNOWN", None)
        assert cause in route.reason


VALUES = st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)
TIMES = st.sampled_from(["0001-01-01T00:00:00", "9999-12-31T23:59:59", "0001-01-01T00:00:00+23:59", "\ud800"])
KEYS = st.sampled_from(["repo", "index_state", "last_indexed_at", "last_indexed_commit", "last_error"])


@given(st.dictionaries(KEYS, VALUES | TIMES, max_size=2), st.integers(0, 400), st.binary(max_size=3))
def test_fuzzed_status_files_give_a_verdict(project, repository, fields, position, noise):
    path = llmc_status(project, **fields)
    data = path.read_bytes()
    path.write_bytes(data if position > len(data) else data[:position] + noise + data[position + 1 :])
    route = repository.route()
    assert route.freshness_state in ("UNKNOWN", "STALE")
    assert (route.indexed_at is None) == (route.status is None)
    json.dumps(route.to_dict(), ensure_ascii=False).encode()


def test_the_two_indexes_are_judged_apart(project, head, repository):
    llmc_status(project, index_state="stale")
    before = snapshot(project)
    repository.build()
    assert [(r.index, r.freshness_state) for r in repository.routes()] == [
        ("llmtui", "FRESH"),
        ("llmc", "STALE"),
    ]
    assert repository.where_used("total").meta.status == "OK"
    assert snapshot(project) == before


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook(project, head, flag):
    git(project, "update-index", flag, "shop/cart.py")
    os.utime(project / "shop/cart.py", (0, 0))
    llmc_status(project, last_indexed_commit=head)
    assert state(project) == "FRESH"
    write(project, {"shop/cart.py": "total()\n"})
    assert (state(project), compute_route(project).changes) == ("STALE", {"shop/cart.py": "changed"})


def test_a_repository_inside_that_is_new_moved_or_gone(project, head):
    llmc_status(project, last_indexed_commit=head)
    write(project / "lib", SHOP)
    commit(project / "lib")
    assert (state(project), compute_route(project).changes) == ("STALE", {"lib/": "added"})
    llmc_status(project, last_indexed_commit=commit(project))
    assert state(project) == "FRESH"
    write(project, {"lib/new.py": "total()\n"})
    commit(project / "lib")
    assert (state(project), compute_route(project).changes) == ("STALE", {"lib": "changed"})
    shutil.rmtree(project / "lib")
    assert (state(project), compute_route(project).changes) == ("STALE", {"lib": "removed"})


def test_a_submodule_that_was_emptied_after_the_index(project, head):
    library = project.parent / "library"
    write(library, {"lib.py": "def helper(): pass\n"})
    commit(library)
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendored")
    head = commit(project)
    llmc_status(project, last_indexed_commit=head)
    assert state(project) == "FRESH"
    git(project, "submodule", "deinit", "vendored")
    assert (state(project), compute_route(project).changed_files) == ("STALE", ["vendored"])
    llmc_status(project, last_indexed_commit=head, last_indexed_at=FUTURE)
    assert state(project) == "FRESH"
