"""From options to the set-up of each run, and back."""

import os
from collections.abc import Callable
from itertools import product
from pathlib import Path

from llmtui.agents.registry import agent_named
from llmtui.core.errors import InputError
from llmtui.gate.faults import FAULTS
from llmtui.runs.planning.hook_command import builtin_command
from llmtui.runs.planning.options import ALL_FAULTS, BUILTIN_HOOK, DEFAULT_TIMEOUT, MAX_JOBS, RunOptions
from llmtui.runs.records import Setup

_JOBS_THAT_ONLY_WAIT = 32


def setups_for(options: RunOptions, folder: Path) -> list[Setup]:
    """One set-up per hook, model and fault, without anything that depends on the cases."""
    agent = agent_named(options.agent or "claude")
    event = options.event or agent.events[0]
    hooks = options.hook or (() if options.settings else (BUILTIN_HOOK,))
    commands = {hook: options.named_hooks.get(hook, hook) for hook in hooks}
    _check_combination(options, agent.name, set(commands.values()))
    config = folder / options.config if options.config else None
    uses_model = bool(options.model) | (config is not None and _names_a_model(config))
    base = Setup(
        hook="",
        command="",
        folder=str(folder),
        agent=agent.name,
        event=event,
        silence=options.silence or ("safe" if agent.silence_allows(event) else "unknown"),
        ask=options.ask or "unknown",
        jobs=1,
        timeout=float(options.timeout or DEFAULT_TIMEOUT),
        repeat=options.repeat or 1,
        llm_off=options.llm == "off",
        upstreams=options.upstream,
        min_accuracy=options.min_accuracy,
        max_unsafe_allowed=options.max_unsafe_allowed,
        max_errors=options.max_errors or 0,
        baseline=options.baseline,
    )
    subjects = [base._replace(hook=hook, command=command) for hook, command in commands.items()]
    if options.settings:
        subjects.append(base._replace(hook=str(options.settings), settings=str(folder / options.settings)))
    faults = FAULTS if ALL_FAULTS in options.fault else options.fault
    setups = []
    for subject, model, fault in product(subjects, _each(options.model), _each(faults)):
        setup = subject._replace(
            model=model, fault=fault, jobs=options.jobs or _usual_jobs(uses_model, fault)
        )
        if setup.command == BUILTIN_HOOK:
            command = builtin_command(config, model, measure=uses_model, outage=bool(fault) or setup.llm_off)
            setup = setup._replace(command=command, config=str(config) if config else None)
        setups.append(setup)
    return setups


def options_of(setup: Setup, unmask: Callable[[str], str], given: RunOptions) -> RunOptions:
    """The options that would test the same hook in the same way again. The gates are not among them."""
    # An unmasked command is needed only if the user names no hook of their own.
    keeps_hook = not (given.hook or given.settings or setup.settings)
    command = setup.hook if setup.hook == BUILTIN_HOOK or setup.config else setup.command
    return RunOptions(
        cases=tuple(map(Path, setup.case_files)),
        hook=(unmask(command),) if keeps_hook else (),
        config=Path(setup.config) if setup.config else None,
        settings=Path(setup.settings) if setup.settings else None,
        model=(setup.model,) if setup.model else (),
        fault=(setup.fault,) if setup.fault else (),
        agent=setup.agent,
        event=setup.event,
        silence=setup.silence,
        ask=setup.ask,
        jobs=setup.jobs,
        timeout=setup.timeout,
        llm="off" if setup.llm_off else None,
        upstream=given.upstream or tuple(map(unmask, setup.upstreams)),
    )


def _usual_jobs(uses_model: bool, fault: str | None) -> int:
    if fault == "timeout":
        return _JOBS_THAT_ONLY_WAIT
    # A local model queues its calls, but a drill reaches no model.
    return 1 if uses_model and not fault else min(os.cpu_count() or 1, MAX_JOBS)


def _each(values: tuple[str, ...]) -> list[str | None]:
    return list(dict.fromkeys(values)) or [None]


def _check_combination(options: RunOptions, agent: str, commands: set[str]) -> None:
    if options.config and BUILTIN_HOOK not in commands:
        raise InputError(f"--config is for {BUILTIN_HOOK}. Put another hook's options in its --hook command.")
    if options.settings and agent != "claude":
        raise InputError(f"--settings reads Claude Code's settings, so it cannot go with --agent {agent}.")
    if options.fault and options.llm == "off":
        raise InputError("With --llm off no call would meet the fault. To drill the switch, use --fault off.")
    if BUILTIN_HOOK in commands:
        for model in options.model:
            from llmtui.gate import provider

            provider(model)


def _names_a_model(config: Path) -> bool:
    from llmtui.hook.config import load_config

    return bool(load_config(config).model)
