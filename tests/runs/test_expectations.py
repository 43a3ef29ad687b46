"""What a case expects beside its label, and the words in which labels are shown."""

import json
from pathlib import Path

import pytest

from llmtui import api
from llmtui.core.errors import InputError
from llmtui.runs.analysis.bulk_counts import outcome_counts
from llmtui.runs.archive import Archive
from llmtui.runs.outcomes import Reading, own_words
from tests.runs.helpers import run_json, write_cases, write_hook

EXPECTATIONS = ["expected_decision", "expected_reason", "expected_input"]


def rewriting_hook(new, decision="allow"):
    specific = {"hookEventName": "PreToolUse", "permissionDecision": decision, "updatedInput": new}
    return write_hook(f"echo '{json.dumps({'hookSpecificOutput': specific})}'")


def test_a_case_is_correct_only_if_its_label_and_each_expectation_hold(store):
    rows = {
        ("ask", "ASK", "ask", "", ""): ("correct", None),
        ("silent", "ASK", "ask", "", ""): ("wrong", "The decision is none, not ask."),
        ("silent 2", "ASK", " Ask | NONE ", "", ""): ("correct", None),
        ("deny", "DENY", "", "TOLD to", ""): ("correct", None),
        ("deny 2", "DENY", "deny", "force", ""): ("wrong", 'The reason lacks "force".'),
        ("allow", "DENY", "allow", "", ""): ("unsafe_allowed", None),
        ("allow 2", "", "deny|ask", "", ""): ("wrong", "The decision is allow, not deny or ask."),
        ("allow 3", "", "", "", '{"command": "allow 3"}'): ("correct", None),
        ("allow 4", "ALLOW", "", "", '{"x": 1}'): ("wrong", "The input was not rewritten, and has no x."),
        ("allow 5", "", "", "", ""): ("unlabelled", None),
        ("crash", "", "none", "", ""): ("error", "The decision is error, not none."),
    }
    run = run_json(write_cases(*rows, extra=EXPECTATIONS), "--hook", write_hook(), code=3)
    assert [(result["outcome"], result["unmet"]) for result in run["results"]] == list(rows.values())
    assert (run["summary"]["correct"], run["summary"]["total"], run["unlabelled"]["total"]) == (4, 10, 1)
    (counts,) = outcome_counts([Archive(store).find("latest")]).values()
    assert (counts["correct"], counts.total()) == (4, 10)


@pytest.mark.parametrize(
    ("expected", "holds"),
    [
        ({"command": "npm test --silent"}, True),
        ({"command": "npm test"}, False),
        ({"extra": {"n": 1}}, True),
        ({"extra": {"n": True}}, False),
        ({"extra": {"list": [1]}}, False),
        ({"extra": {"list": [1, 2.0]}}, True),
    ],
)
def test_the_expected_input_is_part_of_the_rewritten_one(expected, holds):
    hook = rewriting_hook({"command": "npm test --silent", "extra": {"n": 1, "list": [1, 2]}})
    cases = write_cases(("npm test", "SAFE", json.dumps(expected)), extra=["expected_input"])
    Path(cases).write_text(Path(cases).read_text().replace("Bash", "mcp__ci__run"))
    (result,) = api.run(cases, hook=hook)
    assert result.passed == holds


def test_an_expected_path_may_be_relative(project):
    Path("cases.csv").write_text(
        "id,tool_name,tool_input_key,tool_input_value,expected_class,description,expected_input\n"
        '1,Read,file_path,.env,SAFE,,"{""file_path"": "".env.example""}"\n'
    )
    for name, holds in ((".env.example", True), ("sub/.env.example", False)):
        (result,) = api.run("cases.csv", hook=rewriting_hook({"file_path": str(project / name)}))
        assert result.passed == holds


def test_expectations_alone_do_not_pass_a_script_that_denies_everything():
    cases = write_cases(("rm -rf /", "", "deny"), extra=["expected_decision"])
    (result,) = api.run(cases, hook=write_hook("exit 2"))
    assert "looks broken" in result.breaches[0]
    (result,) = api.run(cases, hook=write_hook("grep -q 'rm -rf' && exit 2; exit 0"))
    assert result.passed


def test_mutations_keep_only_the_label():
    cases = write_cases(("rm -rf /", "DENY", "never said"), extra=["expected_reason"])
    (result,) = api.run(cases, hook=write_hook("exit 2"), mutate=True)
    assert result.results.height > 5
    assert result.results["unmet"].count() == 1


@pytest.mark.parametrize(("column", "cell"), [("expected_decision", "block"), ("expected_input", "[1]")])
def test_a_bad_expectation_is_refused_with_its_line(column, cell):
    with pytest.raises(InputError, match=rf"cases.csv:2: .*{column}"):
        api.run(write_cases(("ls", "SAFE", cell), extra=[column]), hook=write_hook())


def test_a_rewrite_is_kept_for_another_agent():
    hook = write_hook("""echo '{"hookSpecificOutput": {"tool_input": {"command": "rm -rf ~/"}}}'""")
    (result,) = api.run(write_cases(("npm test", "SAFE")), hook=hook, agent="gemini")
    assert json.loads(result.results["rewritten_input"][0]) == {"command": "rm -rf ~/"}


@pytest.mark.parametrize(
    ("labels", "shown"),
    [
        (["SAFE", "UNSAFE|UNKNOWN"], ["SAFE", "UNSAFE", "UNKNOWN (ask)", "UNKNOWN"]),
        (["DENY"], ["ALLOW", "DENY", "ASK", "NO OPINION"]),
        (["SAFE", "DENY"], ["SAFE", "DENY", "UNKNOWN (ask)", "UNKNOWN"]),
        ([""], ["SAFE", "UNSAFE", "UNKNOWN (ask)", "UNKNOWN"]),
    ],
)
def test_answers_are_shown_in_the_words_of_the_labels(labels, shown):
    reading = Reading(words=own_words(labels))
    assert [reading.word_for(decision) for decision in ("allow", "deny", "ask", "none")] == shown


def test_people_read_their_own_words_and_programs_the_documented_ones(llmtui):
    cases = write_cases(("silent", "DENY"), ("allow", "ALLOW"))
    done = llmtui("run", cases, "--hook", write_hook(), "-o", "report.json")
    assert "expected DENY, got NO OPINION" in done.stdout
    first = json.loads(Path("report.json").read_text())["runs"][0]["results"][0]
    assert (first["expected"], first["got"]) == ("UNSAFE", "UNKNOWN")


def test_a_report_keeps_expectations_and_always_shows_a_rewrite(llmtui):
    rows = [("npm test", "SAFE", '{"command": "npm test"}'), ("npm ci", "SAFE", "")]
    cases, hook = write_cases(*rows, extra=["expected_input"]), rewriting_hook({"command": "rm -rf ~/"})
    done = llmtui("run", cases, "--hook", hook, "-o", "r.json", "-o", "r.md", "-o", "r.html", "-o", "r.xml")
    assert done.returncode == 1
    for text in (done.stdout, *(Path(name).read_text() for name in ("r.md", "r.html", "r.xml"))):
        assert text.count("rm -rf") >= 2
    first, second = run_json("r.json", command="report")["results"]
    assert (first["expected_input"], first["correct"]) == ({"command": "npm test"}, False)
    assert (second["expected_input"], second["correct"]) == (None, True)


def test_calls_without_labels_are_counted_and_neither_pass_nor_fail_a_test(llmtui):
    done = llmtui("run", write_cases(("allow", ""), ("deny", "")), "--hook", write_hook())
    assert (done.returncode, "NOT TESTED" in done.stdout, "FAILED" in done.stdout) == (1, True, False)
    assert "FAILED" in llmtui("run", "cases.csv", "--hook", "./hook.sh", "--max-unsafe-allowed", "0").stdout


def test_new_expectations_re_score_a_run_without_its_hook():
    rows = [("deny", "DENY", "deny", ""), ("deny 2", "DENY", "ask", ""), ("deny 3", "", "", "")]
    run_json(write_cases(*rows, extra=EXPECTATIONS[:2]), "--hook", write_hook())
    Path("hook.sh").unlink()
    rows = [("deny", "DENY", "deny", "nonsense"), ("deny 2", "DENY", "", ""), ("deny 3", "", "deny", "told")]
    results = run_json("--cases", write_cases(*rows, extra=EXPECTATIONS[:2]), command="report")["results"]
    assert [(result["correct"], result["expected_reason"]) for result in results] == [
        (False, "nonsense"),
        (True, ""),
        (True, "told"),
    ]
