"""llmtui loads the files and plugins that the real Claude Code was seen to load, and no others."""

import json

import pytest

from conformance.claude import levels, validity
from conformance.claude.canaries import canaries_in
from conformance.claude.world import build
from conformance.observations import kept
from llmtui.agents.claude_settings.loading import load_settings
from llmtui.agents.loaded_settings import Places


@pytest.fixture
def load(tmp_path):
    def load(trial):
        build(root := tmp_path / "world", trial)
        project, home = root / trial.get("cwd", "project"), root / "home"
        return load_settings(None, Places(project, home, home / ".claude", root / "managed", root / "cache"))

    return load


def in_force(settings):
    rules = [file.data.get("permissions") for file in settings.files]
    hooks = [file.data.get("hooks") for file in settings.files if not settings.key_that_hides_hooks(file)]
    return canaries_in([rules, hooks])


@pytest.mark.parametrize("name", levels.TRIALS)
def test_levels_and_plugins(load, name):
    settings, seen = load(levels.TRIALS[name]), kept("claude", "levels")[name]
    if seen is None:
        assert "refuses to start" in settings.problems[0].message
    else:
        assert in_force(settings) == seen


def test_what_is_left_of_a_file_with_an_invalid_value(load):
    left = {}
    for trial, probes in validity.trials():
        left |= validity.what_is_left(probes, in_force(load(trial)))
    seen = kept("claude", "validity")
    assert left == {probe: seen[probe] for probe in seen if not probe.startswith("every key")}


@pytest.mark.parametrize("value", validity.VALUES, ids=json.dumps)
def test_the_keys_that_refuse_a_value(load, value):
    places = [(problem.file, problem.place) for problem in load(validity.every_key(value)).problems]
    seen = kept("claude", "validity")[f"every key: {json.dumps(value)}"]
    assert validity.keys_named(places).split() == seen.split()
