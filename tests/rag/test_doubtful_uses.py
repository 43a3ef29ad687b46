"""A use is left out only if it surely means something else."""

import textwrap

import pytest

from llmtui.rag.navigation.resolve import Resolver
from tests.rag.marked import check
from tests.rag.support import write

PYTHON = "class Job:\n    def run(self): pass\nclass Other:\n    def run(self): pass\n"
SCRIPT = "class Job { run() {} }\nclass Other { run() {} }\n"


@pytest.mark.parametrize(
    "code",
    [
        "x = Other()\nx.run()\nfor i in xs:\n    x.run() <- name\n    x = Job()",
        "x = Other()\nwhile xs:\n    x.run() <- name\n    x = Job()",
        "for i in xs:\n    x = Other()\n    x.run()\n    x = Job()",
        "x = Other()\nfor i in xs:\n    x.run()\n    x = Other()",
        "x = Other()\nfor i in xs:\n    if i:\n        x = Job()\n        continue\nx.run() <- name",
        "x = Other()\ntry:\n    x = Job()\n    return boom()\nexcept E:\n    x.run() <- name",
        "x = Other()\ndef change():\n    nonlocal x\n    x = Job()\nx.run() <- name",
        "x = Other()\nx.run()\nx = Job()",
        "class Box:\n    item = Other()\nbox = Box()\nbox.item = Job()\nbox.item.run() <- name",
        "items = [Other()]\nitems.append(Job())\nitems[-1].run() <- name",
        "items: list[Other] = [Other()]\nitems[-1].run()",
        "{'a': Other(), 'b': Job()}[xs].run() <- name",
        f"for x in ({'Other(), ' * 40}Job()):\n    x.run() <- name",
        "def make():\n" + "    if xs: return Other()\n" * 9 + "    return Job()\nmake().run() <- name",
    ],
)
def test_a_python_value_that_may_have_been_replaced(repository, code):
    check(repository, "Job.run", {"a.py": f"{PYTHON}def f(xs):\n{textwrap.indent(code, '    ')}\n"})


@pytest.mark.parametrize(
    "code",
    [
        "let x = new Other()\nif (y) x = new Job()\nx.run() <- name",
        "let x = new Other()\nx = new Other()\nx.run()",
        "let x = new Other()\nx.run()\nfunction g(x) { x = new Job() }",
        "const box = { item: new Other() }\nbox.item = new Job()\nbox.item.run() <- name",
    ],
)
def test_a_javascript_value_that_may_have_been_replaced(repository, code):
    check(repository, "Job.run", {"a.js": f"{SCRIPT}function f(y) {{\n{code}\n}}\n"})


def test_calls_of_a_required_module_and_of_a_quoted_member(repository):
    files = {
        "a.js": "function total() {}\nmodule.exports = total\n",
        "b.js": "require('./a')()\n",
        "c.js": f"{SCRIPT}new Job()['run']()\n",
    }
    write(repository.root, files)
    for symbol, path in ("total", "b.js"), ("Job.run", "c.js"):
        assert [item.file for item in repository.where_used(symbol, kind="call").items] == [path]


def test_a_line_tells_an_instance_method_from_a_static_one(repository):
    code = "class A {\n  static make() {}\n  make() {\n  }\n}\nA.make()\nnew A().make() <- type\n"
    check(repository, "a.ts:4", {"a.ts": code})


def test_a_bare_name_is_resolved_only_on_the_page_that_is_shown(repository, monkeypatch):
    write(repository.root, {"a.py": PYTHON + "Job().run()\n" * 30})
    lines, resolve = set(), Resolver.resolve
    monkeypatch.setattr(Resolver, "resolve", lambda *given: lines.add(given[2].line) or resolve(*given))
    answer = repository.where_used("run", offset=10, limit=2)
    assert (answer.total, [item.symbol for item in answer.items]) == (32, ["Job.run"] * 2)
    assert lines == {13, 14}


def test_a_member_that_a_string_names(repository):
    python = """
        patch.object(Job, "run") <- name
        patch.object(Other, "run")
        getattr(unknown, "run")() <- name
        print(Job, "run")
    """
    script = "jest.spyOn(new Job(), 'run') <- name\njest.spyOn(new Other(), 'run')\n"
    check(repository, "Job.run", {"a.py": PYTHON + textwrap.dedent(python), "a.js": SCRIPT + script})


def test_an_answer_says_that_special_methods_are_called_unseen(repository):
    write(repository.root, {"a.py": "class A:\n    def __init__(self): ...\n    def __len__(self): ...\n"})
    assert "without naming it" in repository.lineage("A.__len__").meta.message
    assert "without naming it" not in repository.lineage("A.__init__").meta.message
