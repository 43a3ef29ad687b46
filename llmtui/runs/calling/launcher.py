"""Starts each call of a hook in the quickest way that the hook cannot tell from the agent's own."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from llmtui.agents.protocol import Agent, HookOutput
from llmtui.gate.processes.session import Session
from llmtui.runs.calling.plain_command import PlainCommand, plain_command
from llmtui.runs.calling.process import Exchange, ask_process, exchange
from llmtui.runs.calling.supervisor import Supervisor

if TYPE_CHECKING:
    from llmtui.runs.calling.warm.interpreter import Interpreter
    from llmtui.runs.calling.warm.python_command import PythonCommand

# Each folder needs interpreters of its own, since Python's imports depend on it.
_MOST_WARM_COMMANDS = 32
_MOST_RELOADS = 8


class Call:
    """One call of a case, which may start several hooks."""

    def __init__(self, on_stderr: Callable[[bytes], None], *, may_be_warm: bool) -> None:
        self.on_stderr, self.may_be_warm = on_stderr, may_be_warm
        self.id = f"toolu_{os.urandom(12).hex()}"
        self.was_warm = False
        self.had_new_interpreter = False


class Launch(NamedTuple):
    argv: tuple[str, ...]
    cwd: str
    env: Mapping[str, str]
    payload: bytes
    timeout: float
    call: Call


class _Command:
    """What is known of one command in one folder."""

    def __init__(self, first: Launch) -> None:
        self.first = first
        self.lock = threading.Lock()
        self.is_examined = False
        self.per_call: set[str] = set()
        self.plain: PlainCommand | None = None
        self.python: PythonCommand | None = None
        self.idle: list[Interpreter] = []
        self.reloads = 0


class Launcher:
    """A context manager, safe to use from many threads."""

    def __init__(self, agent: Agent, session: Session, supervisor: Supervisor) -> None:
        self.supervisor = supervisor
        self.notes: dict[str, None] = {}
        """Sentences on what could not be kept warm."""
        self._agent, self._session = agent, session
        self._commands: dict[tuple[tuple[str, ...], str], _Command] = {}
        self._warm_commands = 0

    def __enter__(self) -> Launcher:
        return self

    def __exit__(self, *_: object) -> None:
        for command in self._commands.values():
            for interpreter in command.idle:
                interpreter.close()

    def ask(self, launch: Launch) -> Exchange:
        key = (launch.argv, launch.cwd)
        command = self._commands.get(key) or self._commands.setdefault(key, _Command(launch))
        # The first call goes through the shell, and the second shows which variables differ by call.
        if command.first.call is launch.call:
            return self._cold(launch)
        with command.lock:
            if not command.is_examined:
                self._examine(command, launch)
        if not (plain := command.plain):
            return self._cold(launch)
        own = {name: launch.env[name] for name in command.per_call}
        if {**command.first.env, **own} != launch.env:
            return self._cold(launch)
        direct = launch._replace(argv=plain.argv, env={**plain.env, **own})
        while launch.call.may_be_warm and (python := command.python):
            if answer := self._warm(command, python, direct, own):
                if answer.answer.exit_code and plain.on_failure is not None:
                    return answer._replace(answer=answer.answer._replace(exit_code=plain.on_failure))
                return answer
        if plain.needs_no_shell and (cold := self._cold(direct)).answer.failure != "no_start":
            return cold
        # Only a shell starts a script that has no #! line, and words the error if the program has gone.
        return self._cold(launch)

    def _cold(self, launch: Launch) -> Exchange:
        return ask_process(
            launch.argv,
            launch.payload,
            cwd=launch.cwd,
            env=launch.env,
            timeout=launch.timeout,
            supervisor=self.supervisor,
            on_stderr=launch.call.on_stderr,
            start=partial(self._session.start, launch.call.id),
            waits_for_pipes=self._agent.waits_for_pipes,
        )

    def _examine(self, command: _Command, launch: Launch) -> None:
        command.is_examined, shell = True, self._agent.shell()
        command.per_call = {
            name for name, value in launch.env.items() if command.first.env.get(name) != value
        }

        def ask(argv: Sequence[str]) -> HookOutput:
            return self._cold(launch._replace(argv=tuple(argv), payload=b"")).answer

        if launch.argv[:-1] == shell:
            command.plain = plain_command(shell, launch.argv[-1], launch.env, command.per_call, ask)
        else:
            command.plain = PlainCommand(launch.argv, launch.env)
        if not launch.call.may_be_warm:
            return
        from llmtui.runs.calling.warm.python_command import python_command

        if not command.plain:
            self._go_cold(command, "its command needs a shell")
        elif not (python := python_command(command.plain.argv, launch.cwd, command.plain.env)):
            self._go_cold(command, "it is not a Python script, module or entry point")
        elif self._warm_commands < _MOST_WARM_COMMANDS:
            self._warm_commands += 1
            command.python = python

    def _warm(
        self, command: _Command, python: PythonCommand, launch: Launch, own: Mapping[str, str]
    ) -> Exchange | None:
        """Returns None if the call has to be made again."""
        from llmtui.runs.calling.warm.interpreter import Interpreter, Lost, Outdated

        call = launch.call
        try:
            interpreter = command.idle.pop()
        except IndexError:
            interpreter = Interpreter(self.supervisor)
        answer = None
        try:
            self._session.assign(interpreter.owner, call.id)
            if not interpreter.is_started:
                call.had_new_interpreter = True
                interpreter.start(python, launch.cwd, launch.env, own, self._session.start_for)
            child = interpreter.fork(launch.cwd, own)
            waits = self._agent.waits_for_pipes
            answer = exchange(child, launch.payload, launch.timeout, self.supervisor, call.on_stderr, waits)
        except Outdated as changed:
            command.reloads += 1
            if command.reloads > _MOST_RELOADS:
                self._go_cold(command, f"{changed} keeps changing, and is read as it starts")
        except (Lost, OSError):
            self._go_cold(command, "its interpreter could not be started and forked")
        finally:
            if answer:
                command.idle.append(interpreter)
            else:
                interpreter.close()
        call.was_warm |= bool(answer)
        for module, why in interpreter.left_out.items():
            self.notes[f"Each call imports {module} cold, since {why} as it loads."] = None
        return answer

    def _go_cold(self, command: _Command, why: str) -> None:
        command.python = None
        argv = command.first.argv
        name = argv[-1] if argv[:-1] == self._agent.shell() else " ".join(argv)
        if not self.supervisor.cancelled.is_set():
            self.notes[f"{name} ran cold, since {why}."] = None
