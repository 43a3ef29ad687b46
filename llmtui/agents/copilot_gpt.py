"""Copilot CLI with a GPT model, which sends `apply_patch` for every change to a file, and `rg` for `grep`."""

from llmtui.agents import copilot

AGENT = copilot.AGENT._replace(name="copilot-gpt", events=copilot.events(gpt=True))
