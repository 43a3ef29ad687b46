import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.agents.claude_settings.installing.entries import installed, uninstalled

PROGRAM = "/opt/it's $mine/llmtui-hook"
OTHER = {"type": "command", "command": "./guard.sh"}


def entry(words="{}", **more):
    command = f"{words.replace('{}', shlex.quote(PROGRAM))} || exit 2"
    return {"type": "command", "command": command, "onFailure": "block", **more}


def settings(*handlers, matcher="*", event="PreToolUse"):
    return {"hooks": {event: [{"matcher": matcher, "hooks": list(handlers)}]}}


GROUPS = st.lists(st.just({"matcher": "Bash", "hooks": [OTHER]}), min_size=1, max_size=2)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "env": st.dictionaries(st.text(max_size=3), st.text('{}[]":,\\\n é', max_size=5), max_size=2),
        "hooks": st.dictionaries(st.sampled_from(["Stop", "PreToolUse"]), GROUPS, min_size=1),
        "model": st.just("opus"),
    },
).filter(bool)


@given(SETTINGS, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_the_entry_comes_in_the_files_style_and_goes_without_a_trace(data, indent, line_end, is_ended):
    def spelled(data):
        return (json.dumps(data, indent=indent, ensure_ascii=False) + "\n" * is_ended).replace("\n", line_end)

    before = spelled(data)
    data = json.loads(before)
    data.setdefault("hooks", {}).setdefault("PreToolUse", []).append({"matcher": "*", "hooks": [entry()]})
    after = installed(before, PROGRAM)
    assert after == spelled(data)
    assert installed(after, PROGRAM) == after
    assert uninstalled(after) == before


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"command": "llmtui-hook"}, entry()),
        ({"command": "'/old place/llmtui-hook' || exit 2", "async": True, "if": "Bash(rm *)"}, entry()),
        (
            {"command": "llmtui-hook --config ~/a.toml", "timeout": 9},
            entry("{} --config ~/a.toml", timeout=9),
        ),
        ({"command": 'env A="b c" "$HOME"/bin/llmtui-hook'}, entry('A="b c" {}')),
        ({"command": "uvx --from llmtui llmtui-hook --model a/b"}, entry("{} --model a/b")),
        ({"command": "python3 -m llmtui.hook"}, entry()),
        ({"command": "llmtui-hook", "args": ["--config", "a b"]}, entry("{} --config 'a b'")),
    ],
)
def test_an_older_entry_is_replaced_in_its_place_and_keeps_its_options(older, newer):
    text = json.dumps(settings({"type": "command"} | older, OTHER))
    assert json.loads(installed(text, PROGRAM)) == settings(newer, OTHER)
    assert json.loads(uninstalled(text)) == settings(OTHER)


@pytest.mark.parametrize("place", [{"matcher": "Bash"}, {"event": "PermissionRequest"}])
def test_entries_that_miss_calls_become_one_that_sees_all(place):
    older = {"type": "command", "command": "llmtui-hook"}
    assert json.loads(installed(json.dumps(settings(older, older, **place)), PROGRAM)) == settings(entry())


@pytest.mark.parametrize(
    "command",
    ["tee -a log | llmtui-hook", "echo llmtui-hook", "llmtui-hook-extra", "X=/a/llmtui-hook ./mine"],
)
def test_a_command_of_the_users_own_stays(command):
    text = json.dumps(settings({"type": "command", "command": command}))
    assert uninstalled(text) == uninstalled(installed(text, PROGRAM)) == text
