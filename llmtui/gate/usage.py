"""Token counts in a provider's reply. What a reply leaves out stays unknown."""

from typing import Any

# In order, the names that OpenAI's chat API, Anthropic and OpenAI's Responses API, and Ollama use.
_INPUT = ("prompt_tokens", "input_tokens", "prompt_eval_count")
_OUTPUT = ("completion_tokens", "output_tokens", "eval_count")
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")
_DETAILS = ("completion_tokens_details", "output_tokens_details", "input_tokens_details")
_COUNTS = frozenset((*_INPUT, *_OUTPUT, *_CACHED, "total_tokens", "reasoning_tokens"))
# Far above any model's context, and low enough that sums of them fit the store's integers.
MAX_TOKENS = 1 << 31


def as_count(value: object) -> int | None:
    """Returns `value` if it is a count that the store can hold, or else None."""
    return value if type(value) is int and 0 <= value < MAX_TOKENS else None


class Usage:
    """Reads a whole reply, or a stream's events in turn. A later count replaces an earlier one."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._input_has_details = False
        self._iterations: list[dict[str, Any]] = []

    def read(self, message: object) -> None:
        if not isinstance(message, dict):
            return
        self._take(message)
        for holder in (message, message.get("message"), message.get("response")):
            if not isinstance(holder, dict) or holder.get("status") in ("queued", "in_progress"):
                continue
            if isinstance(usage := holder.get("usage"), dict):
                for counts in (usage, *map(usage.get, _DETAILS)):
                    self._take(counts)
                self._input_has_details |= bool(usage.get("input_tokens_details"))
                if isinstance(steps := usage.get("iterations"), list):
                    self._iterations = [step for step in steps if isinstance(step, dict)]
        if message.get("type") == "message_start":  # its output count is a placeholder
            self._counts.pop("output_tokens", None)

    @property
    def input_tokens(self) -> int | None:
        stated = self._stated_input()
        return None if stated is None else self._with_iterations(stated, ("input_tokens", *_CACHED))

    @property
    def output_tokens(self) -> int | None:
        stated, taken_in = self._first(_OUTPUT), self._stated_input()
        if stated is None:
            return None
        # xAI and Gemini leave reasoning out of the output, and have it in the total.
        if taken_in is not None and "total_tokens" in self._counts:
            stated = max(stated, self._counts["total_tokens"] - taken_in)
        elif (reasoning := self._counts.get("reasoning_tokens", 0)) > stated:
            stated += reasoning
        return self._with_iterations(stated, ("output_tokens",))

    def _take(self, counts: object) -> None:
        if isinstance(counts, dict):
            for name in counts.keys() & _COUNTS:
                if as_count(counts[name]) is not None:
                    self._counts[name] = counts[name]

    def _first(self, names: tuple[str, ...]) -> int | None:
        return next((self._counts[name] for name in names if name in self._counts), None)

    def _stated_input(self) -> int | None:
        if (stated := self._first(_INPUT)) is None:
            return None
        # Anthropic counts the cache apart. OpenAI's shapes include it, even beside Anthropic's fields.
        cached = sum(self._counts.get(name, 0) for name in _CACHED)
        included = ("prompt_tokens" in self._counts or self._input_has_details) and cached <= stated
        return stated if included else stated + cached

    def _with_iterations(self, stated: int, names: tuple[str, ...]) -> int:
        """Add the work that Anthropic states only as iterations, such as a compaction or an advisor's."""
        own = apart = 0
        for step in self._iterations:
            tokens = sum(as_count(step.get(name)) or 0 for name in names)
            if step.get("type") in ("message", "fallback_message"):
                own += tokens
            else:
                apart += tokens
        return max(stated, own) + apart
