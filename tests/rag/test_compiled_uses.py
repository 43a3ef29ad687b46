"""Which lines of Go, Rust and Java use a definition."""

import pytest

from tests.rag.marked import check

GO = {
    "go.mod": "module example.com/m\n",
    "lib/a.go": """
        package store
        type Server struct { Name string }
        type Other struct { Name string }
        type Wrapper struct { *Server; all map[string][]Server }
        func New() (*Server, error) { return nil, nil }
        func First[T any](items []T) T { return items[0] }
    """,
    "lib/b.go": "package store\nfunc (s *Server) Run() {}\nfunc (o Other) Run() {}\n",
}
MAIN = 'package main\nimport "example.com/m/lib"\nfunc f(w store.Wrapper, x any) {\n%s\n}'

CASES = {
    "Go receivers": (
        "Server.Run",
        GO | {"main.go": MAIN % """
            s, err := store.New()
            s.Run()  <- type
            w.Run()  <- type
            for _, row := range w.all { row[0].Run() }  <- type
            store.First(w.all["a"]).Run()  <- type
            x.(*store.Server).Run()  <- type
            if s := (store.Other{}); true { s.Run() }
            switch v := x.(type) {
            case *store.Server: v.Run()  <- type
            case store.Other: v.Run()
            }
        """},
    ),
    "Go keys": (
        "Server.Name",
        GO | {"main.go": MAIN % """
            _ = store.Server{Name: "a"}  <- type
            _ = []*store.Server{{Name: "a"}}  <- type
            _ = store.Other{Name: "a"}
        """},
    ),
    "Go clauses, keys and locals": (
        "a.go:x",
        {"a.go": "package x\ntype x int\ntype s struct{ x int }\nvar _ = s{x: 1}\nfunc f() {\n"
         "x := x(1)  <- scope\nprint(x)\n}"},
    ),
    "Go keys of a map": ("a.go:K", {"a.go": "package a\nconst K = 1\nvar _ = map[int]int{K: 1}  <- scope"}),
    "Go packages of one name": (
        "errors/a.go:New",
        {"go.mod": "module m", "errors/a.go": "package errors\nfunc New() {}",
         "a.go": 'package m\nimport "example.com/pkg/errors"\nvar _ = errors.New()',
         "tool/go.mod": "module tool",
         "tool/a.go": 'package t\nimport "m/errors"\nvar _ = errors.New()  <- import'},
    ),
    "Rust": (
        "A::run",
        {"src/lib.rs": "mod a;\nmod more;\npub struct B;\nimpl B { fn run(&self) {} }",
         "src/a.rs": "pub struct A;\nimpl A { pub fn new() -> Self { A } }",
         "src/more.rs": """
            use crate::{a::A, B};
            impl A { fn run(&self) {} }
            struct Holder { a: Box<A>, b: B }
            fn f(h: &Holder) {
                h.a.run();  <- type
                h.b.run();
                let made = A::new();
                assert!(made.run());  <- type
            }
            mod tests { use super::*; fn g() { A::run(x) } }  <- import
         """},
    ),
    "Java": (
        "A.run",
        {"main/p/A.java": "package p;\npublic class A { void run() {} static A make() {} }",
         "test/p/T.java": """
            package p;
            import java.util.List;
            class T extends A {
                List<A> all;
                void f(String run) {
                    run();  <- scope
                    all.get(0).run();  <- type
                    var made = A.make();
                    made.run();  <- type
                    run.length();
                }
            }
         """},
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_uses(repository, case):
    check(repository, *CASES[case])
