"""Which files are indexed, and that looking at a repository neither runs nor writes anything."""

import os

import pytest

from llmtui.rag import Repository, find_root, listing
from llmtui.rag.entries import MAX_SOURCE_BYTES
from tests.rag.support import SHOP, commit, git, llmc_status, places, settle, snapshot, write


def files(repository):
    return sorted({item.file for item in repository.where_used("mark", limit=0).items})


def marked(root, *paths):
    write(root, dict.fromkeys(paths, "mark()\n"))


@pytest.mark.parametrize("in_git", [False, True], ids=["plain folder", "no commit yet"])
def test_ignore_files_apply_as_in_git(project, repository, in_git):
    rules = (
        "\ufeffbuild/\r\n*.gen.py\n!keep.gen.py\n/top.py\nout/**\n!out/in.py\nlog/*\n!log/in.py\n!\nbad\\\n"
    )
    write(project, {".gitignore": rules, "sub/.gitignore": "local.py\n!b.gen.py\n"})
    kept = [":odd name.py", "keep.gen.py", "local.py", "log/in.py", "out/in.py", "sub/b.gen.py", "sub/top.py"]
    marked(project, *kept, "build/keep.gen.py", "a.gen.py", "top.py", "out/a.py", "log/a.py", "sub/local.py")
    if in_git:
        git(project, "init", "-q")
    repository.build()
    assert (files(repository), repository.route().use_rag) == (kept, True)


def test_a_plain_folder_leaves_out_installed_packages(project, repository):
    marked(project, "a.py", "node_modules/x/i.js", "env/lib/b.py")
    write(project, {"env/pyvenv.cfg": ""})
    assert files(repository) == ["a.py"]


def test_a_change_of_rules_is_a_change(project, repository):
    marked(project, "a.py", "b.py", "c.py", "gen/d.py")
    write(project, {".gitignore": "gen/\n", ".git/info/exclude": "", "../.config/git/ignore": ""})
    git(project, "init", "-q")
    for change, expected in [
        (lambda: write(project, {".git/info/exclude": "a.py"}), {"a.py": "removed"}),
        (lambda: write(project, {"../.config/git/ignore": "b.py"}), {"b.py": "removed"}),
        (lambda: write(project, {".gitignore": "gen/\nc.py"}), {"c.py": "removed"}),
        (lambda: git(project, "add", "-f", "gen/d.py"), {"gen/d.py": "added"}),
    ]:
        settle(project.parent)
        repository.build()
        change()
        assert repository.route().changes == expected


def test_what_is_skipped_is_counted_in_every_answer(project, repository, tmp_path):
    marked(tmp_path, "secret.py")
    marked(project, "a.py")
    write(project, {"blob.py": b"mark()\0\x01\x02", "huge.py": "mark()\n"})
    os.truncate(project / "huge.py", 1000 * MAX_SOURCE_BYTES)
    (project / "out.py").symlink_to(tmp_path / "secret.py")
    (project / "outside").symlink_to(tmp_path)
    os.mkfifo(project / "pipe.py")
    counted = "Skipped 5 files (1 binary, 2 link, 1 too large, 1 unreadable)."
    assert counted in repository.search("mark").meta.message
    assert repository.build().skipped["huge.py"] == "too large"
    unread = "The name was not looked for in 1 unindexed file (huge.py)."
    assert (files(repository), repository.where_used("mark").meta.message) == (
        ["a.py"],
        f"{unread} {counted}",
    )
    os.truncate(project / "huge.py", 7)
    assert files(repository) == ["a.py", "huge.py"]


def test_a_file_at_the_size_limit_is_indexed(project, repository):
    write(project, {"big.py": "mark()#".ljust(MAX_SOURCE_BYTES, ".")})
    [item] = repository.where_used("mark").items
    assert item.text == "mark()#".ljust(500, ".")


def test_too_many_files_is_an_error(project, repository, monkeypatch):
    monkeypatch.setattr(listing, "MAX_PATHS", 2)
    marked(project, "a.py", "b.py", "c.py")
    assert repository.search("mark").meta.error_code == "REPO_TOO_LARGE"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(project, repository, encoding, newline):
    write(project, {"a.py": "def café():\n\x0c\n    mark('é')\n".replace("\n", newline).encode(encoding)})
    [item] = repository.where_used("mark").items
    assert (item.line, item.text, item.container) == (3, "    mark('é')", "café")


def test_a_worktree_has_its_own_root_and_index(shop, project, folders):
    git(project, "worktree", "add", "-q", "trees/one")
    tree = project / "trees/one"
    marked(tree, "shop/only_here.py")
    assert (find_root(tree / "shop"), find_root(project / "shop")) == (tree, project)
    inner = Repository(tree, folders)
    assert inner.route().status is None
    assert inner.build().status.repo == str(tree)
    assert (files(inner), files(shop), shop.route().use_rag) == (["shop/only_here.py"], [], True)


def test_a_nested_repository_is_followed_by_its_own_rules(shop, project):
    write(project, {"lib/.gitignore": "gen.py", "lib/a.py": ""})
    commit(project / "lib")
    commit(project)
    shop.build()
    marked(project, "lib/a.py", "lib/gen.py")
    assert (files(shop), shop.route().changed_files) == (["lib/a.py"], ["lib/a.py"])


def test_a_folder_inside_a_work_tree(shop, project, folders):
    write(project, {".gitignore": "*.gen.py\n/vendor\n"})
    marked(project, "shop/a.py", "shop/a.gen.py", "vendor/pkg/b.py")
    assert files(Repository(project / "shop", folders)) == ["a.py"]
    assert files(Repository(project / "vendor/pkg", folders)) == ["b.py"]
    assert find_root(project / "vendor/pkg") == project / "vendor/pkg"


def test_a_repository_that_git_cannot_read_is_judged_by_its_files_and_says_so(shop, project):
    write(project, {".git/config": "[", "new.py": ""})
    result = shop.where_used("total")
    assert (result.meta.freshness_state, len(result.items)) == ("STALE", 3)
    assert "git failed" in result.meta.message


def test_a_damaged_git_index_is_an_error(shop, project):
    (project / ".git/index").write_text("damaged" * 20)
    assert shop.where_used("total").meta.error_code == "REPO_UNREADABLE"


def test_nothing_that_a_repository_names_is_run_and_nothing_is_written(project, repository, tmp_path):
    write(
        project,
        SHOP
        | {".gitattributes": "cart.py filter=short\nprices.py filter=long diff=d\n__init__.py filter=a=b\n"},
    )
    head = commit(project)
    ran = tmp_path / "ran"
    script = project / ".git/hooks/post-index-change"
    write(project, {script: f"#!/bin/sh\ntouch {ran}\n"})
    script.chmod(0o755)
    for key in (
        "core.fsmonitor",
        "filter.short.clean",
        "filter.long.process",
        "diff.d.textconv",
        "core.pager",
    ):
        git(project, "config", key, script)
    git(project, "config", "filter.short.required", "true")
    for path in project.glob("shop/*.py"):
        os.utime(path, (0, 0))  # git now has to compare content, and would like to update its index
    llmc_status(project, last_indexed_commit=head)
    before = snapshot(project)
    repository.build()
    assert [route.freshness_state for route in repository.routes()] == ["FRESH", "FRESH"]
    assert not ran.exists()
    assert snapshot(project) == before
    git(project, "config", "filter.a=b.clean", script)
    assert repository.route().freshness_state == "UNKNOWN"
    assert not ran.exists()
    os.system("git status >/dev/null 2>&1")
    assert ran.exists()


def test_the_variables_of_a_git_hook_do_not_redirect_it(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_DIR", str(tmp_path))
    result = shop.where_used("checkout")
    assert (result.meta.status, places(result)) == ("OK", [("shop/cart.py", 4, "definition")])


def test_with_no_git_the_whole_work_tree_is_read_and_the_answer_says_how(shop, project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert find_root(project / "shop") == shop.root
    shop.build()
    result = shop.where_used("total")
    assert (result.meta.freshness_state, len(result.items)) == ("FRESH", 3)
    assert "Only .gitignore files decided" in result.meta.message


def test_a_worktree_that_git_has_forgotten_joins_the_tree_around_it(shop, project):
    git(project, "worktree", "add", "-q", "wt/f")
    (project / "wt/f").rename(project / "wt/g")
    settle(project)
    shop.build()
    git(project, "worktree", "prune")
    assert shop.route().changes == {f"wt/g/{path}": "added" for path in SHOP}
    assert shop.build().files == 2 * len(SHOP)


def test_the_top_is_found_as_git_finds_it(project):
    inner = project / "outer/middle/inner"
    inner.mkdir(parents=True)
    (project / "outer/middle/.git").mkdir()
    assert find_root(inner) == inner
    git(project / "outer", "init", "-q")
    for part in ("HEAD", "refs/keep"):
        assert str(find_root(inner)) == git(inner, "rev-parse", "--show-toplevel") == str(project / "outer")
        write(project / "outer/middle/.git", {part: ""})
    assert find_root(inner) == project / "outer"
