"""What each agent was seen to do, kept as files, and seen again on request.

Each agent's package here defines SUITES: by name, a function that runs in the sandbox and returns an
observation for each of its probes. `observed/AGENT/SUITE.json` keeps them, one probe on each line.
"""

import json
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from conformance.packages import installed, pinned_version
from conformance.sandbox import in_sandbox

Observations = dict[str, Any]

_FOLDER = Path(__file__).with_name("observed")


def suites_of(agent: str) -> dict[str, Callable[[], Observations]]:
    return import_module(f"conformance.{agent}").SUITES


def observe(agent: str, suite: str, version: str | None = None) -> Observations:
    return in_sandbox(installed(agent, version or pinned_version(agent)), suites_of(agent)[suite])


def kept(agent: str, suite: str) -> Observations:
    path = _FOLDER / agent / f"{suite}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def keep(agent: str, suite: str, observations: Observations) -> None:
    lines = (f"{json.dumps(probe)}: {json.dumps(seen)}" for probe, seen in observations.items())
    (_FOLDER / agent).mkdir(parents=True, exist_ok=True)
    (_FOLDER / agent / f"{suite}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def changes(before: Observations, after: Observations) -> Iterator[str]:
    for probe in before | after:
        then, now = before.get(probe), after.get(probe)
        if isinstance(then, dict) and isinstance(now, dict):
            yield from (f"{probe}: {change}" for change in changes(then, now))
        elif then != now:
            yield f"{probe}: {json.dumps(then)} -> {json.dumps(now)}"
