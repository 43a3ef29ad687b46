"""Answers the network calls of sealed programs."""

import errno
import os
import select
import socket
import struct
from contextlib import ExitStack, suppress
from functools import partial
from io import FileIO

from llmtui.gate.seal.allowances import LOOPBACK, Allowances, Place
from llmtui.gate.seal.attempts import UNREADABLE, Attempts, Owner
from llmtui.gate.seal.inspection import (
    Address,
    Destination,
    destinations_of,
    flags_of,
    protocol_of,
    socket_path,
)
from llmtui.gate.seal.kernel import Syscall
from llmtui.gate.seal.loop import Loop
from llmtui.gate.seal.names import Names, Question, greeted_host
from llmtui.gate.seal.own_ports import OwnPorts

# An answer is an error number, 0 for success, or None to let the kernel carry the call out.
Answer = int | None

_DNS_PORT = 53
_WEB_PORTS = (80, 443)
_WITHIN_THE_KERNEL = (0, 16)  # AF_UNSPEC, which disconnects, and AF_NETLINK
# These would look names up on the program's behalf. Without them, it asks by DNS.
_RESOLVERS = ("/nscd/socket", "/io.systemd.Resolve")
_SYSTEM_SERVICES = ("/dev/log", "/run/systemd/", "/var/lib/sss/")
_MOST_RESOLVER_SOCKETS = 128


class Warden:
    def __init__(self, loop: Loop, allowances: Allowances, gateway_port: int) -> None:
        self.own_ports = OwnPorts()
        self._loop = loop
        self._allowances = allowances
        self._gateway = Place(LOOPBACK, gateway_port)
        self._names = Names(allowances)
        self._own_paths: set[str] = set()
        self._resolver_sockets: list[socket.socket] = []

    def guard(self, listener: int, owner: Owner) -> None:
        """Answer the calls of one filter, for as long as any process is under it."""
        source = FileIO(listener)
        self._loop.watch(source, partial(self._on_ready, source, owner))

    def _on_ready(self, source: FileIO, owner: Owner) -> None:
        poller = select.poll()
        poller.register(source, select.POLLIN)
        happened = sum(events for _, events in poller.poll(0))
        if happened & select.POLLIN:
            with suppress(FileNotFoundError):  # the caller was killed or interrupted
                call = Syscall.receive(source.fileno())
                call.answer(self._answer(call, owner.attempts))
        elif happened & select.POLLHUP:
            self._loop.drop(source)

    def _answer(self, call: Syscall, attempts: Attempts) -> Answer:
        if call.name in ("bind", "listen"):
            with suppress(OSError, ValueError):
                at = destinations_of(call)[0] if call.name == "bind" else Destination(0)
                self._own_paths.add(_real_path(call, at.path))
                self.own_ports.note(call, at.port)
            return None
        if call.name:
            with suppress(OSError, ValueError, struct.error):
                answers = [self._judge(call, to, attempts) for to in destinations_of(call)]
                return next((answer for answer in answers if answer is not None), None)
            if _has_no_such_descriptor(call):
                return errno.EBADF
        if call.is_waiting():
            attempts.refuse(UNREADABLE)
        return errno.EACCES

    def _judge(self, call: Syscall, to: Destination, attempts: Attempts) -> Answer:
        if to.family == socket.AF_UNIX:
            return self._judge_path(call, to.path, attempts)
        if to.address is None:
            if to.family in _WITHIN_THE_KERNEL:
                return None
            attempts.refuse(Place(f"(address family {to.family})"))
            return errno.EACCES
        address, port = to.address, to.port
        if (str(address), port) == self._gateway or self._is_allowed(address, port):
            return None
        protocol, connects = protocol_of(call), call.name == "connect"
        if protocol == "udp" and port == _DNS_PORT:
            return self._resolve_for(call, attempts) if connects else self._judge_question(to, attempts)
        if protocol == "udp":
            self.own_ports.note(call)  # its first packet gives it a port, to which a reply may come
        name = self._names.stood_for.get(address)
        has_table = protocol in ("tcp", "udp") and not name
        holder = self.own_ports.holder(call, protocol, address, port) if has_table else "other"
        if holder == "own":
            return None
        if protocol == "udp" and connects:
            return errno.ENETUNREACH  # not counted: it sends nothing, and resolvers do it to sort addresses
        listed = self._names.of(address)
        is_this_machine = Place(str(address)).usual().host == LOOPBACK
        place = Place(name or (listed[0] if len(listed) == 1 and not is_this_machine else str(address)), port)
        # Waiting for its own server is forgiven, but never at a model's address, which a mock may take later.
        refuse = partial(
            attempts.refuse, nobody_listens=holder == "nobody" and not self._allowances.barrier(place)
        )
        may_be_named = holder == "other" or any("." in each for each in listed)
        if protocol == "tcp" and connects and port in _WEB_PORTS and not name and may_be_named:
            line = _divert(call, socket.SOCK_STREAM)
            self._loop.await_greeting(
                line, attempts, lambda greeting: refuse(Place(greeted_host(greeting) or place.host, port))
            )
            return 0
        refuse(place)
        return errno.ECONNREFUSED

    def _is_allowed(self, address: Address, port: int) -> bool:
        allowances = self._allowances
        if not allowances.given:
            return False
        places = [Place(host, port) for host in (str(address), *self._names.of(address))]
        # A model host that shares the address of an allowed one would be reached through its web ports.
        barred = places if port in _WEB_PORTS else places[:1]
        return any(map(allowances.allows, places)) and not any(map(allowances.barrier, barred))

    def _judge_path(self, call: Syscall, path: str, attempts: Attempts) -> Answer:
        if path.endswith(_RESOLVERS):
            return errno.ENOENT
        is_known = _real_path(call, path) in self._own_paths or path.startswith(_SYSTEM_SERVICES)
        if not is_known and (
            path.startswith("@") or os.path.exists(os.path.join(f"/proc/{call.thread}/cwd", path))
        ):
            attempts.helpers.add(path)
        return None

    def _judge_question(self, to: Destination, attempts: Attempts) -> Answer:
        """Judges a query from a socket that is not connected. Its sender trusts only the real resolver."""
        question = Question.parse(to.data)
        if question is None:
            attempts.refuse(Place(str(to.address), to.port))
        elif not self._names.is_open(name := self._names.meant(question.name)):
            attempts.look_up(name)
        elif self._allowances.names(name):
            self._names.addresses(name)
            return None
        return errno.ECONNREFUSED

    def _resolve_for(self, call: Syscall, attempts: Attempts) -> Answer:
        line = _divert(call, socket.SOCK_DGRAM)
        line.setblocking(False)
        self._loop.watch(line, partial(self._reply, line, attempts))
        # Nothing tells when the program has closed its end, so the oldest goes.
        self._resolver_sockets.append(line)
        if len(self._resolver_sockets) > _MOST_RESOLVER_SOCKETS:
            self._loop.drop(self._resolver_sockets.pop(0))
        return 0

    def _reply(self, line: socket.socket, attempts: Attempts) -> None:
        with suppress(OSError):
            if question := Question.parse(line.recv(4096)):
                if not self._names.is_open(name := self._names.meant(question.name)):
                    attempts.look_up(name)
                line.send(question.reply(self._names.addresses(name)))


def _real_path(call: Syscall, path: str) -> str:
    is_a_file = path and not path.startswith("@")
    return os.path.realpath(os.path.join(f"/proc/{call.thread}/cwd", path)) if is_a_file else path


def _has_no_such_descriptor(call: Syscall) -> bool:
    try:
        os.lstat(socket_path(call))
    except OSError as error:
        return error.errno == errno.ENOENT and call.is_waiting()
    return False


def _divert(call: Syscall, kind: socket.SocketKind) -> socket.socket:
    """Connect the caller's socket to llmtui instead, and return llmtui's end."""
    with socket.socket(type=kind) as theirs, ExitStack() as cleanup:
        ours = cleanup.enter_context(socket.socket(type=kind))
        ours.bind((LOOPBACK, 0))
        if kind == socket.SOCK_STREAM:
            ours.listen()
        theirs.connect(ours.getsockname())
        if kind == socket.SOCK_DGRAM:
            ours.connect(theirs.getsockname())
        call.replace_socket(theirs.fileno(), flags_of(call))
        return ours.accept()[0] if kind == socket.SOCK_STREAM else ours.dup()
