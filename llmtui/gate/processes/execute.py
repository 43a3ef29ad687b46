"""Runs a program behind the gate, and reports the calls that it made."""

import os
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from llmtui.core import clock
from llmtui.core.errors import InputError, describe
from llmtui.core.kill_cleanup import cleanup_if_killed
from llmtui.core.secrets import Masker
from llmtui.core.text import plural, storable
from llmtui.gate import events, reasons
from llmtui.gate.ancestry import leading_a_tree
from llmtui.gate.cost.bill import Bill, bill_of
from llmtui.gate.cost.ledger import ledger_of
from llmtui.gate.cost.wording import caveats, cost_text, model_lines
from llmtui.gate.process_tree import ProcessTree
from llmtui.gate.processes.evidence import Evidence
from llmtui.gate.processes.log_watch import Logged, LogWatch
from llmtui.gate.processes.session import Connections, LlmCall, Session
from llmtui.gate.seal.refusals import NOT_REPLAYED, advice, all_was_seen, named

_MOST_MODELS = 5
_FORWARDED = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_END_THE_PROGRAM = 'read -r program && { read -r _; kill "$program"; }'
_UNPLACED = "Something connected to the gateway without the whole of its base URL, and was refused."
_NOT_SEALED = "The program is not sealed, so `llm off` and `llm kill` stop only its calls through the gate."
_GATE_ONLY = (
    "Coverage: gate_only. A client that ignores the proxy and base URL variables is not seen or stopped."
)


class Outcome(NamedTuple):
    exit_code: int
    messages: list[str]
    evidence: Evidence


def notices(session: Session) -> list[str]:
    """Returns what a user must know before the program starts."""
    if session.obstacle:
        return [f"The program is not sealed: {session.obstacle}. Proxy variables stand in."]
    return [] if session.seals else list(filter(None, (_NOT_SEALED, session.blind_spot)))


def execute(session: Session, command: Sequence[str], *, logs_evidence: bool = False) -> Outcome:
    """Run `command` with this process's stdin, stdout and stderr. Call it from the main thread."""
    started_at = clock.now()
    with session:
        if session.coverage == events.GATE_ONLY:
            session.log_program()
        environment = {**os.environ, **session.environment("exec")}
        watch = LogWatch(session.store) if session.expects_no_calls else None
        with leading_a_tree(ProcessTree.inherited(environment).variables()) as keeps_descendants:
            code = _run(session, command, environment)
        connections = session.connections("exec")
        calls = session.calls("exec") or []
        contacted = session.was_contacted
    seen = f"{plural(len(calls), 'LLM call')} through the gate{_breakdown(calls)}."
    passed = objection = None
    if session.fault and not session.expects_no_calls:
        played = any(call["outcome"] == "fault" for call in calls)
        seen = seen if played else f"NOT TESTED: the fault was never played. {seen}"
    elif missed := sum(call["reason"] == reasons.NOT_RECORDED for call in calls):
        # The program may have hidden the failure behind a fallback.
        objection = seen = f"FAILED: the recording lacks {plural(missed, 'request')}. Record again. {seen}"
    elif session.mode.kind == "replay" and connections.refused:
        objection = seen = f"FAILED: {NOT_REPLAYED} {seen}"
    elif session.answering.recorded is not None:
        seen = f"{seen} Recorded {session.answering.recorded:,} of them."
    elif contacted and not calls:
        seen = f"{seen} {_UNPLACED}"
    refused = f"Refused {named(connections.refused)}." if connections.refused else None
    if watch:
        logged = watch.logged(keeps_descendants=keeps_descendants)
        objection = _objection(logged, seen if calls or contacted else None)
        if refused and not (objection or "").startswith("FAILED"):
            objection = f"FAILED: {seen}"
        passed = not (objection or code)
        seen = objection or f"{f'NOT TESTED: the program exited {code}, after' if code else 'PASSED:'} {seen}"
    verdict = " ".join(filter(None, (seen, refused, _scope(session, connections))))
    bill = bill_of(ledger_of(calls), session.store.folders)
    redact = session.store.masker.redact
    evidence = Evidence(
        command=[storable(redact(word)) for word in command],
        exit_code=code,
        passed=passed,
        coverage=session.coverage,
        calls=len(calls),
        allowed=list(map(str, session.allowances.given)) if session.seals else [],
        refused=connections.refused,
        mode=session.mode.kind,
        mechanism=session.mechanism,
        unix_sockets=connections.unix_sockets,
        verdict=verdict,
        started_at=clock.iso(started_at),
        ended_at=clock.iso(clock.now()),
        cost_usd=bill.cost_usd,
        unpriced_calls=bill.unpriced_calls,
        assumed_price_calls=bill.assumed_price_calls,
    )
    # A command may hold a prompt, so it is logged only as the evidence of a check or a report.
    if watch:
        session.log_program(verdict="passed" if passed else "not_passed", evidence=evidence.as_json())
    elif logs_evidence:
        session.log_program(evidence=evidence.as_json())
    elif session.coverage == events.ALL_CONNECTIONS:
        session.log_program()
    messages = (*_cost(bill), verdict, advice(connections.refused, session.allowances), session.drill_caveat)
    return Outcome(1 if objection else code, list(filter(None, messages)), evidence)


def _cost(bill: Bill) -> list[str]:
    total = cost_text(bill)
    return [" ".join((f"Cost: {total}.", *caveats(bill))), *model_lines(bill, _MOST_MODELS)] if total else []


def _scope(session: Session, connections: Connections) -> str:
    """Returns the sentences that say how much was seen."""
    if session.coverage == events.GATE_ONLY:
        return _GATE_ONLY if session.seals else "Coverage: gate_only."
    return all_was_seen((*map(str, session.allowances.given), *connections.unix_sockets))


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


def _run(session: Session, command: Sequence[str], environment: Mapping[str, str]) -> int:
    child: subprocess.Popen[bytes] | None = None
    pending: list[int] = []

    def forward(number: int, _: object) -> None:
        if child is None:
            pending.append(number)
        # The terminal has already sent Ctrl-C to the program, and a second one often means "quit at once".
        elif not (number in _FROM_THE_KEYBOARD and _in_the_foreground()):
            child.send_signal(number)

    def spawn() -> subprocess.Popen[bytes]:
        # Descriptors that the shell passed, as for <(...), go on to the program; llmtui's own do not.
        return subprocess.Popen(
            command,
            env=environment,
            close_fds=False,
            preexec_fn=lambda: os.write(pipe, b"%d\n" % os.getpid()),
        )

    with ExitStack() as restore, cleanup_if_killed(_END_THE_PROGRAM) as pipe:
        for number in _FORWARDED:
            if signal.getsignal(number) != signal.SIG_IGN:  # an ignored signal stays ignored, as under nohup
                restore.callback(signal.signal, number, signal.signal(number, forward))
        try:
            child = restore.enter_context(session.start("exec", spawn))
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
