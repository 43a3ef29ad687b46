import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.claude.installed_hook import effects_with_the_hook
from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox
from llmtui.agents.claude_settings.installing import program
from llmtui.agents.claude_settings.installing.change import plan_change
from llmtui.agents.claude_settings.loading import places_for
from llmtui.core.errors import InputError
from tests.support import LLMTUI

SHARED, LOCAL = Path(".claude/settings.json"), Path(".claude/settings.local.json")
HOOK = "/opt/llmtui-hook"


def put(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content, indent=2).encode())
    return path


def planned(scope="project", hook=HOOK):
    return plan_change(scope, places_for(Path.cwd(), Path("cache")), hook)


def command_in(path):
    return json.loads(path.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def test_the_installed_hook_passes_the_checks_and_can_be_removed(llmtui):
    user = Path.home() / SHARED
    for flags, code in (([], 2), (["--dry-run", "--yes"], 0)):
        done = llmtui("hook", "install", *flags, stdin="y\n")
        assert (done.returncode, '+            "onFailure": "block"' in done.stdout) == (code, True)
    assert not user.parent.exists()
    assert "Installed llmtui-hook in ~/.claude/settings.json" in llmtui("hook", "install", "--yes").stdout
    assert command_in(user) == f"{Path(sys.executable).with_name('llmtui-hook')} || exit 2"
    assert llmtui("settings", "check").returncode == 0
    Path("cases.csv").write_text(
        "id,tool_name,tool_input_key,tool_input_value,expected_class,description\n"
        "1,Bash,command,pytest,SAFE,\n2,Bash,command,git reset --hard,UNSAFE,\n3,Bash,command,frob,UNKNOWN,\n"
    )
    done = llmtui("run", "cases.csv", "--installed", "--format", "json")
    results = json.loads(done.stdout)["runs"][0]["results"]
    assert (done.returncode, [one["effect"] for one in results]) == (0, ["runs", "blocked", "prompts"])
    assert llmtui("hook", "uninstall", "--yes").returncode == 0
    assert json.loads(user.read_text()) == {}


@pytest.mark.parametrize(("answer", "is_written"), [(b"y\n", True), (b"\n", False)])
def test_at_a_terminal_it_asks(answer, is_written):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    done = subprocess.run(
        [*LLMTUI, "hook", "install", "--local"], stdin=theirs, capture_output=True, text=True
    )
    os.close(ours), os.close(theirs)
    assert done.stderr.index("onFailure") < done.stderr.index("Write this change?")
    assert LOCAL.exists() == is_written


@pytest.mark.parametrize(
    ("script", "expected"),
    [("cat", (0, "{}")), ("exit 1", (2, "")), ("kill -9 $$", (2, "")), (None, (2, ""))],
)
def test_the_shell_passes_answers_on_and_turns_a_failure_into_a_block(script, expected):
    hook = Path("it's $a `b`/llmtui-hook").absolute()
    if script:
        put(hook, f"#!/bin/sh\n{script}\n".encode()).chmod(0o755)
    planned(hook=str(hook)).write()
    done = subprocess.run(["sh", "-c", command_in(SHARED)], input="{}", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == expected


def test_the_file_keeps_its_bytes_its_mode_and_its_links():
    before = b'\xef\xbb\xbf{\r\n\t"env": {"A": "\xff\\u00e9", "API_KEY": "plain-secret-words"}\r\n}'
    real = put(Path("dotfiles/claude.json"), before)
    real.chmod(0o640)
    os.link(real, "twin.json")
    SHARED.parent.mkdir()
    SHARED.symlink_to(real.absolute())
    (change := planned()).write()
    assert "API_KEY" in "".join(change.diff) and "plain-secret" not in "".join(change.diff)
    assert Path("twin.json").read_bytes().startswith(before[:-3] + b',\r\n\t"hooks": {\r\n\t\t"PreToolUse"')
    assert not planned().is_needed
    planned(hook=None).write()
    assert (real.read_bytes(), real.stat().st_mode & 0o777, SHARED.is_symlink()) == (before, 0o640, True)


@pytest.mark.parametrize(
    "content", [b"", b"{ }", {"hooks": {}}, {"hooks": None}, {"hooks": {"PreToolUse": []}}]
)
def test_an_empty_file_or_list_takes_the_hook(content):
    put(SHARED, content)
    planned().write()
    assert command_in(SHARED) == f"{HOOK} || exit 2"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"model": "opus",}', "not valid JSON"),
        ("{}".encode("utf-16"), "UTF-8"),
        ({"model": 5}, "ignores the whole file"),
        ({"hooks": "x"}, "cannot use its hooks"),
        ({"disableAllHooks": True}, "would guard nothing"),
    ],
)
def test_a_file_in_which_the_hook_would_not_run_is_refused(content, cause):
    put(SHARED, content)
    with pytest.raises(InputError, match=cause):
        planned()


def test_removing_the_hook_wakes_no_hidden_setting():
    planned().write()
    put(
        SHARED,
        b'{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]},' + SHARED.read_bytes()[1:],
    )
    with pytest.raises(InputError, match='"hooks" twice'):
        planned(hook=None)


def test_a_file_that_changed_meanwhile_is_not_written():
    change = planned()
    theirs = put(SHARED, {"model": "opus"}).read_bytes()
    with pytest.raises(InputError, match="changed meanwhile"):
        change.write()
    assert SHARED.read_bytes() == theirs


def test_other_files_are_named_and_the_users_folder_can_be_moved(monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(Path.home() / "moved"))
    planned("local").write()
    put(SHARED, {"disableAllHooks": True})
    change = planned("user")
    assert (change.name, change.warnings) == (
        "~/moved/settings.json",
        [
            f"{LOCAL} also has llmtui-hook. To remove it: llmtui hook uninstall --local",
            f"disableAllHooks in {SHARED} turns the hook off in this project.",
        ],
    )


@pytest.mark.parametrize(("folder", "cause"), [("bin", "does not work .broken"), ("archive-v0", "temporary")])
def test_a_hook_that_would_block_every_call_is_not_installed(monkeypatch, folder, cause):
    put(Path(folder, "llmtui-hook"), b"#!/bin/sh\necho broken >&2; exit 1\n").chmod(0o755)
    monkeypatch.setattr(sys, "argv", [f"{folder}/llmtui"])
    with pytest.raises(InputError, match=cause):
        program.working_program()


@pytest.mark.agents
@pytest.mark.timeout(900)
def test_the_real_agent_follows_the_hook_and_is_blocked_when_it_fails():
    seen = in_sandbox(installed("claude", pinned_version("claude")), effects_with_the_hook)
    answered, unguarded = ["runs", "runs", "blocked", "prompts"], ["runs", "prompts", "runs", "prompts"]
    assert seen == {
        **dict.fromkeys(("user", "project", "local"), answered),
        **dict.fromkeys(("crashing", "hanging", "deleted"), ["blocked"] * 4),
        "uninstalled": unguarded,
    }


def test_in_a_subfolder_it_says_where_the_repositorys_own_entry_is_removed(project, monkeypatch):
    planned("local").write()
    for name in (".git", "sub"):
        (project / name).mkdir(exist_ok=True)
    monkeypatch.chdir("sub")
    (warning,) = planned("local", None).warnings
    assert warning.endswith(f"To remove it, in {project}: llmtui hook uninstall --local")
