"""Every rule has an example that it decides, and a near miss that it does not. No command here is run.

`examples/` has a table for each module of rules, and `findings.txt` for the ids in the judges' code:

    [git.clean]
    example  deny   git.clean  git clean -fdx
    near     allow  git.read   git clean -fdn

A heading is a rule id, and has a pair of lines for each rule with that id. A line gives the action (`allow`,
`deny`, `ask`, or `open` for no opinion), the id that the hook names, and the call. That id differs from the
heading where a rule only says what its arguments are, and one of those decides. A call is a shell command, or
a tool's name and its input as JSON.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from llmtui.core.errors import InputError
from llmtui.hook.judges.arguments import TRAILING_ROLES
from llmtui.hook.judges.commands import RULES
from llmtui.hook.judges.outputs import WAYS
from llmtui.hook.judges.roles import is_role
from llmtui.hook.rules.ids import OF_JUDGES, liftable_ids
from tests.hook.helpers import git, payload_of, verdict_on
from tests.hook.rulebook import all_rules

TABLES = sorted(Path(__file__).with_name("examples").glob("*.txt"))


class Line(NamedTuple):
    where: str
    verdict: str
    call: str


class Pair(NamedTuple):
    heading: str
    example: Line
    near: Line


def pairs_in(table):
    pairs, heading, example = [], "", None
    for number, text in enumerate(table.read_text(encoding="utf-8").splitlines(), 1):
        if not text or text.startswith("#"):
            continue
        if text.startswith("[") and not example:
            heading = text.strip("[]")
            continue
        where, kind = f"tests/hook/examples/{table.name}:{number}", "near" if example else "example"
        columns = re.fullmatch(rf"{kind} +(allow|deny|ask|open) +(\S+) +(.+)", text)
        assert columns, f"{where}: expected `{kind} ACTION RULE-ID CALL`"
        line = Line(where, f"{columns[1]} {columns[2]}", columns[3])
        if example:
            pairs.append(Pair(heading, example, line))
        example = None if example else line
    assert not example, f"{example.where}: the example has no near miss"
    return pairs


@pytest.fixture
def verdict_of(project, folders):
    """Judges a line in a git project with `api/.env`, for a user who has denied `~/customers/private`."""
    git("init", "-q")
    (project / "api").mkdir()
    (project / "api/.env").write_text("DATABASE_URL=sqlite:shop.db\n")
    (project.parent / "customers/private").mkdir(parents=True)
    folders.config.mkdir(parents=True)
    (folders.config / "hook.toml").write_text('[[deny]]\npath = "~/customers/private"\n')

    def judge(line):
        try:
            return verdict_on(payload_of(line.call))
        except InputError as error:
            return f"ask ({error})"

    return judge


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_each_call_gets_its_verdict(table, verdict_of):
    wrong = [
        f"{line.where}: `{line.call}` got `{got}`, and not `{line.verdict}`"
        for pair in pairs_in(table)
        for line in (pair.example, pair.near)
        if (got := verdict_of(line)) != line.verdict
    ]
    assert not wrong, "\n".join(wrong)


def test_a_near_miss_is_decided_otherwise_than_its_example():
    pairs = [pair for table in TABLES for pair in pairs_in(table)]
    assert [pair.near.where for pair in pairs if pair.near.verdict == pair.example.verdict] == []


def test_every_rule_has_an_example_that_needs_it(verdict_of):
    pairs = [pair for table in TABLES for pair in pairs_in(table)]

    def is_needed(rule):
        examples = [pair.example for pair in pairs if pair.heading == rule.id]
        with rule.taken_out():
            return any(verdict_of(example) != example.verdict for example in examples)

    missing = [
        f"Add an example and a near miss under [{rule.id}] in tests/hook/examples/{rule.table}.txt: "
        f"no example there changes its verdict without {rule.description}."
        for rule in all_rules()
        if not is_needed(rule)
    ]
    assert not missing, "\n".join(missing)


def test_every_rule_that_denies_or_asks_can_be_lifted():
    lines = [line for table in TABLES for pair in pairs_in(table) for line in (pair.example, pair.near)]
    stopping = {line.verdict.split()[1] for line in lines if line.verdict.startswith(("deny", "ask"))}
    assert stopping - liftable_ids() == set()
    assert set(OF_JUDGES.split()) - stopping == set()


def test_every_rule_names_roles_and_outputs_that_exist():
    for rule in RULES:
        takes = [entry.partition("=")[2] for entry in rule.takes.split()]
        roles = [
            *takes,
            *rule.operands.replace("*", "").split(),
            rule.here,
            rule.stdin.removeprefix("program"),
        ]
        assert [role for role in roles if role and not (is_role(role) or role in TRAILING_ROLES)] == [], rule
        assert rule.prints in WAYS or rule.prints[:1] in ("", "="), rule
