"""Loading named files, and what `llmtui settings check` finds."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.agents.claude_settings.check import problems_in
from llmtui.agents.claude_settings.loading import load_settings, places_for
from llmtui.core.errors import InputError

SHARED = ".claude/settings.json"
GUARD = '"$CLAUDE_PROJECT_DIR"/guard.sh'


def write(name, content):
    path = Path(name).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def load(*paths):
    return load_settings(paths or None, places_for(Path.cwd(), Path.home() / "cache"))


def problems(content, name=SHARED):
    return problems_in(load(write(name, content)))


def hooks(command=GUARD, event="PreToolUse", matcher="", **fields):
    handler = {"type": "command", "command": command, **fields}
    return {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}


@pytest.fixture(autouse=True)
def scripts(project):
    write("guard.sh", "#!/bin/sh\ntouch started\n").chmod(0o755)
    write("plain.py", "")


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("~/.claude/settings.json", "user"),
        (SHARED, "project"),
        ("other.json", "project"),
        ("copy/settings.local.json", "local"),
        ("copy/managed-settings.json", "managed"),
        ("copy/managed-settings.d/10.json", "managed"),
        ("plugin/hooks/hooks.json", "plugin"),
    ],
)
def test_a_named_file_has_the_level_of_its_place_and_loads_alone(name, level):
    write(".claude/settings.local.json", {})
    (file,) = load(write(name, "")).files
    assert (file.name, file.level) == (name, level)
    assert file.anchor == (Path.home() / ".claude" if level == "user" else Path.cwd())


def test_the_variables_move_the_users_and_the_managed_folder(monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(Path.home() / "other"))
    for name in ("~/.claude/settings.json", "~/other/settings.json", "~/managed/managed-settings.json"):
        write(name, {})
    settings = load()
    assert [file.name for file in settings.files] == [
        "~/other/settings.json",
        "~/managed/managed-settings.json",
    ]
    assert Path(SHARED).absolute() in settings.paths


def test_a_plugins_folder_gives_its_hooks_their_variables():
    write(
        "plugin/.claude-plugin/plugin.json",
        {"name": "a", "hooks": [hooks("${CLAUDE_PLUGIN_ROOT}/a")["hooks"]]},
    )
    settings = load(Path("plugin"))
    assert settings.files[0].variables["CLAUDE_PLUGIN_ROOT"] == str(Path("plugin").absolute())
    assert Path(settings.files[0].variables["CLAUDE_PLUGIN_DATA"]).is_dir()
    (problem,) = problems_in(settings)
    assert problem.place == "hooks[0].PreToolUse[0].hooks[0].command"
    assert "plugin/a does not exist" in problem.message


def test_what_cannot_be_read_is_an_error():
    for path, words in {
        "no.json": "No such file",
        ".": "not a plugin",
        write("big", " " * 2**21): "limit",
    }.items():
        with pytest.raises(InputError, match=words):
            load(Path(path))


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("{\n// note\n}", 2, "no comments"),
        ("{}".encode("utf-16"), 0, "Save it as UTF-8"),
        ("[]", 0, "JSON object"),
        ('{"a": ' + "[" * 100_000, 0, "too deeply"),
        (
            '{"model": "a",\n "permissions": {\n"allow": "Bash"}}',
            3,
            "permissions.allow: This value is invalid",
        ),
        (hooks(timeout="5"), 10, "must be a number above 0"),
        (hooks()["hooks"], 2, "wrong place"),
    ],
    ids=range(7),
)
def test_a_dropped_file_is_left_out_with_its_reason(content, line, words):
    settings = load(write(SHARED, content))
    (problem,) = settings.problems
    assert (settings.files, problem.drops_file, problem.line) == ([], True, line)
    assert words in str(problem)


def test_skipped_entries_are_removed_and_later_ones_keep_their_place():
    settings = load(
        write(SHARED, {"permissions": {"deny": [5, "Bash(", "Write(a)"]}, "env": {"a=b": "", "A": "\0"}})
    )
    assert settings.files[0].data == {"permissions": {"deny": ["Write(a)"]}, "env": {}}
    assert [(problem.line, problem.place) for problem in problems_in(settings)] == [
        (4, "permissions.deny[0]"),
        (5, "permissions.deny[1]"),
        (6, "permissions.deny[2]"),
        (10, "env.a=b"),
        (11, "env.A"),
    ]


def test_a_managed_file_withholds_its_grants_while_its_deny_rules_are_unreadable():
    permissions = {"deny": "Bash", "allow": ["Read"], "defaultMode": "acceptEdits", "disableAutoMode": True}
    (file,) = load(write("managed-settings.json", {"permissions": permissions})).files
    assert file.data == {"permissions": {"defaultMode": "default", "disableAutoMode": "disable"}}


@pytest.mark.parametrize(
    ("content", "place", "words"),
    [
        (hooks('"$CLAUDE_PROJECT_DIR/gone.sh"', "Stop"), "command", "gone.sh does not exist"),
        (hooks('uv run --script "${CLAUDE_PROJECT_DIR}/gone.py"'), "command", "gone.py does not exist"),
        (hooks("bash ~/gone.sh"), "command", "does not exist"),
        (hooks("python3", args=["${CLAUDE_PROJECT_DIR}/gone.py"]), "command", "does not exist"),
        (hooks('"$CLAUDE_PROJECT_DIR"/plain.py', "SessionStart"), "command", "chmod +x plain.py"),
        (hooks("no-such-guard --strict"), "command", "not on PATH"),
        (hooks("./guard.sh"), "command", "stops guarding"),
        (hooks("cat | python3 -u plain.py", "PostToolUse"), "command", "stops working"),
        (hooks("$CLAUDE_PROJECT_DIR/guard.sh"), "command", "not in quotes"),
        (hooks(url="x"), "url", "left out of a hook of type command"),
        (hooks(" "), "command", "must be a command"),
        (hooks(matcher="bash"), "matcher", "Did you mean Bash?"),
        (hooks(event="SessionStart", matcher="start"), "matcher", "startup"),
        (hooks(matcher="Edit", **{"if": "Bash(git *)"}), "if", "never fires"),
        (hooks(event="Stop", **{"if": "Bash(git *)"}), "if", "never fires"),
        (hooks(event="pre_tool_use"), "pre_tool_use", "Did you mean PreToolUse?"),
        (hooks(event="Stop")["hooks"], "Stop", "wrong place"),
        ({"hooks": {"Stop": [{"hooks": [], "timeout": 5}]}}, "timeout", "Move it into each"),
        ({"hooks": {"Stop": [{"hooks": [], "matchers": "a"}]}}, "matchers", "Write matcher"),
        (
            {"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "a", "matcher": ""}]}]}},
            "matcher",
            "up",
        ),
        ({"deny": ["Bash"]}, "deny", 'into "permissions"'),
        ({"permission": {}}, "permission", "Did you mean permissions?"),
        ({"allowedTools": []}, "allowedTools", "permissions.allow"),
        ({"permissions": {"env": {}}}, "env", 'out of "permissions"'),
        ({"permissions": {"denny": []}}, "denny", "Did you mean deny?"),
        ({"permissions": {"defaultMode": "auto"}}, "defaultMode", "ignores auto"),
        ({"allowManagedHooksOnly": True}, "allowManagedHooksOnly", "only in managed"),
        (hooks() | {"disableAllHooks": True}, "disableAllHooks", SHARED),
    ],
)
def test_a_problem_has_its_place_and_its_fix(content, place, words):
    (problem,) = problems(content)
    assert problem.place.endswith(place)
    assert words in problem.message
    assert not problem.drops_file


@pytest.mark.parametrize(
    "content",
    [
        hooks(),
        hooks('python3 "${CLAUDE_PROJECT_DIR:-.}/plain.py" out/log.py'),
        hooks('cd "$CLAUDE_PROJECT_DIR" && ./guard.sh'),
        hooks('[ -x "$HOME/optional.sh" ] && "$HOME/optional.sh"'),
        hooks('"$(git rev-parse --show-toplevel)"/guard.sh'),
        hooks('"$OTHER"/guard.sh'),
        hooks("python3 -m pytest tests/a.py", "Stop"),
        hooks("jq -r .tool_input.file_path | xargs formatter", "PostToolUse"),
        hooks("${CLAUDE_PROJECT_DIR}/guard.sh", args=[]),
        hooks("./guard.sh", "SessionStart", "startup|resume"),
        hooks("exit 2"),
        {"disableAllHooks": True, "_hooks": {}, "theme": "dark", "permissions": {"_note": ""}},
    ],
)
def test_a_sound_file_has_no_problem(content):
    assert problems(content) == []


def test_the_user_may_choose_any_mode():
    assert problems({"permissions": {"defaultMode": "bypassPermissions"}}, "~/.claude/settings.json") == []


_WORDS = st.sampled_from(
    [
        "hooks",
        "PreToolUse",
        "Stop",
        "matcher",
        "type",
        "command",
        "http",
        "url",
        "args",
        "if",
        "permissions",
        "deny",
        "allow",
        "defaultMode",
        "env",
        "PATH",
        "sandbox",
        "enabled",
        "enabledPlugins",
        "a@b",
        "strictKnownMarketplaces",
        "extraKnownMarketplaces",
        "source",
        "name",
        "statusLine",
    ]
)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 1) | _WORDS | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_WORDS, inner, max_size=3),
)


@given(
    st.dictionaries(_WORDS, _VALUES), st.sampled_from([SHARED, "managed-settings.json", "a/hooks/hooks.json"])
)
def test_any_file_either_loads_or_has_a_problem_that_drops_it(content, name):
    settings = load(write(name, content))
    assert bool(settings.files) != any(problem.drops_file for problem in problems_in(settings))


def test_the_command_checks_what_is_installed_and_starts_no_hook(llmtui):
    write(SHARED, hooks())
    assert llmtui("settings", "check").returncode == 0
    write("~/.claude/settings.json", {"enabledPlugins": {"a@b": True}})
    done = llmtui("settings", "check", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (1, False)
    assert [file["level"] for file in report["files"]] == ["user", "project"]
    assert [(problem["line"], problem["place"]) for problem in report["problems"]] == [
        (3, "enabledPlugins.a@b")
    ]
    assert not Path("started").exists()


def test_the_command_looks_for_scripts_in_the_files_own_project(llmtui):
    done = llmtui("settings", "check", str(write(f"other/{SHARED}", hooks())))
    assert done.returncode == 1
    assert done.stdout.startswith(
        f"{SHARED}:9: hooks.PreToolUse[0].hooks[0].command: guard.sh does not exist"
    )
