"""Who may use the gateway, and how many connections may wait for it."""

from collections.abc import Callable
from typing import NamedTuple

from llmtui.gate.checkpoint import Event
from llmtui.gate.process_tree import ProcessTree

BACKLOG = 1024


class Client(NamedTuple):
    """A program that may use the gateway, known by the token in its base URL."""

    tree: ProcessTree
    listener: Callable[[Event], None] | None = None  # called with each event of this program's calls
    only: str | None = None  # the one provider that the token opens, if not all
