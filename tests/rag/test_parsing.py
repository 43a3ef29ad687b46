"""Files that a grammar cannot read, or not within the limits."""

import random
import re
import textwrap

import pytest

from llmtui.rag.parsing import trees
from tests.rag import test_compiled_uses, test_python_uses, test_script_uses
from tests.rag.support import places, write


@pytest.mark.parametrize(
    ("name", "source", "kind"),
    [
        ("a.py", "f(" * 400 + ")" * 400, "call"),
        ("a.py", "f(" * 50_000 + ")" * 50_000, "text"),
        ("a.py", "x = f(" + "{1:" * 450 + "a" + " for a in b}" * 450 + ")", "text"),
        ("a.ts", "f()\n" + "a<" * trees.MAX_TOKENS, "text"),
        ("a.ts", "f()\n" + "a\n/*" * 50_000, "text"),
        ("a.ts", "f()\n/*" + ")\n/*\n" * 100_000 + "*/ )", "call"),
        ("a.py", "def g(): f()\n" + "# é, and a long comment\n" * 300 + "x = 'é'\n" * 4_000, "call"),
    ],
    ids=[
        "deep",
        "too deep",
        "too deep to pack",
        "too long",
        "comments left open",
        "comments in a comment",
        "read in chunks",
    ],
)
def test_a_file_past_a_limit_is_matched_as_words_and_the_answer_says_so(
    project, repository, name, source, kind
):
    write(project, {name: source})
    result = repository.where_used("f")
    assert places(result) == [(name, 1, kind)]
    assert ("parsed in full" in result.meta.message) == (kind == "text" or name == "a.ts")


def test_a_syntax_error_hides_no_use(project, repository):
    write(project, {"a.js": "// total\ntotal(1)\nconst half = `typed ${\n}\ntotal(2)\n`; )\n"})
    for ask in (repository.where_used, repository.lineage):
        result = ask("total")
        assert [item.line for item in result.items] == [2, 5]
        assert "such as a.js" in result.meta.message


def test_typescript_overloads_with_no_semicolons(project, repository):
    source = """\
        export const map: {
          <A, B>(f: (a: A) => B): (self: Box<A>) => Box<B>
          // Curried.
          <A>(f: (a: A) => A): <B>(self: Box<A>) => Box<B>
          /** Data first. */
          <A, B>(self: Box<A>, f: (a: A) => B): Box<B>
        } = dual(2, (self, f) => wrap(f))
    """
    write(project, {"a.ts": source})
    result = repository.lineage("wrap")
    assert [item.symbol for item in result.items] == ["map"]
    assert "parsed in full" not in result.meta.message


SAMPLES = [
    (name, re.sub(r" +<- \w+", "", textwrap.dedent(text)))
    for cases in (test_python_uses.CASES, test_script_uses.CASES, test_compiled_uses.CASES)
    for _, files in cases.values()
    for name, text in files.items()
] + [
    (name, textwrap.dedent(text))
    for name, module in (("a.py", test_python_uses), ("a.tsx", test_script_uses))
    for text in module.RECEIVERS.values()
]


def test_every_name_in_damaged_source_can_be_asked_about(project, repository):
    chance = random.Random(0)
    for number, (name, text) in enumerate(SAMPLES * 3):
        tokens = re.findall(r"\w+|\s+|.", text) or [""]
        for _ in range(3):
            tokens[chance.randrange(len(tokens))] = chance.choice([*tokens, "", "/**/", "#\n"])
        write(project, {f"{number}/{name}": "".join(tokens)})
    for name in ("m", "A", "x", "run", "Run", "f"):
        for ask in (repository.where_used, repository.lineage):
            items = ask(name, limit=0).items
            assert all(item.text in (project / item.file).read_text() for item in items)
    assert len(repository.where_used("m", limit=0).items) > 100
