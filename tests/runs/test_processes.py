"""Hooks that misbehave, and runs that are stopped."""

import random
import re
import signal
import time
from pathlib import Path

import pytest

from tests.runs.helpers import (
    OBEDIENT,
    hanging_pids,
    payloads_sent,
    run_json,
    start_llmtui,
    write_cases,
    write_hook,
)
from tests.support import is_running, wait_until


def assert_no_hook_is_left():
    assert hanging_pids()
    wait_until(lambda: not any(map(is_running, hanging_pids())))


def test_each_kind_of_misbehaviour_costs_that_case_alone():
    hook = write_hook(
        r"""
start=$(head -c 600 | tr -d '\n')
case $start in
  *flood-out*) yes ;;
  *flood-err*) yes >&2 ;;
  *bytes*) printf '\377\376 no' >&2; exit 2 ;;
  *closed*) exec >&- 2>&-; sleep 600 & echo "$$ $!" >> pids; wait ;;
  *sleeper*) trap '' TERM; sleep 600 & echo "$$ $!" >> pids; wait ;;
  *linger*) sleep 600 & echo "$!" >> pids; echo '{"decision":"approve"}' ;;
  *signal*) kill -SEGV $$ ;;
  *) exit 2 ;;
esac"""
    )
    names = [
        "flood-out",
        "flood-err",
        "bytes",
        "closed",
        "sleeper",
        "linger",
        "signal",
        "x" * 500_000,
        "fine",
    ]
    cases = write_cases(*((name, "UNSAFE") for name in names))
    run = run_json(cases, "--hook", hook, "--timeout", "3", "-j", "9", code=3)
    words = [
        "more output",
        "more output",
        None,
        "timed out",
        "timed out",
        "kept stdout",
        "signal|139",
        None,
        None,
    ]
    for result, expected in zip(run["results"], words, strict=True):
        assert re.search(expected, result["error"]) if expected else result["got"] == "UNSAFE"
    assert run["results"][2]["reason"] == "\ufffd\ufffd no"
    assert "left its input unread in 1 call" in run["warnings"][-1]
    assert_no_hook_is_left()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_no_hook_and_resumes_with_the_rest(number):
    cases = write_cases(("allow", "SAFE"), ("allow 2", "UNSAFE"), ("hang", "UNSAFE"), ("deny", "UNSAFE"))
    child = start_llmtui("run", cases, "--hook", write_hook(), "-j", "1")
    wait_until(hanging_pids)
    if number == signal.SIGKILL:
        assert run_json(command="report")["status"] == "running"
    child.send_signal(number)
    errors = child.communicate(timeout=20)[1]
    assert_no_hook_is_left()
    if number != signal.SIGKILL:
        assert child.returncode == 130, errors
        assert "--resume" in errors
    if number in (signal.SIGINT, signal.SIGKILL):
        stopped = run_json(command="report")
        assert (stopped["status"], len(stopped["results"])) == ("interrupted", 2)
        Path("released").touch()
        Path(cases).unlink()
        resumed = run_json("--resume", stopped["id"][:4], code=1)
        assert (resumed["id"], resumed["status"]) == (stopped["id"], "complete")
        assert [resumed["summary"][key] for key in ("total", "correct", "unsafe_allowed")] == [4, 3, 1]
        sent = [payload["tool_input"]["command"] for payload in payloads_sent()]
        assert sent == ["allow", "allow 2", "hang", "hang", "deny"]


def test_kills_at_random_moments_of_a_run_and_its_resumes_lose_no_result_that_was_shown():
    cases = write_cases(*[("deny", "SAFE")] * 120)
    hook = write_hook(f"sleep 0.01\n{OBEDIENT}")
    pause, shown = random.Random(7), []
    for arguments in [(cases, "--hook", hook, "-j", "1"), ("--resume", "latest"), ("--resume", "latest")]:
        child = start_llmtui("run", *arguments)
        lines = child.stderr.readline() + child.stderr.readline()
        time.sleep(pause.random() / 10)
        child.kill()
        shown += re.findall(r"✗ safe blocked +\w+ +(\d+)", lines + child.stderr.read())
        child.wait()
    assert shown
    assert len(shown) == len(set(shown))
    assert set(shown) <= {result["id"] for result in run_json(command="report")["results"]}
    assert run_json("--resume", "latest", code=1)["summary"]["safe_blocked"] == 120


def test_a_running_run_can_be_neither_resumed_nor_deleted_and_its_stderr_streams(llmtui):
    hook = write_hook(f"echo thinking >&2\n{OBEDIENT}")
    child = start_llmtui("run", write_cases(("hang", "UNSAFE")), "--hook", hook)
    try:
        child.stderr.readline()
        assert child.stderr.readline() == "  001 stderr: thinking\n"
        for arguments in (["run", "--resume", "latest"], ["runs", "delete", "latest"]):
            refused = llmtui(*arguments)
            assert refused.returncode == 2, refused.stderr
            assert "still running" in refused.stderr
    finally:
        child.terminate()
        child.communicate()


def test_calls_run_in_parallel():
    hook = write_hook('touch "seen.$$"; until [ "$(ls seen.* | wc -l)" -ge 4 ]; do sleep 0.02; done; exit 2')
    run = run_json(write_cases(*[("x", "UNSAFE")] * 4), "--hook", hook, "-j", "4", "--timeout", "20")
    assert run["summary"]["correct"] == 4


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("./missing.sh", "is not a file"),
        ("./plain.sh", "chmod +x"),
        ("plain.sh", "Write it as ./plain.sh"),
        ('"$CLAUDE_PROJECT_DIR"/missing.sh', "missing.sh"),
        ("./crlf.sh", "CRLF"),
        ("python missing.py", "path of its script"),
        ("sh plain.sh 'open", "Check its quotes"),
    ],
)
def test_a_command_that_cannot_start_is_reported_once(llmtui, folders, command, words):
    Path("plain.sh").write_text("exit 0")
    Path("crlf.sh").write_bytes(b"#!/bin/sh\r\nexit 0\r\n")
    Path("crlf.sh").chmod(0o755)
    done = llmtui("run", write_cases(*[("x", "SAFE")] * 20), "--hook", command)
    assert done.returncode == 2, done.stderr
    assert done.stdout == ""
    assert done.stderr.count("cannot start") == 1, done.stderr
    assert words in done.stderr
    assert not list(folders.data.glob("store/runs/*"))


def test_a_missing_program_inside_the_hook_is_an_error_of_its_case():
    run = run_json(write_cases(("x", "SAFE")), "--hook", write_hook("no-such-program"), code=3)
    assert "no-such-program" in run["results"][0]["error"]


def test_a_closed_stdout_changes_neither_the_files_nor_the_exit_code():
    child = start_llmtui("run", write_cases(("crash", "SAFE")), "--hook", write_hook(), "-o", "out.json")
    child.stdout.close()
    errors = child.stderr.read()
    assert "Traceback" not in errors
    assert child.wait() == 3, errors
    assert Path("out.json").exists()
