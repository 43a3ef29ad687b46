"""Other tools' indexes, judged by their own hashes. tests/real/test_indexes.py runs the real codegraph."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from llmtui.rag.others import database as reading
from tests.rag.support import (
    SHOP,
    commit,
    edit_in_disguise,
    git,
    llmc_database,
    llmc_status,
    settle,
    sha256,
    snapshot,
    validate,
    write,
)

pytestmark = pytest.mark.rag_freshness

FILES = SHOP | {"ci.yml": "steps: 1\n"}


def made(path, tables, insert, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"PRAGMA journal_mode = WAL; {tables}")
        database.executemany(insert, rows)
    return path


def codegraph_database(root, files, state="complete"):
    tables = f"""CREATE TABLE files (path, content_hash); CREATE TABLE project_metadata (key, value);
        INSERT INTO project_metadata VALUES ('index_state', '{state}'), ('indexed_at_commit', 'abc123')"""
    rows = [(path, sha256(text)) for path, text in files.items()]
    return made(root / ".codegraph/codegraph.db", tables, "INSERT INTO files VALUES (?, ?)", rows)


def memory_database(root, files, mode="full"):
    tables = f"""CREATE TABLE projects (name, indexed_at, root_path);
        CREATE TABLE file_hashes (project, rel_path, sha256);
        CREATE TABLE index_coverage_meta (project, index_mode);
        INSERT INTO projects VALUES ('shop', '2026-01-01T00:00:00Z', '{root}');
        INSERT INTO index_coverage_meta VALUES ('shop', '{mode}');
        INSERT INTO file_hashes VALUES ('shop', '.codebase-memory/.semantic-input/git', 'a');
        INSERT INTO file_hashes VALUES ('else', 'b', 'c')"""
    path = Path.home() / f".cache/codebase-memory-mcp/{root.name}-{mode}.db"
    rows = [(path, sha256(text)) for path, text in files.items()]
    return made(path, tables, "INSERT INTO file_hashes VALUES ('shop', ?, ?)", rows)


TOOLS = {"llmc": llmc_database, "codegraph": codegraph_database, "codebase-memory": memory_database}


@pytest.fixture(autouse=True)
def shop_files(project):
    write(project, FILES)


def verdict(repository, index):
    route = repository.route(index)
    return route.freshness_state, dict(route.changes)


@pytest.mark.parametrize("index", TOOLS)
def test_changed_removed_and_added_files_are_named(project, repository, index):
    assert "was found" in repository.route(index).reason
    TOOLS[index](project, FILES)
    write(project, {".gitignore": "secret.py\n", "secret.py": "", "dist/a.py": "", "notes.txt": ""})
    commit(project)
    settle(project)
    assert [route.index for route in repository.routes()] == ["llmtui", index]
    assert verdict(repository, index) == ("FRESH", {})
    edit_in_disguise(project / "ci.yml", "1", "2")
    (project / "shop/cart.py").rename(project / "shop/basket.py")
    settle(project)
    changes = {"ci.yml": "changed", "shop/basket.py": "added", "shop/cart.py": "removed"}
    assert verdict(repository, index) == ("STALE", changes)
    validate({"meta": repository.search("a").meta.to_dict(), "items": [repository.route(index).to_dict()]})
    git(project, "stash", "-qu")
    assert verdict(repository, index) == ("FRESH", {})


@pytest.mark.parametrize("writer", ["gone", "open", "killed"])
def test_the_write_ahead_log_is_read_and_nothing_is_touched(project, repository, tmp_path, writer):
    path = llmc_database(project, FILES | {"gone.py": ""})
    assert verdict(repository, "llmc") == ("STALE", {"gone.py": "removed"})
    with closing(sqlite3.connect(path)) as database:
        with database:
            database.execute("DELETE FROM files WHERE path = 'gone.py'")
        database.execute("DELETE FROM files")  # never committed
        shutil.copytree(path.parent, tmp_path / "left", ignore=shutil.ignore_patterns("*-shm"))
        if writer != "open":
            database.close()
        if writer == "killed":
            shutil.copytree(tmp_path / "left", path.parent, dirs_exist_ok=True)
        before = snapshot(project), [file.read_bytes() for file in path.parent.iterdir()]
        assert verdict(repository, "llmc") == ("FRESH", {})
        assert (snapshot(project), [file.read_bytes() for file in path.parent.iterdir()]) == before


def test_a_database_that_cannot_be_used_is_unknown_and_says_why(project, repository, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SECONDS", 0.05)
    path = llmc_database(project, FILES)
    whole = path.read_bytes()
    endless = """CREATE VIEW files AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT i path, i file_hash, i size, i mtime FROM n WHERE i < 0"""
    for make, cause in [
        (lambda: path.write_text("text"), "not a database"),
        (path.touch, "no such table"),
        (lambda: path.write_bytes(whole[:5000]), "malformed"),
        (lambda: os.mkfifo(path), "not a file"),
        (lambda: llmc_database(project, {"../outside.py": ""}), "not a path in the repository"),
        (lambda: made(path, f"CREATE TABLE t (a); {endless}", "INSERT INTO t VALUES (?)", []), "interrupted"),
    ]:
        path.unlink()
        make()
        route = repository.route("llmc")
        assert route.freshness_state == "UNKNOWN"
        assert route.reason.startswith(".rag/index_v2.db cannot be used: ")
        assert cause in route.reason


def test_llmcs_own_rules_decide_what_counts_as_added(project, repository):
    llmc_database(project, FILES)
    write(
        project, {".gitignore": "new.md\n", ".ragignore": "# drafts\r\ndrafts/\r\n*.gen.py\r\n", "a.rb": ""}
    )
    write(
        project, dict.fromkeys(["new.md", "drafts/a.md", "x/a.gen.py", "build/a.py", ".artifacts/a.md"], "")
    )
    assert repository.route("llmc").changed_files == ["drafts/a.md", "new.md", "x/a.gen.py"]
    commit(project)
    assert verdict(repository, "llmc") == ("FRESH", {})
    write(project, {"llmc.toml": '[indexing]\nexclude_dirs = ["other"]\n', "other/a.py": ""})
    assert verdict(repository, "llmc") == ("STALE", {"build/a.py": "added"})
    write(project, {"llmc.toml": "[", "ci.yml": ""})
    assert "llmc.toml is not valid TOML" in repository.route("llmc").reason


def test_hashes_decide_over_a_status_files_commit_but_not_over_its_state(project, repository):
    llmc_database(project, FILES)
    for state, expected in [("fresh", "FRESH"), ("rebuilding", "UNKNOWN"), ("error", "STALE")]:
        llmc_status(project, index_state=state, last_indexed_commit=None)
        assert repository.route().freshness_state == expected


def test_an_edit_behind_a_link_is_seen(project, repository, tmp_path):
    write(tmp_path, {"real.py": "a = 1"})
    (project / "link.py").symlink_to(tmp_path / "real.py")
    llmc_database(project, FILES | {"link.py": "a = 1"})
    settle(project)
    assert verdict(repository, "llmc") == ("FRESH", {})
    write(tmp_path, {"real.py": "a = 2"})
    assert verdict(repository, "llmc") == ("STALE", {"link.py": "changed"})


@pytest.mark.parametrize(("state", "expected"), [("indexing", "UNKNOWN"), ("partial", "STALE")])
def test_a_codegraph_build_that_did_not_finish(project, repository, state, expected):
    codegraph_database(project, FILES, state)
    assert verdict(repository, "codegraph") == (expected, {})


def test_codebase_memory_is_found_by_its_folder_and_judged_in_its_mode(project, repository, tmp_path):
    memory_database(tmp_path, FILES)
    assert len(repository.routes()) == 1
    write(project, {"docs/guide.md": "", "package.json": "{}"})
    os.utime(memory_database(project, FILES, "fast"), (0, 100))
    assert verdict(repository, "codebase-memory") == ("FRESH", {})
    memory_database(project, FILES)
    assert verdict(repository, "codebase-memory") == ("STALE", {"docs/guide.md": "added"})
