import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.rag import Location, in_tree_order
from tests.rag.support import SHOP, places, validate, write

# In each language `load` is defined twice. `run` calls the first through an import, `near` calls the second.
LANGUAGES = {
    "python": {
        "src/app/__init__.py": "from .disk import load\n",
        "src/app/disk.py": "def load(): pass\n",
        "src/app/net.py": "def load(): pass\ndef near(): load()\n",
        "main.py": "import app as a, json\ndef run():\n    a.load()  # load\n    json.load('load')\n",
    },
    "javascript": {
        "disk.js": "function load() {}\nmodule.exports = { load }\n",
        "net.js": "const load = () => {}\nfunction near() { load() }\n",
        "main.js": "const { load: get } = require('./disk')\nfunction run() { get() }\n",
    },
    "typescript": {
        "lib/disk.ts": "export function load(): void {}\n",
        "lib/index.ts": "export { load as read } from './disk.js'\n",
        "net.ts": "function load() {}\nfunction near() { load() }\n",
        "main.tsx": "import { read as get } from './lib'\nconst run = () => <b>{get()}</b>\n",
    },
    "default export": {
        "disk.ts": "export default function load() {}\n",
        "net.ts": "export default function load() {}\nfunction near() { load() }\n",
        "main.jsx": "import Any from './disk'\nfunction run() { return <Any /> }\n",
    },
    "go": {
        "disk/a.go": "package disk\nfunc load() {}\n",
        "net/a.go": "package net\nfunc load() {}\n",
        "net/b.go": "package net\nfunc near() { load() }\n",
        "main.go": 'package main\nimport "example.com/m/disk"\nfunc run() { disk.load() }\n',
    },
    "rust": {
        "src/disk.rs": "pub fn load() {}\n",
        "src/net/mod.rs": "fn load() {}\nfn near() { self::load() }\n",
        "src/main.rs": 'mod net;\nuse crate::{disk::{self, X}};\nfn run() { println!("{}", disk::load()) }\n',
    },
    "java": {
        "src/io/disk.java": "package io;\nclass disk { static void load() {} }\n",
        "src/net.java": "class net { void load() {}\nvoid near() { load(); } }\n",
        "src/Main.java": "import static io.disk.load;\nclass Main { void run() { load(); } }\n",
    },
}


def nodes(result):
    return [(item.symbol.rpartition(".")[2], item.match) for item in result.items]


@pytest.mark.parametrize("language", LANGUAGES)
def test_imports_and_scope_tell_two_definitions_apart(project, repository, language):
    write(project, LANGUAGES[language])
    repository.build()
    assert nodes(repository.lineage("disk.load")) == [("run", "import")]
    assert [name for name, match in nodes(repository.lineage("net.load")) if match != "name"] == ["near"]
    assert len(repository.lineage("net.load").items) == 1
    assert "2 definitions" in repository.lineage("load").meta.message
    callee = next(i for i in repository.lineage("run", direction="downstream").items if i.match == "import")
    assert "disk" in callee.definition.path
    assert [item.kind for item in repository.where_used("load").items].count("definition") == 2
    assert "run" in {(item.container or "")[-3:] for item in repository.where_used("load").items}


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "class A:\n def save(self): pass\n def go(self, x):\n  self.save()\n  x.save()\n"
         "class B:\n def save(self): self.save()\n"},
        {"a.ts": "class A { save() {}\ngo(x) { this.save()\nx.save() } }\n"
         "class B { save() { this.save() } }"},
        {"a.go": "package a\ntype A struct{}\ntype B int\nfunc (a *A) save() {}\n",
         "b.go": "package a\nfunc (a A) go_(x X) { a.save()\nx.save() }\nfunc (b B) save() { b.save() }\n"},
        {"a.rs": "struct A<T>(T); struct B;\nimpl<T> A<T> { fn save(&self) {}\nfn go(&self, x: X) { "
         "self.save();\nx.save() } }\nimpl B { fn save(&self) { self.save() } }"},
        {"A.java": "class A { void save() {}\nvoid go(X x) { this.save();\nx.save(); } }\n"
         "class B { void save() { save(); } }"},
    ],
    ids=lambda files: next(iter(files)),
)  # fmt: skip
def test_a_method_on_an_unknown_object_is_labelled_as_a_match_by_name(project, repository, files):
    write(project, files)
    callers = repository.lineage("A.save").items
    assert [(item.symbol.rstrip("_"), item.match) for item in callers] == [
        ("A.go", "scope"),
        ("A.go", "name"),
    ]


def test_inheritance_constructors_and_shadowing(project, repository):
    source = """\
        def helper(): pass
        def shadowed(helper): helper()
        class Base:
            def __init__(self): self.hook()
            def hook(self): pass
            def helper(self): helper()
        class Child(Base):
            def hook(self): self.helper()
        def make(): return Base()
        def factory(): return make().hook()
    """
    write(project, {"a.py": source})
    assert nodes(repository.lineage("a.py:helper")) == [("helper", "scope")]
    assert nodes(repository.lineage("Base.helper")) == [("hook", "scope")]
    assert nodes(repository.lineage("Child.hook")) == [("__init__", "name"), ("factory", "name")]
    assert nodes(repository.lineage("Base.__init__")) == [("make", "scope")]


def test_where_used_gives_kinds_and_leaves_out_comments_and_longer_names(project, repository):
    extra = {
        "b.py": "# total\nsubtotal = 'total'\nkey = total\n",
        "c.rb": "subtotal\n“total” é\n",
        "d.md": "total",
    }
    write(project, SHOP | extra)
    assert places(repository.where_used("total")) == [
        ("shop/prices.py", 1, "definition"),
        ("b.py", 3, "reference"),
        ("shop/cart.py", 1, "import"),
        ("shop/cart.py", 5, "call"),
        ("c.rb", 2, "text"),
    ]
    assert repository.where_used("total").items[3].definition == Location("shop/prices.py", 1, 2)


def test_where_used_of_one_definition_puts_doubtful_uses_last(project, repository):
    write(project, SHOP | {"a.py": "thing.total()\n", "b.py": "def total(): total()\n"})
    found = [(item.file, item.match) for item in repository.where_used("prices.total").items]
    assert found == [("shop/prices.py", None), *[("shop/cart.py", "import")] * 2, ("a.py", "name")]


def test_a_qualified_name_from_outside_the_repository(project, repository):
    write(project, {"a.py": "import json as j\nfrom json import loads\nj.loads()\nloads()\npickle.loads()\n"})
    assert [item.line for item in repository.where_used("json.loads").items] == [2, 3, 4]


def test_lineage_is_a_tree_that_ends_at_a_cycle(project, repository):
    write(project, {"a.py": "def a(): b(); len([])\ndef b(): c()\ndef c(): a()\na()\n"})

    def tree(**options):
        items = in_tree_order(repository.lineage("a", **options).items)
        names = {None: "a"} | {item.id: item.symbol for item in items}
        return [(item.depth, names[item.parent], item.symbol) for item in items]

    assert tree() == [(1, "a", "c"), (1, "a", "a.py")]
    assert tree(depth=9) == [(1, "a", "c"), (2, "c", "b"), (3, "b", "a"), (1, "a", "a.py")]
    assert tree(direction="downstream", depth=2) == [(1, "a", "b"), (2, "b", "c"), (1, "a", "len")]
    assert repository.lineage("a", depth=99).meta.error_code == "INVALID_QUERY"
    assert "No definition of nothing" in repository.lineage("nothing").meta.message


def test_a_method_of_an_object_does_not_hide_an_import(project, repository):
    source = "const { load } = require('./disk')\nconst api = { load() { load() } }\n"
    write(project, {"disk.js": "exports.load = function () {}\n", "api.js": source})
    assert [(item.symbol, item.match) for item in repository.lineage("disk.load").items] == [
        ("api.load", "import")
    ]


def test_a_wide_lineage_misses_no_caller(project, repository):
    write(project, {f"m{n}.py": f"def near{n}(): base()\ndef far{n}(): near{n}()\n" for n in range(150)})
    items = repository.lineage("base", depth=2, limit=0).items
    assert sorted(item.symbol for item in items if item.depth == 2) == sorted(f"far{n}" for n in range(150))


def test_imports_in_a_circle(project, repository):
    write(
        project,
        {"a.py": "from b import *\nfrom b import f\nf()\n", "b.py": "from a import *\nfrom a import f\n"},
    )
    assert nodes(repository.lineage("f")) == [("py", "name")]


@pytest.mark.parametrize("query", ["search", "where_used", "lineage"])
def test_a_cut_list_says_so(project, repository, query):
    write(project, {"a.py": "f()\n" * 60})
    repository.build()
    ask = getattr(repository, query)
    whole = ask("f", limit=0)
    assert (len(whole.items), ask("f", limit=60).meta.message) == (60, whole.meta.message)
    assert ask("f", limit=10**30).items == whole.items
    assert ask("f").items == whole.items[:50]
    assert "cut by the limit" in ask("f").meta.message


def test_search_ranks_names_in_any_style_above_lines(project, repository):
    source = """\
        # how to parse an HTTP header
        def parse_http_header_list(): pass
        def parseHTTPHeader(): pass
        def parse_http_header(): pass
        class Header:
            def parse_http(self): pass
        def parse(): pass
        x = a => b
    """
    write(project, {"a.py": source, "a_test.py": "def parse_http_header(): pass\n"})

    def lines(query):
        return [item.line for item in repository.search(query).items if item.file == "a.py"]

    assert lines("parse_http_header") == [4, 3, 2, 6, 1]
    assert lines("parseHTTPHeader")[0] == 3
    assert repository.search("parse http header").items[0].file == "a.py"
    assert set(lines("HEAD")) == {1, 2, 3, 4, 5}
    assert lines("=>") == [8]
    assert "match some" in repository.search("parse http zebra").meta.message
    assert lines("zebra") == []


def test_search_prefers_classes_to_fields_and_reads_a_method_with_its_class(project, repository):
    source = """\
        class Log:
            user = None
            def _filter_queryset(self): pass  # how the user is filtered
        class User: pass
        class QuerySet:
            def filter(self): pass
    """
    write(project, {"a.py": source, "tests/a.py": "class User: pass\n"})
    assert places(repository.search("user"))[0] == ("a.py", 4, "definition")
    assert repository.search("queryset filter").items[0].symbol == "QuerySet.filter"
    assert [item.kind for item in repository.search("how user").items[:2]] == ["text", "definition"]


@given(st.text(max_size=12) | st.text("\"'*%_()[]\\.:/-+^$\0\udc80 total", max_size=8))
def test_any_query_text_is_safe(project, repository, query):
    if not (project / "c.rb").exists():
        write(project, SHOP | {"c.rb": "total(*a)\n"})
    for ask in (repository.search, repository.where_used, repository.lineage):
        result = ask(query, limit=2)
        validate(result.to_dict())
        assert (result.meta.status == "ERROR") == (not query.strip())


SOURCES = [(name, text) for files in LANGUAGES.values() for name, text in files.items()]


@given(
    st.sampled_from(SOURCES), st.integers(0, 70), st.integers(0, 9), st.text("(){}.:*,;'\"é\n ab", max_size=4)
)
def test_damaged_source_still_gives_true_lines(project, repository, source, position, cut, noise):
    name, text = source
    text = text[:position] + noise + text[position + cut :]
    path = project / name.rpartition("/")[2]
    path.write_text(text)
    for result in (repository.where_used("load"), repository.lineage("run", direction="downstream")):
        assert all(text.split("\n")[item.line - 1] == item.text for item in result.items)
    path.unlink()
