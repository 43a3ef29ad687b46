"""Fresh copies of the agents, from their makers' npm packages."""

import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent

PACKAGES = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "gemini": "@google/gemini-cli",
    "copilot": "@github/copilot",
}


def installed(agent: str, version: str) -> Path:
    """Returns the folder that holds this version's `node_modules`, and installs it there if need be."""
    folder = REPOSITORY / ".real" / f"{agent}-{version}"
    if not (finished := folder / ".installed").exists():
        quiet = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(
            ["npm", "install", *quiet, "--prefix", folder, f"{PACKAGES[agent]}@{version}"], check=True
        )
        finished.touch()
    return folder
