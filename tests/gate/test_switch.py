import pytest

from llmtui.core.errors import InputError, StoreError
from llmtui.gate import Gate, GateSettings, Port
from llmtui.gate.settings import load_settings
from tests.gate.support import configure


def reason():
    return Gate().call(Port("port", str), "prompt").provenance.reason


def test_on_until_turned_off_and_reading_creates_nothing(switch, folders):
    assert switch.state().enabled and not folders.data.exists()


def test_kill_outranks_on_until_revive_which_keeps_the_toggle(switch):
    words = []
    for change in ("kill", "on", "revive", "off", "kill", "revive", "on"):
        switch.change(change)
        words.append(switch.state().word)
    assert words == ["killed", "killed", "on", "off", "killed", "off", "on"]


@pytest.mark.parametrize("value", ["off", "OFF ", "0", "false", "of", "disabled"])
def test_the_variable_switches_off_however_it_is_spelt(switch, monkeypatch, value):
    monkeypatch.setenv("LLMTUI_LLM", value)
    assert reason() == "llm_disabled" and "LLMTUI_LLM" in switch.state().source


@pytest.mark.parametrize("value", ["on", "1", "true", ""])
def test_neither_the_variable_nor_a_project_file_switches_on(switch, monkeypatch, project, value):
    monkeypatch.setenv("LLMTUI_LLM", value)
    assert switch.state().enabled
    (project / "llmtui.toml").write_text('llm = "on"')
    switch.change("off")
    assert reason() == "llm_disabled"


def test_an_unreadable_switch_means_off(switch):
    switch.folder.parent.mkdir(parents=True)
    switch.folder.write_text("on")
    assert reason() == "llm_disabled" and "cannot be read" in switch.state().source


def test_a_store_that_is_refused_does_not_stop_off_but_does_stop_on(switch, store):
    store.prepare()
    (store.root / "FORMAT").write_text("99")
    assert "could not be logged" in switch.change("off")
    with pytest.raises(StoreError):
        switch.change("on")
    assert not switch.state().enabled


def test_settings_are_read_as_windows_saves_them(folders):
    configure(folders, "")
    (folders.config / "gate.toml").write_bytes("calls_per_minute = 3\r\n".encode("utf-16"))
    assert load_settings(folders) == GateSettings(calls_per_minute=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('llm = "off"', "unknown key 'llm'"),
        ("calls_per_minute = 0", "above 0"),
        ("breaker_seconds = nan", "above 0"),
        ("gateway_timeout_seconds = inf", "at most"),
        ('[upstreams]\nopenia = "http://x"', "Did you mean openai"),
        ("[upstreams]\ncalls_per_minute = 1", "unknown key"),
    ],
)
def test_a_setting_that_would_be_ignored_is_an_error(folders, text, message):
    configure(folders, text)
    with pytest.raises(InputError, match=message):
        Gate()
