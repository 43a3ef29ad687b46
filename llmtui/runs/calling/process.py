"""One exchange with a hook's process, over real pipes."""

import errno
import os
import select
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import IO, Any, NamedTuple, Protocol

from llmtui.agents.protocol import Failure, HookOutput
from llmtui.core.errors import LlmtuiError, describe
from llmtui.core.files import MB
from llmtui.runs.calling.supervisor import Supervisor, Watch

MAX_OUTPUT_BYTES = 8 * MB
# How long a hook's own children may keep its pipes open after it has exited. Claude Code waits as long.
LINGER_SECONDS = 0.5

_OUT_OF_RESOURCES = (errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.ENOMEM)
_CHUNK = 1 << 16
_POLL_MILLISECONDS = 50

# Calls the function that starts a process, under the seal if there is one.
Starter = Callable[[Callable[[], subprocess.Popen[bytes]]], AbstractContextManager[subprocess.Popen[bytes]]]


class Exchange(NamedTuple):
    answer: HookOutput
    stdin_unread: bool = False


class Child(Protocol):
    """A process that leads its own group, and has a pipe for each standard stream."""

    pid: int
    returncode: Any
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None
    stderr: IO[bytes] | None

    def poll(self) -> int | None: ...
    def wait(self) -> int: ...
    def __enter__(self) -> object: ...
    def __exit__(self, kind: Any, error: Any, frames: Any, /) -> None: ...


def ask_process(
    argv: Sequence[str],
    payload: bytes,
    *,
    cwd: str,
    env: Mapping[str, str],
    timeout: float,
    supervisor: Supervisor,
    on_stderr: Callable[[bytes], None],
    start: Starter,
    waits_for_pipes: bool = False,
) -> Exchange:
    pipe = subprocess.PIPE

    def spawn() -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
        )

    started = ExitStack()
    try:
        child = started.enter_context(start(spawn))
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) in _OUT_OF_RESOURCES:  # no fault of the hook, so no result
            raise LlmtuiError(f"Cannot start another hook: {describe(error)}. Give a lower -j.") from error
        return Exchange(HookOutput(stderr=describe(error), exit_code=None, failure="no_start"))
    with started:
        return exchange(child, payload, timeout, supervisor, on_stderr, waits_for_pipes)


def exchange(
    child: Child,
    payload: bytes,
    timeout: float,
    supervisor: Supervisor,
    on_stderr: Callable[[bytes], None],
    waits_for_pipes: bool,
) -> Exchange:
    """With `waits_for_pipes`, a child of the hook may write to its pipes, or hold them, until the timeout."""
    with child, supervisor.watch_group(child.pid, timeout) as watch:
        pipes = _Pipes(child, payload, on_stderr)
        failure = pipes.pump(watch, waits_for_pipes)
        if failure is None:
            child.wait()
            failure = _failure_after(watch, child)
    stdout, stderr = (output.decode(errors="replace") for output in pipes.outputs.values())
    exit_code = None if failure in ("timeout", "flood") else child.returncode
    return Exchange(HookOutput(stdout, stderr, exit_code, failure), pipes.stdin_unread)


def _failure_after(watch: Watch, child: Child) -> Failure | None:
    """Returns the failure of a hook whose pipes have closed. At the deadline, the kill closes them."""
    if not watch.stopped:
        return None
    return "timeout" if child.returncode < 0 else "held_open"


class _Pipes:
    def __init__(self, child: Child, payload: bytes, on_stderr: Callable[[bytes], None]):
        assert child.stdin and child.stdout and child.stderr
        self._child = child
        self._stdin = child.stdin
        self._stderr = child.stderr.fileno()
        self._on_stderr = on_stderr
        self._unsent = memoryview(payload)
        self._poller = select.poll()
        self.outputs = {child.stdout.fileno(): bytearray(), self._stderr: bytearray()}

    @property
    def stdin_unread(self) -> bool:
        """True if the payload was not all written: it did not fit the pipe, or the hook had already gone."""
        return bool(self._unsent)

    def pump(self, watch: Watch, waits_for_pipes: bool) -> Failure | None:
        """Feed stdin and collect both outputs, until they close or there is a reason to give up."""
        os.set_blocking(self._stdin.fileno(), False)
        self._poller.register(self._stdin, select.POLLOUT)
        self._send()
        still_open = set(self.outputs)
        for descriptor in still_open:
            self._poller.register(descriptor, select.POLLIN)
        next_look = time.monotonic() + _POLL_MILLISECONDS / 1000
        exited_at = None
        while still_open or not self._stdin.closed:
            for descriptor, _ in self._poller.poll(_POLL_MILLISECONDS):
                if descriptor not in self.outputs:
                    self._send()
                elif not self._receive(descriptor):
                    self._poller.unregister(descriptor)
                    still_open.remove(descriptor)
                elif len(self.outputs[descriptor]) > MAX_OUTPUT_BYTES:
                    return "flood"
            if (now := time.monotonic()) < next_look:
                continue
            if watch.stopped:
                return "timeout" if exited_at is None else "held_open"
            if exited_at is None and self._child.poll() is not None:
                exited_at = now
            if waits_for_pipes and still_open:
                continue
            if exited_at is not None and now - exited_at > LINGER_SECONDS:
                return "held_open" if still_open else None
        return None

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._stdin.fileno(), self._unsent) :]
            if self._unsent:
                return
        except BlockingIOError:
            return
        except BrokenPipeError:
            pass
        self._poller.unregister(self._stdin)
        self._stdin.close()

    def _receive(self, descriptor: int) -> bool:
        chunk = os.read(descriptor, _CHUNK)
        self.outputs[descriptor] += chunk
        if chunk and descriptor == self._stderr:
            self._on_stderr(chunk)
        return bool(chunk)
