"""Linux's seccomp user notification: a filter that makes each network call wait for llmtui's answer."""

import ctypes
import errno
import fcntl
import os
import re
import struct
import sys
from contextlib import suppress
from functools import cache
from typing import NamedTuple


class _Machine(NamedTuple):
    architecture: int
    seccomp: int
    calls: dict[int, str]
    narrow_calls: tuple[int, ...]  # those with which a 32-bit program reaches the network


_MACHINES = {
    "x86_64": _Machine(
        0xC000003E,
        317,
        {42: "connect", 44: "sendto", 46: "sendmsg", 307: "sendmmsg", 49: "bind", 50: "listen"},
        (102, 345, 362, 369, 370),
    ),
    "aarch64": _Machine(
        0xC00000B7,
        277,
        {203: "connect", 206: "sendto", 211: "sendmsg", 269: "sendmmsg", 200: "bind", 201: "listen"},
        (283, 290, 296, 374),
    ),
}
_OLDEST_KERNEL = (5, 9)
_IO_URING_SETUP = 425
_FIRST_X32_CALL = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIFTH_ARGUMENT = 0, 4, 48
_ALLOW, _NOTIFY, _MISSING = 0x7FFF0000, 0x7FC00000, 0x00050000 | errno.ENOSYS

_PR_SET_NO_NEW_PRIVS, _SET_MODE_FILTER = 38, 1
_NEW_LISTENER, _WAIT_KILLABLE = 8, 32
_RECEIVE, _SEND, _IS_VALID, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x80082102, 0x40182103
_NOTIFICATION = struct.Struct("=QIIiIQ6Q")


class Syscall(NamedTuple):
    """A call that waits for its answer. `name` is None for the call of a 32-bit program."""

    listener: int
    id: int
    thread: int
    name: str | None
    arguments: tuple[int, ...]

    @classmethod
    def receive(cls, listener: int) -> "Syscall":
        buffer = bytearray(_NOTIFICATION.size)
        fcntl.ioctl(listener, _RECEIVE, buffer)
        call_id, thread, _, number, architecture, _, *arguments = _NOTIFICATION.unpack(buffer)
        name = _machine().calls[number] if architecture == _machine().architecture else None
        return cls(listener, call_id, thread, name, tuple(arguments))

    @property
    def descriptor(self) -> int:
        return self.arguments[0] & 0xFFFFFFFF

    def is_waiting(self) -> bool:
        with suppress(FileNotFoundError):
            fcntl.ioctl(self.listener, _IS_VALID, struct.pack("=Q", self.id))
            return True
        return False

    def answer(self, error: int | None) -> None:
        """End the call with this error number, or with success for 0. None lets the kernel carry it out."""
        with suppress(FileNotFoundError):  # the caller was killed or interrupted
            fcntl.ioctl(self.listener, _SEND, struct.pack("=QqiI", self.id, 0, -(error or 0), error is None))

    def replace_socket(self, ours: int, flags: int) -> None:
        """Put one of our sockets in the place of the caller's. `flags` are those of the caller's."""
        os.set_blocking(ours, not flags & os.O_NONBLOCK)
        request = struct.pack("=QIIII", self.id, 1, ours, self.descriptor, flags & os.O_CLOEXEC)
        fcntl.ioctl(self.listener, _ADD_DESCRIPTOR, request)


def obstacle() -> str | None:
    """Returns what is known to rule the filter out on this system, without trying it."""
    if sys.platform != "linux" or os.uname().machine not in _MACHINES or sys.maxsize < 2**32:
        return "sealing needs Linux on x86-64 or arm64"
    if _kernel() < _OLDEST_KERNEL:
        return "sealing needs Linux {}.{} or later".format(*_OLDEST_KERNEL)
    if os.path.realpath("/proc/self") != f"/proc/{os.getpid()}":
        return "/proc does not show this system's processes"
    with suppress(OSError), open("/proc/sys/kernel/yama/ptrace_scope") as scope:
        if int(scope.read()) > 1:
            return "kernel.yama.ptrace_scope is above 1"
    return None


def filter_this_thread() -> int:
    """Filter the calling thread and all that it starts, for good. Returns the descriptor to listen on."""
    libc, word = _libc(), ctypes.c_ulong
    code = ctypes.create_string_buffer(_program(), len(_program()))
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
    # Without the second flag, any signal interrupts a call that llmtui has begun to answer.
    flags = _NEW_LISTENER | (_WAIT_KILLABLE if _kernel() >= (5, 19) else 0)
    if libc.prctl(_PR_SET_NO_NEW_PRIVS, word(1), word(0), word(0), word(0)) == 0:
        listener: int = libc.syscall(word(_machine().seccomp), word(_SET_MODE_FILTER), word(flags), header)
        if listener >= 0:
            return listener
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


@cache
def _machine() -> _Machine:
    return _MACHINES[os.uname().machine]


@cache
def _kernel() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))


@cache
def _program() -> bytes:
    def step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
        return struct.pack("=HBBI", operation, skip_if_true, skip_if_false, value)

    def when(test: int, value: int, *steps: bytes) -> bytes:
        body = b"".join(steps)
        return step(test, value, 0, len(body) // 8) + body

    allow, notify, missing = (step(_RETURN, action) for action in (_ALLOW, _NOTIFY, _MISSING))
    # A plain send() is a sendto() with no address, and needs no answer.
    low, high = step(_LOAD, _FIFTH_ARGUMENT), step(_LOAD, _FIFTH_ARGUMENT + 4)
    if_addressed = low + when(_IF_EQUAL, 0, high, when(_IF_EQUAL, 0, allow)) + notify
    machine, number = _machine(), step(_LOAD, _NUMBER)
    native = [
        when(_IF_EQUAL, n, if_addressed if name == "sendto" else notify) for n, name in machine.calls.items()
    ]
    return b"".join(
        (
            number,
            when(_IF_EQUAL, _IO_URING_SETUP, missing),  # a ring could connect unseen
            when(_IF_AT_LEAST, _FIRST_X32_CALL, missing),
            step(_LOAD, _ARCHITECTURE),
            when(_IF_EQUAL, machine.architecture, number, *native, allow),
            number,
            *(when(_IF_EQUAL, n, notify) for n in machine.narrow_calls),
            allow,
        )
    )
