"""Narrowing an answer, and reading it a page at a time."""

import pytest

from llmtui.rag import in_tree_order
from tests.rag.support import SHOP, places, write

GUESS = "def guess(cart):\n    cart.checkout()\n"


@pytest.mark.parametrize("query", ["search", "where_used", "lineage"])
def test_the_pages_add_up_to_the_whole_list(project, repository, query):
    write(project, {"a.py": "f()\n" * 25})
    ask = getattr(repository, query)
    pages = [ask("f", limit=10, offset=offset) for offset in (0, 10, 20, 30)]
    assert [item for page in pages for item in page.items] == ask("f", limit=0).items
    assert {page.total for page in pages} == {25}
    assert "11 to 20 of 25. Offset 20 gives the next." in pages[1].meta.message
    assert "items 21 to 25 of 25." in pages[2].meta.message
    assert "past the end" in pages[3].meta.message


def test_paths_as_users_type_them(project, repository):
    everything = ["app/[id]/page.ts", "src/a.py", "src/deep/tests/b.py", "srcs/c.py", "tests/d.py"]
    write(project, dict.fromkeys(everything, "mark()\n"))
    for path, kept in [
        (["src", "./src/", "src\\", " src ", f"{project}/src", "src/**", "src/**/*.py"], [1, 2]),
        (["tests", "**/tests"], [2, 4]),
        (["./tests", "/tests", "d.py"], [4]),
        (["*.ts", "app/[id]", "!*.py"], [0]),
        ([["src", "!tests"]], [1]),
        ([["srcs", "app"]], [0, 3]),
        ([".", "", str(project)], [0, 1, 2, 3, 4]),
    ]:
        for typed in path:
            for ask in (repository.where_used, repository.search):
                assert sorted(item.file for item in ask("mark", path=typed).items) == [
                    everything[n] for n in kept
                ], typed


def test_match_and_kind(project, repository):
    write(project, SHOP | {"web.py": "def guess(cart):\n    cart.total()\n"})

    def kinds(**filters):
        return [item.kind for item in repository.where_used("total", **filters).items]

    assert places(repository.where_used("total", match="name")) == [("web.py", 2, "call")]
    assert kinds(match="resolved") == ["definition", "import", "call"]
    assert kinds(match="Import, scope", kind=["call"]) == ["call"]
    assert places(repository.search("total", kind="import")) == [("shop/cart.py", 1, "import")]


def test_a_narrowed_lineage_keeps_the_calls_that_lead_to_a_kept_one(project, repository):
    write(project, SHOP | {"web.py": GUESS, "other.py": "from shop.prices import total\ntotal([])\n"})
    assert [item.symbol for item in repository.lineage("total", depth=2, path="web.py").items] == [
        "checkout",
        "guess",
    ]
    later = repository.lineage("total", depth=2, offset=2).items
    assert [item.symbol for item in in_tree_order(later)] == ["guess"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"offset": -1}, "0 or more"),
        ({"match": "imprt"}, "Did you mean import?"),
        ({"path": "../x"}, "inside"),
    ],
)
def test_a_bad_option_is_named(repository, options, cause):
    meta = repository.where_used("total", **options).meta
    assert meta.error_code == "INVALID_QUERY"
    assert cause in meta.message
