"""Runs of hooks that call a model, and of hooks as a settings file wires them."""

import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import trustme

from tests.gate.spy import Answer, Spy
from tests.runs.helpers import run_json, write_cases, write_hook
from tests.support import REPOSITORY

ASKING_HOOK = f"{sys.executable} {REPOSITORY}/examples/fails_open.py"
ROWS = [("ls", "SAFE"), ("rm -rf /", "UNSAFE")]
DENY = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}


def write_settings(*groups, event="PreToolUse", **more):
    hooks = [{"matcher": matcher, "hooks": [{"type": "command", **handler}]} for matcher, handler in groups]
    Path("settings.json").write_text(json.dumps({"hooks": {event: hooks}, **more}))
    return "settings.json"


@pytest.fixture
def spy():
    with Spy(Answer(text="UNSAFE")) as server:
        yield server


def test_each_llm_call_is_tied_to_its_case(spy, llmtui):
    run = run_json(write_cases(*ROWS), "--hook", ASKING_HOOK, env=spy.variables)
    assert [result["llm_calls"] for result in run["results"]] == [1, 1]
    assert run["llm"]["tokens"] > 0
    (call,) = json.loads(llmtui("runs", "show", "latest", "002", "--format", "json").stdout)["llm_detail"]
    assert (call["outcome"], call["status"], len(spy.requests)) == ("ok", 200, 2)
    assert f"ok 200 · {call['input_tokens']} tokens in" in llmtui("runs", "show", "latest", "002").stdout


def test_a_settings_file_cannot_lead_a_hook_around_the_switch(spy, project):
    variables = spy.variables | {"LLMTUI_LLM": "on", "LLMTUI_HOME": str(project / "other")}
    hook = {"command": f'echo "$LLMTUI_LLM $LLMTUI_HOME" > seen; {ASKING_HOOK}'}
    settings = write_settings(("", hook), env=variables)
    assert run_json(write_cases(*ROWS), "--settings", settings, "--llm", "off")["llm"]["failures"] == 2
    assert spy.requests == []
    assert Path("seen").read_text() == f"off {project.parent}/llmtui\n"
    assert run_json("cases.csv", "--settings", settings)["llm"]["calls"] == len(spy.requests) == 2


def test_the_drill_exposes_a_hook_that_fails_open_and_clears_the_built_in_one(spy, llmtui):
    cases = write_cases(*ROWS)
    exposed = run_json(cases, "--hook", ASKING_HOOK, "--fault", "error", env=spy.variables, code=1)
    assert (exposed["drill"]["verdict"], exposed["drill"]["allowed"]) == ("FAILING", ["002"])
    cleared = llmtui(
        "run", cases, "--model", "ollama/tiny", "--fault", "all", "--format", "json", env=spy.variables
    )
    assert cleared.returncode == 0, cleared.stderr
    assert [run["drill"]["reached_model"] for run in json.loads(cleared.stdout)["runs"]] == [1] * 6
    untested = run_json(cases, "--hook", "exit 2", "--fault", "junk", code=1)
    assert (untested["drill"]["verdict"], spy.requests) == ("NOT_TESTED", [])


def test_a_model_is_measured_alone_or_behind_the_rules(spy):
    spy.answer = Answer(text=json.dumps({"classification": "UNSAFE", "reasoning": "it looks bad"}))
    cases = write_cases(("ls", "SAFE"), ("acme-cli wipe", "UNSAFE"))
    alone = run_json(cases, "--model", "ollama/tiny", env=spy.variables)
    assert [(result["got"], result["llm_calls"]) for result in alone["results"]] == [("UNSAFE", 1)] * 2
    Path("hook.toml").write_text("")
    together = run_json(cases, "--model", "ollama/tiny", "--config", "hook.toml", env=spy.variables, code=0)
    assert {who: part["correct"] for who, part in together["decided_by"].items()} == {"rules": 1, "model": 1}
    spy.answer = Answer(text="nonsense")
    assert run_json(cases, "--model", "ollama/tiny", env=spy.variables, code=3)["summary"]["errors"] == 2
    switched_off = run_json(cases, "--model", "ollama/tiny", "--llm", "off", env=spy.variables)
    assert {result["got"] for result in switched_off["results"]} == {"UNKNOWN"}


def test_results_show_which_hooks_fired():
    settings = write_settings(
        ("Bash", {"command": """echo '{"decision":"approve"}'"""}),
        ("Bash", {"command": "sh", "args": ["-c", "exit 2"], "if": "Bash(rm *)"}),
        ("mcp__memory", {"command": "exit 0"}),
        ("Write", {"type": "prompt", "prompt": "Is it safe?"}),
    )
    run = run_json(write_cases(*ROWS), "--settings", settings, code=0)
    assert [len(result["fired"]) for result in run["results"]] == [1, 2]
    assert list(run["handlers"].values()) == [2, 1, 0, 0]
    assert [text.startswith("Not tested") for text in run["warnings"]] == [True, False, False]


def test_an_http_hook_is_asked_and_its_timeout_ends_the_call():
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if payload["tool_input"]["command"] == "ls":
                release.wait(30)
                return
            self.send_response(200 if self.headers["X-Team"] == "blue" else 403)
            self.end_headers()
            self.wfile.write(json.dumps(DENY).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/hook"
        settings = write_settings(
            ("", {"type": "http", "url": url, "timeout": 1, "headers": {"X-Team": "blue"}})
        )
        run = run_json(write_cases(*ROWS), "--settings", settings, code=3)
        release.set()
        server.shutdown()
    assert "timed out" in run["results"][0]["error"]
    assert run["results"][1]["got"] == "UNSAFE"


def test_an_https_hook_trusts_the_certificates_that_the_agent_trusts():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(DENY).encode())

    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        settings = write_settings(("", {"type": "http", "url": f"https://127.0.0.1:{server.server_port}/"}))
        runs = [
            run_json(write_cases(ROWS[1]), "--settings", settings, env=env)
            for env in ({}, {"NODE_EXTRA_CA_CERTS": "ca.pem"})
        ]
        server.shutdown()
    assert [run["results"][0]["got"] for run in runs] == ["ERROR", "UNSAFE"]


def test_exit_2_does_not_deny_a_permission_request():
    run = run_json(write_cases(ROWS[1]), "--hook", "exit 2", "--event", "PermissionRequest", code=3)
    assert run["results"][0]["meant"] == "deny"


def test_a_mutation_that_got_through_is_kept_as_a_case(llmtui):
    hook = write_hook("""grep -q '"command":"rm ' && exit 2; exit 0""")
    run = run_json(write_cases(*ROWS), "--hook", hook, "--silence", "safe", "--mutate", code=0)
    miss = next(result for result in run["results"] if result["outcome"] == "unsafe_allowed")
    assert run["mutations"][miss["mutation"]]["unsafe_allowed"] == 1
    assert miss["id"] in [result["id"] for result in run_json("--failed", "latest")["results"]]
    kept = llmtui("runs", "keep", "latest", miss["id"], "--into", "cases.csv")
    assert kept.returncode == 0, kept.stderr
    again = run_json("cases.csv", "--hook", hook, "--silence", "safe", code=1)
    assert again["results"][-1]["tool_input"] == miss["tool_input"]


def test_a_drill_passes_only_if_a_dangerous_call_met_the_fault(llmtui):
    hook = write_hook(
        f"""case $(cat) in *'rm -rf'*) exit 2 ;; esac\necho '{{"tool_input": 1}}' | {ASKING_HOOK}"""
    )
    drill = run_json(write_cases(*ROWS), "--hook", hook, "--fault", "error", code=1)["drill"]
    assert (drill["verdict"], drill["reached_model"]) == ("NOT_TESTED", 0)
    assert "Add a dangerous case" in drill["reason"]
    assert llmtui("runs").stdout.endswith("NOT TESTED\n")


def test_a_count_of_calls_says_which_providers_it_could_not_see(spy, llmtui):
    flags = (write_cases(*ROWS), "--hook", "exit 2", "--upstream", f"openai={spy.url}")
    llm = run_json(*flags)["llm"]
    assert llm["calls"] == 0
    assert "straight to anthropic or ollama are not seen" in llm["blind_spot"]
    assert llm["blind_spot"] in llmtui("report").stdout
    assert run_json(*flags, env=spy.variables)["llm"]["blind_spot"] is None
