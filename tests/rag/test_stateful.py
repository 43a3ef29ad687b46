"""After any edits, answers equal those of a new index, and FRESH is never claimed over a change."""

import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from llmtui.core.folders import Folders
from llmtui.rag import Repository
from tests.rag.support import SHOP, commit, edit_in_disguise, git, settle, write

PATHS = st.sampled_from(["shop/prices.py", "shop/cart.py", "shop/deep/tax.py", "web/app.ts", "run.rb"])
LINES = [
    "def total(items): return other(items)",
    "def other(items): return total(items)",
    "from shop.prices import total",
    "from shop.prices import total as other",
    "function total() { other() }",
    "total(other(1))",
    "",
]


def answers(repository):
    return [
        repository.where_used("total", limit=0),
        repository.search("other", limit=0),
        repository.search("totals of the other items", limit=0),
        repository.lineage("total", depth=3, limit=0),
        repository.lineage("other", direction="downstream", depth=3, limit=0),
    ]


class Saving(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir="."), "home").resolve()
        self.root = self.home / "repository"
        self.folders = Folders.under(self.home / "kept")
        write(self.root, SHOP)
        commit(self.root)
        git(self.root, "branch", "side")
        self.repository = Repository(self.root, self.folders)
        self.index()

    def state(self):
        sources = [path for suffix in ("py", "ts", "rb") for path in self.root.rglob(f"*.{suffix}")]
        return {path: path.read_bytes() for path in sources}

    @rule()
    def index(self):
        self.repository.build()
        self.indexed = self.state()

    @rule(path=PATHS, lines=st.lists(st.sampled_from(LINES), min_size=1, max_size=4), backdated=st.booleans())
    def save(self, path, lines, backdated):
        write(self.root, {path: "\n".join(lines) + "\n"})
        if backdated:
            os.utime(self.root / path, (0, 0))

    @rule(path=PATHS, words=st.permutations(["total", "other"]))
    def edit_keeping_size_and_mtime(self, path, words):
        if (self.root / path).exists():
            settle(self.root)
            self.repository.where_used("total")
            edit_in_disguise(self.root / path, *words)
            settle(self.root)

    @rule(path=PATHS)
    def delete(self, path):
        (self.root / path).unlink(missing_ok=True)

    @rule(old=PATHS, new=PATHS)
    def rename(self, old, new):
        if (self.root / old).exists():
            (self.root / new).parent.mkdir(parents=True, exist_ok=True)
            (self.root / old).replace(self.root / new)

    @rule(branch=st.sampled_from(["main", "side"]))
    def commit_and_switch(self, branch):
        commit(self.root)
        git(self.root, "checkout", "-q", branch)

    @rule()
    def revert(self):
        git(self.root, "reset", "-q", "--hard")
        git(self.root, "clean", "-qfd")

    @rule()
    def restart(self):
        self.repository = Repository(self.root, self.folders)

    @invariant()
    def answers_are_those_of_a_new_index(self):
        got = answers(self.repository)
        # A copy outside git shares nothing with the index under test, and costs no git calls.
        copy = self.home / "copy"
        shutil.copytree(self.root, copy, ignore=shutil.ignore_patterns(".git"))
        new = Repository(copy, Folders.under(copy))
        new.build()
        assert [result.items for result in got] == [result.items for result in answers(new)]
        shutil.rmtree(copy)
        expected = "FRESH" if self.state() == self.indexed else "STALE"
        assert {result.meta.freshness_state for result in got} == {expected}
        for item in (item for result in got for item in result.items):
            assert (self.root / item.file).read_text().split("\n")[item.line - 1] == item.text


TestEdits = Saving.TestCase
TestEdits.settings = settings(max_examples=12, stateful_step_count=16)
