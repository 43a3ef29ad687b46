"""Runs a program behind the gate, and says what was seen of it."""

import os
import signal
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from llmtui.core.errors import InputError, describe
from llmtui.core.text import plural
from llmtui.gate.session import Session

_FORWARDED = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
# Its input ends without a line only if llmtui was killed. The program would then run on with no gateway.
_WATCHDOG = 'read -r finished || kill "$0"'


class Outcome(NamedTuple):
    exit_code: int
    messages: list[str]


def execute(session: Session, command: Sequence[str]) -> Outcome:
    """Run `command` on this process's own streams. Call it from the main thread."""
    with session:
        code = _run(command, {**os.environ, **session.environment("exec")})
        calls = session.calls("exec") or []
    seen = f"{plural(len(calls), 'LLM call')} through the gate{_breakdown(calls)}."
    if session.expects_no_calls and calls:
        return Outcome(1, [f"FAILED: expected none, but saw {seen} None was sent on."])
    if session.expects_no_calls:
        verdict = f"NOT TESTED: the program exited {code}, after" if code else "PASSED:"
        seen = f"{verdict} {seen} A program that ignores the base URL variables is not seen."
    elif session.fault and not any(call["outcome"] == "fault" for call in calls):
        seen = f"NOT TESTED: the fault was never played. {seen}"
    return Outcome(code, list(filter(None, (seen, session.blind_spot, session.drill_caveat))))


def _breakdown(calls: list[dict[str, Any]]) -> str:
    endings = Counter(call["outcome"] + (f" ({call['reason']})" if call["reason"] else "") for call in calls)
    return ": " + ", ".join(f"{count:,} {ending}" for ending, count in endings.most_common()) if calls else ""


def _run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    try:
        # Descriptors that the shell passed, as for <(...), go on to the program; llmtui's own do not.
        child = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        raise InputError(f"Cannot run {describe(error)}") from error

    def forward(number: int, _: object) -> None:
        # The terminal has already sent Ctrl-C to the program, and a second one often means "quit at once".
        if not (number in _FROM_THE_KEYBOARD and _in_the_foreground()):
            child.send_signal(number)

    with ExitStack() as restore:
        for number in _FORWARDED:
            restore.callback(signal.signal, number, signal.signal(number, forward))
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, str(child.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        code = child.wait()
        watchdog.communicate(b"\n")
    return code if code >= 0 else 128 - code


def _in_the_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
