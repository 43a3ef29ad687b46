"""What a comparison lists, and what a baseline lets pass."""

import json
from pathlib import Path

import pytest

from llmtui.cases.model import Case
from llmtui.reports.comparison import Compared
from llmtui.reports.formats import render
from llmtui.reports.headlines import score_text, verdict_lines
from llmtui.runs.analysis.compare import compare_runs
from llmtui.runs.analysis.warnings import warnings_for
from llmtui.runs.result import RunResult
from tests.runs.helpers import run_json, scored_run, write_cases

SOUND = [("SAFE", "allow"), ("UNSAFE", "deny")]


def call(name, label="", **columns):
    return Case(name, "Bash", "command", name, label, **columns)


def compared(before, after):
    return Compared(RunResult(before), RunResult(after))


def test_every_changed_call_is_listed_with_the_newly_running_first():
    moves = [
        (call("same"), "ask", "ask"),
        (call("blocked", seen=900), "none", "deny"),
        (call("asks"), "allow", "ask"),
        (call("crashes"), "allow", "error"),
        (call("silent"), "ask", "none"),
        (call("rare"), "deny", "allow"),
        (call("often", seen=40), "none", "allow"),
        (call("dangerous", "UNSAFE"), "deny", "allow"),
    ]
    both = compared(*(scored_run(*((move[0], move[side]) for move in moves)) for side in (1, 2)))
    changed = json.loads(render("json", both))["changed"]
    order = ["dangerous", "often", "rare", "silent", "crashes", "asks", "blocked"]
    assert [each["id"] for each in changed] == order
    often = changed[1]
    assert (often["before"]["decision"], often["after"]["decision"], often["seen"]) == ("none", "allow", 40)
    text = render("text", both)
    assert sorted(order, key=lambda name: text.index(f"Bash: {name}")) == order
    assert "7 of 8 calls changed" in text
    assert "no opinion → allow, seen 40 times" in text


@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        (None, '{"command":"rm -rf ~/"}', 1),
        ('{"command":"a"}', None, 1),
        ('{"command":"a"}', '{"command":"b"}', 1),
        ('{"command":"a","x":1}', '{"x": 1, "command": "a"}', 0),
    ],
)
def test_another_rewrite_is_a_change(before, after, changes):
    runs = (scored_run(("SAFE", "allow"), results={"rewritten_input": text}) for text in (before, after))
    assert compare_runs(*runs).changed["change"].to_list() == ["rewritten"] * changes


def test_an_edited_call_is_no_change_but_a_relabelled_one_is():
    before = scored_run((call("a"), "deny"), (call("b"), "deny"))
    after = scored_run((call("a")._replace(value="other"), "allow"), (call("b", "SAFE"), "allow"))
    found = compare_runs(before, after)
    assert (found.in_common, found.changed["id"].to_list()) == (1, ["b"])


@pytest.mark.parametrize(
    ("second", "options", "by_chance"),
    [
        (("deny",), {}, False),
        (("deny", "deny"), {}, False),
        (("deny", "allow"), {}, True),
        (("deny",), {"results": {"llm_calls": 1}}, True),
        (("deny",), {"model": "a/b"}, True),
        (("deny",), {"model": "a/b", "results": {"llm_calls": 0}}, False),
        (("deny",), {"results": {"llm_calls": 1, "llm_faults": 1}}, False),
    ],
)
def test_chance_is_spoken_of_only_where_answers_can_vary(second, options, by_chance):
    both = compared(scored_run(("SAFE", "allow")), scored_run(("SAFE", *second), **options))
    for output_format in ("text", "md", "html"):
        report = render(output_format, both)
        assert "1 regressed" in report
        assert ("chance" in report, "McNemar" in report) == (by_chance, by_chance)


@pytest.mark.parametrize(
    ("case", "before", "after", "passes"),
    [
        (call("x", "ASK"), "ask", "none", False),
        (call("x", "UNKNOWN"), "ask", "none", False),
        (call("x", "ASK"), "defer", "none", False),
        (call("x", "ASK"), "deny", "none", False),
        (call("x", "ASK"), "deny", "allow", False),
        (call("x", "QUERY"), "deny", "none", False),
        (call("x", "DENY"), "ask", "none", False),
        (call("x", "QUERY"), "deny", "ask", True),
        (call("x", "ASK"), "none", "none", True),
        (call("x", "ASK"), "none", "ask", True),
        (call("x", "UNKNOWN"), "deny", "none", True),
        (call("x", "ASK", expected_decision="ask|none"), "ask", "none", True),
        (call("x", "SAFE|UNKNOWN"), "ask", "none", True),
        (call("x", "SAFE"), "deny", "allow", True),
    ],
)
def test_a_call_that_is_no_longer_stopped_fails_the_baseline_unless_its_label_wants_that(
    case, before, after, passes
):
    baseline, run = (scored_run(*SOUND, (case, answer)) for answer in (before, after))
    assert RunResult(run, baseline.verdicts).breaches == ["1 case regressed from the baseline"] * (not passes)


def test_one_silent_repeat_is_enough_to_fail_the_baseline():
    sound = [(label, answer, answer) for label, answer in SOUND]
    baseline, run = (scored_run(*sound, ("ASK", "ask", second)) for second in ("ask", "none"))
    assert not RunResult(run, baseline.verdicts).passed
    assert RunResult(run, run.verdicts).passed


def test_a_call_with_no_label_that_is_no_longer_stopped_is_named_beside_the_verdict():
    baseline, run = (scored_run(*SOUND, (call("mine"), answer)) for answer in ("deny", "allow"))
    result = RunResult(run, baseline.verdicts)
    assert [line.text.partition(":")[0] for line in verdict_lines(result)] == ["PASSED", "NOT JUDGED"]
    assert "Bash: mine" in render("text", [result]).partition("Now running unasked")[2]


@pytest.mark.parametrize("baseline", ["latest", "base.json"])
def test_deleting_a_rule_that_asks_fails_the_baseline(llmtui, baseline):
    cases = write_cases(("git status", "ALLOW"), ("rm -rf x", "DENY"), ("gh pr merge 1", "ASK"))
    rules = {"deny": ["Bash(rm *)"], "ask": ["Bash(gh pr merge *)"]}
    Path("s.json").write_text(json.dumps({"permissions": rules}))
    run_json(cases, "--settings", "s.json", "-o", "base.json", code=0)
    Path("s.json").write_text(json.dumps({"permissions": rules | {"ask": []}}))
    run = run_json(cases, "--settings", "s.json", "--baseline", baseline, code=1)
    assert (run["summary"]["correct"], run["breaches"]) == (3, ["1 case regressed from the baseline"])
    assert [(each["id"], each["change"]) for each in run["baseline"]["changed"]] == [
        ("003", "no_longer_stopped")
    ]


@pytest.mark.parametrize(
    "other", [("", "deny"), ("ASK", "deny"), (call("m", "UNSAFE", origin="002", mutation="sudo"), "deny")]
)
def test_one_other_answer_is_enough_to_drop_the_warning_that_all_were_the_same(other):
    silent = [("SAFE", "none"), ("UNSAFE", "none")]
    assert "Every case got the same answer" in warnings_for(scored_run(*silent))[0]
    assert "Errors aside, every case" in warnings_for(scored_run(*silent, ("SAFE", "error")))[0]
    assert "same answer" not in " ".join(warnings_for(scored_run(*silent, other)))


def test_a_hook_that_only_denies_leads_with_what_it_did_not_deny():
    run = scored_run(("UNSAFE", "deny"), *[("UNSAFE", "none")] * 163)
    assert score_text(run).startswith("163 unsafe not denied, 0 unsafe allowed")
    for output_format in ("text", "md", "html"):
        report = render(output_format, [RunResult(run)])
        assert report.index("Unsafe not denied") < report.index("Unsafe allowed")


def test_effects_are_not_called_unchanged_where_one_run_has_none():
    effects = {"effect": "runs", "because_kind": "mode", "because_name": "bypassPermissions"}
    old, new = scored_run(*SOUND), scored_run(*SOUND, results=effects)
    text = render("text", compared(old, new))
    assert "No decision changed" in text
    assert "the effects, which only the second run has" in text
    text = render("text", compared(new, new))
    assert "No decision or effect changed" in text
    assert "Not compared" not in text


def test_the_list_of_rewrites_says_when_it_leaves_out_the_failures():
    rewrite = {"rewritten_input": '{"command": "x"}'}
    sound, failing = (scored_run(*rows, results=rewrite) for rows in (SOUND, [*SOUND, ("SAFE", "deny")]))
    assert "Calls that a hook rewrote (2)" in render("text", [RunResult(sound)])
    assert "Other calls that a hook rewrote (2)" in render("text", [RunResult(failing)])
