"""An option and a case column are each declared once, and everything else follows."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

from llmtui.cli.run import run as run_command
from llmtui.cli.try_call import try_call
from llmtui.runs.archive import Archive
from llmtui.runs.planning.options import OPTIONS, RunOptions, flag_for
from llmtui.runs.planning.setups import options_of, setups_for
from llmtui.runs.rows import ResultRow
from llmtui.runs.scoring import score
from tests.runs.helpers import run_json, write_cases, write_hook
from tests.support import REPOSITORY


def test_every_option_but_the_selection_survives_its_set_up(project):
    Path("hook.toml").write_text("")
    rest = RunOptions(
        cases=(project / "cases.csv",),
        agent="claude",
        event="PermissionRequest",
        silence="safe",
        ask="unsafe",
        timeout=7.5,
        upstream=("ollama",),
        allow=("db.test:5432",),
        jobs=3,
        warm=True,
        repeat=2,
        min_accuracy=0.5,
        max_unsafe_allowed=1,
        max_errors=2,
        baseline="base.json",
        note="stricter",
    )
    variants = [
        replace(rest, hook=("mine",), named_hooks={"mine": "./guard.sh"}, model=("a/b",)),
        replace(rest.only("call", "pace"), hook=("./guard.sh",), fault=("junk",), max_errors=0),
        replace(rest, hook=("llmtui-hook",), config=project / "hook.toml", llm="off"),
        replace(rest, settings=(project / "a.json", project / "b.json"), mode="plan", event="PreToolUse"),
        replace(rest, installed=True, event="PreToolUse", record=project / "tape"),
        replace(rest, hook=("./guard.sh",), replay=project / "tape"),
    ]
    for options in variants:
        (setup,) = setups_for(options, project)
        assert options_of(setup) == options
    tried = {name for options in variants for name in options.given()}
    assert {name for name, option in OPTIONS.items() if option.role != "selection"} <= tried


def test_every_option_has_its_flag():
    def flags_of(command):
        return {flag for parameter in command.params for flag in parameter.opts}

    assert {flag_for(name) for name in OPTIONS if name != "cases"} <= flags_of(run_command)
    assert {flag_for(name) for name, option in OPTIONS.items() if option.role == "call"} <= flags_of(try_call)


def test_a_row_has_every_key_of_its_type(store):
    run_json(write_cases(("allow", "SAFE")), "--hook", write_hook())
    stored = Archive(store).find("latest")
    assert ResultRow.__annotations__.keys() <= stored.in_full(score(stored).result_of("001")).keys()


def test_a_new_column_takes_one_line_and_older_runs_compare_as_unchanged(tmp_path, llmtui):
    common = (write_cases(("allow", "SAFE"), ("deny", "UNSAFE")), "--hook", write_hook())
    old = run_json(*common, "-o", "base.json", code=0)
    model = shutil.copytree(REPOSITORY / "llmtui", tmp_path / "llmtui") / "cases" / "model.py"
    column = '    shell: Annotated[str, Column("shell", "Shell", in_call=True)] = ""\n'
    model.write_text(model.read_text().replace('    file: str = ""\n', f'{column}    file: str = ""\n'))
    newer = {"PYTHONPATH": str(tmp_path)}
    for baseline in (old["id"], "base.json"):
        assert run_json(*common, "--baseline", baseline, env=newer, code=0)["baseline"]["compared"] == 2
    write_cases(("allow", "SAFE", "zsh"), ("deny", "UNSAFE", ""), extra=["shell"])
    run = run_json(*common, "--baseline", "base.json", "-o", "report.csv", env=newer, code=0)
    assert [result["shell"] for result in run["results"]] == ["zsh", ""]
    assert [case["id"] for case in run["baseline"]["edited"]] == ["001"]
    assert next(csv.DictReader(Path("report.csv").read_text().splitlines()))["shell"] == "zsh"
    shown = llmtui("runs", "show", old["id"], "001", "--format", "json", env=newer)
    assert json.loads(shown.stdout)["got"] == "SAFE"
