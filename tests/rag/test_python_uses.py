"""Which lines of Python use a definition."""

import pytest

from tests.rag.marked import check

CLASSES = (
    "class A:\n    def m(self): ...\nclass B:\n    def m(self): ...\nclass Child(A):\n    def m(self): ...\n"
)

RECEIVERS = {
    "fields": """
        class Holder:
            declared: A
            def __init__(self, given: "A | None", other: B):
                self.made, self.given, self.other = A(), given, other
                self.later = None
            def open(self): self.later = A()
            @property
            def computed(self): return self.made
            def use(self):
                self.made.m()  <- type
                self.given.m()  <- type
                self.declared.m()  <- type
                self.later.m()  <- type
                self.computed.m()  <- type
                self.other.m()
                self.absent.m()  <- name
    """,
    "results": """
        from contextlib import contextmanager
        from typing import Optional, Self, cast
        def declared() -> Optional[A]: ...
        async def inferred(): return A()
        @contextmanager
        def managed(): yield A()
        class Builder:
            def step(self) -> Self: ...
            def __enter__(self): return self
            @classmethod
            def new(cls): return cls()
        class Sub(Builder):
            a: A
        async def use(x):
            declared().m()  <- type
            (await inferred()).m()  <- type
            with managed() as a, Sub.new().step() as sub:
                a.m()  <- type
                sub.a.m()  <- type
            cast("A", x).m()  <- type
    """,
    "containers": """
        from collections.abc import Sequence
        Table = dict[str, list[A]]
        def use(many: Sequence[A], table: Table, pair: tuple[B, A], plain: dict):
            for number, one in enumerate(sorted(many, key=lambda a: a.m())):  <- type
                one.m()  <- type
            [a.m() for key, row in table.items() for a in row]  <- type
            b, a = pair
            a.m()  <- type
            b.m()
            plain.m()
    """,
    "generics": """
        from typing import Generic, TypeVar, overload
        T = TypeVar("T")
        class Box(Generic[T]):
            def __init__(self, item: T): self.item = item
        class Boxed(Box[A]): ...
        @overload
        def find(what: str) -> B: ...
        @overload
        def find(what: type[T]) -> T: ...
        def find(what): ...
        def use[U: A](boxed: Boxed, bounded: U):
            boxed.item.m()  <- type
            Box(A()).item.m()  <- type
            Box(B()).item.m()
            find(A).m()  <- type
            find("b").m()
            bounded.m()  <- type
    """,
    "narrowing": """
        def use(x: A, y: A | B, z):
            if isinstance(x, Child):
                x.m()
            x.m()  <- type
            if isinstance(y, A):
                y.m()  <- type
            else:
                y.m()
            if not isinstance(z.inner, A):
                return
            z.inner.m()  <- type
            match z:
                case A(): z.m()  <- type
                case B() as b: b.m()
    """,
    "assignments": """
        shared = None
        def start():
            global shared
            shared = A()
        def later(): shared.m()  <- type
        def use(flag):
            x = B()
            if flag == 1:
                x = A()
                return x.m()  <- type
            elif flag == 2:
                x.m()
            x.m()
            x = A()
            x.m()  <- type
            y: A = Child()
            y.m()
    """,
}


@pytest.mark.parametrize("kind", RECEIVERS)
def test_the_type_of_a_receiver(repository, kind):
    source = "        from classes import A, B, Child" + RECEIVERS[kind]
    check(repository, "A.m", {"classes.py": CLASSES, "use.py": source})


CASES = {
    "a subclass may answer": ("Child.m", {"a.py": CLASSES + "def f(a: A, b: B):\n a.m()  <- name\n b.m()"}),
    "a mixin may answer": (
        "B.m", {"a.py": CLASSES + "class Both(B, A): ...\ndef f(a: A, c: Child):\n a.m()  <- name\n c.m()"},
    ),
    "a protocol may be any class": (
        "B.m",
        {"a.py": CLASSES + "class P(Protocol):\n def m(self): ...\ndef f(p: P): p.m()  <- name"},
    ),
    "a shared base comes last": (
        "Child.m",
        {"a.py": CLASSES + "class Left(A): ...\nclass Both(Left, Child): ...\nBoth().m()  <- type"},
    ),
    "an unknown base may come first": ("A.m", {"a.py": CLASSES + "class C(Other, A): ...\nC().m()  <- name"}),
    "keywords and locals": (
        "a.py:timeout",
        {"a.py": "def timeout(): ...\nrun(timeout=3)\ndef f(timeout): timeout()\nrun(x=timeout)  <- scope"},
    ),
    "a fixture": (
        "conftest.py:db",
        {"conftest.py": "@pytest.fixture(scope='module')\ndef db(): ...",
         "test_a.py": "def test(db):  <- name\n db.a  <- name"},
    ),
    "keywords of a dataclass": ("P.x", {"a.py": "class P:\n x: int\nP(x=1)  <- type\ndef f(x): ...\nf(x=1)"}),
    "assigned fields": (
        "A.count",
        {"a.py": "class A:\n def __init__(self): self.count = 0\n def up(self): self.count += 1  <- scope\n"
         "A().count  <- type"},
    ),
    "names in strings": (
        "a.Job",
        {"a.py": 'class Job: ...\n__all__ = ["Job"]  <- scope\nj: "list[Job]"  <- scope\nk: Literal["Job"]',
         "b.py": 'patch("a.Job")  <- name\nprint("the.Job", "Job")'},
    ),
    "the module beside a script": (
        "svc_b/utils.py:helper",
        {"svc_a/utils.py": "def helper(): ...", "svc_a/main.py": "from utils import helper\nhelper()",
         "svc_b/utils.py": "def helper(): ...", "svc_b/main.py": "from utils import helper  <- import"},
    ),
    "a package with a standard name": (
        "run",
        {"code/__init__.py": "def run(): ...", "app/__init__.py": "", "app/queue.py": "",
         "app/a.py": "import code, queue\ncode.run()  <- import\nqueue.run()  <- external"},
    ),
    "an import in each function": (
        "a.load",
        {"a.py": "def load(): ...", "b.py": "def load(): ...",
         "c.py": "def f():\n from a import load  <- import\n load()  <- import\n"
         "def g():\n from b import load\n load()"},
    ),
    "a file at the root": (
        "./utils.py:helper",
        {"utils.py": "def helper(): helper\nhelper()  <- scope",
         "pkg/utils.py": "def helper(): ...\nhelper()"},
    ),
    "renamed on the way": (
        "lineage core.load",
        {"src/p/core.py": "def load(): ...", "src/p/__init__.py": "from .core import load as read",
         "src/p/every.py": "from p import *",
         "tests/t.py": "from p.every import read as get\nget()  <- import"},
    ),
    "an inherited constructor": (
        "lineage P.__init__",
        {"a.py": "class P:\n def __init__(self): ...\nclass Own(P):\n def __init__(self): ...\nOwn()",
         "b.py": "from a import P as Base\nclass Q(Base): ...\nclass R(Q): ...\nR()  <- scope"},
    ),
    "a property is called by reading it": (
        "lineage A.size",
        {"a.py": "class A:\n @property\n def size(self): ...\nA().size  <- type\nother.size  <- name"},
    ),
    "a function that is passed on": (
        "lineage a.f",
        {"a.py": "def f(): ...\n__all__ = ['f']\nmap(f, [])  <- scope\ng = partial(f, 1)  <- scope\n"
         "g()  <- scope"},
    ),
    "an unparsed language": (
        "A.Save",
        {"A.cs": "class A {\n void Save() {}  <- name\n}", "B.cs": "a.Save();  <- name", "c.rb": "Save"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_uses(repository, case):
    check(repository, *CASES[case])
