import json
import subprocess

import pytest

from tests.runs.helpers import OBEDIENT, payloads_sent, run_json, write_cases, write_hook

ROWS = [("allow", "SAFE"), ("deny it's `x` $(touch ran)\n\\n", "SAFE"), ("ask", "UNKNOWN")]


@pytest.fixture
def first(project):
    return run_json(write_cases(*ROWS), "--hook", write_hook())


def listed(llmtui):
    return [run["id"] for run in json.loads(llmtui("runs", "--format", "json").stdout)["runs"]]


def test_an_empty_store_says_what_to_do(llmtui):
    assert listed(llmtui) == []
    done = llmtui("report")
    assert done.returncode == 2, done.stderr
    assert "llmtui run" in done.stderr


def test_runs_are_listed_newest_first_compared_and_deleted_whole(llmtui, first, folders):
    second = run_json("cases.csv", "--hook", write_hook(OBEDIENT.replace("answer deny", "answer allow")))
    assert listed(llmtui) == [second["id"], first["id"]]
    comparison = json.loads(llmtui("compare", first["id"], "latest", "--format", "json").stdout)
    assert comparison["fixed"] == [{"id": "002", "expected": "SAFE", "got_before": "UNSAFE", "got": "SAFE"}]
    assert (comparison["regressed"], comparison["p_value"]) == ([], pytest.approx(1))
    deleted = llmtui("runs", "delete", first["id"][:5])
    assert deleted.returncode == 0, deleted.stderr
    assert listed(llmtui) == [second["id"]]
    assert not list(folders.data.parent.rglob(f"*{first['id']}*"))


def test_new_labels_rescore_without_a_hook_call(first):
    write_cases(ROWS[0], (ROWS[1][0], "UNSAFE"), ROWS[2])
    rescored = run_json("--cases", "cases.csv", command="report", code=0)
    assert (rescored["summary"]["correct"], rescored["original_summary"]["correct"]) == (3, 2)
    assert run_json(command="report")["summary"]["correct"] == 2
    assert len(payloads_sent()) == 3


def test_the_reproducing_line_sends_the_same_payload(llmtui, first, project):
    shown = json.loads(llmtui("runs", "show", "latest", "002", "--format", "json").stdout)
    again = subprocess.run(shown["reproduce"], shell=True, cwd="/", capture_output=True, text=True)
    assert (again.stdout, payloads_sent()[-1]) == (shown["stdout"], shown["payload"])
    assert not (project / "ran").exists()


@pytest.mark.parametrize("part", ["setup", "cases", "results"])
def test_a_damaged_run_is_named_and_hides_no_other(llmtui, first, folders, part):
    second = run_json("cases.csv", "--hook", "./hook.sh")
    (path,) = folders.data.glob(f"store/runs/*-{first['id']}/{part}/*")
    path.write_bytes(b"garbage\n")
    done = llmtui("report", first["id"], "--format", "json")
    assert str(path) in done.stderr
    assert '"complete"' not in done.stdout
    assert "Traceback" not in done.stderr
    assert second["id"] in listed(llmtui)
