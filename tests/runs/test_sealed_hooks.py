import json
import socket
import sys
from pathlib import Path

import pytest

from llmtui.api import run
from llmtui.core.errors import InputError
from llmtui.reports.json_report import as_json
from llmtui.reports.junit import as_junit
from llmtui.reports.run_parts import text_report
from tests.gate.sealing import needs_filter
from tests.runs.helpers import write_cases, write_hook


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def hook(port):
    """Asks its server about `rm`, and blocks only if that is reached."""
    ask = f"import os, socket; os._exit(0 if socket.socket().connect_ex(('127.0.0.1', {port})) else 2)"
    return write_hook(f'case "$(cat)" in *"rm -rf"*) exec {sys.executable} -SI -c "{ask}";; esac')


def report_of(hook, **options):
    (result,) = run(write_cases(("ls", "SAFE"), ("rm -rf x", "UNSAFE")), hook=hook, silence="safe", **options)
    return json.loads(as_json([result]))["runs"][0], text_report([result])


@needs_filter
@pytest.mark.parametrize("how", [{"llm": "off"}, {"fault": "error"}])
def test_a_hooks_direct_call_is_refused_and_shown_beside_its_case(hook, port, how):
    data, text = report_of(hook, **how)
    refused = [{"host": "127.0.0.1", "port": port, "count": 1}]
    assert [(each["got"], each["refused"]) for each in data["results"]] == [("SAFE", None), ("SAFE", refused)]
    assert (data["passed"], data["coverage"], data["refused"]) == (False, "all_connections", refused)
    assert f"002: 1 connection: 127.0.0.1:{port}" in text and f"--allow 127.0.0.1:{port}" in text


@needs_filter
def test_an_allowed_host_is_reached_and_named(hook, port):
    data, text = report_of(hook, llm="off", allow=f"localhost:{port}")
    assert (data["passed"], data["allowed"], data["refused"]) == (True, [f"localhost:{port}"], [])
    assert f"except through localhost:{port}" in text


@needs_filter
def test_a_daemon_that_a_hook_used_is_named():
    hook = f"{sys.executable} -SI -c \"from socket import *; socket(AF_UNIX).connect('daemon.sock')\""
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.bind("daemon.sock")
        daemon.listen()
        _, text = report_of(hook, llm="off")
    assert "Nothing went out, except through daemon.sock" in text


@needs_filter
def test_try_shows_the_refusal(llmtui, hook, port):
    done = llmtui("try", "Bash", "rm -rf x", "--hook", hook, "--llm", "off")
    assert f"Refused 1 connection: 127.0.0.1:{port}" in done.stdout, done.stderr


def test_a_run_with_calls_on_is_not_sealed(hook):
    data, _ = report_of(hook)
    assert (data["passed"], data["coverage"]) == (True, "gate_only")


def test_an_http_hook_is_outside_the_seal(port):
    handler = {"type": "http", "url": f"http://127.0.0.1:{port}/", "timeout": 0.05}
    Path("s.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}))
    (result,) = run(write_cases(("ls", "SAFE")), settings="s.json", llm="off", timeout=0.05)
    assert "Coverage: gate_only" in text_report([result])
    assert 'name="coverage" value="gate_only"' in as_junit([result])


def test_a_project_file_cannot_allow_a_host(hook):
    Path("llmtui.toml").write_text('[run]\nallow = ["localhost"]')
    with pytest.raises(InputError, match="allow"):
        report_of(hook, llm="off")
