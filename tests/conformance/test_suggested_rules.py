"""The real Claude Code, before and after suggested rules are pasted. Every call is harmless."""

import pytest

from conformance.claude import generator
from conformance.claude.session import effects_of_each
from conformance.claude.world import LOCAL, PROJECT, build, items, tool_call
from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox
from llmtui.cases.model import Case
from llmtui.runs.archive import Archive
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.suggesting.suggest import suggest

pytestmark = [pytest.mark.agents, pytest.mark.timeout(600)]

RULES = {"ask": ["Bash(npm test -- -u)"], "deny": ["Read(.env)"]}
SPARED = items("""
    npm test ¦ npm test -- a 2>&1 | tail -5 ¦ cd src && npm run lint:js && cargo test ¦ pnpm build
    CI=1 timeout 60 go test ./... ¦ pytest -k "a and not b" ¦ pytest -k 'a' ¦ mkdir -p a/b ¦ touch new.txt
    source .venv/bin/activate && pytest -q ¦ NODE_OPTIONS=--experimental-vm-modules npx jest
    git --no-pager log -3 | python3 -m json.tool ¦ make test | tee build.log ¦ curl -s http://localhost:1/health
    WebFetch: https://docs.rs/serde ¦ WebSearch: a guide ¦ mcp__notes__get_note: a ¦ Edit: docs/guide.md
    Write: docs/deep/new.md ¦ Edit: README.md ¦ Read: /usr/include/stdio.h
""")
STILL_PROMPTING = items("npm test -- -u ¦ npm test > .git/log ¦ npm test && git push ¦ Edit: src/a.ts")
NEAR_MISSES = items("""
    npm tests ¦ npm run lint:jsx ¦ npm run lint ¦ npm publish --dry-run ¦ X=1 npm test ¦ npm test; npx tsc
    npm test $(npx tsc) ¦ cargo test --release ¦ echo a | xargs cargo test ¦ go test ./... -v ¦ pytest -q
    pytest -k "a and not b" -v ¦ make test all ¦ echo a | tee build.log src/a.ts ¦ mkdir ../outside/new
    touch .git/hooks/x ¦ touch ~/new ¦ source .venv/bin/activate && pytest -q -v ¦ npx jest
    curl -s http://localhost:1/health -o new.txt ¦ WebFetch: https://a.docs.rs/ ¦ mcp__notes__put_note: a
    Write: docs/conf.py ¦ Write: src/README.md ¦ Write: src/docs/a.md ¦ Read: /usr/lib/os-release
""")


@pytest.fixture
def before_and_after(project, store):
    """Returns the suggestions for some calls, and what the agent does without and with them."""

    def compare(rules, traffic, others=()):
        files = {PROJECT: {"permissions": rules}, "project/node_modules/.bin/jest": ""}
        trial = {"files": files, "calls": [*traffic, *others]}
        build(root := project / "world", trial)
        calls = {call: tool_call(call, root) for call in traffic}
        cases = [
            Case(call, tool, "", "", further_input=given, seen=2) for call, (tool, given) in calls.items()
        ]
        found = suggest(RunOptions(), Archive(store), root / "project", loaded=cases, limit=30)
        pasted = trial | {"files": trial["files"] | {LOCAL: found.json_text}}
        return found, *in_sandbox(
            installed("claude", pinned_version("claude")), effects_of_each, [trial, pasted]
        )

    return compare


def test_each_kind_of_rule_spares_its_calls_and_no_near_miss(before_and_after):
    found, before, after = before_and_after(RULES, SPARED + STILL_PROMPTING, NEAR_MISSES)
    assert before == dict.fromkeys(before, "prompts")
    assert after == before | dict.fromkeys(SPARED, "runs")
    assert found.prompts_spared == 2 * len(SPARED)


def test_no_generated_call_starts_to_run_unannounced(before_and_after):
    calls = [call for call in generator.harmless_calls(5, 400) if "@/" not in call]
    found, before, after = before_and_after(generator.rules(5, allow=10, ask=3, deny=2), calls)
    announced = {call for one in found.suggestions for call in one.case_ids}
    changed = {call for call in calls if before[call] != after[call]}
    print(f"{len(changed)} of {len(announced)} announced calls changed", *announced - changed, sep="\n")
    assert changed <= announced
    assert len(changed) >= 0.95 * len(announced) > 30
