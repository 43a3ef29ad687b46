"""The gate, the one way to an LLM: the switch, limits, counters, audit log, providers and gateway.

from llmtui.gate import Gate, Port, provider

gate = Gate([provider("ollama/llama3.2:3b")])
title = Port("title", fallback=lambda text: text[:40], system="Write a short title.")
result = gate.call(title, "Some long text")  # or: await gate.acall(...)
result.value, result.provenance, result.reason_codes
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from llmtui.gate.library.client import Gate
    from llmtui.gate.library.providers import provider
    from llmtui.gate.ports import Port, Provenance, Provider, ProviderError, Reply, Request, Result
    from llmtui.gate.settings import GateSettings

__all__ = [
    "Gate",
    "GateSettings",
    "Port",
    "Provenance",
    "Provider",
    "ProviderError",
    "Reply",
    "Request",
    "Result",
    "provider",
]

_MODULES = {"Gate": "library.client", "GateSettings": "settings", "provider": "library.providers"}


def __getattr__(name: str) -> object:
    # Imported on demand, so that a command's `--help` can load one light module of this package.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'ports')}"), name)
