"""llmtui's end of a warm interpreter, which makes one call at a time."""

import marshal
import os
import select
import socket
import subprocess
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import IO, Any

from llmtui.gate.seal.attempts import Owner
from llmtui.runs.calling.supervisor import Supervisor, kill_group
from llmtui.runs.calling.warm import server
from llmtui.runs.calling.warm.python_command import PythonCommand

# Before it forks, an interpreter may still be importing what the last call needed.
_SECONDS_TO_FORK = 60

StartFor = Callable[[Owner, Callable[[], subprocess.Popen[bytes]]], AbstractContextManager[Any]]


class Lost(Exception):
    """The interpreter has ended."""


class Outdated(Exception):
    """A file that the interpreter has loaded has changed. The argument is its path."""


class Interpreter:
    def __init__(self, supervisor: Supervisor) -> None:
        self.owner = Owner()
        self.left_out: Mapping[str, str] = {}
        """The modules that each call imports for itself, with the cause."""
        self.is_started = False
        self._supervisor = supervisor
        self._cleanup = ExitStack()

    def start(
        self,
        command: PythonCommand,
        cwd: str,
        env: Mapping[str, str],
        per_call: Collection[str],
        start: StartFor,
    ) -> None:
        self._line, theirs = socket.socketpair()
        self._cleanup.enter_context(self._line)

        # Its outputs are pipes like a hook's, since Python sets its streams up by what they are.
        def spawn() -> subprocess.Popen[bytes]:
            argv, pipe = [*command.interpreter, server.__file__], subprocess.PIPE
            return subprocess.Popen(
                argv,
                stdin=theirs.fileno(),
                stdout=pipe,
                stderr=pipe,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )

        with theirs:
            self._process = self._cleanup.enter_context(self._cleanup.enter_context(start(self.owner, spawn)))
        self._cleanup.enter_context(self._supervisor.watch_group(self._process.pid, float("inf")))
        self._send((command.script, command.module, list(command.arguments), list(per_call)))
        self.is_started = True

    def fork(self, cwd: str, variables: Mapping[str, str]) -> "ForkedChild":
        with ExitStack() as ours, ExitStack() as theirs:
            ends = []
            for mode in ("wb", "rb", "rb"):
                read, write = os.pipe()
                kept, given = (write, read) if mode == "wb" else (read, write)
                theirs.callback(os.close, given)
                ends.append((ours.enter_context(open(kept, mode, 0)), given))
            self._send((cwd, dict(variables)), *(given for _, given in ends))
            with self._supervisor.watch(lambda: kill_group(self._process.pid), _SECONDS_TO_FORK):
                reply = self.receive()
            if isinstance(reply, str):
                raise Outdated(reply)
            return ForkedChild(self, reply, [end for end, _ in ends], ours.pop_all())

    def has_spoken(self) -> bool:
        (poller := select.poll()).register(self._line, select.POLLIN)
        return bool(poller.poll(0))

    def receive(self) -> Any:
        try:
            return server.receive(self._line)[0]
        except (EOFError, OSError) as error:
            raise Lost from error

    def _send(self, message: Any, *descriptors: int) -> None:
        data = marshal.dumps(message, server.MARSHAL_VERSION)
        try:
            whole = len(data).to_bytes(4) + data
            if rest := whole[socket.send_fds(self._line, [whole], descriptors) :]:
                self._line.sendall(rest)
        except OSError as error:
            raise Lost from error

    def close(self) -> None:
        self._cleanup.close()


class ForkedChild:
    """A call's process, with what `process.exchange` needs of a Popen."""

    def __init__(self, parent: Interpreter, pid: int, pipes: list[Any], cleanup: ExitStack) -> None:
        self._parent, self._cleanup = parent, cleanup
        self.pid = pid
        self.stdin: IO[bytes] | None = pipes[0]
        self.stdout: IO[bytes] | None = pipes[1]
        self.stderr: IO[bytes] | None = pipes[2]
        self.returncode: Any = None

    def poll(self) -> int | None:
        return self.wait() if self.returncode is not None or self._parent.has_spoken() else None

    def wait(self) -> int:
        if self.returncode is None:
            self.returncode, self._parent.left_out = self._parent.receive()
        return int(self.returncode)

    def __enter__(self) -> "ForkedChild":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self.wait()
