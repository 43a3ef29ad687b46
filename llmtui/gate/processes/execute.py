"""Runs a program behind the gate, and reports the calls that it made."""

import os
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from llmtui.core.errors import InputError, describe
from llmtui.core.kill_cleanup import cleanup_if_killed
from llmtui.core.secrets import Masker
from llmtui.core.text import plural
from llmtui.gate.ancestry import leading_a_tree
from llmtui.gate.process_tree import ProcessTree
from llmtui.gate.processes.log_watch import Logged, LogWatch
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
        environment = {**os.environ, **session.environment("exec")}
        watch = LogWatch(session.store) if session.expects_no_calls else None
        with leading_a_tree(ProcessTree.inherited(environment).variables()) as keeps_descendants:
            code = _run(command, environment)
        calls = session.calls("exec") or []
        contacted = session.was_contacted
    seen = f"{plural(len(calls), 'LLM call')} through the gate{_breakdown(calls)}."
    if session.fault and not session.expects_no_calls:
        played = any(call["outcome"] == "fault" for call in calls)
        seen = seen if played else f"NOT TESTED: the fault was never played. {seen}"
    elif contacted and not calls:
        seen = f"{seen} {_UNPLACED}"
    if watch:
        logged = watch.logged(keeps_descendants=keeps_descendants)
        if objection := _objection(logged, seen if calls or contacted else None):
            return Outcome(1, [objection])
        verdict = f"NOT TESTED: the program exited {code}, after" if code else "PASSED:"
        seen = f"{verdict} {seen} {_SCOPE}"
    return Outcome(code, list(filter(None, (seen, session.blind_spot, session.drill_caveat))))


def _objection(logged: Logged, seen: str | None) -> str | None:
    """Returns why `--expect-no-calls` does not hold. `seen` describes any calls that were reported."""
    if logged.sent:
        return f"FAILED: The log shows that {plural(logged.sent, 'LLM call')} of the program went out."
    if seen or logged.refused:
        seen = seen or f"The log shows {plural(logged.refused, 'LLM call')} of the program."
        return f"FAILED: {seen} Nothing was sent on."
    if logged.doubtful:
        return (
            f"NOT TESTED: {plural(logged.doubtful, 'LLM call')} reached the gate meanwhile, "
            "and the log cannot tell from which program. "
            "See `llmtui counters audit`, and try again when nothing else is calling."
        )
    if logged.unreadable:
        return "NOT TESTED: Some events that were logged meanwhile cannot be read, so a call may be hidden."
    return None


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
        _reap_orphans_until_end_of(child)
        code = child.wait()
    return code if code >= 0 else 128 - code


def _reap_orphans_until_end_of(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "linux":
        with suppress(ChildProcessError):  # forwarding a signal may have reaped the program itself
            while child.returncode is None:
                ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
                if ended is None or ended.si_pid == child.pid:
                    return
                os.waitpid(ended.si_pid, 0)


def _in_the_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
