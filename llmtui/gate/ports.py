"""What a program hands to the gate, and what it gets back."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from llmtui.gate import reasons

T = TypeVar("T")


class Port(NamedTuple, Generic[T]):
    """A named use of an LLM, with the answer to give when no model's answer can be had.

    Without `schema` the value is the reply's text. With one, the model is asked for that JSON, and the value
    is the decoded reply after it has been checked against the schema. `parse` then turns the value into the
    program's own type, and rejects it by raising ValueError.
    """

    name: str
    fallback: Callable[[str], T]  # called with the prompt
    system: str | None = None
    schema: Mapping[str, Any] | None = None
    parse: Callable[[Any], T] | None = None
    timeout: float = 30.0  # seconds for each attempt
    retries: int = 0  # further attempts after a failure that may be temporary
    max_tokens: int = 1024
    temperature: float | None = None  # left out for a model that refuses it, as all of Anthropic's do


class Provenance(NamedTuple):
    source: Literal["provider", "fallback"]
    provider: str | None = None  # the one last tried, if any
    model: str | None = None
    reason: str | None = None  # why the fallback answered: a code from `llmtui.gate.reasons`


class Result(NamedTuple, Generic[T]):
    """The value that a port gave, and where it came from.

    `reason_codes` is empty for a model's answer. Otherwise it holds the reason, then `fallback_only` if
    nothing was sent or `fallback_after_attempt` if something was.

    Off: `llm_disabled`, `kill_switch_active`. Slow: `timeout`. Nonsense: `invalid_reply`.
    Down: `provider_unreachable`, `provider_error`, `breaker_open`.
    Not sent: `no_provider_available`, `rate_limited`, `store_unavailable`, `not_recorded`.
    """

    value: T
    provenance: Provenance
    reason_codes: list[str]
    detail: str = ""  # the reason in words, free of prompts, replies and keys
    fault: str | None = None  # the fault that a drill injected

    @property
    def from_provider(self) -> bool:
        return self.provenance.source == "provider"

    @property
    def switched_off(self) -> bool:
        """True if the switch stopped the call, or a drill simulated that."""
        return self.provenance.reason in reasons.SWITCHED_OFF


class Request(NamedTuple):
    port: Port[Any]
    prompt: str
    # Registers what to do if the gate stops waiting, such as closing a socket.
    on_abort: Callable[[Callable[[], None]], None]
    receipt: str  # tells a gateway on the way that this attempt is already counted


class Reply(NamedTuple):
    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    status: int | None = None
    cut_short: bool = False  # by the port's `max_tokens`
    problem: str | None = None  # any other reason why the text is no answer, such as a refusal
    cache_read_tokens: int | None = None  # a part of the input, as are the writes
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None  # a part of the output
    reply_model: str | None = None  # the model that the reply names
    for_pricing: Mapping[str, Any] | None = None  # what else a built-in provider knows, as `Usage.details`


class ProviderError(Exception):
    """A provider's failure. The message is shown to the user, so it must hold no prompt, reply or key.

    `retry_after` is the number of seconds for which the provider asked to be left alone.
    """

    def __init__(
        self,
        message: str = "",
        reason: str = reasons.PROVIDER_ERROR,
        status: int | None = None,
        retry_after: float | None = None,
    ):
        super().__init__(message)
        self.reason = reason
        self.status = status
        self.retry_after = retry_after


class Reworded(ProviderError):
    """The server refused the form of a request, and the provider's next one will have another."""


class NeverSent(ProviderError):
    """The request did not reach the provider, so it cannot be billed."""


class Provider:
    """A source of model replies. Subclass it and write `complete`.

    The gate adds the switch, the limits and the counters.
    """

    name = "custom"
    model: str | None = None

    def missing(self) -> str | None:
        """Returns what keeps this provider from being used, such as an unset key, or None if it is ready."""
        return None

    def address(self) -> str:
        """Returns where calls go. Providers with the same address and model share a circuit breaker."""
        return self.name

    def complete(self, request: Request) -> Reply:
        """Ask the model. Runs on a thread of its own; any exception counts as a failed attempt."""
        raise NotImplementedError
