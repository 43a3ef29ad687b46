"""Reads from /proc what a waiting call is about: its addresses and its socket."""

import os
import socket
import struct
import sys
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple

from llmtui.gate.seal.kernel import Syscall

Address = IPv4Address | IPv6Address

_LONGEST_ADDRESS = 128
_LONGEST_QUESTION = 512
_MOST_MESSAGES = 1024
_MESSAGE = struct.Struct("=QI4xQ40x")  # an mmsghdr: its address, the address's length and its pieces
_MSGHDR_BYTES = 56


class Destination(NamedTuple):
    family: int
    address: Address | None = None
    port: int = 0
    path: str = ""  # of a Unix socket; an abstract one starts with @
    data: bytes = b""  # the start of what is sent, if it goes to port 53


def plain_address(value: bytes | str) -> Address:
    """Returns the address, with an IPv4 address inside an IPv6 one unwrapped."""
    address = ip_address(value)
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def destinations_of(call: Syscall) -> list[Destination]:
    """Returns each address that the call names. Raises OSError if its process cannot be read."""
    memory = os.open(f"/proc/{call.thread}/mem", os.O_RDONLY)

    def read(pointer: int, size: int) -> bytes:
        return os.pread(memory, size, pointer & (2**56 - 1))  # arm64 may keep a tag in the top byte

    def at(pointer: int, size: int) -> Destination:
        return _parse(read(pointer, min(size & 0xFFFFFFFF, _LONGEST_ADDRESS)))

    try:
        _, second, third, _, fifth, sixth = call.arguments
        if call.name in ("connect", "bind"):
            return [at(second, third)]
        if call.name == "sendto":
            to = at(fifth, sixth)
            return [to._replace(data=read(second, min(third, _LONGEST_QUESTION))) if to.port == 53 else to]
        count = min(third & 0xFFFFFFFF, _MOST_MESSAGES) if call.name == "sendmmsg" else 1
        headers = (read(second + n * _MESSAGE.size, _MSGHDR_BYTES) for n in range(count))
        messages = (_MESSAGE.unpack(header.ljust(_MESSAGE.size, b"\0")) for header in headers)
        found = []
        for pointer, size, pieces in messages:
            if pointer and size:
                to = at(pointer, size)
                if to.port == 53:
                    start, length = struct.unpack("=QQ", read(pieces, 16))
                    to = to._replace(data=read(start, min(length, _LONGEST_QUESTION)))
                found.append(to)
        return found
    finally:
        os.close(memory)


def socket_path(call: Syscall) -> str:
    return f"/proc/{call.thread}/fd/{call.descriptor}"


def protocol_of(call: Syscall) -> str:
    """Returns `tcp`, `udp` or the kernel's name for another protocol."""
    assert sys.platform == "linux"
    name = os.getxattr(socket_path(call), "system.sockprotoname").rstrip(b"\0").decode().lower()
    return name.removesuffix("v6").removeprefix("mp")


def flags_of(call: Syscall) -> int:
    with open(f"/proc/{call.thread}/fdinfo/{call.descriptor}", "rb") as facts:
        return int(facts.read().partition(b"flags:")[2].split()[0], 8)


def _parse(raw: bytes) -> Destination:
    family, port = int.from_bytes(raw[:2], sys.byteorder), int.from_bytes(raw[2:4])
    if family == socket.AF_UNIX:
        path = b"@" + raw[3:] if raw[2:3] == b"\0" else raw[2:]
        return Destination(family, path=os.fsdecode(path.partition(b"\0")[0]))
    if family == socket.AF_INET:
        return Destination(family, plain_address(raw[4:8]), port)
    if family == socket.AF_INET6:
        return Destination(family, plain_address(raw[8:24]), port)
    return Destination(family)
