"""Claude Code runs read-only commands unasked, so the hook must speak up whenever one could show a secret.

The commands are only data. Which of them the agent approves comes from llmtui's model of it.
"""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from llmtui.agents.claude_permissions import read_only
from llmtui.hook.search_patterns import may_match
from tests.hook.helpers import actions_on, git, make_files
from tests.hook.secret_calls import CANNOT_SHOW, HARMLESS, LEAKS, PROJECT_FILES, TRACKED_LEAKS, calls_in


def among(actions, wanted):
    return [call for call, action in actions.items() if action in wanted]


@pytest.fixture
def secrets(project):
    make_files(PROJECT_FILES)
    (project / "docs/notes.txt").symlink_to("../.env")
    (project / "docs/linked").symlink_to("../api")
    git("init", "-q")
    git("add", ".gitignore", "src")
    git("commit", "-qm", "Start")


def test_the_hook_speaks_up_for_each_way_to_show_a_secret(secrets):
    assert among(actions_on(calls_in(LEAKS)), ("allow", "open")) == []


def test_what_cannot_show_a_secret_is_allowed(secrets):
    assert among(actions_on(calls_in(HARMLESS)), ("open", "ask", "deny")) == []


def test_every_command_that_the_agent_approves_is_covered(secrets):
    programs = {*read_only._ANY_ARGUMENTS, *read_only._ANY_BUT_A_GLOB, *read_only._SAME_OPTIONS}
    programs |= {*read_only.option_tables(), "sed", "xargs", "printf"}
    tried = {name for name in programs if re.search(rf"(?<![\w-]){re.escape(name)} ", LEAKS + TRACKED_LEAKS)}
    assert programs - tried - set(CANNOT_SHOW.split(", ")) == set()
    # Whatever the option, a program that shows files is not left to show this one.
    calls = [
        f"{name} {option} {argument}"
        for name in ("grep", "rg", "sort", "base64", "jq", "git grep", "git blame")
        for option in read_only.option_tables()[name].flags - {"--help", "--version", "--arg", "--argjson"}
        for argument in ["KEY .env" if "grep" in name or name in ("rg", "jq") else ".env"]
        if not (
            name.endswith(("grep", "rg")) and re.fullmatch("-[lLcq]|--(count|files-|quiet|silent).*", option)
        )
    ]
    assert among(actions_on(calls), ("allow", "open")) == []


def test_a_secret_that_git_tracks_or_once_tracked(secrets):
    harmless = ["git diff", "git show", "git log -p", "git grep KEY", "git status -v", "git stash show -p"]
    assert among(actions_on(harmless), ("allow",)) == harmless
    git("add", "-f", ".env")
    git("commit", "-qm", "Add settings")
    for text in ("API_KEY=stashed\n", "API_KEY=staged\n"):
        Path(".env").write_text(text)
        git("stash") if "stashed" in text else git("add", ".env")
    Path(".env").write_text("API_KEY=changed\n")
    leaks = calls_in(TRACKED_LEAKS.replace("BLOB", git("rev-parse", "HEAD:.env")))
    assert among(actions_on(leaks), ("allow", "open")) == []
    harmless = [
        "git diff src",
        "git diff --stat",
        "git log -3",
        "git show HEAD~1",
        "git grep TODO",
        "git status",
    ]
    harmless += ["git show HEAD:src/app.py", "git diff -- . ':!.env'", "git log -p -- src", "git show --stat"]
    assert among(actions_on(harmless), ("allow",)) == harmless
    git("rm", "-qf", ".env")
    git("commit", "-qm", "Remove settings")
    git("commit", "-qm", "Go on", "--allow-empty")
    actions = actions_on(["git log -p", "git log -p -1 --grep settings", "git log -p -1", "git diff"])
    assert list(actions.values()) == ["ask", "ask", "allow", "allow"]


def test_a_file_counts_as_a_secret_once_it_holds_one():
    calls = ["cat .npmrc", "cat tls/site.pem", "grep -r = ."]
    make_files({".npmrc": "_authToken=${NPM_TOKEN}\n", "tls/site.pem": "BEGIN CERTIFICATE-\n"})
    assert set(actions_on(calls).values()) == {"allow"}
    make_files({".npmrc": "_authToken=dummy\n", "tls/site.pem": "BEGIN PRIVATE KEY-\n"})
    assert set(actions_on(calls).values()) == {"ask"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_secrets_as_people_save_them(encoding):
    Path(".env").write_bytes("# Café\r\nAPI_KEY=dummy\r\n".encode(encoding))
    assert list(actions_on(["rg -uu KEY", "rg -uu Café", "rg -uu TODO"]).values()) == ["ask", "ask", "allow"]


@pytest.mark.skipif(not shutil.which("grep"), reason="grep is the oracle")
def test_a_pattern_that_grep_matches_is_never_ruled_out():
    Path("lines").write_text("API_KEY=x(1)|y\n")
    pieces = [*"KEYzq_=.*+?|()^$[]{}", "KEY", "zz", "{0}", "{0,1}", "[^z]", "[z]", "[[:upper:]]"]
    pieces += [r"\|", r"\(", r"\)", r"\?", r"\{0\}", r"\w", r"\b", r"\<", r"\.", "\\\\"]
    rng = random.Random(1)
    patterns = {"".join(rng.choices(pieces, k=rng.randrange(1, 7))) for _ in range(600)}
    ruled_out = sorted(pattern for pattern in patterns if not may_match([pattern], "lines", any_case=False))
    assert len(ruled_out) > 100
    script = 'while IFS= read -r p; do for d in G E F; do grep -q$d -e "$p" lines && echo "$p"; done; done'
    matched = subprocess.run(
        ["sh", "-c", script], input="\n".join([*ruled_out, "KEY\n"]), capture_output=True, text=True
    )
    assert set(matched.stdout.split()) == {"KEY"}
