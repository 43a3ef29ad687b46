"""What is recorded, and the watcher that a live view uses."""

import pytest

from llmtui.core.folders import Folders
from llmtui.rag import Repository, Watcher, survey
from llmtui.rag.history import Served, follow_history, read_history, served
from llmtui.store import Store
from tests.rag.support import SHOP, settle, write


def test_each_check_query_and_build_is_recorded(project, folders, store, tmp_path):
    write(project, SHOP)
    repository = Repository(project, folders, store, via="app")
    assert served(read_history(store)).fresh_share is None
    repository.search("total \udc80")
    repository.build()
    repository.routes()
    tail = follow_history(store, project)
    assert tail.read_new().height == 3
    repository.where_used("total")
    repository.lineage("total")
    repository.search("")
    Repository(tmp_path, folders, store).search("elsewhere")
    assert tail.read_new()["query"].to_list() == ["total", "total", ""]
    rows = read_history(store, project)
    assert rows.select("operation", "status", "freshness_state", "items").rows() == [
        ("search", "FALLBACK", "UNKNOWN", 4),
        ("index", "OK", None, 3),
        ("status", None, "FRESH", None),
        ("where-used", "OK", "FRESH", 3),
        ("lineage", "OK", "FRESH", 1),
        ("search", "ERROR", None, 0),
    ]
    assert (served(rows), served(rows).fresh_share, store.damaged) == (Served(2, 1, 1), 0.5, {})


def test_a_secret_in_a_query_is_masked(project, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "marker-0123456789")
    folders = Folders.locate()
    Repository(project, folders, Store(folders)).search("marker-0123456789")
    assert read_history(Store(folders))["query"].to_list() == ["<masked:SHOP_API_KEY>"]


def test_a_watcher_reports_and_records_only_changes(project, folders, store, monkeypatch):
    write(project, SHOP)
    repository = Repository(project, folders, store)
    settle(project)
    repository.build()
    watcher = Watcher(repository)
    assert [route.freshness_state for route in watcher.poll()] == ["FRESH"]
    with monkeypatch.context() as patch:
        for costly in ("read_content", "Walk"):
            patch.setattr(survey, costly, lambda *_: pytest.fail("a quiet check only takes stamps"))
        assert watcher.poll(force=True) is None
    for name in ("a.py", "b.py"):
        write(project, {name: ""})
        assert name in watcher.poll(force=True)[0].changes
    assert read_history(store)["freshness_state"].to_list() == [None, "FRESH", "STALE"]
