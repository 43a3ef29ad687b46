"""Several values after one flag."""

from pathlib import Path

import click
import pytest

from llmtui.cli.main import cli
from tests.runs.helpers import run_json, write_cases, write_hook


def parsed(line):
    name, *words = line.split()
    parent = click.Context(cli, **cli.context_settings)
    params = cli.get_command(parent, name).make_context(name, words, parent).params
    return {key: " ".join(map(str, value)) for key, value in params.items() if value and type(value) is tuple}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("run a.csv --id 1 2 --tag x y -q", {"cases": "a.csv", "id": "1 2", "tag": "x y"}),
        ("run --hook ./a.sh b --model p/a p/b", {"hook": "./a.sh b", "model": "p/a p/b"}),
        ("run --fault error junk --upstream ollama x", {"fault": "error junk", "upstreams": "ollama x"}),
        ("run -o old.md empty.md b.xml", {"outputs": "old.md empty.md b.xml"}),
        ("run --tag x y a.csv more", {"tag": "x y", "cases": "a.csv more"}),
        ("run --hook ./a.sh folder", {"hook": "./a.sh", "cases": "folder"}),
        ("run --hook ./a.sh /dev/null", {"hook": "./a.sh", "cases": "/dev/null"}),
        ("run -o a.md excel.txt", {"outputs": "a.md", "cases": "excel.txt"}),
        ("run --id 1 -- 2", {"id": "1", "cases": "2"}),
        ("run --event --id 1", {"cases": "1"}),
        ("report -o a.md b.csv latest~1", {"outputs": "a.md b.csv", "references": "latest~1"}),
        ("gateway --upstream openai ollama", {"upstreams": "openai ollama"}),
        ("exec --upstream openai ollama=u -- x", {"upstreams": "openai ollama=u", "command": "x"}),
        ("exec --upstream ollama ollama", {"upstreams": "ollama", "command": "ollama"}),
        ("exec --upstream ollama ollama run -- x", {"upstreams": "ollama", "command": "ollama run -- x"}),
        ("exec x --upstream openai ollama -- y", {"command": "x --upstream openai ollama -- y"}),
    ],
)
def test_words_go_to_the_flag_unless_they_may_be_arguments(line, expected):
    Path("folder").mkdir()
    Path("old.md").write_text("# An earlier report")
    Path("empty.md").touch()
    Path("excel.txt").write_text("ID\tTool Name\tExpected Class\n", "utf-16")
    assert parsed(line) == expected


def test_a_csv_name_after_another_report_is_explained():
    with pytest.raises(click.UsageError, match=r"write: -o b\.csv"):
        parsed("run -o a.md b.csv")


@pytest.mark.parametrize("line", ["run -o a.md base.json", "report --output a.md b.md base.json latest"])
def test_a_further_word_never_replaces_a_file(line):
    Path("base.json").write_text('{"schema_version": 1, "runs": [{"id": "1"}]}')
    with pytest.raises(click.UsageError, match=r"write: -o base\.json"):
        parsed(line)


def test_a_run_takes_them_all():
    cases = write_cases(("allow", "SAFE"), ("deny", "UNSAFE"), ("quiet", "UNKNOWN"))
    run_json("--hook", write_hook(), "-o", "a.xml", "b.md", "c.json", "--id", "001", "003", cases)
    assert Path("a.xml").read_text().count("<testcase ") >= 2
    assert "2 of 2" in Path("b.md").read_text()
    assert '"002"' not in Path("c.json").read_text()


@pytest.mark.parametrize("hook", [["bash", "./hook.sh"], ["./hook.sh", "/bin/sh -e "], ["env python3"]])
def test_an_interpreter_without_its_script_is_never_handed_a_case(llmtui, hook):
    write_hook()
    done = llmtui("run", write_cases(("$(touch ran)", "UNSAFE")), "--hook", *hook)
    assert done.returncode == 2, done.stderr
    assert done.stdout == ""
    assert not Path("ran").exists()
    assert "Put the whole command in quotes" in done.stderr
