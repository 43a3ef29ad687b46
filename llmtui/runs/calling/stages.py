"""Where each call of a run is made: in the project, or in a copy of its case's fixture."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from llmtui.agents.protocol import Scene
from llmtui.cases.model import Case
from llmtui.core.kill_cleanup import cleanup_if_killed
from llmtui.runs.calling.targets import Target
from llmtui.runs.planning.plan import PlannedRun

# Git sets these for its own hooks, from which llmtui may be run. They would hide the fixture's repository.
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")

# Returns the target for an agent that was started in this folder, with these variables.
MakeTarget = Callable[[str, Mapping[str, str]], Target]


class Stage(NamedTuple):
    folder: str
    """What the agent takes for its project."""
    target: Target


class Stages:
    """Safe to use from many threads."""

    def __init__(self, planned: PlannedRun, make_target: MakeTarget, scratch: Path | None) -> None:
        self._fixtures, self._make_target = planned.fixtures, make_target
        self._project = Stage(folder := planned.setup.folder, make_target(folder, os.environ))
        self._copies: dict[tuple[str, int], Stage] = {}
        if scratch:
            from llmtui.runs.calling.scratch_project import ScratchProject

            self._built = {
                name: ScratchProject(name, fixture, scratch, Path(folder))
                for name, fixture in planned.fixtures.items()
            }

    def of(self, case: Case) -> Stage:
        """Returns the stage for a call, which is this thread's alone until it asks for the next."""
        if not case.fixture:
            return self._project
        built, key = self._built[case.fixture], (case.fixture, threading.get_ident())
        if key not in self._copies:
            folder = str(built.new_place())
            inherited = {
                name: text for name, text in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY
            }
            variables = {**inherited, **self._fixtures[case.fixture].env}
            self._copies[key] = Stage(folder, self._make_target(folder, variables))
        built.renew(Path(self._copies[key].folder))
        return self._copies[key]

    def unmatched_rules(
        self, earlier: Iterable[Case], scene: Callable[[Case, str], Scene]
    ) -> tuple[str, ...]:
        """Returns the permission rules that matched neither a call so far nor one of the `earlier` ones."""
        for case in earlier:
            folder, target = self.of(case)
            target.match_rules(case, scene(case, folder))
        others = [set(stage.target.unmatched_rules()) for stage in self._copies.values()]
        return tuple(
            rule for rule in self._project.target.unmatched_rules() if all(rule in some for some in others)
        )


@contextmanager
def open_stages(planned: PlannedRun, make_target: MakeTarget) -> Iterator[Stages]:
    if not planned.fixtures:
        yield Stages(planned, make_target, None)
        return
    with (
        tempfile.TemporaryDirectory(prefix="llmtui-fixtures-", ignore_cleanup_errors=True) as scratch,
        cleanup_if_killed('read _; rm -rf -- "$1"', scratch),
    ):
        yield Stages(planned, make_target, Path(scratch).resolve())
