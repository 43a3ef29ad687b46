import json

import pytest

from tests.support import modules_loaded_by


def test_the_switch_is_shared_by_processes_and_says_why(llmtui):
    assert llmtui("llm").stdout.startswith("LLM calls are ON")
    assert "OFF: `llmtui llm off`" in llmtui("llm", "off").stdout
    llmtui("llm", "kill")
    assert "still OFF: `llmtui llm kill`, until `llmtui llm revive`" in llmtui("llm", "on").stdout
    assert json.loads(llmtui("llm", "revive", "--format", "json").stdout)["llm_enabled"] is True
    state = json.loads(llmtui("llm", "status", "--format", "json", env={"LLMTUI_LLM": "off"}).stdout)
    assert (state["llm_enabled"], state["reason"]) == (False, "llm_disabled") and "LLMTUI_LLM" in state[
        "source"
    ]


def test_off_works_with_a_broken_store_and_broken_settings(llmtui, store, folders):
    store.prepare()
    (store.root / "FORMAT").write_text("garbage")
    folders.config.mkdir()
    (folders.config / "gate.toml").write_text("[")
    done = llmtui("llm", "off")
    assert done.returncode == 0, done.stderr
    assert "OFF" in done.stdout
    assert "could not be logged" in done.stderr
    done = llmtui("llm", "on")
    assert done.returncode == 2, done.stderr


@pytest.mark.parametrize(
    "arguments", ["llm off", "exec --llm off -- true", "exec --help", "counters --help", "gateway --help"]
)
def test_commands_load_only_what_they_use(arguments):
    code = f"import sys\nfrom llmtui.cli.main import main\nsys.argv[1:] = {arguments.split()}\nmain()"
    assert not modules_loaded_by(code) & {"polars", "aiohttp", "textual", "rich", "asyncio"}
