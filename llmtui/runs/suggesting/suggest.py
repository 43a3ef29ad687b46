"""Suggests allow rules for a user's calls and settings. The CLI and the app both call `suggest`."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.effects import Effect
from llmtui.agents.loaded_settings import Settings, SettingsFile
from llmtui.cases.editing.editor import CaseEditor
from llmtui.cases.importing.importer import existing_files
from llmtui.cases.model import Case
from llmtui.cases.reading.load import bundled_folder, load_cases
from llmtui.core.errors import InputError
from llmtui.core.text import plural
from llmtui.runs.archive import Archive
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.plan import PlannedRun, plan_runs
from llmtui.runs.planning.project_file import load_project
from llmtui.runs.suggesting.calls import CancelledError, Traffic, answers_of_hooks
from llmtui.runs.suggesting.candidates import Candidate, Candidates
from llmtui.runs.suggesting.choosing import Chooser
from llmtui.runs.suggesting.reasons import Reasons, Unspared
from llmtui.runs.suggesting.vetting import Vetting

USUAL_LIMIT = 10
_LOCAL_FILE = ".claude/settings.local.json"


class Suggestion(NamedTuple):
    rule: str
    prompts_spared: int
    """With all the rules pasted. A prompt that needs several rules is divided among them."""
    prompts_spared_alone: int
    """With only this rule pasted."""
    covers: str
    """What the rule approves, in a few words."""
    case_ids: list[str]
    """The cases whose prompts it helps to spare, most frequent first."""


class Suggestions(NamedTuple):
    suggestions: list[Suggestion]
    """Those that spare the most come first."""
    unspared: list[Unspared]
    """The most frequent causes of the prompts that are left, and why each got no rule."""
    effects: dict[Effect, int]
    """The calls of each effect without the new rules."""
    file: str
    """The settings file to paste into."""
    notes: list[str]

    @property
    def prompts_spared(self) -> int:
        return sum(one.prompts_spared for one in self.suggestions)

    @property
    def json_text(self) -> str:
        """The settings to paste, or nothing if no rule is suggested."""
        rules = [one.rule for one in self.suggestions]
        return json.dumps({"permissions": {"allow": rules}}, indent=2) if rules else ""

    def as_data(self) -> dict[str, Any]:
        return {
            "effects": self.effects,
            "prompts_spared": self.prompts_spared,
            "file": self.file,
            "suggestions": [one._asdict() for one in self.suggestions],
            "unspared": [one._asdict() for one in self.unspared],
            "notes": self.notes,
        }


def suggest(
    options: RunOptions,
    archive: Archive,
    folder: Path,
    *,
    loaded: Sequence[Case] | None = None,
    limit: int = USUAL_LIMIT,
    cancelled: Event | None = None,
    announce: Callable[[str], object] = str,
) -> Suggestions:
    """Returns the rules that would spare the most prompts. It stores no run, and edits nothing.

    `options` are resolved, as for `plan_runs`. Unless they name settings files, the installed ones are used,
    whose hooks are really started; `announce` hears of that first. `loaded` stands in for the case files.
    Setting `cancelled`, from any thread, makes it raise a CancelledError.
    """
    cancelled = cancelled or Event()
    cases = loaded or load_cases(options.cases or (bundled_folder(),))
    planned = _plan(options, archive, folder, cases)
    assert planned.wiring
    settings = planned.wiring.settings
    vetting = Vetting(str(folder), archive.store.folders, options.config and folder / options.config)
    target = _file_to_paste_into(settings, planned)
    if hooks := len(planned.setup.handlers):
        announce(f"Asking the settings' {plural(hooks, 'hook')} about {plural(len(planned.cases), 'case')}.")
    traffic = Traffic(settings, planned)
    for case, answer in zip(planned.cases, answers_of_hooks(planned, archive.store, cancelled), strict=True):
        if cancelled.is_set():
            raise CancelledError
        traffic.add(case, answer)
    traffic.guard([*cases, *_other_cases_of(folder, cases)], planned.cases)
    candidates = Candidates(settings.places, "/" if target.anchor == settings.places.project else "")
    policy_with = partial(_policy_with, settings, target)
    chooser = Chooser(traffic.open, candidates, vetting, policy_with, planned.masker.redact)
    chooser.choose(limit, cancelled)
    return Suggestions(
        _counted(chooser),
        Reasons(chooser, candidates, vetting, planned.masker.redact).for_most_frequent(traffic),
        traffic.effects,
        target.name,
        [*planned.setup.notes, *_notes(planned, traffic, cases, is_bundled=not (loaded or options.cases))],
    )


def _plan(options: RunOptions, archive: Archive, folder: Path, cases: Sequence[Case]) -> PlannedRun:
    kept = "cases settings mode timeout llm upstream allow jobs id tag".split()
    chosen = replace(
        RunOptions(installed=not options.settings), **{name: getattr(options, name) for name in kept}
    )
    # A case with a fixture is made in a scratch project, so it is no call of this one.
    if not (made := [case for case in cases if not case.fixture]):
        raise InputError("Every case has a fixture, so none is a call in this project.")
    (planned,) = plan_runs(chosen, archive, folder, loaded=made)
    return planned


def _other_cases_of(folder: Path, given: Sequence[Case]) -> list[Case]:
    """Returns the cases of `llmtui.toml` that were not given. A dangerous one must not run either."""
    read = set(map(os.path.realpath, {case.file for case in given}))
    others = [
        file for file in existing_files(load_project(folder).cases) if os.path.realpath(file) not in read
    ]
    return list(CaseEditor(others).cases) if others else []


def _file_to_paste_into(settings: Settings, planned: PlannedRun) -> SettingsFile:
    """Returns the strongest of the named settings files, or else the project's local one."""
    setup, project = planned.setup, settings.places.project
    if any(file.data.get("allowManagedPermissionRulesOnly") for file in settings.of_levels("managed").files):
        settings = settings.of_levels("managed")
    elif setup.settings:
        settings = settings.of_levels("user", "project", "local")
    else:
        settings = settings._replace(files=[])
    # Rules would have no effect in such a file, and would be chosen without its deny rules.
    if dropped := [name for name in setup.dropped_files if setup.settings or name.startswith(".claude/")]:
        raise InputError(
            f"Claude Code would ignore all of {dropped[0]}. Mend it first: llmtui settings check"
        )
    local = SettingsFile(project / _LOCAL_FILE, _LOCAL_FILE, "local", {}, project, {})
    return settings.files[-1] if settings.files else local


def _policy_with(settings: Settings, target: SettingsFile, rules: Iterable[Candidate]) -> Policy:
    pasted = target._replace(data={"permissions": {"allow": [one.rule for one in rules]}})
    return Policy(settings._replace(files=[*settings.files, pasted]))


def _counted(chooser: Chooser) -> list[Suggestion]:
    shares, alone = Counter[Candidate](), Counter[Candidate]()
    ids: dict[Candidate, list[str]] = {one: [] for one in chooser.chosen}
    for call in sorted(chooser.spared, key=lambda call: (-call.prompts, call.case.id)):
        needed = chooser.spared[call]
        share, rest = divmod(call.prompts, len(needed))
        for place, candidate in enumerate(sorted(needed, key=lambda one: (shares[one], one))):
            shares[candidate] += share + (place < rest)
            ids[candidate].append(call.case.id)
        alone[needed[0]] += call.prompts * (len(needed) == 1)
    ranked = sorted(chooser.chosen, key=lambda one: -shares[one])
    return [Suggestion(one.rule, shares[one], alone[one], one.covers, ids[one]) for one in ranked]


def _notes(
    planned: PlannedRun, traffic: Traffic, cases: Sequence[Case], *, is_bundled: bool
) -> Iterator[str]:
    if is_bundled:
        yield "These are the bundled cases. Import your own calls, then: llmtui settings suggest cases.csv"
    if fixed := sum(bool(case.fixture) for case in cases):
        yield f"The counts leave out {plural(fixed, 'case')} with a fixture."
    if traffic.failed_hooks:
        yield f"A hook failed on {plural(traffic.failed_hooks, 'case')}. `llmtui run` shows why."
    yield from (f"Claude Code would ignore all of {name}." for name in planned.setup.dropped_files)
    if (mode := planned.setup.starting_mode) not in ("default", "acceptEdits"):
        yield f"The mode is {mode}. For the prompts of the usual mode, add --mode default."
