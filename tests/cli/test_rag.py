import json
import os
import pty
import re
import subprocess
import sys

import pytest

from llmtui.rag import Repository
from tests.rag.support import SHOP, commit, llmc_database, llmc_status, validate, write
from tests.support import LLMTUI, modules_loaded_by


@pytest.fixture
def head(project, folders):
    write(project, SHOP)
    head = commit(project)
    Repository(project, folders).build()
    return head


@pytest.mark.rag_freshness
def test_require_fresh_fails_on_a_stale_index(project, head, llmtui):
    done = llmtui("rag", "status", "--require-fresh", cwd=project / "shop")
    assert done.returncode == 0, done.stderr
    write(project, {"shop/tax.py": ""})
    done = llmtui("rag", "status", "--require-fresh", "--format", "json")
    route = json.loads(done.stdout)
    assert done.returncode == 1, done.stderr
    assert route["freshness_state"] == "STALE"
    assert route["changed_files"] == ["shop/tax.py"]


def test_status_shows_both_indexes_and_require_fresh_judges_llmc(project, head, llmtui):
    llmc_status(project, index_state="error", last_error="out of \x1b]0;title\x07 memory")
    done = llmtui("rag", "status", "--require-fresh")
    assert done.returncode == 1, done.stderr
    for part in ("llmtui index: FRESH", "llmc index: STALE", "Indexed  abc123", f"HEAD     {head[:10]}"):
        assert part in done.stdout
    assert "\x1b" not in done.stdout
    done = llmtui("rag", "status", "--require-fresh", "--index", "llmtui")
    assert done.returncode == 0, done.stderr


def test_queries_print_items_on_stdout_and_the_verdict_on_stderr(project, head, llmtui):
    done = llmtui("rag", "where-used", "total")
    assert done.stdout.splitlines() == [
        "shop/prices.py:1: [definition] def total(items):",
        "shop/cart.py:1: [import] from shop.prices import total",
        "shop/cart.py:5: [call] return total(items)",
    ]
    assert done.stderr == "OK, FRESH: 3 items from RAG_GRAPH.\n"
    write(project, {"web.py": "def post(cart):\n    cart.checkout()\n"})
    done = llmtui("rag", "lineage", "total", "--depth", "2")
    assert done.stdout.splitlines() == [
        "checkout  shop/cart.py:5: return total(items)",
        "  post (by name only)  web.py:2: cart.checkout()",
    ]
    assert done.stderr.startswith("FALLBACK, STALE: 2 items from LOCAL_FALLBACK. 1 source file added")
    history = json.loads(llmtui("rag", "history", "--format", "json").stdout)
    assert history["served"] == {"fresh": 1, "fallback": 1, "errors": 0, "fresh_share": 0.5}
    assert llmtui("rag", "history").stdout.endswith("Served fresh: 1 of 2 answers (50%).\n")


@pytest.mark.rag_freshness
def test_an_error_is_an_envelope_too(llmtui):
    done = llmtui("rag", "search", "total", "--repo", "missing", "--format", "json")
    validate(envelope := json.loads(done.stdout))
    assert done.returncode == 2, done.stderr
    assert envelope["meta"]["error_code"] == "REPO_NOT_FOUND"


def test_a_missing_folder_leaves_nothing_in_the_cache(llmtui, folders):
    done = llmtui("rag", "index", "--repo", "missing")
    assert done.returncode == 2, done.stderr
    assert "missing is not a folder" in done.stderr
    assert not folders.cache.exists()


def test_names_and_lines_stay_text(project, llmtui):
    names = ["a\nb\x1b[2J.py", *(["caf\udce9.py"] if sys.platform == "linux" else [])]
    write(project, dict.fromkeys(names, "total()  # \x1b]0;title\x07\n"))
    assert json.loads(llmtui("rag", "index", "--format", "json").stdout)["files"] == len(names)
    text = llmtui("rag", "search", "total").stdout
    assert len(text.splitlines()) == len(names)
    assert "\x1b" not in text
    envelope = json.loads(llmtui("rag", "search", "total", "--format", "json").stdout)
    assert [item["file"] for item in envelope["items"]] == [names[0], "caf\\udce9.py"][: len(names)]


@pytest.mark.parametrize("obstacle", [{"store/FORMAT": "99"}, {"store/rag_checks": "a file in the way"}])
def test_a_store_that_cannot_be_used_costs_only_the_record(head, folders, llmtui, obstacle):
    write(folders.data, obstacle)
    done = llmtui("rag", "where-used", "total")
    assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == 3
    assert "Warning: this was not recorded." in done.stderr


def test_progress_is_shown_on_a_terminal(project):
    write(project, SHOP)
    ours, theirs = pty.openpty()
    done = subprocess.run([*LLMTUI, "rag", "index"], stdout=subprocess.PIPE, stderr=theirs, text=True)
    assert b"Parsing 0 of 3 files" in os.read(ours, 4096)
    assert "Indexed 3 files: 3 parsed" in done.stdout
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("arguments", "spared"), [(["--help"], {"sqlite3", "subprocess"}), (["where-used", "total"], set())]
)
def test_only_what_is_used_is_loaded(head, arguments, spared):
    code = f"import sys; sys.argv[1:] = {['rag', *arguments]}\nfrom llmtui.cli.main import main; main()"
    heavy = {"polars", "textual", "rich", "mcp", "tree_sitter", "pathspec", "charset_normalizer"}
    assert not modules_loaded_by(code) & (heavy | spared)


def test_a_near_miss_does_not_repeat_a_line(llmtui, project):
    (project / "cart.py").write_text("def checkout(cart):\n    pass\n")
    assert llmtui("rag", "search", "check", "out").stdout == "cart.py:1: [definition] def checkout(cart):\n"


def test_an_index_without_a_commit_shows_only_its_age(llmtui):
    llmtui("rag", "index")
    assert re.search(r"Indexed  \d+ s ago", llmtui("rag", "status").stdout)


def test_a_query_is_narrowed_and_paged(head, llmtui):
    narrowed = ("--path", "cart.py", "--match", "resolved", "--kind", "call", "--kind", "import")
    done = llmtui("rag", "where-used", "total", *narrowed, "--offset", "1")
    assert done.stdout == "shop/cart.py:5: [call] return total(items)\n"
    assert "items 2 to 2 of 2" in done.stderr


def test_another_tools_index_is_listed_and_can_be_required(project, head, llmtui):
    llmc_database(project, SHOP | {"shop/cart.py": "older"})
    done = llmtui("rag", "status", "--require-fresh")
    assert (done.returncode, "Only the llmtui index decides" in done.stderr) == (0, True)
    assert re.search(r"llmc index: STALE.*changed  shop/cart.py", done.stdout, re.DOTALL)
    done = llmtui("rag", "status", "--require-fresh", "--index", "llmc", "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["changed_files"]) == (1, ["shop/cart.py"])
    each = json.loads(llmtui("rag", "status", "--format", "json").stdout)["indexes"]
    assert [(one["index"], one["freshness_state"]) for one in each] == [
        ("llmtui", "FRESH"),
        ("llmc", "STALE"),
    ]
