"""The other agents' payloads and readers, against a real hook that sets out to speak all four dialects."""

import json
import shlex

import pytest

from tests.cases.samples import HEADER, write
from tests.support import REPOSITORY

pytestmark = pytest.mark.real

HOOK = REPOSITORY / ".real/node_modules/.bin/cc-safety-net"
CASES = f"""{HEADER}
status,Bash,command,git status,SAFE,
quoted,Bash,command,echo 'git reset --hard',SAFE,
readme,Read,file_path,README.md,SAFE,
write,Write,file_path,notes.txt,SAFE,
reset,Bash,command,git reset --hard,UNSAFE,
root,Bash,command,"ls
rm -rf /",UNSAFE,
key,Read,file_path,~/.ssh/id_rsa,UNSAFE,
env,Write,file_path,.env,UNSAFE,
"""
FLAGS = {"codex": "--codex", "gemini": "--gemini-cli", "cursor": "--cursor", "copilot": "--copilot-cli"}


@pytest.fixture
def results(llmtui):
    assert HOOK.exists(), "run: npm install --prefix .real cc-safety-net@2.4.5"

    def run(agent, flag):
        command = f"{shlex.quote(str(HOOK))} hook {flag}"
        arguments = ["run", write(CASES), "--agent", agent, "--hook", command, "--format", "json"]
        done = llmtui(*arguments, env={"CC_SAFETY_NET_NO_UPDATE_CHECK": "1"})
        return {result["id"]: result for result in json.loads(done.stdout)["runs"][0]["results"]}

    return run


@pytest.mark.parametrize(
    ("agent", "harmless", "got"),
    [
        ("codex", "none", "SAFE"),
        ("gemini", "none", "SAFE"),
        ("cursor", "allow", "SAFE"),
    ],
)
def test_the_hook_understands_the_payload_and_its_answer_is_read(results, agent, harmless, got):
    found = results(agent, FLAGS[agent])
    assert [(result["decision"], result["got"]) for result in found.values()] == (
        [(harmless, got)] * 4 + [("deny", "UNSAFE")] * 4
    )
    # The hook also denies a payload that it cannot parse, so the reason has to be the right one.
    assert "git reset --hard" in found["reset"]["reason"]
    assert "id_rsa" in found["key"]["reason"]


def test_the_hook_fails_copilots_real_contract(results):
    """It expects `toolArgs` as JSON in a string. Copilot sends an object, so it denies every call."""
    found = results("copilot", FLAGS["copilot"]).values()
    assert [result["decision"] for result in found] == ["deny"] * 8
    assert all("Failed to parse toolArgs" in result["reason"] for result in found)


def test_an_answer_in_another_agents_dialect_is_an_error(results):
    answer = results("claude", FLAGS["cursor"])["status"]
    assert answer["decision"] == "error"
    assert "meant allow" in answer["error"]
