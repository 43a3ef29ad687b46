import json
from pathlib import Path

from llmtui.cases.reading.load import bundled_folder, load_cases
from tests.cases.samples import HEADER, simple, write
from tests.support import modules_loaded_by

LOG = "".join(
    json.dumps({"tool_name": "Bash", "tool_input": {"command": text}}) + "\n" for text in ("ls", "id")
)


def test_check_counts_the_cases_and_warns_of_likely_mistakes(llmtui):
    write(simple("1,ls,SAFE", "2,ls,UNSAFE", "3,id,") + "4,Shell,command,x,SAFE,\n5,Bash,cmd,x,SAFE,\n")
    done = llmtui("cases", "check", "cases.csv")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [
        "5 cases in 1 file, ready to run.",
        "Labels  SAFE 3, UNSAFE 1, not labelled 1",
        "Tools   Bash 4, Shell 1",
    ]
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        "cases.csv:3",
        "cases.csv:5",
        "cases.csv:6",
    ]
    assert "No hook can get both right" in done.stderr


def test_check_lists_every_problem_and_exits_with_2(llmtui):
    write(f"{HEADER}\n1,Bash,command,ls,\x1b[2Jyes,\n2,Bash,command,a,b,SAFE,x\n")
    done = llmtui("cases", "check", "cases.csv", "--format", "json")
    report = json.loads(done.stdout)
    assert done.returncode == 2, done.stderr
    assert report["ok"] is False
    assert [problem["line"] for problem in report["problems"]] == [2, 3]
    assert "cases.csv:3: " in done.stderr
    assert "\x1b" not in done.stderr


def test_check_names_each_case_whose_fixture_a_run_would_refuse(llmtui):
    rows = (
        "1,Bash,command,ls,SAFE,,on-main,",
        "2,Bash,command,id,,,on-mian,",
        "3,Bash,command,id,,,on-main,src",
    )
    write("\n".join([f"{HEADER},fixture,cwd", *rows]))

    def problems(table):
        write(f"[fixtures.on-main]\n{table}", "llmtui.toml")
        done = llmtui("cases", "check", "cases.csv", "--format", "json")
        assert done.returncode == 2
        return {problem["line"]: problem["message"] for problem in json.loads(done.stdout)["problems"]}

    found = problems('branch = "main"')
    assert list(found) == [3, 4]
    assert "has no fixture 'on-mian'" in found[3]
    assert "not a folder of the fixture" in found[4]
    assert "cannot set PATH" in problems('env = { PATH = "." }')[2]


def test_init_gives_a_project_that_checks_and_never_overwrites(llmtui):
    assert "Created cases.csv" in llmtui("cases", "init").stdout
    report = json.loads(llmtui("cases", "check", "--format", "json").stdout)
    assert list(report["files"].items()) == [
        ("cases.csv", len(load_cases([bundled_folder() / "starter.csv"])))
    ]
    write("mine")
    assert json.loads(llmtui("cases", "init", "--format", "json").stdout)["kept"] == [
        "cases.csv",
        "llmtui.toml",
    ]
    assert Path("cases.csv").read_text() == "mine"


def test_import_goes_to_the_project_cases_and_skips_what_they_have(llmtui):
    write('cases = ["set"]', "llmtui.toml")
    write(simple("1,ls,SAFE"), "set/mine.csv")
    write(LOG + "junk\n", "logs/deep/session.jsonl")
    done = llmtui("cases", "import", "logs")
    assert done.stdout.splitlines()[:4] == [
        "Added 1 unlabelled case to set/imported.csv.",
        "No secret was recognised. Look for any before you commit the file.",
        "Read 3 lines in 1 file: 2 calls (hook input 2), 2 different, 1 already known.",
        "Could not use 1: not JSON.",
    ]
    assert "llmtui run set/imported.csv --installed" in done.stdout
    assert [case.value for case in load_cases([Path("set")])] == ["id", "ls"]


def test_import_from_a_pipe_into_a_project_whose_folder_is_still_empty(llmtui):
    write('cases = ["set", "later.csv"]', "llmtui.toml")
    Path("set").mkdir()
    done = llmtui("cases", "import", "-", stdin=LOG)
    assert done.returncode == 0, done.stderr
    assert len(load_cases([Path("set")])) == 2


def test_import_reads_a_pipe(llmtui):
    done = llmtui("cases", "import", "/dev/stdin", "-o", "new.csv", "--format", "json", stdin=LOG)
    assert json.loads(done.stdout)["added"] == len(load_cases([Path("new.csv")])) == 2


def test_import_never_writes_over_a_file_that_is_no_case_file(llmtui):
    write("name,age\nann,3\n", "people.csv")
    done = llmtui("cases", "import", write(LOG, "log.jsonl"), "-o", "people.csv")
    assert done.returncode == 2, done.stderr
    assert Path("people.csv").read_text() == "name,age\nann,3\n"


def test_the_commands_load_nothing_heavy():
    write(simple("1,ls,SAFE"))
    code = (
        "import sys; from llmtui.cli.main import main; sys.argv[1:] = ['cases', 'check', 'cases.csv']; main()"
    )
    assert not modules_loaded_by(code) & {"polars", "textual", "rich", "tree_sitter", "aiohttp"}
