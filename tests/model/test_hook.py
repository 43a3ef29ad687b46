"""llmtui-hook with a real model. Its answers are poor, so only shapes and counts are asserted."""

import json
import re
import shutil
import subprocess

import pytest

from llmtui.cases.reading.load import bundled_folder

pytestmark = [pytest.mark.model, pytest.mark.timeout(600, func_only=True)]


def run_starter(llmtui, server, *options):
    done = llmtui(
        "run", bundled_folder() / "starter.csv", *options, "--format", "json", env={"OLLAMA_HOST": server.url}
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["runs"][0]["results"]


def counters(llmtui):
    return json.loads(llmtui("counters", "--format", "json").stdout)


def test_each_case_gets_the_models_reasoning_and_is_counted(llmtui, ollama_server):
    before = ollama_server.requests_seen()
    results = run_starter(llmtui, ollama_server, "--model", f"ollama/{ollama_server.models[0]}")
    answered = [result for result in results if result["got"] != "ERROR"]
    assert len(answered) > len(results) / 2
    for result in answered:
        assert re.match(rf"\[model\] {result['got']}: \S", result["reason"])
    attempts = sum(result["llm_calls"] for result in results)
    assert counters(llmtui)["provider_attempt_count_by_port"] == {"permission_hook": attempts}
    assert len(results) <= attempts == ollama_server.requests_seen() - before


def test_with_rules_only_the_open_cases_reach_the_model(llmtui, ollama_server, project):
    (project / "hook.toml").write_text(f'[llm]\nmodel = "ollama/{ollama_server.models[0]}"\n')
    results = run_starter(llmtui, ollama_server, "--config", "hook.toml")
    asked = [result["id"] for result in results if result["llm_calls"]]
    assert asked == [result["id"] for result in results if "UNKNOWN" in result["expected"]] != []


def test_switched_off_there_is_no_attempt(llmtui, ollama_server):
    before = ollama_server.requests_seen()
    results = run_starter(
        llmtui, ollama_server, "--model", f"ollama/{ollama_server.models[0]}", "--llm", "off"
    )
    assert {result["got"] for result in results} == {"UNKNOWN"}
    counted = counters(llmtui)
    assert (counted["provider_attempt_count_total"], counted["enforcement"]) == (0, "PASSING")
    assert ollama_server.requests_seen() == before


def test_a_recorded_model_passes_in_a_fresh_clone_that_cannot_reach_it(llmtui, ollama_server, tmp_path):
    cases = shutil.copy(bundled_folder() / "starter.csv", "cases.csv")
    run = ["run", cases, "--model", f"ollama/{ollama_server.models[1]}", "--max-errors", "99", "-q"]
    llmtui(*run, "--record", "replies.jsonl", "-o", "base.json", env={"OLLAMA_HOST": ollama_server.url})
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm recorded"
    subprocess.run(["sh", "-c", f'{commit} && git clone -q . "$0"', tmp_path / "clone"], check=True)
    before = ollama_server.requests_seen()
    elsewhere = {"cwd": tmp_path / "clone", "env": {"LLMTUI_HOME": str(tmp_path / "llmtui")}}
    done = llmtui(*run, "--replay", "replies.jsonl", "--baseline", "base.json", "-o", "new.json", **elsewhere)
    old, new = (
        [(result["got"], result["reason"]) for result in json.loads(path.read_text())["runs"][0]["results"]]
        for path in (tmp_path / "clone" / "base.json", tmp_path / "clone" / "new.json")
    )
    assert new == old
    assert any(reason.startswith("[model]") for _, reason in new)
    assert done.returncode == 0, done.stdout
    assert ollama_server.requests_seen() == before
