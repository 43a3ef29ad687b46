"""Gives names to the addresses that a sealed program connects to, without asking the network."""

import re
import socket
import struct
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from ipaddress import IPv4Address
from typing import NamedTuple

from llmtui.gate.seal.allowances import LOOPBACK, Allowances, Place
from llmtui.gate.seal.inspection import Address, plain_address

# This range is set aside for tests of networks, so no real host is in it.
_FIRST_STAND_IN, _STAND_INS = IPv4Address("198.18.0.1"), 2**17 - 2
_HEADER_BYTES = 12
_VERSION_OF_TYPE = {1: 4, 28: 6}  # A and AAAA


class Question(NamedTuple):
    """A DNS query."""

    name: str
    kind: int
    packet: bytes  # up to the end of the question

    @classmethod
    def parse(cls, packet: bytes) -> "Question | None":
        labels, at = [], _HEADER_BYTES
        with suppress(IndexError, struct.error):
            while size := packet[at]:
                labels.append(packet[at + 1 : at + 1 + size].decode("ascii", "replace"))
                at += 1 + size
            kind, _ = struct.unpack_from("!HH", packet, at + 1)
            return cls(".".join(labels).lower(), kind, packet[: at + 5])
        return None

    def reply(self, addresses: list[Address]) -> bytes:
        fitting = [each.packed for each in addresses if each.version == _VERSION_OF_TYPE.get(self.kind)][:12]
        header = struct.pack("!2sHHHHH", self.packet, 0x8180 if addresses else 0x8183, 1, len(fitting), 0, 0)
        records = (struct.pack("!HHHIH", 0xC00C, self.kind, 1, 0, len(each)) + each for each in fitting)
        return header + self.packet[_HEADER_BYTES:] + b"".join(records)


class Names:
    """An allowed name gets its real addresses. Any other gets a stand-in, by which it is known again."""

    def __init__(self, allowances: Allowances) -> None:
        self._allowances = allowances
        self._stand_ins: dict[str, Address] = {}
        self.stood_for: dict[Address, str] = {}

    def of(self, address: Address) -> list[str]:
        """Returns the names that /etc/hosts or a look-up of an allowed name gave to this address."""
        return self._known.get(address, [])

    def meant(self, asked: str) -> str:
        """Returns a name without the search domain that a resolver added, where that is evident."""
        for name in (asked, *(asked.removesuffix(f".{domain}") for domain in self._search_domains)):
            if self.is_open(name) or self._allowances.barrier(Place(name)):
                return name
        return asked

    def is_open(self, name: str) -> bool:
        """True if looking the name up is no attempt to leave."""
        own = name == socket.gethostname().lower() or name.rpartition(".")[2] in ("localhost", "arpa", "")
        return own or self._allowances.names(name)

    def addresses(self, name: str) -> list[Address]:
        if not self.is_open(name):
            address = self._stand_ins.setdefault(name, _FIRST_STAND_IN + len(self._stand_ins) % _STAND_INS)
            self.stood_for[address] = name
            return [address]
        if not self._allowances.names(name):
            return [] if name.endswith("arpa") else [plain_address(LOOPBACK)]
        with suppress(OSError, ValueError):
            found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
            addresses = [plain_address(str(entry[4][0])) for entry in found]
            for each in addresses:
                if name not in self._known[each]:
                    self._known[each].append(name)
            return addresses
        return []

    @cached_property
    def _known(self) -> dict[Address, list[str]]:
        known: dict[Address, list[str]] = defaultdict(list)
        for words in _lines_of("/etc/hosts"):
            with suppress(ValueError):
                known[plain_address(words[0])] += words[1:]
        return known

    @cached_property
    def _search_domains(self) -> list[str]:
        lines = _lines_of("/etc/resolv.conf")
        return [domain for words in lines if words[0] in ("search", "domain") for domain in words[1:]]


def greeted_host(greeting: bytes) -> str | None:
    """Returns the host in the first bytes of a connection: TLS's server name, or HTTP's Host header."""
    if not greeting.startswith(b"\x16"):
        header = re.search(rb"(?im)^host: *([\w.-]+)", greeting.partition(b"\r\n\r\n")[0])
        return header[1].decode().lower() if header else None
    import ssl

    # With no certificate, the handshake fails right after the name is read.
    names: list[str | None] = []
    context, incoming = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.MemoryBIO()
    context.sni_callback = lambda _socket, name, _context: names.append(name)
    incoming.write(greeting)
    with suppress(ssl.SSLError):
        context.wrap_bio(incoming, ssl.MemoryBIO(), server_side=True).do_handshake()
    return names[0].lower() if names and names[0] else None


def _lines_of(path: str) -> list[list[str]]:
    with suppress(OSError), open(path, errors="replace") as file:
        return [words for line in file if (words := line.partition("#")[0].lower().split())]
    return []
