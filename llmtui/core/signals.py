"""Orderly stops for Ctrl-C, `kill` and a closed terminal."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TERMINATION_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def on_termination(stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` in place of dying. A hang-up that `nohup` ignores stays ignored."""
    previous = {
        number: signal.signal(number, lambda *_: stop())
        for number in TERMINATION_SIGNALS
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
