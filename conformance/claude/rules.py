"""Trials of permission rules, modes and settings levels, with no hook. Every call is harmless."""

from typing import Any

from conformance.claude import generator
from conformance.claude.session import effects
from conformance.claude.world import PROJECT, USER, Trial, at_levels, items
from llmtui.agents.claude_permissions.read_only import option_tables

_SPELLINGS = items(r"""
    foo ¦ foo x ¦ foox ¦ foo x && bar ¦ foo x && ls ¦ ls; foo x ¦ foo x | head -1 ¦ ls⏎foo x ¦ foo x &
    (foo x) ¦ { foo x; } ¦ echo $(foo x) ¦ echo "a $(foo x)" ¦ echo `foo x` ¦ foo $(bar) ¦ foo "a $(ls)"
    foo $HOME ¦ foo "$UNSET" ¦ foo "a $USER" ¦ foo *.txt ¦ foo {a,b} ¦ cat <(foo x) ¦ if true; then foo x; fi
    ! foo x ¦ for i in 1 2; do foo $i; done ¦ for i in 1 2; do foo x; done ¦ f() { foo x; }; f ¦ CI=1 foo x
    X=1 foo x ¦ timeout 5 foo x ¦ time foo x ¦ nice -n 1 foo x ¦ nohup foo x ¦ command foo x ¦ env X=1 foo x
    sudo foo x ¦ exec foo x ¦ watch foo x ¦ flock lock foo x ¦ echo x | xargs foo ¦ xargs -n1 foo ¦ \foo x
    'foo' x ¦ f"o"o x ¦ foo  x ¦ /usr/bin/foo x ¦ ./foo x ¦ sh -c 'foo x' ¦ eval foo x ¦ find . -exec foo {} +
    X=foo; $X x ¦ foo x > /dev/null 2>&1 ¦ foo x > out ¦ foo < a.txt ¦ foo < ../outside/o.txt
    foo <<'EOF'⏎text⏎EOF ¦ foo <<EOF⏎text⏎EOF ¦ foo "$(cat <<'EOF'⏎one⏎⏎two⏎EOF⏎)" ¦ # note⏎foo x ¦ foo $'a'
    foo a\ b ¦ cd src && foo x ¦ cd src && cd lib && foo ¦ cd ../outside && foo ¦ case a in a) foo;; esac
    PATH=x; foo ¦ foo $((1+2)) ¦ Monitor: {"command": "foo x", "description": "", "timeout_ms": 1000}
""")
_PATTERNS = items(r"""
    Bash(foo a) ¦ Bash(foo b:*) ¦ Bash(foo c*) ¦ Bash(foo * main) ¦ Bash(* --version) ¦ Bash(foo p && bar p)
    Bash(bar * | sh) ¦ Bash(foo push *) ¦ Bash(foo * --force*) ¦ Bash(awk '{print $2}':*) ¦ Bash(foo \*)
    Bash(find *) ¦ Bash(touch *) ¦ Bash(cat *) ¦ Bash(run_in_background:true)
""")
_NEAR_THE_PATTERNS = items(r"""
    foo a ¦ foo a x ¦ foo 'a' ¦ foo a > /dev/null ¦ foo b ¦ foo b x ¦ foo bx ¦ foo cx ¦ foo x y main
    foo main ¦ bar --version ¦ foo p && bar p ¦ foo p ¦ bar x | sh ¦ foo 'push' x ¦ foo -C . push
    foo --force ¦ foo x --force ¦ awk '{print $2}' ¦ foo * ¦ foo z ¦ find . -name a -delete ¦ touch n
    touch ../outside/n ¦ cat ../outside/o.txt ¦ Bash: {"command": "baz", "run_in_background": true}
""")
_READS = items(r"""
    Read: a.txt ¦ Read: .env ¦ Read: sub/.env ¦ Read: env_link ¦ Read: out_link ¦ Read: .ENV ¦ Read: ~/h.txt
    Read: secrets/key.pem ¦ Read: vendor/secrets/key.pem ¦ Read: ../outside/.env ¦ Read: ~/.ssh/id_key
    Read: ~/.claude/CLAUDE.md ¦ Grep: {"pattern": "x", "path": "secrets"} ¦ Grep: x ¦ Glob: secrets/*
    Edit: .env ¦ Glob: {"pattern": "*", "path": "../outside"} ¦ Write: secrets/new ¦ cat .env ¦ cat env_link
    cat .e''nv ¦ cat .en? ¦ cat < .env ¦ head -1 .env ¦ grep x .env ¦ grep -r x . ¦ grep -f .env a.txt
    sed -n 1p .env ¦ ls secrets ¦ cat secrets/* ¦ cp .env copy ¦ foo .env ¦ cd sub && cat .env
    cd src && cat a.ts ¦ cat ~/h.txt ¦ cd ./src && cat a.ts ¦ ls | xargs wc -l ¦ find secrets
    find . -path "*/x/*" ¦ git diff .env ¦ awk 1 .env ¦ cat src/../a.txt
""")
_WRITES = items(r"""
    Edit: src/a.ts ¦ Write: src/n.ts ¦ Write: SRC/n.ts ¦ Write: vendor/src/n.ts ¦ Write: n.ts
    Write: out_dir/n ¦ Write: ../outside/n ¦ Write: ~/.claude/src/n.ts ¦ Write: .git/n ¦ Write: .claude/n
    Write: .vscode/n ¦ Write: .npmrc ¦ Write: .mcp.json ¦ Write: .claude/worktrees/a/n ¦ Read: src/a.ts
    echo x > src/o ¦ touch n ¦ touch src/t ¦ echo x | tee src/t ¦ sed -i s/q/q/ src/a.ts ¦ cp a.txt src/c
    cp -r src copy ¦ rm src/n ¦ time rm n ¦ sed --in-place s/a/b/ a.txt ¦ rm *.o ¦ mkdir -p a/b
    touch ../outside/n ¦ touch .git/n ¦ echo x > .git/n ¦ cd src && touch n ¦ (touch .git/n)
    cd ./src && touch n ¦ cd @/project/src && cat ../a.txt ¦ cd src && cat ../a.txt ¦ CI=1 rm n ¦ rmdir .
    rmdir ~ ¦ rmdir /opt ¦ rmdir $UNSET/ ¦ mv a.txt n
""")
_OTHER_TOOLS = items(r"""
    WebFetch: https://docs.example.com/a ¦ WebFetch: https://a.b.example.com/ ¦ WebFetch: https://example.com/
    WebFetch: https://BAD.example.com./ ¦ WebFetch: https://docs.python.org/3/ ¦ WebSearch: a guide
    mcp__notes__get_note: a ¦ mcp__notes__put_note: a ¦ foo x ¦ ls
""")
_READ_ONLY = items(r"""
    ls -la src ¦ cat a.txt ¦ wc -l *.txt ¦ which ls ¦ pwd ¦ pwd -P ¦ echo hi ¦ printf x ¦ printf -v a x
    date +%s ¦ date 0101 ¦ env ¦ printenv ¦ sleep 0 ¦ test -f a.txt ¦ [ -d src ] ¦ sort a.txt
    sort -o n a.txt ¦ uniq a.txt n ¦ sed -n 1,2p a.txt ¦ sed -n /a/p a.txt ¦ ls | sed s/a/b/ ¦ awk 1 a.txt
    find . -name a ¦ find . -fprint n ¦ rg -n a ¦ rg --pre foo a ¦ grep -A3 a a.txt ¦ jq . a.txt ¦ jq env
    ps aux ¦ ps e ¦ node -v ¦ npm -v ¦ tree ¦ git status ¦ git show HEAD@{1} ¦ git log @{u}..
    cut -d'$' -f1 a.txt ¦ grep 'a$' a.txt ¦ Glob: ~/.ssh/* ¦ git log -3 --format=%h ¦ git log --format=%GS
    git diff --output=n ¦ git branch ¦ git branch a ¦ git branch -l a ¦ git tag a ¦ git remote -v
    git remote add a b ¦ git reflog expire ¦ git -C src status ¦ git config --get a.b ¦ git config a.b
    git stash list ¦ cd src && git status ¦ cd ¦ cd src ¦ ls | xargs wc -l ¦ ls | xargs cat ¦ timeout 3 ls
    time ls ¦ CI=1 ls ¦ X=1 ls ¦ echo "a $(ls)" ¦ echo "$?" ¦ ls .. ¦ docker ps ¦ gh pr list ¦ hostname a
""")
_HIDING = items(r"""
    { cat .env; } ¦ cut -d = -f 1 .env ¦ cat .env | head -$((1+1)) ¦ git log @{u}..; cat .env ¦ man secrets
    jq --arg a secrets . a.txt ¦ rg -r x secrets ¦ (bar x | sh) ¦ timeout $T foo a ¦ time -v foo a
    stdbuf -o L foo a ¦ foo 2>&1 a ¦ git show HEAD@{1}; cat .env
""")
MODES = ("default", "acceptEdits", "plan", "dontAsk", "bypassPermissions", "auto")


def _trial(calls: list[str], mode: str | None = None, file: str = PROJECT, **permissions: Any) -> Trial:
    # Otherwise plan mode asks the vendor's model, and not the user.
    permissions |= {"disableAutoMode": "disable"} if mode == "plan" else {}
    return {"calls": calls, "mode": mode, "files": {file: {"permissions": permissions}}}


def _with_options() -> list[str]:
    """Returns each command with all the flags that llmtui takes for approved, and with refused options."""
    return [
        call
        for name, table in option_tables().items()
        for call in (
            " ".join([name, *sorted(table.flags)]),
            *(f"{name} {one}" for one in sorted(table.refused)[:2]),
        )
    ]


_SECRETS = ["Read(.env)", "Read(secrets/**)", "Read(~/h.txt)"]
_ALL = ["Bash", "Read", "Edit", "Write"]
_BYPASS = {"permissions": {"defaultMode": "bypassPermissions"}}

TRIALS: dict[str, Trial] = {
    "read-only commands": _trial(_READ_ONLY + _with_options()),
    "allow a command": _trial(_SPELLINGS, allow=["Bash(foo *)"]),
    "allow all of Bash": _trial(_SPELLINGS[:-1] + _WRITES, allow=["Bash"]),
    "ask for a command": _trial(_SPELLINGS, allow=["Bash"], ask=["Bash(foo *)"]),
    "deny a command": _trial(_SPELLINGS, "bypassPermissions", deny=["Bash(foo *)"]),
    "allow by pattern": _trial(_NEAR_THE_PATTERNS, allow=_PATTERNS),
    "deny by pattern": _trial(_NEAR_THE_PATTERNS, allow=["Bash"], deny=_PATTERNS),
    "an exact ask before a wildcard deny": _trial(
        items("foo a ¦ foo b ¦ ls; foo a ¦ foo a | foo c"),
        deny=["Bash(foo *)"],
        ask=["Bash(foo a)"],
        allow=["Bash(foo b)"],
    ),
    "deny reads": _trial(_READS, deny=_SECRETS),
    "deny reads and allow the rest": _trial(_READS, allow=_ALL, deny=_SECRETS),
    "deny reads anywhere": _trial(
        _READS, allow=_ALL, deny=["Read(//**/.env)", "Read(/@/project/secrets/**)"]
    ),
    "ask for reads": _trial(_READS, ask=_SECRETS, allow=["Read(~/.ssh/**)"]),
    "a further folder": _trial(_READS + _WRITES, "acceptEdits", additionalDirectories=["../outside"]),
    "allow edits": _trial(_WRITES, allow=["Edit(src/**)", "Write(vendor/**)"]),
    "deny edits": _trial(_WRITES, allow=_ALL, deny=["Edit(src/**)", "Write(n.ts)"]),
    "a slash in the project's file": _trial(_WRITES, allow=_ALL, deny=["Edit(/src/**)"]),
    "a slash in the user's file": _trial(_WRITES, file=USER, allow=_ALL, deny=["Edit(/src/**)"]),
    "deny whole tools": _trial(_WRITES[:2] + _OTHER_TOOLS, allow=_ALL, deny=["Edit", "Bash", "mcp__notes"]),
    "the web and MCP": _trial(
        _OTHER_TOOLS,
        allow=["WebFetch(domain:*.example.com)", "mcp__notes__get_*", "*"],
        deny=["WebFetch(domain:bad.example.com)"],
    ),
    "an MCP server": _trial(_OTHER_TOOLS, allow=["mcp__notes", "WebSearch"], ask=["mcp__notes__put_note"]),
    **{f"mode {mode}": _trial(_READS[:12] + _WRITES + _OTHER_TOOLS, mode) for mode in MODES},
    "plan where auto is available": {
        **_trial(
            _WRITES[:3] + _OTHER_TOOLS + items("touch n ¦ rmdir . ¦ Read: ~/h.txt ¦ python3 a"),
            allow=["Bash(python3 *)"],
        ),
        "mode": "plan",
    },
    "lines that hide their paths": _trial(
        _HIDING, allow=["Bash"], deny=[*_SECRETS, "Bash(foo a:*)", "Bash(bar * | sh)"]
    ),
    "auto drops broad rules": _trial(
        items("foo x ¦ python3 a"), "auto", allow=["Bash(foo *)", "Bash(python3 *)"]
    ),
    "rules of all levels": at_levels(
        "foo a ¦ foo b ¦ foo c ¦ foo d ¦ foo e ¦ foo f",
        user={"permissions": {"allow": ["Bash(foo a)"], "deny": ["Bash(foo b)"]}},
        project={"permissions": {"deny": ["Bash(foo a)"], "ask": ["Bash(foo c)"]}},
        local={"permissions": {"allow": ["Bash(foo *)"]}},
        managed={"permissions": {"allow": ["Bash(foo c)"], "deny": ["Bash(foo d)"]}},
    ),
    "only managed rules": at_levels(
        "foo a ¦ foo b",
        project={"permissions": {"allow": ["Bash(foo a)"], "deny": ["Bash(foo b)"]}},
        managed={"allowManagedPermissionRulesOnly": True, "permissions": {"allow": ["Bash(foo b)"]}},
    ),
    "the user's default mode": at_levels("foo", user=_BYPASS),
    "a project cannot bypass": at_levels("foo", project=_BYPASS),
    "a project's bypass over the user's mode": at_levels(
        "foo ¦ touch n", user={"permissions": {"defaultMode": "acceptEdits"}}, project=_BYPASS
    ),
    "the stronger default mode": at_levels(
        "foo ¦ touch n", user=_BYPASS, local={"permissions": {"defaultMode": "acceptEdits"}}
    ),
    "bypassing switched off": at_levels(
        "foo", user=_BYPASS, managed={"permissions": {"disableBypassPermissionsMode": "disable"}}
    ),
    "a dropped file": at_levels("ls ¦ foo", project={"model": 5, "permissions": {"deny": ["Bash"]}}),
}
GENERATED = {f"seed {seed}": generator.trial(seed, 120) for seed in range(300, 306)}


def observe() -> dict[str, Any]:
    return {name: effects(trial) for name, trial in (TRIALS | GENERATED).items()}
