"""Runs a program behind the gate, and reports the calls that it made."""

import os
import signal
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from llmtui.core.errors import InputError, describe
from llmtui.core.kill_cleanup import cleanup_if_killed
from llmtui.core.secrets import Masker
from llmtui.core.text import plural
from llmtui.gate.processes.session import LlmCall, Session

_FORWARDED = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_END_THE_PROGRAM = 'read -r program && { read -r _; kill "$program"; }'
_UNPLACED = "Something connected to the gateway without the whole of its base URL, and was refused."
_SCOPE = "A call is not seen if it ignores the base URL variables, or comes after the program has ended."


class Outcome(NamedTuple):
    exit_code: int
    messages: list[str]


def execute(session: Session, command: Sequence[str]) -> Outcome:
    """Run `command` with this process's stdin, stdout and stderr. Call it from the main thread."""
    with session:
        code = _run(command, {**os.environ, **session.environment("exec")})
        calls = session.calls("exec") or []
        contacted = session.was_contacted
    seen = f"{plural(len(calls), 'LLM call')} through the gate{_breakdown(calls)}."
    if session.fault and not session.expects_no_calls:
        played = any(call["outcome"] == "fault" for call in calls)
        seen = seen if played else f"NOT TESTED: the fault was never played. {seen}"
    elif contacted and not calls:
        seen = f"{seen} {_UNPLACED}"
    if session.expects_no_calls:
        if calls or contacted:
            return Outcome(1, [f"FAILED: {seen} Nothing was sent on."])
        verdict = f"NOT TESTED: the program exited {code}, after" if code else "PASSED:"
        seen = f"{verdict} {seen} {_SCOPE}"
    return Outcome(code, list(filter(None, (seen, session.blind_spot, session.drill_caveat))))


def _breakdown(calls: list[LlmCall]) -> str:
    endings = Counter(call["outcome"] + (f" ({call['reason']})" if call["reason"] else "") for call in calls)
    return ": " + ", ".join(f"{count:,} {ending}" for ending, count in endings.most_common()) if calls else ""


def _run(command: Sequence[str], environment: Mapping[str, str]) -> int:
    child = None
    pending: list[int] = []

    def forward(number: int, _: object) -> None:
        if child is None:
            pending.append(number)
        # The terminal has already sent Ctrl-C to the program, and a second one often means "quit at once".
        elif not (number in _FROM_THE_KEYBOARD and _in_the_foreground()):
            child.send_signal(number)

    with ExitStack() as restore, cleanup_if_killed(_END_THE_PROGRAM) as pipe:
        for number in _FORWARDED:
            if signal.getsignal(number) != signal.SIG_IGN:  # an ignored signal stays ignored, as under nohup
                restore.callback(signal.signal, number, signal.signal(number, forward))
        try:
            # Descriptors that the shell passed, as for <(...), go on to the program; llmtui's own do not.
            child = subprocess.Popen(
                command,
                env=environment,
                close_fds=False,
                preexec_fn=lambda: os.write(pipe, b"%d\n" % os.getpid()),
            )
        except OSError as error:
            raise InputError(f"Cannot run {Masker(os.environ).redact(describe(error))}") from error
        for early in pending:
            child.send_signal(early)
        code = child.wait()
    return code if code >= 0 else 128 - code


def _in_the_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
