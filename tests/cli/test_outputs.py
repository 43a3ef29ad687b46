"""Which files a report or an export may replace."""

from pathlib import Path

import pytest

from llmtui.core.errors import InputError
from llmtui.reports.formats import EXTENSIONS, check_outputs, export
from llmtui.runs.result import RunResult
from tests.runs.helpers import scored_run, write_cases, write_hook

FOREIGN = [
    '{"permissions": {}}',
    '{"schema_version": 1, "runs": [1]}',
    "# Notes\n\nRun the tests.\n",
    '<?xml version="1.0"?>\n<testsuites name="pytest tests" >',
    "id,tool_name,tool_input_key,tool_input_value,expected_class,description,run_status,hook\n",
    "\n",
]


def written(path):
    export(path, [RunResult(scored_run(("SAFE", "allow"), hook="./café.sh"))])
    return path


@pytest.mark.parametrize("extension", EXTENSIONS.values())
def test_only_an_empty_file_or_a_report_of_the_same_format_is_replaced(extension):
    path = Path(f"out{extension}")
    report = written(path).read_bytes()
    for content in (b"", report, report.replace(b"\n", b"\r\n")):
        path.write_bytes(content)
        check_outputs([path])
    # Markdown is text too, so an earlier Markdown report passes for a text one.
    others = [other for other in EXTENSIONS.values() if other != extension and other != ".md"]
    reports = [written(Path(f"other{other}")).read_bytes() for other in others]
    for content in (*map(str.encode, FOREIGN), *reports, b"\xff\x00"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="that llmtui wrote"):
            check_outputs([path])
    assert written(path).read_bytes() == report  # as after "Replace" in the app


def test_an_earlier_report_stays_if_it_is_an_input_or_read_only():
    Path("link.json").symlink_to(path := written(Path("a.json")))
    with pytest.raises(InputError, match="is an input"):
        check_outputs([Path("link.json")], inputs=("latest", None, "a.json"))
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        check_outputs([path])


def test_commands_refuse_before_they_start_a_hook_or_write_anything(llmtui):
    Path("mine.json").write_text("{}")
    Path("hook.txt").touch()
    run = ("run", write_cases(("allow", "SAFE")), "-o", "new.md")
    for words in (
        (*run, "--hook", f"touch started; {write_hook()}", "-o", "mine.json"),
        (*run, "--config", "hook.txt", "-o", "hook.txt"),
        ("report", "-o", "new.md", "-o", "mine.json"),
        ("counters", "export", "mine.json"),
    ):
        done = llmtui(*words)
        assert (done.returncode, "another name" in done.stderr) == (2, True), done.stderr
    assert (Path("mine.json").read_text(), Path("started").exists(), Path("new.md").exists()) == (
        "{}",
        False,
        False,
    )


def test_an_export_of_the_counters_replaces_an_earlier_one(llmtui):
    assert [llmtui("counters", "export", "c.json", *more).returncode for more in ((), ("--lifetime",))] == [
        0,
        0,
    ]
    assert '"scope": "lifetime"' in Path("c.json").read_text()
