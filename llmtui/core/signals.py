"""Orderly stops for Ctrl-C, `kill` and a closed terminal."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def termination_signals() -> list[signal.Signals]:
    """Returns the signals that ask for a stop. SIGHUP is left out if it is ignored, as under `nohup`."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]


@contextmanager
def on_termination(stop: Callable[[], object]) -> Iterator[None]:
    """Within the block, a termination signal calls `stop` instead of ending the process."""
    previous = {number: signal.signal(number, lambda *_: stop()) for number in termination_signals()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
