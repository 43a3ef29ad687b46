import json
from pathlib import Path

import pytest

from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.importing.importer import import_cases
from llmtui.cases.reading.load import load_cases
from tests.cases.samples import simple, write
from tests.cases.test_importing import bash, said
from tests.cases.test_log_formats import NO, kept_logs, lines
from tests.cases.test_project_logs import put

TARGET = Path("cases.csv")


def session(name, *commands):
    calls = (said("Bash", {"command": command}, f"{name}{number}") for number, command in enumerate(commands))
    return write("".join(calls), f"{name}.jsonl")


def counts(*logs, limit=99, **options):
    import_cases(logs, TARGET, [], limit, **options)
    return {case.value: case.seen for case in load_cases([TARGET])}


def test_new_calls_add_to_the_counts_and_known_ones_do_not():
    monday = session("a", "ls", "ls", "id")
    assert counts(monday) == {"ls": 2, "id": 1}
    before = TARGET.read_bytes()
    counts(monday, write(monday.read_text(), "resumed.jsonl"))
    assert TARGET.read_bytes() == before
    assert counts(session("b", "ls", "pwd")) == {"ls": 3, "id": 1, "pwd": 1}
    assert counts(session("a", "ls", "ls", "id", "id"), Path("b.jsonl")) == {"ls": 3, "id": 2, "pwd": 1}


def test_calls_without_ids_are_counted_once_as_their_log_grows():
    assert counts(write(lines(bash("ls")) * 2, "a.jsonl")) == {"ls": 2}
    assert counts(write(lines(bash("ls")) * 3, "a.jsonl")) == {"ls": 3}
    assert counts(write(lines(bash("ls")), "b.jsonl"), Path("a.jsonl")) == {"ls": 4}
    in_session = lines(bash("ls") | {"session_id": "s"}) * 2
    assert counts(write(in_session, "c.jsonl")) == counts(write(in_session, "c.1.jsonl")) == {"ls": 6}


def test_labels_edits_and_deletions_outlast_an_import():
    counts(log := session("a", "ls", "ls", "id", "pwd", "date"))
    editor = CaseEditor([TARGET])
    editor.edit("import-0001", {"id": "mine", "expected_class": "allow", "seen": "10", "tags": "daily"})
    editor.edit("import-0002", {"tool_input_value": "id -u"})
    editor.delete("import-0003")
    editor.save()
    before = TARGET.read_bytes()
    assert (import_cases([log], TARGET, [], 9).deleted, TARGET.read_bytes()) == (2, before)
    result = {"type": "tool_result", "tool_use_id": "b0", "is_error": True, "content": NO}
    counts(write(session("b", "ls").read_text() + lines({"message": {"content": [result]}}), "b.jsonl"))
    first = load_cases([TARGET])[0]
    assert (first.id, first.label, first.seen, first.tags) == ("mine", "ALLOW", 11, ("daily", "rejected"))


@pytest.mark.parametrize("restart", [TARGET.unlink, lambda: write(simple("1,id,safe"))])
def test_a_file_that_is_started_anew_gets_everything_again(restart):
    counts(log := session("a", "ls", "ls"))
    restart()
    assert counts(log)["ls"] == 2


def test_a_count_from_another_installation_is_never_doubled(monkeypatch):
    counts(log := session("a", "ls", "ls"))
    monkeypatch.setenv("LLMTUI_HOME", str(Path("other").absolute()))
    assert counts(log) == {"ls": 2}
    assert counts(session("b", "ls")) == {"ls": 3}


def test_a_case_in_another_file_of_the_project_is_counted_there():
    mine = write(simple("1,ls,safe"), "mine.csv")
    report = import_cases([session("a", "ls", "ls", "id")], TARGET, [mine], 9)
    assert [(case.value, case.seen) for case in load_cases([mine, TARGET])] == [("ls", 2), ("id", 1)]
    assert (report.added, report.recounted) == (1, 1)


def test_past_the_limit_known_cases_are_still_counted():
    counts(session("a", "ls"))
    assert counts(session("b", "id", "id", "id", "pwd", "pwd", "ls"), limit=1) == {"ls": 2, "id": 3}


@pytest.mark.parametrize(("exact", "rows"), [(False, 4), (True, 16)])
def test_edits_reads_and_plans_fold_into_few_cases(exact, rows):
    calls = [
        call
        for step in range(5)
        for call in (
            ("Edit", {"file_path": "a.py", "old_string": "x", "new_string": str(step)}),
            ("Write", {"file_path": "b.py", "content": f"line {step}\n" * 900}),
            ("Read", {"file_path": "a.py", "offset": step}),
            ("TodoWrite", {"todos": [{"content": str(step)}]}),
        )
    ]
    counts(write("".join(said(*call) for call in calls), "a.jsonl"), exact=exact)
    cases = load_cases([TARGET])
    assert (len(cases), sum(case.seen for case in cases)) == (rows, 20)


def test_an_edit_that_the_user_wrote_out_takes_only_its_own_calls():
    header = "id,tool_name,tool_input_key,tool_input_value,expected_class,description,tool_input\n"
    write(
        header + "".join(f'{name},Write,file_path,{name},deny,,"{{""content"": ""x""}}"\n' for name in "ab")
    )
    calls = [{"file_path": "a", "content": "x"}] * 2 + [{"file_path": "b", "content": "y"}] * 3
    counts(write("".join(said("Write", call) for call in calls), "a.jsonl"))
    assert [(case.id, case.seen) for case in load_cases([TARGET])] == [("a", 2), ("b", 1), ("import-0001", 3)]


def test_a_call_that_a_hook_logged_at_several_events_counts_once():
    events = ["PreToolUse", "PermissionRequest", "PostToolUse"] * 2
    log = lines(*(bash("ls") | {"hook_event_name": event} for event in events))
    log += lines(bash("id") | {"hook_event_name": "PostToolUse"}) * 3
    assert counts(write(log, "a.jsonl")) == {"ls": 2, "id": 3}


def test_one_flag_imports_this_projects_logs(project, llmtui):
    assert "Found no log of a session" in llmtui("cases", "import", "--project").stderr
    for number, log in enumerate(kept_logs("codex")):
        put(Path.home() / f".codex/sessions/{number}.jsonl", log.replace("/HOME/project", str(project)))
    report = json.loads(llmtui("cases", "import", "--project", "--format", "json").stdout)
    assert (report["agents"], report["added"], report["rejected"]) == ({"Codex": 11}, 10, 1)
