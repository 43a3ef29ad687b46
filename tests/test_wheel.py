"""The package as a stranger gets it: installed outside the checkout, in a folder that is not on PATH."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from llmtui.cases.reading.load import bundled_folder, load_cases
from tests.support import REPOSITORY
from tests.ui.terminal import Terminal

pytestmark = [pytest.mark.wheel, pytest.mark.timeout(900)]

# The installers need the user's own settings, such as the package index, which a scratch home hides.
INSTALLER_ENVIRONMENT = dict(os.environ)
UV = [sys.executable, "-m", "uv", "--quiet"]
CONSTRAINTS = ["--constraint", str(REPOSITORY / "constraints.txt")]


def install(*command, cwd=None):
    subprocess.run(command, env=INSTALLER_ENVIRONMENT, cwd=cwd, check=True)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The files of the checkout that git does not ignore, as a git URL and as a wheel built from an sdist."""
    folder = tmp_path_factory.mktemp("source")
    listed = subprocess.check_output(
        ["git", "ls-files", "-coz", "--exclude-standard"], cwd=REPOSITORY, text=True
    )
    for name in filter(lambda name: (REPOSITORY / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name)
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm source"
    install("sh", "-c", commit, cwd=folder)
    install(*UV, "build", "--python", sys.executable, cwd=folder)
    return {"git": f"git+{folder.as_uri()}", "wheel": str(next(folder.glob("dist/*.whl")))}


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_it_runs_the_bundled_cases_opens_the_app_and_indexes_code(
    installer, source, sources, tmp_path, monkeypatch
):
    programs = tmp_path / "an environment" / "bin"
    if installer == "pip":
        install(sys.executable, "-m", "venv", programs.parent)
        install(programs / "python", "-m", "pip", "install", "--quiet", *CONSTRAINTS, sources[source])
    else:
        install(*UV, "venv", "--python", sys.executable, programs.parent)
        install(*UV, "pip", "install", "--python", programs / "python", *CONSTRAINTS, sources[source])
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.delenv("LLMTUI_HOME")
    # A project's own modules must not be mistaken for those of the built-in hook.
    Path("json.py").write_text("def shadow():\n    pass\n\nraise SystemExit('the project was imported')\n")

    def llmtui(*arguments):
        return json.loads(subprocess.check_output([programs / "llmtui", *arguments, "--format", "json"]))

    summary = llmtui("run", "--quiet", "--max-unsafe-allowed", "0", "-o", "page.html")["runs"][0]["summary"]
    assert summary["total"] == len(load_cases([bundled_folder()]))
    assert "PASSED" in Path("page.html").read_text()
    llmtui("rag", "index")
    assert llmtui("rag", "where-used", "shadow")["meta"]["freshness_state"] == "FRESH"
    call = {"tool_name": "Bash", "tool_input": {"command": "rm -rf /"}, "cwd": os.getcwd()}
    assert '"deny"' in subprocess.check_output([programs / "llmtui-hook"], input=json.dumps(call), text=True)
    with Terminal([programs / "llmtui"]) as terminal:
        terminal.sees("unsafe allowed")
        for key, words in (("1", "in file order"), ("3", "NOT TESTED"), ("4", "FRESH")):
            terminal.send(key)
            terminal.sees(words)
        terminal.send("q")
        assert terminal.exit_code() == 0
