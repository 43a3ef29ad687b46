"""Every test gets a scratch home, and no way to reach a real provider."""

import os
import re
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from llmtui.core.folders import Folders
from llmtui.store import Store
from tests.support import run_llmtui

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

INHERITED = re.compile(
    r"^(LLMTUI|OPENAI|ANTHROPIC|OLLAMA|OPENROUTER|CLAUDE|GEMINI|CODEX|CURSOR|COPILOT|XDG|GIT)_"
    r"|_(API_KEY|BASE_URL|TOKEN|PROXY)$|^(NO_COLOR|FORCE_COLOR|COLUMNS|VISUAL|EDITOR|PYTHONDONTWRITEBYTECODE)$",
    re.IGNORECASE,
)


@pytest.fixture(autouse=True)
def project(tmp_path_factory, monkeypatch):
    """The current folder of a test: an empty project inside a scratch home."""
    home = tmp_path_factory.mktemp("home")
    for name in filter(INHERITED.search, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("LLMTUI_HOME", str(home / "llmtui"))
    monkeypatch.setenv("LLMTUI_MANAGED_SETTINGS", str(home / "managed"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    folder = home / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def folders(project):
    return Folders.locate()


@pytest.fixture
def store(folders):
    return Store(folders)


@pytest.fixture
def llmtui():
    """Runs the real command, and returns the finished process."""
    return run_llmtui
