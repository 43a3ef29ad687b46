"""Fresh copies of the agents, from their makers' npm packages."""

import subprocess
from pathlib import Path

from llmtui.agents.registry import agent_named

REPOSITORY = Path(__file__).resolve().parent.parent

PACKAGES = {
    "claude": "@anthropic-ai/claude-code",
    "codex": "@openai/codex",
    "gemini": "@google/gemini-cli",
    "copilot": "@github/copilot",
}


def pinned_version(agent: str) -> str:
    """Returns the version that llmtui says it follows, which is the one that the tests install."""
    return str(agent_named(agent).observed)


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


if __name__ == "__main__":
    # Tests that run side by side would otherwise install into the same folder at once.
    for name in PACKAGES:
        installed(name, pinned_version(name))
