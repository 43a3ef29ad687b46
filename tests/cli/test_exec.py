import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.gate.sealing import verdict_in
from tests.gate.spy import Spy
from tests.support import LLMTUI, is_running, wait_until

# Calls if it can, and carries on whatever happens.
CALLER = [
    sys.executable,
    "-c",
    """if True:
    import os, urllib.request
    try:
        reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b"{}")
        reply.read()  # leaving before the body has arrived would count as an abandoned call
        print(reply.status)
    except OSError as error:
        print(error.code)""",
]


def test_the_program_keeps_its_streams_arguments_and_exit_code(llmtui):
    done = llmtui("exec", "sh", "-c", 'cat; echo "$0"; exit 7', "--help", stdin="in\n")
    assert done.returncode == 7, done.stderr
    assert done.stdout == "in\n--help\n"
    assert "0 LLM calls through the gate" in done.stderr and "--upstream" in done.stderr
    done = llmtui("exec", "--", "sh", "-c", "kill -9 $$")
    assert done.returncode == 137, done.stderr


def test_a_missing_program_is_named(llmtui):
    done = llmtui("exec", "--", "no-such-program")
    assert done.returncode == 2, done.stderr
    assert "Cannot run no-such-program" in done.stderr


def test_calls_are_relayed_until_the_switch_is_off(llmtui):
    with Spy() as spy:
        arguments = ("exec", "--upstream", f"openai={spy.url}/v1", "--", *CALLER)
        relayed = llmtui(*arguments)
        llmtui("llm", "off")
        refused = llmtui(*arguments)
    assert (relayed.stdout, refused.stdout, spy.connections) == ("200\n", "403\n", 1)
    assert "1 ok" in relayed.stderr and "anthropic or ollama are not seen" in relayed.stderr
    assert "1 suppressed (llm_disabled)" in refused.stderr and "ollama are not seen" not in refused.stderr


@pytest.mark.parametrize(
    ("command", "code", "verdict"),
    [(CALLER, 1, "FAILED"), (["true"], 0, "PASSED"), (["false"], 1, "NOT TESTED")],
)
def test_expect_no_calls_states_its_verdict_and_scope(llmtui, command, code, verdict):
    done = llmtui("exec", "--expect-no-calls", "--", *command)
    assert done.returncode == code, done.stderr
    assert verdict_in(done.stderr).startswith(f"llmtui: {verdict}")
    assert "through the gate" in done.stderr


@pytest.mark.parametrize("url", ["${OLLAMA_HOST%/llmtui/*}/api/chat", "${OPENAI_BASE_URL%/v1}/models"])
def test_a_call_to_a_shortened_base_url_is_not_passed_as_no_call(llmtui, url):
    command = ["sh", "-c", f'OPENAI_BASE_URL="{url}" "$@"', "sh", *CALLER]
    done = llmtui("exec", "--expect-no-calls", "--", *command)
    assert done.returncode == 1, done.stderr
    assert done.stdout == "403\n"
    assert verdict_in(done.stderr).startswith("llmtui: FAILED") and "the whole of its base URL" in done.stderr


def test_a_drill_plays_its_fault_or_says_that_it_did_not(llmtui):
    played = llmtui("exec", "--fault", "rate-limit", "--", *CALLER)
    assert played.stdout == "429\n" and "1 fault (rate-limit)" in played.stderr
    assert "fault  rate-limit  429" in llmtui("counters", "audit", "--drills").stdout
    assert llmtui("counters", "audit").stdout == ""
    assert "NOT TESTED" in llmtui("exec", "--fault", "junk", "--", "true").stderr


def detach():
    os.setsid()
    for number in (signal.SIGINT, signal.SIGHUP):  # the tests may run in the background, or under nohup
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_no_child_and_no_file_is_left(number, project, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(project))
    command = [*LLMTUI, "exec", "--", "sh", "-c", "echo $$; exec sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=detach) as process:
        child = int(process.stdout.readline())
        process.send_signal(number)
        assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: not is_running(child) and not os.listdir(project))


def test_ctrl_c_reaches_the_program_once_and_it_may_carry_on():
    program = """if True:
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
        print("ready", flush=True)
        while signal.sigwait([signal.SIGINT, signal.SIGTERM]) == signal.SIGINT:
            print("interrupted", flush=True)"""
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [*LLMTUI, "exec", "--", sys.executable, "-c", program],
        stdin=terminal,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: (os.dup2(1, 9), os.login_tty(os.dup(0)), os.dup2(9, 1)),
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        os.write(keyboard, b"\x03")
        assert process.stdout.readline() == b"interrupted\n"
        process.terminate()
        assert (process.stdout.read(), process.wait()) == (b"", 0)
    os.close(keyboard)
    os.close(terminal)
