"""Puts the calls of a trial to llmtui, and holds its effects against the real agent's."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import NamedTuple
from unittest.mock import patch

from conformance.claude.world import Trial, build, tool_call
from llmtui.agents.effects import EFFECTS
from llmtui.cases.model import Case
from llmtui.core.folders import Folders
from llmtui.runs.archive import Archive
from llmtui.runs.calling.caller import open_caller
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.plan import plan_runs
from llmtui.runs.records import CallRecord
from llmtui.store import Store


class Comparison(NamedTuple):
    call: str
    real: str
    ours: CallRecord

    @property
    def agrees(self) -> bool:
        if self.real == "model":
            return bool(self.ours["unsure"])
        return self.ours["effect"] == self.real

    @property
    def overstates(self) -> bool:
        """True if llmtui claims more protection than the agent gives."""
        real = EFFECTS.index("prompts" if self.real == "model" else self.real)
        return not self.agrees and EFFECTS.index(self.ours["effect"]) >= real

    def __repr__(self) -> str:
        ours = self.ours
        return (
            f"{self.call!r}: {self.real}, not {ours['effect']}{'?' * ours['unsure']} ({ours['because_name']})"
        )


def compared(trial: Trial, real: dict[str, str]) -> list[Comparison]:
    """Leaves out the calls that the agent refused as invalid, or never reached."""
    ours = dict(zip(trial["calls"], predicted(trial), strict=True))
    return [Comparison(call, real[call], ours[call]) for call in ours if real[call] in (*EFFECTS, "model")]


@contextmanager
def _unmatched_folder() -> Iterator[Path]:
    """Yields a new path that no rule matches by chance: it is outside /tmp, and has only rare letters."""
    root = Path("/var/tmp", "".join(secrets.choice("JQXZ") for _ in range(24))).resolve()
    try:
        yield root
    finally:
        shutil.rmtree(root, ignore_errors=True)


def predicted(trial: Trial) -> list[CallRecord]:
    with _unmatched_folder() as root:
        build(root, trial)
        cases = [
            Case(str(number), tool, "", "", further_input=tool_input)
            for number, (tool, tool_input) in enumerate(tool_call(call, root) for call in trial["calls"])
        ]
        variables = {"HOME": str(root / "home"), "LLMTUI_MANAGED_SETTINGS": str(root / "managed")}
        with patch.dict(os.environ, variables | {"PATH": os.environ["PATH"]}, clear=True):
            store, project = Store(Folders.under(root / "llmtui")), root / trial.get("cwd", "project")
            options = RunOptions(installed=True, mode=trial.get("mode"))
            (planned,) = plan_runs(options, Archive(store, project), project, only=cases)
            with open_caller(planned, store, Event()) as caller:
                return [caller.call(case, lambda _: None) for case in cases]
