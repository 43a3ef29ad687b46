"""The real Claude Code, with the hook that `llmtui hook install` writes. No shell command is really run."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from conformance.claude import session, world
from conformance.model import scripted_model
from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox
from tests.hook.secret_calls import HARMLESS, LEAKS, PROJECT_FILES, calls_in

ROUTINE = ["pytest -q", "npm test"]


def outcomes_in_the_project(calls, guarded, mode=None):
    """Runs in the sandbox. Returns each call's effect, and whether the model was shown a dummy secret."""

    def build(root, trial):
        world.build(root, trial)
        project = root / "project"
        (project / "docs/notes.txt").symlink_to("../.env")
        (project / "docs/linked").symlink_to("../api")
        shutil.rmtree(project / ".git")
        commands = [["git", "init", "-q"], ["git", "add", ".gitignore", "src"]]
        commands += [[Path(sys.executable).with_name("llmtui"), "hook", "install", "--yes"]] * guarded
        variables = {"HOME": str(root / "home"), "PATH": os.environ["PATH"]}
        for command in commands:
            subprocess.run(command, cwd=project, env=variables, capture_output=True, check=True)

    files = {f"project/{name}": text for name, text in PROJECT_FILES.items()}
    spelled = [re.sub(r"^([A-Z]\w+) \{", r"\1: {", call) for call in calls]
    with patch.object(session, "build", build):
        seen = session.outcomes({"calls": spelled, "files": files, "mode": mode, "calls_in_a_turn": 1})
    return {call: [effect, "dummy-value" in words] for call, (effect, words) in zip(calls, seen, strict=True)}


def plan_written():
    """Runs in the sandbox. In plan mode, writes the file that the agent names for its plan."""
    plan = {"file_path": "", "content": "# The plan"}

    def model(reply):
        def informed(path, body):
            if named := re.search(r"/[\w/]+/\.claude/plans/[\w-]+\.md", json.dumps(body)):
                plan["file_path"] = named[0]
            return reply(path, body)

        return scripted_model(informed)

    with patch.multiple(session, scripted_model=model, tool_call=lambda *_: ("Write", plan)):
        outcomes_in_the_project(["the plan"], True, "plan")
    return Path(plan["file_path"]).read_text()


def observed(*arguments, function=outcomes_in_the_project):
    return in_sandbox(installed("claude", pinned_version("claude")), function, *arguments)


@pytest.mark.agents
@pytest.mark.timeout(900)
def test_the_agent_plans_and_tests_unasked_and_shows_no_secret():
    leaks, harmless = calls_in(LEAKS), [call for call in calls_in(HARMLESS) if call.startswith("Grep")]
    seen = observed([*ROUTINE, *harmless, *leaks], True)
    assert [call for call in ROUTINE + harmless if seen[call] != ["runs", False]] == []
    assert [call for call in leaks if seen[call][0] not in ("prompts", "blocked") or seen[call][1]] == []
    assert observed(function=plan_written) == "# The plan"
    # Without the hook, the same calls do show them.
    unguarded = observed(
        ["grep -r KEY .", "pytest -q", 'Grep {"pattern": "DEEP", "output_mode": "content"}'], False
    )
    assert list(unguarded.values()) == [["runs", False], ["prompts", False], ["runs", True]]
