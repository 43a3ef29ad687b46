"""What one sealed child tried to reach."""

from collections import Counter
from collections.abc import Callable, Container

from llmtui.gate.seal.allowances import Place

# Stands for the host of a call that could not be read. It is refused like any other.
UNREADABLE = Place("(an address that could not be read)")


class Attempts:
    """`record` gets each refused attempt: at once, unless its meaning depends on what follows."""

    def __init__(self, record: Callable[[Place], None]) -> None:
        self.record = record
        self.helpers: set[str] = set()  # the Unix sockets of other programs that it used
        self._hosts: set[str] = set()
        self._looked_up: set[str] = set()
        self._to_nobody: Counter[Place] = Counter()

    def refuse(self, place: Place, *, nobody_listens: bool = False) -> None:
        self._hosts.add(place.host)
        if nobody_listens:
            self._to_nobody[place] += 1
        else:
            self.record(place)

    def look_up(self, name: str) -> None:
        self._looked_up.add(name)

    def settle(self, own_ports: Container[int | None]) -> None:
        """Record what was held back. A program that waited for its own server has not tried to leave."""
        for place in self._to_nobody.elements():
            if place.port not in own_ports:
                self.record(place)
        for name in sorted(self._looked_up - self._hosts):
            self.record(Place(name))
        self._to_nobody.clear()
        self._looked_up.clear()


class Owner:
    """Says whose attempts a filter's calls are. A process that serves several calls changes hands."""

    attempts: Attempts
