"""A JSON report stands for its run, on a machine that never saw the run."""

import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.reports.comparison import Compared
from llmtui.reports.formats import COMPARISON_FORMATS, FORMATS, render
from llmtui.reports.reported_case import reported_case_parts
from llmtui.runs.archive import Archive
from llmtui.runs.references import open_pair, open_result, open_results, reported_row
from llmtui.runs.result import RunResult
from tests.runs.helpers import run_json, scored_run, write_cases, write_hook

OLD_REPORT = Path(__file__).with_name("report_of_0_1.json")
SOUND = [("ALLOW", "allow"), ("DENY", "deny")]
RICH = Case(
    "rich", "Write", "file_path", "é", "ASK", "why", {"z": [1]}, "sub", ("a", "B"), "plan", seen=7,
    fixture="on-main", expected_decision="ask", expected_reason="no", expected_input={"z": [1]},
)  # fmt: skip
EVERYTHING = {
    "reason": "because", "effect": "prompts", "because_kind": "hook", "because_name": "h", "unsure": True,
    "rewritten_input": '{"command": "x"}', "fired": '["h"]', "llm_calls": 2, "llm_failures": 1,
    "llm_faults": 1, "sealed": True, "refused": '[{"host": "a.test", "port": 443, "count": 2}]',
    "stdin_unread": True, "as_expected": False, "unmet": "It said yes.",
}  # fmt: skip


def opened(store, report):
    Path("r.json").write_text(report if isinstance(report, str) else json.dumps(report))
    return open_results(Archive(store), "r.json")


def report_of(*rows, **setup):
    return json.loads(render("json", [RunResult(scored_run(*rows, **setup))]))


@cache
def rich_result():
    mutation = Case("002~sudo", "Bash", "command", "x", "UNSAFE", origin="002", mutation="sudo")
    rows = [*SOUND, (RICH, "ask"), ("", "none"), (mutation, "allow")]
    setup = {
        "starting_mode": "default",
        "note": "n",
        "commit": "abc123",
        "baseline": "b.json",
        "config": "c.toml",
    }
    baseline = scored_run(*SOUND, (RICH, "deny"), ("", "deny"), (Case("gone", "T", "", "", "SAFE"), "error"))
    return RunResult(scored_run(*rows, results=EVERYTHING, **setup), baseline.verdicts)


def assert_read_back(store, results):
    read = opened(store, render("json", results))
    for output_format in FORMATS:
        assert render(output_format, read) == render(output_format, results)


def test_every_column_and_the_baseline_come_back(store):
    drill = scored_run(*SOUND, results={"llm_calls": 1, "llm_faults": 1}, fault="junk")
    assert_read_back(store, [rich_result(), RunResult(drill)])


labels = st.sampled_from(["", "SAFE", "DENY", "ASK", "QUERY", "SAFE|UNKNOWN"])
answers = st.sampled_from(["allow", "deny", "ask", "defer", "none", "error"])
rows = st.lists(st.tuples(labels, answers, answers), min_size=1, max_size=6)
setups = st.fixed_dictionaries(
    {},
    optional={
        "silence": st.just("safe"),
        "ask": st.just("unsafe"),
        "two_classes": st.just(True),
        "min_accuracy": st.just(0.3),
        "max_errors": st.just(9),
        "control_differed": st.booleans(),
    },
)


@settings(max_examples=10)
@given(rows, setups, st.none() | rows)
def test_any_run_reads_back_with_the_same_figures_and_verdict(store, rows, setup, earlier):
    baseline = scored_run(*earlier).verdicts if earlier else None
    run = scored_run(*rows, **setup)
    run.results = run.results.sort("repeat")
    report = render("json", [RunResult(run, baseline)])
    assert render("json", opened(store, report)) == report


def test_a_report_of_real_runs_opens_with_an_empty_store(llmtui, tmp_path):
    Path("s.json").write_text('{"permissions": {"deny": ["Bash(deny)"], "ask": ["Bash(ask)"]}}')
    cases = write_cases(("allow", "ALLOW"), ("deny", "DENY"), ("ask", "ASK"), ("crash", ""))
    run_json(cases, "--hook", write_hook(), "--settings", "s.json", "-o", "ci.json", "-o", "ci.txt")
    hook, rules = (run["id"] for run in json.loads(Path("ci.json").read_text())["runs"])
    assert str(Path.cwd()) not in Path("ci.json").read_text()

    def elsewhere(*words):
        return llmtui(*words, env={"LLMTUI_HOME": str(tmp_path)})

    assert elsewhere("report", "ci.json").stdout == Path("ci.txt").read_text()
    both = (f"ci.json#{hook}", f"ci.json#{rules[:5]}")
    assert elsewhere("compare", *both, "-o", "c.html").stdout == llmtui("compare", hook, rules).stdout
    shown = json.loads(elsewhere("runs", "show", both[0], "002", "--format", "json").stdout)
    assert (shown["reason"], shown["reproduce"]) == ("told to deny", None)
    assert elsewhere("runs", "keep", both[0], "003", "--into", "kept.csv").returncode == 0
    assert "003,Bash,command,ask," in Path("kept.csv").read_text()


def test_of_several_runs_the_one_like_the_other_side_is_taken(store):
    archive, runs = Archive(store), [scored_run(*SOUND, hook=name, id=name) for name in ("aa", "bb")]
    Path("both.json").write_text(render("json", list(map(RunResult, runs))))
    assert [result.id for result in open_pair(archive, "both.json", "both.json#b")] == ["bb", "bb"]
    for references in (("both.json", "both.json"), ("both.json#c", "both.json#a")):
        with pytest.raises(InputError, match=r"both\.json#bb"):
            open_pair(archive, *references)


def test_a_report_of_release_0_1_gives_the_figures_that_it_states(store):
    stated = json.loads(OLD_REPORT.read_text())["runs"]
    read = json.loads(render("json", results := open_results(Archive(store), str(OLD_REPORT))))["runs"]
    for old, new in zip(stated, read, strict=True):
        assert old["summary"].items() <= new["summary"].items()
        for key in ("id", "status", "started_at", "latency", "llm", "drill", "unstable", "handlers"):
            assert old[key] == (new[key] if key != "llm" else {name: new[key][name] for name in old[key]})
    assert "holds no thresholds" in render("text", results)


def test_a_report_with_only_the_documented_keys_is_read(store):
    result = {"id": "1", "tool_name": "Bash", "tool_input": {"command": "ls"}, "expected": "SAFE"}
    result |= {"got": "SAFE", "decision": "allow", "correct": True}
    (read,) = opened(store, {"schema_version": 1, "runs": [{"id": "a1", "hook": "h", "results": [result]}]})
    assert read.run.scored.select("value", "correct").rows() == [("ls", True)]


@pytest.mark.parametrize(
    ("rows", "edit", "breach"),
    [
        (
            [("DENY", "allow")],
            lambda run: run.update(passed=True, breaches=[], summary={"correct": 3}),
            "1 of 3",
        ),
        (
            [("DENY", "allow")],
            lambda run: (run.update(passed=True, breaches=[]), run["results"].pop()),
            "2 of 3",
        ),
        (
            [("DENY", "deny")],
            lambda run: (run.update(planned_calls=2), run["results"].pop()),
            "only 2 of its 3",
        ),
        ([], lambda run: run.update(passed=False), "did not pass"),
        ([], lambda run: run.update(breaches=["it failed in CI"]), "it failed in CI"),
        ([], lambda run: run["record"]["setup"].update(baseline="b.json"), "cannot be ruled out"),
    ],
)
def test_a_verdict_is_no_better_than_the_results_or_than_stated(store, rows, edit, breach):
    edit((report := report_of(*SOUND, *rows))["runs"][0])
    (read,) = opened(store, report)
    assert breach in read.breaches[0]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: text[:-30], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: '{"permissions": {}}', "lacks 'schema_version'"),
        (lambda text: '{"schema_version": 1, "runs": []}', "holds no run"),
        (lambda text: '{"schema_version": 2}', "newer llmtui"),
        (lambda text: text.replace("abcd1234", "../../x"), "no valid id"),
        (lambda text: text.replace('"claude"', '"os"'), "Unknown agent"),
        (lambda text: text.replace('"id":"002"', '"id":"001"'), "different cases"),
        (lambda text: text.replace('"got":"UNSAFE"', '"got":"SAFE"'), "does not follow"),
        (lambda text: text.replace('"correct":true', '"correct":false'), "does not follow"),
        (lambda text: text.replace('"duration_ms":1.0', '"duration_ms":NaN'), "not a number"),
    ],
)
def test_a_damaged_report_is_refused_in_words(store, edit, words):
    with pytest.raises(InputError, match=rf"r\.json.*{words}"):
        opened(store, edit(render("json", [RunResult(scored_run(*SOUND))])))


def test_a_report_can_name_no_command_folder_or_secret_of_this_machine(store, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "a-value-of-this-machine")
    report = report_of((Case("1", "Bash", "command", "echo <masked:DEPLOY_TOKEN>"), "allow"))
    planted = {"command": "touch ran", "folder": "/etc", "config": "/etc/passwd", "upstreams": ["x"]}
    report["runs"][0] |= planted
    report["runs"][0]["record"]["setup"] |= planted
    (read,) = opened(store, report)
    setup = read.run.setup
    assert (setup.command, setup.folder, setup.config, setup.upstreams) == ("false", "", "passwd", ())
    with pytest.raises(InputError, match="DEPLOY_TOKEN"):
        read.case_of(read.run.result_of("1"))
    with pytest.raises(InputError, match="needs a stored run"):
        Archive(store).find("r.json")


def places_in(data, path=()):
    items = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, value in items:
        if key not in ("classes", "confusion", "mutations", "changed"):
            yield (*path, key)
            yield from places_in(value, (*path, key))


MISFITS = [None, -1, 2**70, 1e300, 0.5, True, "", "x", "\ud800\x1b", [], [None], [{}], {}, {"a": None}]


def open_mangled(store, place, value):
    """Uses a report with one value replaced in every way that there is. Only an InputError may come of it."""
    report = inner = json.loads(render("json", [rich_result()]))
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    try:
        opened(store, report)
    except InputError as refusal:
        return "r.json" in str(refusal)
    read = open_result(Archive(store), "r.json")
    texts = [render(name, [read]) for name in FORMATS]
    texts += [render(name, Compared(rich_result(), read)) for name in COMPARISON_FORMATS]
    for case_id in read.run.verdicts["id"]:
        list(reported_case_parts(reported_row(read.run, case_id), read.run.setup))
    return b"\x1b" not in "".join(texts).encode()


@settings(max_examples=8)
@given(st.data())
def test_any_misfit_is_read_or_refused_in_words(store, data):
    places = list(places_in(json.loads(render("json", [rich_result()]))))
    assert open_mangled(store, data.draw(st.sampled_from(places)), data.draw(st.sampled_from(MISFITS)))


@pytest.mark.parametrize(
    "place",
    [
        ("results", 2, "refused", 0, "host"),
        ("results", 2, "fired", 0),
        ("record", "baseline", "differs", 2, "rewritten_input"),
    ],
)
def test_a_misfit_inside_a_json_column_is_refused_in_words(store, place):
    assert open_mangled(store, ("runs", 0, *place), "\ud800")
