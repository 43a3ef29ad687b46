"""The agents by name. Each is a module of this package that defines AGENT."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from llmtui.agents.protocol import Agent, Event

AGENT_NAMES = ("claude", "codex", "gemini", "cursor", "copilot", "copilot-gpt", "lenient")


def agent_named(name: str) -> Agent:
    if name not in AGENT_NAMES:
        from llmtui.core.errors import InputError
        from llmtui.core.text import suggestion

        raise InputError(f"Unknown agent {name!r}. {suggestion(name, list(AGENT_NAMES))}")
    agent: Agent = import_module(f"llmtui.agents.{name.replace('-', '_')}").AGENT
    return agent


def event_named(agent: str, event: str) -> Event:
    return agent_named(agent).event_named(event)
