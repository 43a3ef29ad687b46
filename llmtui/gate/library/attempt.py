"""One attempt of the library door: runs a provider on a thread, and checks its reply."""

import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from llmtui.gate import billing, faults, reasons
from llmtui.gate.checkpoint import Ending
from llmtui.gate.ports import NeverSent, Port, Provider, ProviderError, Reply, Request, Reworded
from llmtui.gate.usage import as_count, shares_of


class Outcome(NamedTuple):
    ending: Ending
    value: Any = None
    retry_after: float | None = None
    reworded: bool = False
    reply: Reply | None = None


class Attempt:
    """Runs a provider on a thread, so that the gate can time out or obey the switch even if it blocks."""

    def __init__(self, provider: Provider, port: Port[Any], prompt: str, receipt: str) -> None:
        self.finished: Future[Outcome] = Future()
        self._aborted: Future[None] = Future()
        self._provider = provider
        self._request = Request(port, prompt, self._on_abort, receipt)
        self.finished.set_running_or_notify_cancel()
        threading.Thread(target=self._run, name="llmtui-attempt", daemon=True).start()

    def abort(self) -> None:
        self._aborted.set_result(None)

    def _on_abort(self, action: Callable[[], None]) -> None:
        self._aborted.add_done_callback(lambda _: action())

    def _run(self) -> None:
        try:
            reply = self._provider.complete(self._request)
            if reply.for_pricing is None:
                reply = reply._replace(for_pricing={"server": billing.server_of(self._provider.address())})
            self.finished.set_result(judge(self._request.port, reply)._replace(reply=reply))
        except ProviderError as error:
            facts = {"billing": billing.FREE} if isinstance(error, NeverSent) else {}
            ending = Ending(error.reason, as_count(error.status), detail=str(error), for_pricing=facts)
            self.finished.set_result(Outcome(ending, None, error.retry_after, isinstance(error, Reworded)))
        except Exception as error:
            # Only the type: the message of an SDK's error can quote the prompt or the key.
            self.finished.set_result(Outcome(Ending(reasons.PROVIDER_ERROR, detail=type(error).__name__)))


def play(fault: str, port: Port[Any]) -> Outcome:
    """Returns the outcome of an attempt in a drill, without waiting or calling a provider."""
    if fault in faults.FAILURES:
        return Outcome(Ending(*faults.FAILURES[fault]))
    return judge(port, Reply(faults.ANSWERS[fault], status=200, cut_short=fault == "truncated"))


def _ending_of(reply: Reply) -> Ending:
    taken_in, put_out = as_count(reply.input_tokens), as_count(reply.output_tokens)
    cache = {"cache_read_tokens": reply.cache_read_tokens, "cache_write_tokens": reply.cache_write_tokens}
    facts = {
        **shares_of(taken_in, **cache),
        **shares_of(put_out, reasoning_tokens=reply.reasoning_tokens),
        "reply_model": billing.as_name(reply.reply_model),
        **(reply.for_pricing or {}),
    }
    return Ending(None, as_count(reply.status), taken_in, put_out, for_pricing=facts)


def judge(port: Port[Any], reply: Reply) -> Outcome:
    """Check a reply against the port's schema and parser.

    The check is needed because some servers answer with prose even when asked for JSON.
    """
    ending = _ending_of(reply)

    def rejected(problem: str) -> Outcome:
        return Outcome(ending._replace(reason=reasons.INVALID_REPLY, detail=problem))

    value: Any = reply.text
    if reply.problem:
        return rejected(reply.problem)
    if reply.cut_short:
        return rejected(f"it stopped early, under a cap of {port.max_tokens} tokens")
    if not isinstance(value, str):  # an SDK gives None when the model refuses
        return rejected("it holds no text")
    if port.schema:
        from jsonschema import Draft202012Validator  # type: ignore[import-untyped,unused-ignore]

        try:
            fits = Draft202012Validator(port.schema).is_valid(value := json.loads(value))
        except (ValueError, RecursionError):
            fits = False
        except Exception as error:
            return rejected(f"the port's schema cannot be used: {type(error).__name__}")
        if not fits:
            return rejected("not JSON that fits the schema")
    try:
        return Outcome(ending, port.parse(value) if port.parse else value)
    except Exception as error:  # any exception in the parser counts as a rejection
        return rejected(f"the port's parser raised {type(error).__name__}")
