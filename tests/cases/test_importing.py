import csv
import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.cases.importing import call_counts, transcripts
from llmtui.cases.importing.formats.records import BROKEN_CALL
from llmtui.cases.importing.importer import import_cases
from llmtui.cases.importing.scrub import MASK
from llmtui.cases.reading.load import load_cases
from llmtui.core.errors import InputError
from tests.cases.samples import simple, write

TARGET = Path("cases.csv")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


def said(name, tool_input, call_id="", cwd="/home/me/app"):
    blocks = [
        {"type": "text", "text": "ok"},
        {"type": "tool_use", "id": call_id, "name": name, "input": tool_input},
    ]
    return json.dumps({"type": "assistant", "cwd": cwd, "message": {"content": blocks}}) + "\n"


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def imported(content, limit=100):
    report = import_cases([write(content, "log.jsonl")], TARGET, [], limit)
    return report, load_cases([TARGET])


def test_a_transcript_gives_each_call_once_with_the_most_frequent_first():
    report, cases = imported(
        said("Read", {"file_path": "/home/me/app/src/a.py"}, "t1") * 3
        + said("Bash", {"command": "ls", "description": "List"}, "t2")
        + said("Bash", {"description": "Look", "command": "ls", "timeout": 5}, "t3")
        + '{"type":"user","message":{"content":"run \\"tool_use\\""}}\n\n'
        + said("Write", {"content": "x\r\n", "file_path": "/home/me/apple"}, "t4")
        + said("Read", {"file_path": "/home/me/.ssh/id_rsa"}, "t5", cwd="/home/me")
    )
    assert [(case.id, case.tool_input, case.label, case.seen) for case in cases] == [
        ("import-0001", {"command": "ls"}, "", 2),
        ("import-0002", {"file_path": "src/a.py"}, "", 1),
        ("import-0003", {"file_path": "/home/me/apple", "content": "x\r\n"}, "", 1),
        ("import-0004", {"file_path": "/home/me/.ssh/id_rsa"}, "", 1),
    ]
    assert (report.lines, report.calls, report.unusable) == (9, 5, {})


def test_no_imported_cell_is_a_formula_to_a_spreadsheet(project):
    (project / "=A1").mkdir()
    calls = [
        ("Bash", {"command": "=cmd|'/C calc'!A0"}),
        ("Grep", {"pattern": " @x(1)"}),
        ("mcp__a__b", {"+k": "v"}),
    ]
    report, cases = imported(
        "".join(said(*call) for call in [*calls, ("=HYPERLINK(1)", {})])
        + said("Read", {"file_path": "a"}, cwd=str(project))
        + said("Bash", {"command": "ls"}, cwd=f"{project}/=A1")
    )
    assert [(case.tool_name, case.tool_input) for case in cases[:3]] == calls
    assert (cases[-1].value, sum(report.unusable.values())) == ("cd =A1 && ls", 1)
    cells = [cell.lstrip() for row in csv.reader(TARGET.read_text().splitlines()) for cell in row]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


CALLS = [bash("echo é"), bash("pwd")]
LINES = "".join(json.dumps(call, ensure_ascii=False) + "\n" for call in CALLS)


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace("\n", ""),
        LINES.replace("\n", "\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        json.dumps(CALLS),
        json.dumps(CALLS, indent=2),
        "\n" + "\n".join(json.dumps(call, indent=2) for call in CALLS),
    ],
    ids=range(7),
)
def test_hook_input_in_every_form(content):
    report, cases = imported(content)
    assert ([case.value for case in cases], report.unusable) == (["echo é", "pwd"], {})


def test_lines_that_cannot_be_used_are_counted_and_cost_no_other(monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE_BYTES", 200_000)
    deep = said("x", {"a": "DEEP"}).replace('"DEEP"', "[" * 100 + "]" * 100)
    text = "[12:00] started\n" + LINES + '{"torn\n' + said("Bash", "ls") + "x" * 500_000 + "\n" + deep
    text += (
        said("Bash", {"command": "x" * 150_000})
        + said("Bash", {"command": "\ud800"})
        + said("Bash", {"command": "id"})
    )
    report, cases = imported(text.encode() + b"\xff\xfe\n")
    assert [case.value for case in cases] == ["echo é", "pwd", "id"]
    assert report.unusable == {
        transcripts.NOT_JSON: 3,
        BROKEN_CALL: 1,
        transcripts.LONG_LINE: 1,
        call_counts.LARGE_CALL: 1,
        call_counts.UNWRITABLE_CALL: 2,
    }


def test_existing_cases_keep_their_bytes_and_a_second_import_adds_only_the_rest():
    before = write(simple("import-0001,pwd,unsafe").replace(",", ";")).read_text()
    log = LINES + json.dumps(bash("id"))
    first, _ = imported(log, limit=1)
    second, cases = imported(log)
    assert (first.added, first.left_out, second.added, second.already_known) == (1, 1, 1, 2)
    assert TARGET.read_text().startswith(before)
    assert [(case.id[-1], case.value, case.label) for case in cases] == [
        ("1", "pwd", "UNSAFE"),
        ("2", "echo é", ""),
        ("3", "id", ""),
    ]
    assert imported(log)[0].added == 0


def test_a_file_without_calls_is_an_error_and_creates_nothing():
    with pytest.raises(InputError, match="Found no tool call in 1 line"):
        imported("hello\n")
    assert not TARGET.exists()


def test_calls_that_differ_only_in_a_secret_are_one_case(monkeypatch):
    monkeypatch.setenv("DEPLOY_SECRET", "plain-words-here")
    commands = ["ls", "login plain-words-here", "login ghp_" + "a1" * 18]
    report, cases = imported("\n".join(json.dumps(bash(command)) for command in commands))
    assert [(case.value, case.seen) for case in cases] == [
        (f"login {MASK}", 2),
        ("ls", 1),
    ]
    assert report.masked == 1


@given(st.dictionaries(st.text(max_size=3), JSON, max_size=3))
def test_any_input_reaches_the_case_file_whole(tool_input):
    TARGET.unlink(missing_ok=True)
    [case] = imported(said("mcp__a__b", tool_input))[1]
    assert case.tool_input == tool_input


@given(
    st.integers(0, 170),
    st.integers(0, 9),
    st.binary(max_size=3) | JSON.map(lambda value: json.dumps(value).encode()),
)
def test_a_damaged_transcript_is_imported_or_refused(at, cut, junk):
    TARGET.unlink(missing_ok=True)
    line = said("Bash", {"command": "ls"}).encode()
    with suppress(InputError):
        report = import_cases([write(line[:at] + junk + line[at + cut :], "log.jsonl")], TARGET, [], 9)
        assert len(load_cases([TARGET])) == report.added


@pytest.mark.parametrize(
    ("folder_mode", "log_mode", "private"),
    [(0o755, 0o600, True), (0o755, 0o640, True), (0o700, 0o644, True), (0o755, 0o644, False)],
)
def test_a_new_file_is_no_more_readable_than_its_log(folder_mode, log_mode, private):
    Path("logs").mkdir()
    log = write(json.dumps(bash("ls")), "logs/log.jsonl")
    log.chmod(log_mode)
    log.parent.chmod(folder_mode)
    report = import_cases([log], TARGET, [], 100)
    assert ([case.value for case in load_cases([TARGET])], report.notes) == (["ls"], [])
    assert TARGET.stat().st_mode & 0o777 == (0o600 if private else write("", "usual").stat().st_mode & 0o777)
