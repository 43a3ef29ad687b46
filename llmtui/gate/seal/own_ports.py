"""Tells whether a port on this machine is served by the sealed program itself."""

import os
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from llmtui.gate.seal.inspection import Address, plain_address, socket_path
from llmtui.gate.seal.kernel import Syscall

Holder = Literal["own", "other", "nobody"]
_LISTENING = "0A"


class OwnPorts:
    """Sockets are known by their inode, so a port that passes to another program is closed again."""

    def __init__(self) -> None:
        self.ever: set[int] = set()  # each port that the program is known to have taken
        self._sockets: dict[int, str] = {}  # where in /proc each of its sockets was seen
        self._served: dict[tuple[str, Address, int], int] = {}

    def note(self, call: Syscall, port: int = 0) -> None:
        """Take note of the socket of a call that gives it a port."""
        path = socket_path(call)
        self._sockets[os.stat(path).st_ino] = path
        self.ever.add(port)

    def holder(self, call: Syscall, protocol: str, address: Address, port: int) -> Holder:
        """Says who would receive a connection to this address."""
        key = (protocol, address, port)
        # The kernel's table takes a millisecond to read, so a socket that is still open is not looked up.
        with suppress(KeyError, OSError):
            if os.stat(self._sockets[self._served[key]]).st_ino == self._served[key]:
                return "own"
        if not _is_local(address):
            return "other"
        if address.is_unspecified:
            address = plain_address("127.0.0.1" if address.version == 4 else "::1")
        bound = list(_bound(call.thread, protocol, port))
        wildcards = [(at, inode) for at, inode in bound if at.is_unspecified]
        inodes = (
            [inode for at, inode in bound if at == address]
            or [inode for at, inode in wildcards if at.version == address.version]
            or [inode for at, inode in wildcards if at.version == 6]
        )
        if not inodes:
            return "nobody"
        if not all(inode in self._sockets for inode in inodes):
            return "other"
        self._served[key] = inodes[0]
        self.ever.add(port)
        return "own"


def _is_local(address: Address) -> bool:
    if address.is_loopback or address.is_unspecified:
        return True
    # This only looks up the route, and sends nothing. A local address is its own source.
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect((str(address), 9))
        return plain_address(probe.getsockname()[0]) == address
    return False


def _bound(thread: int, protocol: str, port: int) -> Iterator[tuple[Address, int]]:
    """Yields the address and inode of each socket that receives on this port."""
    for table in (protocol, f"{protocol}6"):
        with suppress(FileNotFoundError), open(f"/proc/{thread}/net/{table}") as rows:
            next(rows)
            for fields in map(str.split, rows):
                if protocol == "tcp" and fields[3] != _LISTENING:
                    break  # listeners come first
                words, _, number = fields[1].partition(":")
                if int(number, 16) == port:
                    parts = (struct.pack("=I", int(words[n : n + 8], 16)) for n in range(0, len(words), 8))
                    yield plain_address(b"".join(parts)), int(fields[9])
