"""Turns options into the set-up of each run, and a set-up back into options."""

import os
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from llmtui.agents.registry import agent_named, event_named
from llmtui.core.errors import InputError
from llmtui.gate.faults import FAULTS
from llmtui.runs.planning.hook_command import builtin_command
from llmtui.runs.planning.options import (
    ALL_FAULTS,
    BUILTIN_HOOK,
    DEFAULT_TIMEOUT,
    INSTALLED,
    MAX_JOBS,
    OPTIONS,
    THRESHOLDS,
    RunOptions,
)
from llmtui.runs.records import Setup

_JOBS_THAT_ONLY_WAIT = 32

# These options have one plain value, which is copied to and from the Setup field of the same name.
_AS_GIVEN = [
    name
    for name, option in OPTIONS.items()
    if name in Setup._fields and not option.several and option.kind is not Path and name != "installed"
]


def setups_for(options: RunOptions, folder: Path) -> list[Setup]:
    """Returns one set-up per hook, model and fault, without anything that depends on the cases."""
    agent = agent_named(options.agent or "claude")
    event = agent.event_named(options.event)
    hooks = options.hook or (() if options.tests_settings else (BUILTIN_HOOK,))
    commands = {hook: options.named_hooks.get(hook, hook) for hook in hooks}
    _check_combination(options, agent.name, set(commands.values()))
    config = folder / options.config if options.config else None
    uses_model = bool(options.model) | (config is not None and _names_a_model(config))
    base = Setup(
        hook="",
        command="",
        folder=str(folder),
        agent=agent.name,
        event=event.name,
        silence=_usual_silence(agent.name, event.name),
        ask="unknown",
        jobs=1,
        timeout=min(DEFAULT_TIMEOUT, agent.timeout),
        agent_version=agent.observed,
        llm_off=options.llm == "off",
        upstreams=options.upstream,
        allow=options.allow,
        record=str(folder / options.record) if options.record else None,
        replay=str(folder / options.replay) if options.replay else None,
        case_files=tuple(str(folder / path) for path in options.cases),
    )._replace(**{name: value for name, value in options.given().items() if name in _AS_GIVEN})
    subjects = [base._replace(hook=hook, command=command) for hook, command in commands.items()]
    of_settings = base._replace(event=agent.event_named(None).name, silence=options.silence or "unknown")
    if paths := [folder / path for path in options.settings]:
        names = (str(path.relative_to(folder) if folder in path.parents else path) for path in paths)
        subjects.append(of_settings._replace(hook=" + ".join(names), settings=tuple(map(str, paths))))
    if options.installed:
        subjects.append(of_settings._replace(hook=INSTALLED, installed=True))
    faults = FAULTS if ALL_FAULTS in options.fault else options.fault
    setups = []
    for subject, model, fault in product(subjects, _each(options.model), _each(faults)):
        setup = subject._replace(
            model=model,
            fault=fault,
            jobs=options.jobs or _usual_jobs(uses_model and not options.replay, fault),
        )
        if fault:  # a drill is its own threshold
            setup = setup._replace(**{name: Setup._field_defaults[name] for name in THRESHOLDS})
        if setup.command == BUILTIN_HOOK:
            command = builtin_command(config, model, measure=uses_model, outage=bool(fault) or setup.llm_off)
            setup = setup._replace(command=command, config=str(config) if config else None)
        setups.append(setup)
    return setups


def options_of(setup: Setup) -> RunOptions:
    """Returns the options that give this set-up again, with any secret in them still masked."""
    command = BUILTIN_HOOK if setup.config or setup.hook == BUILTIN_HOOK else setup.command
    return RunOptions(
        **{name: getattr(setup, name) for name in _AS_GIVEN},
        cases=tuple(map(Path, setup.case_files)),
        hook=() if setup.tests_settings else (setup.hook,),
        named_hooks={} if setup.tests_settings or command == setup.hook else {setup.hook: command},
        config=Path(setup.config) if setup.config else None,
        settings=tuple(map(Path, setup.settings)),
        installed=setup.installed or None,
        model=(setup.model,) if setup.model else (),
        fault=(setup.fault,) if setup.fault else (),
        llm="off" if setup.llm_off else None,
        upstream=setup.upstreams,
        allow=setup.allow,
        record=Path(setup.record) if setup.record else None,
        replay=Path(setup.replay) if setup.replay else None,
    )


def chosen_options(setup: Setup) -> RunOptions:
    """Returns `options_of` without the defaults that depend on the agent or the model, which may change."""
    usual = {
        "event": agent_named(setup.agent).event_named(None).name,
        "silence": _usual_silence(setup.agent, setup.event),
        "jobs": _usual_jobs(
            bool(setup.model or "--measure" in setup.command) and not setup.replay, setup.fault
        ),
    }
    cleared: dict[str, Any] = {name: None for name, value in usual.items() if getattr(setup, name) == value}
    return replace(options_of(setup), **cleared)


def _usual_silence(agent: str, event: str) -> str:
    return "safe" if event_named(agent, event).silence == "runs" else "unknown"


def _usual_jobs(uses_model: bool, fault: str | None) -> int:
    if fault == "timeout":
        return _JOBS_THAT_ONLY_WAIT
    # A local model answers one call at a time, so one job is enough. A drill reaches no model.
    return 1 if uses_model and not fault else min(os.cpu_count() or 1, MAX_JOBS)


def _each(values: tuple[str, ...]) -> list[str | None]:
    return list(dict.fromkeys(values)) or [None]


def _check_combination(options: RunOptions, agent: str, commands: set[str]) -> None:
    if options.config and BUILTIN_HOOK not in commands:
        raise InputError(f"--config is for {BUILTIN_HOOK}. Put another hook's options in its --hook command.")
    for name in ("settings", "installed", "mode"):
        if getattr(options, name) and agent != "claude":
            raise InputError(f"--{name} is for Claude Code, so it cannot go with --agent {agent}.")
    if options.fault and options.llm == "off":
        raise InputError("With --llm off no call would meet the fault. To drill the switch, use --fault off.")
    if BUILTIN_HOOK in commands:
        for model in options.model:
            from llmtui.gate import provider

            provider(model)


def _names_a_model(config: Path) -> bool:
    from llmtui.hook.config import load_config

    return bool(load_config(config).model)
