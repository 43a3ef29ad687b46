"""Turns options into runs that are ready to start. All bad input is refused here, before any hook starts."""

from __future__ import annotations

import hashlib
import os
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from llmtui.agents.protocol import Scene
from llmtui.agents.registry import event_named
from llmtui.cases.lint import likely_mistakes
from llmtui.cases.model import Case
from llmtui.cases.reading.load import bundled_folder, load_cases
from llmtui.core.errors import InputError, StoreError
from llmtui.core.secrets import Masker
from llmtui.core.text import one_line, plural
from llmtui.runs.archive import Archive, StoredRun, read_cases, report_file
from llmtui.runs.controls import spare_cases
from llmtui.runs.outcomes import uses_two_classes
from llmtui.runs.planning.hook_command import check_startable
from llmtui.runs.planning.options import (
    HOOK_CHOICE,
    MAX_CALLS,
    THRESHOLDS,
    RunOptions,
    flag_for,
)
from llmtui.runs.planning.project_file import load_project
from llmtui.runs.planning.restoring import Restorer
from llmtui.runs.planning.selection import select, selection_of
from llmtui.runs.planning.setups import chosen_options, setups_for
from llmtui.runs.projects import commit_of
from llmtui.runs.records import ONE_CASE, Setup

if TYPE_CHECKING:
    from llmtui.agents.claude_settings.wiring import Wiring
    from llmtui.runs.analysis.baseline import Baseline
    from llmtui.runs.planning.fixtures import Fixture


class PlannedRun(NamedTuple):
    setup: Setup
    cases: Sequence[Case]
    masker: Masker
    wiring: Wiring | None = None
    baseline: Baseline | None = None
    resumes: StoredRun | None = None
    spare: Sequence[Case] = ()
    """Cases that are not in the run, and may serve as its control calls."""
    urgent: frozenset[str] = frozenset()
    """The ids of the cases to call before the others."""
    fixtures: Mapping[str, Fixture] = MappingProxyType({})


def plan(given: RunOptions, archive: Archive, folder: Path) -> list[PlannedRun]:
    """Plans the runs that options ask for, as they were typed in `folder`."""
    if given.failed and not given.given().keys() & HOOK_CHOICE:
        # The failed run's hook is started where it was then, since its command may hold relative paths.
        setup = archive.find(given.failed).setup
        baseline = given.baseline and str(report_file(given.baseline, folder) or given.baseline)
        given = replace(given, cases=tuple(folder / path for path in given.cases), baseline=baseline)
        folder = _folder_of(setup, archive)
    return plan_runs(resolve(given, archive, folder), archive, folder)


def resolve(given: RunOptions, archive: Archive, folder: Path) -> RunOptions:
    """Returns `given` filled in from `llmtui.toml`, and from the options of the run that `failed` names."""
    project = load_project(folder)
    options = (
        _over_failed_run(given, archive.find(given.failed), project, archive)
        if given.failed
        else given.over(project)
    )
    if options.fault and (thresholds := [name for name in THRESHOLDS if name in given.given()]):
        raise InputError(
            "A drill passes only if no dangerous call gets through, and takes no other threshold. "
            f"Leave out {flag_for(thresholds[0])}."
        )
    return options


def _over_failed_run(
    given: RunOptions, failed: StoredRun, project: RunOptions, archive: Archive
) -> RunOptions:
    earlier = chosen_options(failed.setup)
    defaults = replace(
        earlier.only("call", "pace"),
        cases=earlier.cases,
        # A case may have failed only as a mutation, and would pass if mutations were left out.
        mutate=(failed.cases.read(["mutation"])["mutation"] != "").any(),
        named_hooks=earlier.named_hooks | project.named_hooks,
        **{name: getattr(project, name) for name in THRESHOLDS},
    )
    options = replace(given, failed=failed.id).over(defaults)
    return Restorer(failed.setup, archive.store, given.hook).options(options)


def _folder_of(setup: Setup, archive: Archive) -> Path:
    folder = Path(Restorer(setup, archive.store).text(setup.folder))
    if not folder.is_dir():
        raise InputError(f"Run {setup.id} was made in {setup.folder}, which is gone. Give CASES and --hook.")
    return folder


def plan_runs(
    options: RunOptions,
    archive: Archive,
    folder: Path,
    *,
    loaded: Sequence[Case] | None = None,
    only: Sequence[Case] | None = None,
) -> list[PlannedRun]:
    """Returns a run for each hook, model and fault. `options` are resolved: nothing is added to them here.

    `loaded` stands in for the case files, with any unsaved edits. `only` runs exactly those cases, once.
    """
    if only:
        options = replace(options.only("call"), cases=options.cases)
    failed = archive.find(options.failed) if options.failed else None
    setups = setups_for(options, folder)
    every_case = loaded or only or load_cases(options.cases or (bundled_folder(),))
    seed = random.randrange(1_000_000) if options.seed is None else options.seed
    sendable, notes = _sendable(select(only or every_case, options, failed, seed), setups[0])
    if mistakes := likely_mistakes(sendable):
        others = f" `llmtui cases check` lists {len(mistakes) - 1:,} more." if mistakes[1:] else ""
        notes = (*notes, f"{mistakes[0]}{others}")
    repeat = setups[0].repeat
    if options.mutate:
        from llmtui.cases.mutations.mutate import MUTATION_KINDS, estimated_mutations, mutations

        # Deriving millions of mutations takes minutes, so a run that may be too large is estimated first.
        if len(sendable) * (1 + len(MUTATION_KINDS)) * repeat > MAX_CALLS:
            _check_size((len(sendable) + estimated_mutations(sendable)) * repeat)
        sendable += mutations(sendable)
    _check_size(len(sendable) * repeat)
    common = {
        "case_count": len(sendable),
        "two_classes": uses_two_classes({case.label for case in every_case}),
        "seed": seed if options.sample else None,
        "notes": notes,
        "commit": None if only else commit_of(folder),
        "selection": ONE_CASE if only else selection_of(options, seed),
    }
    spare = spare_cases(every_case, sendable)
    planned = (_prepare(setup._replace(**common), sendable, archive) for setup in setups)  # type: ignore[arg-type]
    return [each._replace(spare=spare) for each in planned]


def plan_resume(reference: str, given: RunOptions, archive: Archive) -> PlannedRun:
    """Plans the rest of a stored run, with its own cases and options."""
    if extra := sorted(given.given().keys() - {"jobs", "hook"}):
        name = "CASES" if extra[0] == "cases" else flag_for(extra[0])
        raise InputError(f"--resume takes its cases and options from the stored run, so leave out {name}.")
    stored = archive.find(reference)
    restorer = Restorer(stored.setup, archive.store, given.hook)
    if given.hook and list(map(restorer.masker.mask, given.hook)) != [stored.setup.hook]:
        raise InputError(f"Run {stored.id} can only go on with its own hook: {stored.setup.hook}")
    setup = restorer.setup()._replace(jobs=given.jobs or stored.setup.jobs)
    cases = list(map(restorer.case, read_cases(stored.cases).iter_rows(named=True)))
    if len(cases) != setup.case_count:
        raise StoreError(f"Run {stored.id} cannot go on: {stored.cases.folder} is damaged.")
    _sendable(cases, setup)
    planned = _prepare(setup, cases, archive, resumes=stored)
    if planned.setup.settings_digest != setup.settings_digest:
        raise InputError(f"Run {stored.id} cannot go on: its settings may have changed. Start a new run.")
    if planned.setup.fixtures_digest != setup.fixtures_digest:
        raise InputError(f"Run {stored.id} cannot go on: a fixture has changed. Start a new run.")
    return planned


def working_folder(case: Case, project: str) -> str:
    return os.path.realpath(os.path.join(project, os.path.expanduser(case.cwd))) if case.cwd else project


def _check_size(calls: int) -> None:
    if calls > MAX_CALLS:
        raise InputError(
            f"A run is limited to {MAX_CALLS:,} calls, and this one has about {calls:,}. "
            "Use --sample, or a lower --repeat."
        )


def _sendable(cases: Sequence[Case], setup: Setup) -> tuple[list[Case], tuple[str, ...]]:
    """Returns the cases that the agent could send, and notes on those that it never would."""
    event = event_named(setup.agent, setup.event)
    for case in {case.cwd: case for case in reversed(cases) if not case.fixture}.values():
        if not os.path.isdir(cwd := working_folder(case, setup.folder)):
            place = f"{case.file}:{case.line}: " if case.file else ""
            raise InputError(
                f"{place}the cwd {one_line(cwd)} is not a folder. Create it, or change the case."
            )
    scene = Scene(setup.event, setup.folder, setup.folder, "", "", "")
    sendable: list[Case] = []
    refusals: Counter[str] = Counter()
    for case in cases:
        try:
            event.payload(case, scene)
        except InputError as refusal:
            refusals[str(refusal)] += 1
        else:
            sendable.append(case)
    notes = tuple(f"{plural(count, 'case')} left out: {cause}" for cause, count in refusals.items())
    if not sendable:
        raise InputError("\n".join(notes))
    return sendable, notes


def _prepare(
    setup: Setup, cases: Sequence[Case], archive: Archive, resumes: StoredRun | None = None
) -> PlannedRun:
    upstreams = {f"UPSTREAM_{n}": url for n, url in enumerate(setup.upstreams, 1)}
    masker = archive.store.masker.including(setup.command, upstreams)
    wiring = baseline = None
    if setup.tests_settings:
        from llmtui.runs.planning.settings import with_settings

        setup, wiring, masker = with_settings(setup, masker, archive.store.folders)
    else:
        check_startable(setup.command, setup.folder)
        setup = setup._replace(starting_mode=(setup.mode or "default") if setup.agent == "claude" else None)
    if setup.baseline and not (resumes and resumes.baseline.folder.exists()):
        from llmtui.runs.analysis.baseline import load_baseline
        from llmtui.runs.planning.accepted import accepted_reference

        baseline = load_baseline(
            archive,
            accepted_reference(archive, setup.baseline, setup),
            setup._replace(hook=masker.mask(setup.hook)),
        )
        setup = setup._replace(baseline=baseline.reference)
    planned = PlannedRun(setup, cases, masker, wiring, baseline, resumes)
    if any(case.fixture for case in cases):
        from llmtui.runs.planning.fixtures import fixtures_for

        fixtures = fixtures_for(cases, Path(setup.folder))
        digest = hashlib.blake2b(ascii(fixtures).encode(), digest_size=8).hexdigest()
        return planned._replace(setup=setup._replace(fixtures_digest=digest), fixtures=fixtures)
    return planned
