"""The ways in which a code index goes wrong without saying so."""

import os

import pytest

from llmtui.rag import Repository, compute_route, index_file, stamps
from llmtui.rag.navigation.view import View
from tests.rag.support import commit, edit_in_disguise, git, places, settle, write

pytestmark = pytest.mark.rag_freshness

CALL = ("shop/cart.py", 5, "call")


def test_an_untouched_tree_is_fresh_and_so_is_one_that_was_only_touched(shop, project):
    os.utime(project / "shop/cart.py")
    write(project, {"README.md": "not source"})
    route = compute_route(project)
    assert (route.use_rag, route.changed_files, route.indexed_commit) == (True, [], route.head)
    assert list(route.to_dict()) == [
        "use_rag",
        "freshness_state",
        "status",
        "index",
        "reason",
        "changed_files",
    ]


@pytest.mark.parametrize(
    ("change", "changes"),
    [
        (lambda root: write(root, {"shop/cart.py": "pass\n"}), {"shop/cart.py": "changed"}),
        (lambda root: edit_in_disguise(root / "shop/cart.py", "total", "other"), {"shop/cart.py": "changed"}),
        (lambda root: (root / "shop/cart.py").unlink(), {"shop/cart.py": "removed"}),
        (
            lambda root: (root / "shop/cart.py").rename(root / "empty/inner/basket.py"),
            {"empty/inner/basket.py": "added", "shop/cart.py": "removed"},
        ),
    ],
    ids=["edit", "edit that keeps size and mtime", "delete", "rename"],
)
def test_a_change_is_seen_by_old_and_new_processes(shop, project, folders, change, changes):
    (project / "empty/inner").mkdir(parents=True)
    settle(project)
    shop.build()
    assert CALL in places(shop.where_used("total"))
    change(project)
    settle(project)
    for repository in (shop, Repository(project, folders)):
        result = repository.where_used("total")
        assert (result.meta.freshness_state, repository.route().changes) == ("STALE", changes)
        assert CALL not in places(result)


def test_a_file_changed_within_a_tick_of_the_clock_is_not_trusted(project):
    write(project, {"a.py": ""})
    changed = (project / "a.py").stat().st_ctime_ns
    soon = stamps.take_stamps(project, ["a.py"], read_at=changed + 1_000_000)
    later = stamps.take_stamps(project, ["a.py"], read_at=changed + 10**10)
    assert not stamps.still_hold(soon, soon)
    assert stamps.still_hold(later, later)


def test_a_revert_after_indexing_a_dirty_tree_brings_the_symbol_back(shop, project):
    write(project, {"shop/cart.py": ""})
    shop.build()
    assert not shop.where_used("checkout").items
    git(project, "checkout", "--", ".")
    result = shop.where_used("checkout")
    assert (result.meta.status, places(result)) == ("FALLBACK", [("shop/cart.py", 4, "definition")])


def test_after_a_pull_both_commits_are_shown_and_a_build_has_work(shop, project):
    old = shop.route().head
    write(project, {"shop/tax.py": "rate = 1\n"})
    new = commit(project)
    route = shop.route()
    assert (route.freshness_state, route.indexed_commit, route.head) == ("STALE", old, new)
    assert route.changed_files == ["shop/tax.py"]
    report = shop.build()
    assert (report.parsed, report.status.last_indexed_commit, shop.route().use_rag) == (1, new, True)


def test_a_commit_that_changes_no_indexed_file_stays_fresh(shop, project):
    write(project, {"README.md": "# Shop"})
    commit(project)
    assert (shop.route().use_rag, shop.where_used("total").meta.status) == (True, "OK")
    assert "HEAD has moved" in shop.route().steps[2].detail
    write(project, {"shop/tax.py": ""})
    commit(project)
    assert shop.route().changes == {"shop/tax.py": "added"}


def test_a_moved_function_is_not_cut_from_its_old_lines(shop, project):
    write(project, {"shop/cart.py": "def first():\n    pass\n\n\ndef second():\n\n    total([])\n"})
    [item] = shop.lineage("total").items
    assert (item.symbol, item.line, item.text) == ("second", 7, "    total([])")


def test_an_edit_between_the_check_and_the_snippet(shop, project, monkeypatch):
    mentioning = View.mentioning

    def edit_first(view, name):
        write(project, {"shop/cart.py": "total(1)\n"})
        return mentioning(view, name)

    monkeypatch.setattr(View, "mentioning", edit_first)
    result = shop.where_used("total")
    assert result.meta.freshness_state == "STALE"
    assert [(item.line, item.text) for item in result.items if item.file == "shop/cart.py"] == [
        (1, "total(1)")
    ]


def test_another_extractor_or_grammar_does_not_count(shop, project, folders, monkeypatch):
    assert "tree_sitter_python-" in index_file.extractor_version()
    monkeypatch.setattr(index_file, "extractor_version", lambda: "newer")
    upgraded = Repository(project, folders)
    assert "another version" in upgraded.route().reason
    assert upgraded.where_used("total").meta.status == "FALLBACK"
    assert upgraded.build().parsed == 3


def test_while_building_answers_are_whole_and_say_so(shop, project, folders):
    write(project, {"new.py": "total()\n"})
    seen = []
    shop.build(lambda _: seen.append(Repository(project, folders).where_used("total")))
    assert {(r.meta.freshness_state, r.meta.index_status.index_state) for r in seen} == {
        ("UNKNOWN", "rebuilding")
    }
    assert {tuple(places(result)) for result in seen} == {tuple(places(shop.where_used("total")))}


def test_an_edit_during_a_build_is_not_vouched_for(shop, project):
    settle(project)
    shop.build(lambda progress: progress.phase == "writing" and write(project, {"shop/cart.py": "late = 1"}))
    assert shop.route().changes == {"shop/cart.py": "changed"}
