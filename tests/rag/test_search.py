"""Search by a question in plain words, and what an empty or partial answer says."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.core.folders import Folders
from llmtui.rag import Repository
from llmtui.rag.entries import MAX_SOURCE_BYTES
from llmtui.rag.fulltext import live
from llmtui.rag.fulltext.standing import is_aside
from tests.rag.support import SHOP, many_files, places, write

RETRY = 'def again(job):\n    """Retries a failed upload, waiting longer each time."""\n    job.run()\n'
CODE = {
    **SHOP,
    "net/backoff.py": f"LIMIT = 3\n\n{RETRY}",
    "net/pool.go": "package net\n\n// Evicts connections that have been idle.\nfunc sweep() {}\n",
    "web/form.ts": "export function check(form) {\n  return form.emailAddress.includes('@')\n}\n",
    "web/db.ts": "set(MAX, 3)\n",
    "lib/tax.rb": "# Rates\n" + "x = 1\n" * 50 + "rounded = vat_amount.round(2)\n",
    "lib/größe.py": "def messen():\n    # Die Größe der Datei\n    pass\n",
}


@pytest.fixture
def indexed(project, repository):
    write(project, CODE)
    repository.build()
    return repository


def test_a_question_finds_a_docstring_a_comment_or_a_body_by_word_stems(indexed):
    for question, place in {
        "How do we retry when uploads fail?": ("net/backoff.py", 3, "definition"),
        "where is an idle connection evicted": ("net/pool.go", 4, "definition"),
        "validate email addresses": ("web/form.ts", 1, "definition"),
        "rounding of the VAT": ("lib/tax.rb", 52, "text"),
        "DATEI und Größe": ("lib/größe.py", 1, "definition"),
        "the maximum for a database": ("web/db.ts", 1, "text"),
        "retrying": ("net/backoff.py", 3, "definition"),
        "pool.go": ("net/pool.go", 1, "text"),
    }.items():
        assert places(indexed.search(question))[0] == place, question


def test_tests_vendored_and_generated_code_come_after_the_projects_own(project, indexed):
    copies = ["a/tests/x.py", "a/test_x.py", "a/vendor/x.py"]
    write(project, dict.fromkeys(copies, RETRY) | {"a/built.py": f"# DO NOT EDIT\n{RETRY}"})
    for query in ("retry failed uploads", "again"):
        assert indexed.search(query).items[0].file == "net/backoff.py"
    assert indexed.search("tests of retrying failed uploads").items[0].file in copies
    assert not any(map(is_aside, ["django/test/client.py", "src/contest.py", "latest.ts", "Protest.java"]))


def test_a_phrase_that_is_in_the_code_comes_first(project, indexed):
    write(project, {"tests/t.py": 'x = "could not retry the upload"\n'})
    assert places(indexed.search("could not retry the upload"))[:2] == [
        ("tests/t.py", 1, "text"),
        ("net/backoff.py", 3, "definition"),
    ]


def test_a_stale_missing_or_damaged_table_ranks_as_a_new_one(project, indexed, folders, tmp_path):
    def answer(repository):
        return repository.search("retry the failed total of items", limit=0).items

    before = answer(indexed)
    many_files(project, 6)
    write(project, {"net/backoff.py": "", "net/later.py": f"\n{RETRY}"})
    (project / "shop/cart.py").unlink()
    stale, missing = answer(indexed), answer(Repository(project, Folders.under(tmp_path)))
    indexed.build()
    assert before != stale == missing == answer(indexed)
    table = indexed.index_file.folder / "passages.sqlite"
    table.write_bytes(table.read_bytes().replace(b"retri", b"retrx"))
    assert answer(Repository(project, folders)) == stale
    assert indexed.build().parsed > 0
    assert indexed.build().parsed == 0


def test_a_fresh_table_is_not_built_again(project, indexed, folders, monkeypatch):
    monkeypatch.setattr(live, "parse_files", lambda *_: pytest.fail("the saved table was not used"))
    assert Repository(project, folders).search("failed uploads").items


def test_an_empty_answer_says_why(project, repository):
    assert "has no source files" in repository.search("total").meta.message
    write(project, SHOP | {"notes.py": "# refund\n"})
    for result, reason in [
        (repository.search("chekout"), "No source file holds that. Did you mean checkout?"),
        (repository.search("purple zebras"), "No source file holds that. Prose"),
        (repository.search("total", path="docs"), "No source file fits the path filter."),
        (repository.where_used("totl"), "Did you mean total?"),
        (repository.where_used("refund"), "Search also finds a name in comments"),
        (repository.where_used("total", kind="text"), "The filters left out all of the 3 items"),
        (repository.where_used("cart.py"), "Name one of its definitions, as in shop/cart.py:checkout."),
        (repository.where_used("shop/cart.py:2"), "Line 2 of shop/cart.py is in no definition."),
        (repository.where_used("cart.rb:2"), "cart.rb is not a source file"),
        (repository.where_used("a/b.py"), "a/b.py is not a source file"),
        (repository.lineage("checkout"), "No call of it was found."),
    ]:
        assert (result.items, result.total) == ([], 0)
        assert reason in result.meta.message
    assert "No source file holds zebras" in repository.search("checkout for zebras").meta.message


def test_a_line_stands_for_the_definition_around_it(indexed, project):
    for place in ("shop/prices.py:2", f"{project}/shop/prices.py:1:5"):
        assert indexed.where_used(place).items == indexed.where_used("shop/prices.py:total").items != []


def test_files_that_no_grammar_reads_are_named_if_they_hold_the_name(project, indexed):
    write(project, {"LICENSE": "total", "bin/other": "#!/bin/sh\nsubtotal totals"})
    assert indexed.where_used("total").meta.message is None
    for name, text, note in [
        ("Cart.cs", "total();", "also in 1 unparsed file (Cart.cs)"),
        ("bin/report", "#!/usr/bin/env python\ntotal([])", "also in 1 unindexed file (bin/report)"),
        ("study.ipynb", '{"source": "x = 1\\ntotal([])"}', "also in 1 unindexed file (study.ipynb)"),
        ("huge.py", b" " * MAX_SOURCE_BYTES + b"total()", "also in 1 unindexed file (huge.py)"),
    ]:
        write(project, {name: text})
        assert note in indexed.where_used("total").meta.message
        assert note in indexed.lineage("total").meta.message
        (project / name).unlink()


WORDS = st.sampled_from(
    ["AND", "NOT", "NEAR(", '"', "*", "name:", "^", "total", "the", "é", "\udc80", "٣", "²"]
)


@given(st.lists(WORDS, min_size=2, max_size=5))
def test_no_question_is_read_as_query_syntax(indexed, words):
    result = indexed.search(" ".join(words))
    assert result.meta.status == "OK"
    assert result.items or result.meta.message
