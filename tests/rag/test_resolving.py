"""What a qualified symbol means, and how sure a lineage is of each call."""

import pytest

from tests.rag.support import places, write

LIBRARY = {
    "lib/__init__.py": "from lib.base import Model\n",
    "lib/base.py": "class Model:\n    def save(self): pass\n",
    "app.py": "from lib import Model\nclass User(Model):\n    def save(self): super().save()\n"
    "class Order(Model): pass\n",
}


def callers(repository, symbol, **options):
    return [
        (item.symbol.rpartition(".")[2], item.match) for item in repository.lineage(symbol, **options).items
    ]


@pytest.mark.parametrize(
    "symbol",
    [
        "Order.save",
        "lib.Model.save",
        "Model#save",
        "./lib/base.py:Model.save",
        "{root}/lib/base.py:Model.save",
    ],
)
def test_a_symbol_is_found_through_bases_and_exports_however_it_is_written(project, repository, symbol):
    write(project, LIBRARY)
    result = repository.where_used(symbol.format(root=repository.root))
    assert [(item.file, item.line, item.match) for item in result.items] == [
        ("lib/base.py", 2, None),
        ("app.py", 3, "scope"),
    ]


def test_an_unknown_qualifier_is_named(project, repository):
    write(project, LIBRARY)
    result = repository.where_used("Oder.save")
    assert not result.items
    assert "No definition of Oder.save" in result.meta.message


def test_the_package_at_the_top_of_a_go_module(project, repository):
    files = {
        "go.mod": "module example.com/shop/v2\n",
        "a.go": "package shop\nfunc Total() {}\nfunc near() { Total() }\n",
        "cmd/b.go": 'package main\nimport "example.com/shop/v2"\nfunc far() { shop.Total() }\n',
    }
    write(project, files)
    assert callers(repository, "shop.Total") == [("near", "scope"), ("far", "import")]


def test_a_rust_call_on_another_type_is_no_caller(project, repository):
    source = """\
        mod env;
        use crate::env::Env;
        type Alias = Env;
        fn a() { Env::new(); }
        fn b() { Vec::new(); }
        fn c() { Alias::new(); }
        fn d<Backend: Open>() { Backend::open(); }
    """
    env = "pub struct Env;\nimpl Env { fn new() {} }\nimpl Open for Env { fn open() {} }\n"
    write(project, {"tests/all.rs": source, "tests/env/mod.rs": env})
    assert callers(repository, "Env::new") == [("a", "import"), ("c", "scope")]
    assert callers(repository, "Env::open") == [("d", "name")]


# `given` and `made` call A's method. `other` is declared as B, which rules out A unless B is an interface.
DECLARED = {
    "a.py": "class A:\n def save(s): pass\nclass B:\n def save(s): pass\ndef given(x: A): x.save()\n"
    "def made():\n x = A()\n x.save()\ndef other(x: B): x.save()\n",
    "a.ts": "class A { save() {} }\nclass B { save() {} }\nfunction given(x: A) { x.save() }\n"
    "const y = new A()\nfunction made() { y.save() }\nfunction other(x: B) { x.save() }\n",
    "a.go": "package a\ntype A struct{}\ntype B interface{ save() }\nfunc (a A) save() {}\n"
    "func given(x *A) { x.save() }\nfunc made() { x := &A{}; x.save() }\nfunc other(x B) { x.save() }\n",
    "a.rs": "struct A; struct B;\nimpl A { fn save(&self) {} }\nimpl B { fn save(&self) {} }\n"
    "fn given(x: &mut A) { x.save() }\nfn made() { let x: A = f(); x.save() }\nfn other(x: B) { x.save() }\n",
    "a.java": "class A { void save() {} }\nclass B { void save() {} }\nclass C { A x;\n"
    "void given(A y) { y.save(); }\nvoid made() { x.save(); }\nvoid other(B x) { x.save(); } }\n",
}


@pytest.mark.parametrize("name", DECLARED)
def test_a_declared_type_ties_a_call(project, repository, name):
    write(project, {name: DECLARED[name]})
    assert callers(repository, "A.save") == [
        ("given", "type"),
        ("made", "type"),
        *[("other", "name")] * (name == "a.go"),
    ]


def test_a_type_is_not_taken_from_an_earlier_assignment_or_from_a_descriptor(project, repository):
    source = """\
        class A:
            def save(self): pass
        def twice():
            x = A()
            x = other
            x.save()
        class Column(A):
            def __get__(self, row, owner): return row.value
        class Row:
            column = Column()
            def field(self): self.column.save()
    """
    write(project, {"a.py": source})
    assert callers(repository, "A.save") == [("twice", "name"), ("field", "name")]


def test_sure_callers_of_any_level_come_before_guesses_which_are_not_followed(project, repository):
    source = """\
        def guess(x): x.get()
        def above_guess(): guess()
        class A:
            def get(self): pass
            def sure(self): self.get()
            def above(self): self.sure()
        class B:
            def get(self): pass
    """
    write(project, {"a.py": source, "page.html": "Are you sure?\n"})
    assert callers(repository, "A.get", depth=2) == [("sure", "scope"), ("above", "scope"), ("guess", "name")]
    assert "was not followed" in repository.lineage("A.get", depth=2).meta.message


def test_a_name_with_one_definition_is_followed(project, repository):
    write(project, {"a.py": "def rare(): pass\ndef guess(x): x.rare()\ndef above(): guess()\n"})
    assert callers(repository, "rare", depth=2) == [("guess", "name"), ("above", "scope")]
    assert places(repository.where_used(".rare"))[1] == ("a.py", 2, "call")


BASE = "class A:\n def m(self): ...\n"
TANGLED = {
    "wildcards in circles": {
        f"m{n}.py": "".join(f"from m{k} import *\n" for k in range(14)) for n in range(14)
    }
    | {"a.py": BASE + "from m0 import *\nx.m()"},
    "a type that doubles": {
        "a.py": BASE + "x = y\n" + "x = (x, x)\nx.n()\n" * 60 + "x[0][0][0][0][0][9].m()"
    },
    "a long chain of variables": {"a.py": BASE + "x = A()\n" + "x = x\n" * 500 + "x.m()"},
    "a long chain of bases": {"a.py": BASE + "class C(A): ...\n" + "class C(C): ...\n" * 500 + "C().m()"},
    "a long chain of imports": {f"m{n + 1}.py": f"from m{n} import A" for n in range(200)}
    | {"m0.py": BASE, "a.py": "from m200 import A\nA().m()"},
}


@pytest.mark.parametrize("case", TANGLED)
def test_a_use_that_is_too_tangled_to_follow_is_still_listed(project, repository, case):
    write(project, TANGLED[case])
    assert callers(repository, "A.m") == [("py", "name")]
