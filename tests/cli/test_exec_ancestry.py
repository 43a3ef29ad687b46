"""`exec --expect-no-calls` knows its program's calls from a stranger's, whatever the environment."""

import os
import subprocess
import sys

import pytest

from llmtui.gate import Gate, Port
from llmtui.gate.ancestry import ancestry
from llmtui.gate.processes.execute import execute
from llmtui.gate.processes.session import Session
from tests.gate.sealing import verdict_in
from tests.gate.spy import Spy
from tests.gate.support import write
from tests.support import LLMTUI

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="ancestors are read from /proc")

# It leaves its parent and its session before it calls, as a daemon does.
ORPHAN = """if True:
    import os, sys, time
    parent = os.getpid()
    if os.fork():
        os._exit(0)
    os.setsid()
    while os.getppid() == parent:
        time.sleep(0.01)
    from llmtui.gate import Gate, Port, provider
    print(Gate([provider("ollama/m", endpoint=sys.argv[1])]).call(Port("p", str), "x").reason_codes[0])"""


@pytest.mark.parametrize("kept", ["LLMTUI_HOME", "HOME"])
def test_a_child_with_a_filtered_environment_is_refused_and_fails(llmtui, kept):
    with Spy() as spy:
        child = ["env", "-i", f"{kept}={os.environ[kept]}", sys.executable, "-c", ORPHAN, spy.url]
        done = llmtui("exec", "--expect-no-calls", "--", "sh", "-c", '"$@" | cat', "sh", *child)
    assert (done.returncode, done.stdout, spy.connections) == (1, "llm_disabled\n", 0), done.stderr
    assert verdict_in(done.stderr).startswith("llmtui: FAILED: 1 LLM call")


def test_a_strangers_call_meanwhile_does_not_fail_it():
    command = [*LLMTUI, "exec", "--expect-no-calls", "--", "sh", "-c", "echo; cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        Gate().call(Port("p", str), "x")
    assert process.returncode == 0


def test_an_orphan_that_ends_is_reaped(llmtui):
    script = "orphan=$(sh -c 'sleep 0.05 >&- & echo $!'); while kill -0 $orphan; do sleep 0.01; done"
    assert llmtui("exec", "--", "timeout", "20", "sh", "-c", script).returncode == 0


@pytest.mark.parametrize(
    ("event", "process", "verdict"),
    [
        (
            "provider_attempt",
            "{here}:9,{me},1",
            "FAILED: The log shows that 1 LLM call of the program went out",
        ),
        ("suppressed", "{here}:{me}", "FAILED: The log shows 1 LLM call"),
        ("provider_attempt", "{here}:{me}0,1", "PASSED"),
        ("provider_attempt", "1:1", "NOT TESTED: 1 LLM call"),
        ("provider_attempt", "", "NOT TESTED: 1 LLM call"),
        ("switch", "", "PASSED"),
        ('"', "", "NOT TESTED: Some events"),
    ],
)
def test_a_call_that_is_only_in_the_log_is_judged_by_its_ancestors(store, event, process, verdict):
    write(store, {"event": "provider_attempt"})  # an earlier call never counts
    process = process.format(here=ancestry().lineage.partition(":")[0], me=os.getpid())
    line = f'{{"event": "{event}", "process": "{process}"}}'
    command = ["sh", "-c", 'echo "$0" >> "$1"', line, f"{store.root}/llm_events/000001.jsonl"]
    code, (message, *_), _ = execute(Session(store, expect_no_calls=True), command)
    assert message.startswith(verdict)
    assert code == (verdict != "PASSED")
