"""What the real Claude Code does with the settings that `llmtui hook install` writes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from conformance.claude.session import ROOT, effects
from conformance.claude.world import LOCAL, PROJECT, USER, build
from conformance.sandbox import SCRATCH

# One that runs anyway, one that the hook allows, one that it denies, and one on which it has no opinion.
_CALLS = ["ls", "pytest", "cat .env", "frob"]


def effects_with_the_hook() -> dict[str, list[str]]:
    """Returns the effects of the calls, for each place of the hook and each way in which it can fail."""
    (programs := SCRATCH / "it's my bin").mkdir()
    for name in ("llmtui", "llmtui-hook"):
        shutil.copy(Path(sys.executable).with_name(name), programs)

    def after(action: str, scope: str, name: str, files: dict[str, str]) -> dict[str, str]:
        build(ROOT, {"files": files})
        variables = {"HOME": str(ROOT / "home"), "PATH": os.environ["PATH"]}
        command = [programs / "llmtui", "hook", action, f"--{scope}", "--yes"]
        subprocess.run(command, cwd=ROOT / "project", env=variables, capture_output=True, check=True)
        return {name: (ROOT / name).read_text()}

    def observed(files: dict[str, str]) -> list[str]:
        return list(effects({"calls": _CALLS, "files": files}).values())

    places = {"user": USER, "project": PROJECT, "local": LOCAL}
    written = {scope: after("install", scope, name, {}) for scope, name in places.items()}
    seen = {scope: observed(files) for scope, files in written.items()}
    impatient = {USER: written["user"][USER].replace('"onFailure"', '"timeout": 1, "onFailure"')}
    for failure, script, files in (
        ("crashing", "kill -SEGV $$", written["user"]),
        ("hanging", "sleep 60", impatient),
    ):
        (programs / "llmtui-hook").write_text(f"#!/bin/sh\n{script}\n")
        seen[failure] = observed(files)
    (programs / "llmtui-hook").unlink()
    seen["deleted"] = observed(written["user"])
    return seen | {"uninstalled": observed(after("uninstall", "user", USER, written["user"]))}
