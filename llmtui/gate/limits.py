"""The circuit breaker and the rate limit. Their state is on disk, since a hook's process makes one call.

Each state is a count and a moment. Change one only under the event log's lock.
"""

import os
import struct
from hashlib import blake2b

from llmtui.core import clock
from llmtui.core.files import make_private_folder
from llmtui.core.folders import Folders
from llmtui.gate.settings import GateSettings

_STATE = struct.Struct("<qq")
_RATE = "rate"


def breaker_name(address: str, model: str | None) -> str:
    return "breaker-" + blake2b(ascii((address, model)).encode(), digest_size=8).hexdigest()


class Limits:
    def __init__(self, folders: Folders, settings: GateSettings) -> None:
        self._folder = folders.data / "guards"
        self._settings = settings

    def is_open(self, breaker: str) -> bool:
        failures, last = self._read(breaker)
        return failures >= self._settings.breaker_failures and _within(last, self._settings.breaker_seconds)

    def take_turn(self, breaker: str) -> bool:
        """Count an attempt against the rate limit. Returns False if the limit is already reached."""
        if limit := self._settings.calls_per_minute:
            count, start = self._read(_RATE)
            if not _within(start, 60):
                count, start = 0, clock.now()
            if count >= limit:
                return False
            self._write(_RATE, count + 1, start)
        failures, _ = self._read(breaker)
        if failures >= self._settings.breaker_failures:
            # this attempt tests the provider; the breaker stays open for others
            self._write(breaker, failures, clock.now())
        return True

    def seconds_until_closed(self, breaker: str) -> float:
        return _left(self._read(breaker)[1], self._settings.breaker_seconds)

    def seconds_until_a_turn(self) -> float:
        return _left(self._read(_RATE)[1], 60)

    def note(self, breaker: str, *, failed: bool) -> None:
        failures, _ = self._read(breaker)
        if failed:
            self._write(breaker, min(failures, self._settings.breaker_failures) + 1, clock.now())
        elif failures:
            (self._folder / breaker).unlink()

    def _read(self, name: str) -> tuple[int, int]:
        try:
            with open(f"{self._folder}/{name}", "rb", buffering=0) as file:
                count, moment = _STATE.unpack(file.read(_STATE.size + 1))
        except (FileNotFoundError, struct.error):
            return 0, 0
        return max(count, 0), moment

    def _write(self, name: str, count: int, moment: int) -> None:
        make_private_folder(self._folder)
        with open(os.open(self._folder / name, os.O_WRONLY | os.O_CREAT, 0o600), "wb", buffering=0) as file:
            file.write(_STATE.pack(count, moment))
            file.truncate()


def _left(moment: int, seconds: float) -> float:
    return max(seconds - (clock.now() - moment) / clock.SECOND, 0)


def _within(moment: int, seconds: float) -> bool:
    # A moment in the future, after the clock was set back, must not hold calls up until then.
    return 0 <= clock.now() - moment < seconds * clock.SECOND
