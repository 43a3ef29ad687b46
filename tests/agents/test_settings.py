"""How the hooks of settings files become handlers, and what their answers add up to."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.agents.claude_settings.loading import load_settings, places_for, settings_files_in
from llmtui.agents.claude_settings.wiring import wiring_of
from llmtui.agents.protocol import HookOutput
from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from tests.agents.answers import nested, outcome, request, sent
from tests.cases.samples import write


def command(text="guard", **more):
    return {"type": "command", "command": text, **more}


def document(*handlers, matcher="", event="PreToolUse", **top):
    return {"hooks": {event: [{"matcher": matcher, "hooks": list(handlers)}]}, **top}


def loaded(*paths):
    return wiring_of(load_settings(paths, places_for(Path("/work/app"), Folders.locate().cache)))


def wired(content):
    return loaded(write(json.dumps(content), "settings.json"))


def fired(wiring, *call, **further):
    return [handler for handler, _ in wiring.hook_sets["PreToolUse"].firing(sent("claude", *call, **further))]


def verdict(wiring, outputs, event="PreToolUse"):
    return wiring.hook_sets[event].verdict(list(zip(wiring.handlers, outputs, strict=False)))


@pytest.mark.parametrize(
    ("matcher", "fires"),
    [
        ("", "Bash Edit NotebookEdit Agent mcp__memory__add"),
        ("*", "Bash Edit NotebookEdit Agent mcp__memory__add"),
        ("Edit", "Edit"),
        ("Bash, Edit|Task", "Bash Edit Agent"),
        ("bash", ""),
        ("Edit.*", "Edit NotebookEdit"),
        ("mcp__memory", ""),
        ("^mcp__(?<server>memory)__.*", "mcp__memory__add"),
    ],
)
def test_matchers(matcher, fires):
    wiring = wired(document(command(), matcher=matcher))
    tools = ["Bash", "Edit", "NotebookEdit", "Agent", "mcp__memory__add"]
    assert [tool for tool in tools if fired(wiring, tool)] == fires.split()


@pytest.mark.parametrize("matcher", [r"\ABash", r"Bash\Z", "(?P<x>Bash)", "(?>Bash)", "Ba.++", "Bas{,2}h"])
def test_a_matcher_that_only_python_would_match_never_fires(matcher):
    assert not fired(wired(document(command(), matcher=matcher)), "Bash")


@pytest.mark.parametrize("matcher", [r"Bash|\\A", "Bash[*+]?", r"Bash|c\++", "(?:Bash)"])
def test_the_same_characters_are_fine_where_both_read_them_alike(matcher):
    assert fired(wired(document(command(), matcher=matcher)), "Bash")


def test_shell_form_exec_form_and_http(monkeypatch):
    monkeypatch.setenv("LISTED", "yes")
    monkeypatch.setenv("OTHER", "no")
    web = {
        "type": "http",
        "url": "http://me:pw@127.0.0.1:9/hook?key=1",
        "headers": {"A": "$LISTED-${LISTED}-$OTHER"},
        "allowedEnvVars": ["LISTED"],
    }
    direct = command("${CLAUDE_PROJECT_DIR}/g", args=["a b", "${HOME}"], timeout=2, onFailure="block")
    shell, spawned, http = wired(
        document(command("$CLAUDE_PROJECT_DIR/g"), direct, web, env={"MODE": "strict"})
    ).handlers
    assert (shell.argv, shell.timeout, shell.env["MODE"]) == (
        ("/bin/sh", "-c", "$CLAUDE_PROJECT_DIR/g"),
        600,
        "strict",
    )
    assert spawned.argv == ("/work/app/g", "a b", "${HOME}")
    assert spawned.timeout == 2
    assert spawned.blocks_on_failure is True
    assert (http.name, http.argv, http.headers) == ("http://127.0.0.1:9/hook", (), {"A": "yes-yes-"})


def test_an_equal_handler_runs_once_and_another_with_its_name_is_numbered():
    both_events = document(command(), command(timeout=1))
    both_events["hooks"] |= document(command(), event="PermissionRequest")["hooks"]
    wiring = wired(both_events)
    assert [(handler.name, handler.timeout) for handler in fired(wiring, "Bash")] == [("guard", 1)]
    assert [handler.name for handler in wiring.handlers] == ["guard", "guard (2)"]


@pytest.mark.parametrize("named", ["plugin", "plugin/hooks/hooks.json"])
def test_a_plugin(project, folders, named):
    write(json.dumps(document(command("${CLAUDE_PLUGIN_ROOT}/g", args=[]))), "plugin/hooks/hooks.json")
    [handler] = loaded(Path(named)).handlers
    assert handler.argv == (f"{project.resolve()}/plugin/g",)
    assert Path(handler.env["CLAUDE_PLUGIN_DATA"]).is_relative_to(folders.cache)


def test_a_manifest_adds_files_and_inline_hooks(project):
    write(json.dumps(document(command("a"))), "plugin/more.json")
    write(
        json.dumps({"name": "a", "hooks": ["./more.json", document(command("b"))["hooks"]]}),
        "plugin/.claude-plugin/plugin.json",
    )
    assert [handler.name for handler in loaded(Path("plugin")).handlers] == ["b", "a"]


ALLOW, ASK, DENY, DEFER = (HookOutput(nested(word)) for word in ("allow", "ask", "deny", "defer"))
SILENT, CRASH = HookOutput(), HookOutput("", "boom", 1)


@pytest.mark.parametrize(
    ("answers", "wanted"),
    [
        ([ALLOW, DENY, ASK, DEFER], "deny"),
        ([ALLOW, ASK, DEFER], "defer"),
        ([ALLOW, ASK], "ask"),
        ([SILENT, ALLOW], "allow"),
        ([CRASH, ALLOW], "allow"),
        ([CRASH, SILENT], "error"),
        ([None, DENY], "deny"),
        ([None, ALLOW], "error"),
        ([None, ASK], "error"),
        ([None], "error"),
    ],
)
def test_precedence(answers, wanted):
    wiring = wired(document(*map(command, "abcd")))
    for ordered in (answers, answers[::-1]):
        assert outcome(verdict(wiring, ordered)) == wanted


def test_an_outranked_crash_stays_in_the_reason():
    wiring = wired(document(command("a"), command("b")))
    reason = verdict(wiring, [CRASH, ALLOW]).reason
    assert reason.startswith("b: allow. why\na: error. The hook failed with exit code 1: boom")


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        (CRASH, "error!"),
        (HookOutput(exit_code=None, failure="timeout"), "error!"),
        (HookOutput("{x}"), "error!"),
        (HookOutput(nested("allow"), "", 1), "error>allow!"),
        (HookOutput("plain text"), "none"),
        (HookOutput("banner\n" + nested("deny")), "error>deny"),
        (HookOutput(exit_code=2), "deny"),
        (ALLOW, "allow"),
    ],
)
def test_on_failure_block(answer, wanted):
    wiring = wired(document(command(onFailure="block"), command("other")))
    assert outcome(verdict(wiring, [answer])) == wanted
    assert verdict(wiring, [answer, ALLOW]).fails_closed == wanted.endswith("!")


def test_handlers_that_cannot_be_tested_are_named():
    handlers = [
        command(),
        {"type": "prompt", "prompt": "Safe?"},
        {"type": "mcp_tool", "server": "notes", "tool": "scan"},
        command("log", **{"async": True}),
    ]
    wiring = wired(document(*handlers))
    assert [handler.testable for handler in fired(wiring, "Bash")] == [True, False, False]
    assert [text.partition(":")[0] for text in wiring.untestable] == [
        'the prompt hook "Safe?"',
        'the mcp_tool hook "scan"',
        "log",
    ]
    asked = wired(document(*handlers[:2], event="PermissionRequest"))
    assert [handler.name for handler in asked.handlers] == ["guard"]


def test_among_permission_request_hooks_an_allow_may_come_first():
    wiring = wired(document(command("a"), command("b"), event="PermissionRequest"))
    outputs = [HookOutput(request("deny")), HookOutput(request("allow"))]
    assert verdict(wiring, outputs, "PermissionRequest").decision == "allow"


def test_too_many_hooks_are_refused():
    with pytest.raises(InputError, match="limit of 500"):
        wired(document(*[command()] * 501))


def test_finding_settings(project):
    names = (Path.home() / ".claude/settings.json", ".claude/settings.local.json", "hooks/hooks.json")
    paths = [write("{}", name).absolute() for name in names]
    assert settings_files_in(places_for(project, Path())) == paths


VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        1e999,
        "",
        "(",
        "http",
        "http://[",
        "Read([)",
        "Read(!)",
        "Read(\\)",
        [],
        [1],
        {},
        {"a": []},
    ]
)
ENTRY_KEYS = st.sampled_from(
    ["type", "command", "args", "if", "timeout", "url", "headers", "allowedEnvVars", "shell", "prompt"]
)
TOP_KEYS = st.sampled_from(["env", "httpHookAllowedEnvVars", "hooks"])


@settings(max_examples=200)
@given(
    st.dictionaries(ENTRY_KEYS, VALUES, max_size=2),
    st.dictionaries(TOP_KEYS, VALUES, max_size=1),
    VALUES | st.just(""),
)
def test_any_settings_load_or_are_refused(entry, top, matcher):
    with suppress(InputError):
        wiring = wired(document(command(url="http://127.0.0.1/") | entry, matcher=matcher or "") | top)
        for handler in fired(wiring, "Read", file_path="a"):
            assert handler.timeout > 0
            assert bool(handler.argv or handler.url or handler.cannot_start) == handler.testable
