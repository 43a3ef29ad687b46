import json
import os

from llmtui.gate import Gate, Port, provider
from llmtui.gate.switch import Switch
from tests.gate.spy import Spy

PORT = Port("title\x1b]0;x\x07", str)


def test_the_json_keeps_its_contract_through_export_and_reset(llmtui, folders, project):
    Switch(folders).change("off")
    for _ in range(12):
        Gate().call(PORT, "prompt")
    done = llmtui("counters", "--format", "json")
    shown = json.loads(done.stdout)
    assert done.returncode == 0, done.stderr
    assert shown["last_suppression_timestamp"].endswith("Z")
    contract = {
        "schema_version": 1,
        "scope": "since_reset",
        "llm_enabled": False,
        "enforcement": "PASSING",
        "provider_attempt_count_total": 0,
        "provider_attempt_count_by_provider": {},
        "provider_attempt_count_by_port": {},
        "suppressed_by_llm_toggle_count": 12,
        "suppressed_by_reason": {"llm_disabled": 12},
        "fallback_only_count": 12,
        "last_attempt_timestamp": None,
        "last_suppression_reason": "llm_disabled",
    }
    assert {key: shown[key] for key in contract} == contract
    unasked = llmtui("counters", "reset")
    assert unasked.returncode == 2, unasked.stderr
    assert "--yes" in unasked.stderr
    done = llmtui("counters", "reset", "--yes")
    assert done.returncode == 0, done.stderr
    assert json.loads(llmtui("counters", "export").stdout)["enforcement"] == "NOT_TESTED"
    llmtui("counters", "--lifetime", "export", "all.json")
    assert json.loads((project / "all.json").read_text()) == {**shown, "scope": "lifetime"}


def test_failing_exits_1_and_the_audit_shows_the_attempt(llmtui, folders):
    switch = Switch(folders)
    switch.change("off")
    (switch.folder / "off").unlink()  # on again, behind the log's back
    with Spy() as spy:
        Gate([provider("ollama/m", endpoint=spy.url)]).call(PORT, "prompt")
    done, audit = llmtui("counters"), llmtui("counters", "audit")
    assert done.returncode == 1, done.stderr
    assert "FAILING. 1 attempt" in done.stdout
    assert "11 in, 7 out" in done.stdout
    assert "ollama/m" in audit.stdout and "\x1b" not in done.stdout + audit.stdout
    rows = json.loads(llmtui("counters", "audit", "--format", "json").stdout)["events"]
    assert [row["event"] for row in rows] == ["switch", "provider_attempt", "execution"]


def test_a_reset_with_stdin_closed_asks_for_yes(llmtui):
    done = llmtui("counters", "reset", preexec_fn=lambda: os.close(0))
    assert done.returncode == 2, done.stderr
    assert "--yes" in done.stderr


def test_an_export_does_not_replace_a_case_file(llmtui, project):
    (project / "cases.csv").write_text("mine")
    done = llmtui("counters", "export", "cases.csv")
    assert done.returncode == 2, done.stderr
    assert (project / "cases.csv").read_text() == "mine"
    assert "another name" in done.stderr
