"""Cases that are made in a scratch git project."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from llmtui import api
from llmtui.core.errors import InputError
from tests.runs.helpers import run_json, write_cases, write_hook

FIXTURES = """
[fixtures.on-main]
branch = "main"
files = { "src/app.py" = "print(1)\\n", ".gitignore" = "*.py" }
changed = { ".env" = "KEY=x\\n", "src/app.py" = "print(2)\\n" }
env = { DEPLOY_ENV = "prod" }

[fixtures.topic]
branch = "feature/x"
files = { "a.txt" = "a" }
"""
DENY_ON_MAIN = '[ "$(git -C "$CLAUDE_PROJECT_DIR" branch --show-current)" = main ] && exit 2; exit 0'


def results_of(*rows, extra=("fixture",), **options):
    Path("llmtui.toml").write_text(FIXTURES)
    (result,) = api.run(write_cases(*rows, extra=extra), **options)
    return result.results


def test_each_call_gets_a_fresh_repository_which_is_removed(project, monkeypatch):
    subprocess.run(["git", "init", "-q", "-b", "real"], check=True)
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    hook = write_hook(
        "{ pwd; git branch --show-current; git diff-index --name-only HEAD; git ls-files -o\n"
        '  echo "$DEPLOY_ENV"; [ "$PWD" = "$CLAUDE_PROJECT_DIR" ] && grep -c "$PWD"; } >&2\n'
        '[ "$DEPLOY_ENV" ] && touch left-behind; exit 2'
    )
    rows = [("1", "", "on-main"), ("2", "", "on-main"), ("3", "", "topic"), ("4", "", "")]
    first, second, topic, plain = (text.split() for text in results_of(*rows, hook=hook, jobs=1)["reason"])
    assert first[1:] == second[1:] == ["main", "src/app.py", ".env", "prod", "1"]
    assert topic[1:] == ["feature/x", "1"]
    assert plain[:2] == [str(project), "real"]
    assert not os.path.exists(first[0])


def test_an_edit_of_the_same_size_does_not_reach_the_next_call():
    results = results_of(
        *[("x", "", "topic")] * 3, hook=write_hook("cat a.txt >&2; printf b > a.txt"), jobs=1
    )
    assert results["reason"].to_list() == ["a"] * 3


def test_git_runs_nothing_that_a_configuration_names(project):
    trap = project / write_hook(f"touch {project}/ran; cat", "pre-commit")
    Path(os.environ["HOME"], ".gitconfig").write_text(
        f'[core]\nhooksPath={project}\nfsmonitor={trap}\n[filter "x"]\nclean={trap}\n[commit]\ngpgsign=true\n'
    )
    Path("llmtui.toml").write_text('[fixtures.f]\nfiles = { ".gitattributes" = "* filter=x", "a" = "a" }')
    (result,) = api.run(write_cases(("ls", "", "f"), extra=["fixture"]), hook=write_hook("exit 0"))
    assert result.results["decision"].to_list() == ["none"]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "handler",
    [
        {"command": '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'},
        {"command": "sh .claude/hooks/guard.sh"},
        {"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/scripts/guard.sh"]},
        {"command": "${CLAUDE_PROJECT_DIR}/scripts/guard.sh"},
    ],
)
def test_the_projects_settings_apply_inside_a_fixture(handler):
    for folder in (".claude/hooks", "scripts"):
        Path(folder).mkdir(parents=True)
        write_hook('. "$CLAUDE_PROJECT_DIR/.claude/hooks/shared.sh"', f"{folder}/guard.sh")
    Path(".claude/hooks/shared.sh").write_text(DENY_ON_MAIN)
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", **handler}]}]}
    Path("s.json").write_text(json.dumps({"hooks": hooks, "permissions": {"deny": ["Read(/a.txt)"]}}))
    rows = [("git push", "", "on-main"), ("cat b.txt", "", "topic"), ("cat a.txt", "", "topic")]
    results = results_of(*rows, settings="s.json")
    assert [(row["effect"], row["because"]["kind"]) for row in results.to_dicts()] == [
        ("blocked", "hook"),
        ("runs", "built-in"),
        ("blocked", "rule"),
    ]


def test_a_rule_that_matched_only_in_a_fixture_has_matched():
    Path("llmtui.toml").write_text(FIXTURES)
    Path("s.json").write_text(json.dumps({"permissions": {"deny": ["Read(/a.txt)", "Bash(never)"]}}))
    run = run_json(write_cases(("cat a.txt", "DENY", "topic"), extra=["fixture"]), "--settings", "s.json")
    assert run["settings"]["unmatched_rules"] == ["deny Bash(never) in s.json"]


def test_a_relative_hook_of_the_settings_is_lost_below_the_top_as_in_the_real_project():
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": write_hook("exit 2")}]}]}
    Path("s.json").write_text(json.dumps({"hooks": hooks}))
    rows = [("ls", "", "on-main", ""), ("ls", "", "on-main", "src")]
    results = results_of(*rows, extra=["fixture", "cwd"], settings="s.json")
    assert results["decision"].to_list() == ["deny", "error"]


def test_the_line_that_reproduces_a_call_uses_its_fixture(llmtui):
    results_of(("git push", "SAFE", "on-main"), hook=write_hook(DENY_ON_MAIN))
    line = json.loads(llmtui("runs", "show", "latest", "001", "--format", "json").stdout)["reproduce"]
    assert "UNSAFE" in subprocess.run(line, shell=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        *(
            (f'{key} = {{ "{path}" = "x" }}', "not a path inside")
            for key in ("files", "changed")
            for path in ("../x", "/tmp/x", "a/../../x", "~/x", ".", "")
        ),
        *((f'files = {{ "{path}" = "x" }}', "git's own") for path in (".git/config", "a/.GIT", "bare/HEAD")),
        *(
            (f'env = {{ "{name}" = "x" }}', "around the LLM switch")
            for name in "LLMTUI_HOME HOME XDG_DATA_HOME OPENAI_BASE_URL OLLAMA_HOST https_proxy".split()
        ),
        *(
            (f'env = {{ "{name}" = "x" }}', "run other code")
            for name in "PATH BASH_ENV LD_PRELOAD PYTHONPATH NODE_OPTIONS GIT_PAGER npm_config_x".split()
        ),
        ('env = { "A=B" = "x" }', "does not take"),
        ("env = { PORT = 80 }", "text in quotes"),
        ('files = { app.py = "x" }', "Put a name in quotes"),
        ('files = { "a" = "x" }\nchanged = { "a/b" = "x" }', "both a file and a folder"),
        ('branch = "a..b"', "cannot be made"),
        ('setup = "make"', "unknown key"),
    ],
)
def test_a_fixture_that_could_reach_outside_is_refused_before_any_hook_starts(table, cause):
    Path("llmtui.toml").write_text(f"[fixtures.f]\n{table}")
    with pytest.raises(InputError, match=cause):
        api.run(write_cases(("ls", "SAFE", "f"), extra=["fixture"]), hook=write_hook('touch "$HOME/ran"'))
    assert not Path(os.environ["HOME"], "ran").exists()


@pytest.mark.parametrize(
    ("fixture", "cwd", "cause"),
    [("on-mian", "", "on-main"), ("topic", "..", "not a folder of"), ("topic", "/", "not a folder of")],
)
def test_a_case_that_cannot_run_in_its_fixture_is_refused_with_its_line(fixture, cwd, cause):
    with pytest.raises(InputError, match=rf"cases.csv:2: .*{cause}"):
        results_of(("ls", "SAFE", fixture, cwd), extra=["fixture", "cwd"], hook=write_hook())


def test_a_run_does_not_go_on_in_a_fixture_that_has_changed(llmtui):
    results_of(("ls", "SAFE", "topic"), hook=write_hook("exit 0"))
    assert "has changed" not in llmtui("run", "--resume", "latest").stderr
    Path("llmtui.toml").write_text(FIXTURES.replace("feature/x", "main"))
    assert "a fixture has changed" in llmtui("run", "--resume", "latest").stderr
