import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.agents.claude_settings.files import find_settings, load_hook_set
from llmtui.agents.protocol import HookOutput
from llmtui.core.errors import InputError
from llmtui.core.folders import Folders
from tests.agents.answers import nested, outcome, request, sent
from tests.cases.samples import write


def command(text="guard", **more):
    return {"type": "command", "command": text, **more}


def document(*handlers, matcher="", event="PreToolUse", **top):
    return {"hooks": {event: [{"matcher": matcher, "hooks": list(handlers)}]}, **top}


def wired(content, event="PreToolUse"):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return load_hook_set(write(text, "settings.json"), event, Path("/work/app"), Folders.locate())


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
    hook_set = wired(document(command(), matcher=matcher))
    tools = ["Bash", "Edit", "NotebookEdit", "Agent", "mcp__memory__add"]
    assert [tool for tool in tools if hook_set.firing(sent("claude", tool))] == fires.split()


@pytest.mark.parametrize("matcher", [r"\ABash", r"Bash\Z", "(?P<x>Bash)", "(?>Bash)", "Ba.++", "Bas{,2}h"])
def test_a_matcher_that_only_python_would_match_never_fires(matcher):
    assert not wired(document(command(), matcher=matcher)).firing(sent("claude", "Bash"))


@pytest.mark.parametrize("matcher", [r"Bash|\\A", "Bash[*+]?", r"Bash|c\++", "(?:Bash)"])
def test_the_same_characters_are_fine_where_both_read_them_alike(matcher):
    assert wired(document(command(), matcher=matcher)).firing(sent("claude", "Bash"))


def test_settings_with_a_number_that_only_python_reads_are_refused():
    with pytest.raises(InputError, match="number that JSON cannot hold"):
        wired(document(command(timeout=float("inf"))))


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


def test_an_equal_handler_runs_once_and_a_different_one_has_its_own_name():
    hook_set = wired(document(command(), command(**{"if": "Bash"}), command(timeout=1), command(timeout=1)))
    assert [handler.name for handler in hook_set.firing(sent("claude", "Bash"))] == ["guard", "guard (2)"]


@pytest.mark.parametrize("named", ["plugin", "plugin/hooks/hooks.json"])
def test_a_plugin(project, folders, named):
    write(json.dumps(document(command("${CLAUDE_PLUGIN_ROOT}/g", args=[]))), "plugin/hooks/hooks.json")
    [handler] = load_hook_set(Path(named), "PreToolUse", project, Folders.locate()).handlers
    assert handler.argv == (f"{project.resolve()}/plugin/g",)
    assert Path(handler.env["CLAUDE_PLUGIN_DATA"]).is_relative_to(folders.cache)


def test_a_manifest_adds_files_and_inline_hooks(project):
    write(json.dumps(document(command("a"))), "plugin/more.json")
    write(json.dumps({"hooks": ["./more.json", document(command("b"))]}), "plugin/.claude-plugin/plugin.json")
    assert [
        handler.name
        for handler in load_hook_set(Path("plugin"), "PreToolUse", project, Folders.locate()).handlers
    ] == [
        "a",
        "b",
    ]


ALLOW, ASK, DENY, DEFER = (HookOutput(nested(word)) for word in ("allow", "ask", "deny", "defer"))
SILENT, CRASH = HookOutput(), HookOutput("", "boom", 1)


@pytest.mark.parametrize(
    ("answers", "wanted"),
    [
        ([], "none"),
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
    hook_set = wired(document(*map(command, "abcd")))
    for ordered in (answers, answers[::-1]):
        assert outcome(hook_set.verdict(list(zip(hook_set.handlers, ordered, strict=False)))) == wanted


def test_an_outranked_crash_stays_in_the_reason():
    hook_set = wired(document(command("a"), command("b")))
    reason = hook_set.verdict(list(zip(hook_set.handlers, [CRASH, ALLOW], strict=True))).reason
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
    hook_set = wired(document(command(onFailure="block"), command("other")))
    blocking, other = hook_set.handlers
    assert outcome(hook_set.verdict([(blocking, answer)])) == wanted
    assert hook_set.verdict([(blocking, answer), (other, ALLOW)]).fails_closed == wanted.endswith("!")


def test_handlers_that_cannot_be_tested_are_named():
    handlers = [
        command(),
        {"type": "prompt", "prompt": "Safe?"},
        {"type": "mcp_tool", "tool": "scan"},
        command("log", **{"async": True}),
    ]
    hook_set = wired(document(*handlers))
    assert [handler.testable for handler in hook_set.firing(sent("claude", "Bash"))] == [True, False, False]
    assert [text.partition(":")[0] for text in hook_set.untestable] == [
        'the prompt hook "Safe?"',
        'the mcp_tool hook "scan"',
        "log",
    ]
    asked = wired(document(*handlers[:2], event="PermissionRequest"), "PermissionRequest")
    assert (
        asked.verdict([(handler, HookOutput(request("allow"))) for handler in asked.handlers]).decision
        == "allow"
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{\n"hooks": {},\n}', r"settings.json:\d: not valid JSON"),
        ("[" * 100_000, "nests too deeply"),
        ([], "must hold a JSON object"),
        ({}, "no PreToolUse hook"),
        (document(command())["hooks"], 'inside "hooks"'),
        (document(command(), event="preToolUse"), 'spell it "PreToolUse"'),
        (document(command(), event="PermissionRequest"), "--event PermissionRequest"),
        (document(command(), disableAllHooks=True), "disableAllHooks"),
        (
            {"hooks": {"PreToolUse": [command()]}},
            r'hooks.PreToolUse\[0\]: expected an object with a "hooks" list',
        ),
        (document(command(timeout="5")), "number of seconds"),
        (document(command("a\0")), "text only"),
        (document({"type": "command"}), 'needs "command"'),
        (document({"type": "http", "url": "file:///etc/passwd"}), "starts with http"),
        (document(*[command()] * 501), "limit of 500"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_settings_are_refused_with_their_place(content, words):
    with pytest.raises(InputError, match=words):
        wired(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_windows_saves_them(encoding):
    text = json.dumps(document(command("café")), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert wired(text.encode(encoding)).handlers[0].name == "café"


def test_finding_settings(project):
    good = json.dumps(document(command("touch ran")))
    home = project.parent
    paths = [write(good, folder / ".claude/settings.json") for folder in (project, home)]
    write("{broken", ".claude/settings.local.json")
    write(json.dumps(document(command(), event="Stop")), "hooks/hooks.json")
    assert find_settings(project, home) == paths
    assert find_settings(home, home) == paths[1:]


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
        hook_set = wired(document(command(url="http://127.0.0.1/") | entry, matcher=matcher or "") | top)
        for handler in hook_set.firing(sent("claude", "Read", file_path="a")):
            assert handler.timeout > 0
            assert bool(handler.argv or handler.url) == handler.testable
