"""Token counts in a provider's reply, and what else their price depends on. What it leaves out is unknown."""

from typing import Any

from llmtui.gate.billing import MIXED, as_name

# In order, the names that OpenAI's chat API, Anthropic and OpenAI's Responses API, and Ollama use.
_INPUT = ("prompt_tokens", "input_tokens", "prompt_eval_count")
_OUTPUT = ("completion_tokens", "output_tokens", "eval_count")
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")
_CACHE_READ = ("cache_read_input_tokens", "cached_tokens", "prompt_cache_hit_tokens", "num_cached_tokens")
_CACHE_WRITE = ("cache_creation_input_tokens", "cache_write_tokens")
_REASONING = ("reasoning_tokens", "thinking_tokens")
_FOR_AN_HOUR, _SEARCHES = "ephemeral_1h_input_tokens", "web_search_requests"
_OUTPUT_DETAILS = ("completion_tokens_details", "output_tokens_details")
_DETAILS = (
    *(*_OUTPUT_DETAILS, "prompt_tokens_details", "input_tokens_details"),
    *("cache_creation", "server_tool_use"),
)
_COUNTS = frozenset(
    (*_INPUT, *_OUTPUT, *_CACHE_READ, *_CACHE_WRITE, *_REASONING, _FOR_AN_HOUR, _SEARCHES, "total_tokens")
)
_USUAL_TIERS = ("default", "standard", "auto", "on_demand")
# Far above any model's context, and low enough that sums of them fit the store's integers.
MAX_TOKENS = 1 << 31


def as_count(value: object) -> int | None:
    """Returns `value` if it is a count that the store can hold, or else None."""
    return value if type(value) is int and 0 <= value < MAX_TOKENS else None


def shares_of(whole: int | None, **parts: object) -> dict[str, int]:
    """Returns the parts that are counts above 0, cut down so that together they fit in the whole."""
    shares, left = {}, whole or 0
    for name, part in parts.items():
        if count := min(as_count(part) or 0, left):
            shares[name], left = count, left - count
    return shares


class Usage:
    """Reads a whole reply, or a stream's events in turn. A later count replaces an earlier one."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}
        self._input_has_details = False
        self._iterations: list[dict[str, Any]] = []
        self._model: str | None = None
        self._tier: str | None = None
        self._has_media = False
        self._self_hosted = False

    def read(self, message: object) -> None:
        if not isinstance(message, dict):
            return
        self._take(message)
        # Ollama and llama.cpp give themselves away, whichever model's name they answer to.
        if "timings" in message or message.get("system_fingerprint") == "fp_ollama":
            self._self_hosted = True
        for holder in (message, message.get("message"), message.get("response")):
            if not isinstance(holder, dict) or holder.get("status") in ("queued", "in_progress"):
                continue
            self._model = as_name(holder.get("model")) or self._model
            self._tier = as_name(holder.get("service_tier")) or self._tier
            if isinstance(usage := holder.get("usage"), dict):
                self._take(usage)
                # Anthropic's fast mode is a tier in all but its name.
                is_fast = "fast" in (usage.get("speed"), self._tier)
                self._tier = "fast" if is_fast else as_name(usage.get("service_tier")) or self._tier
                for name in _DETAILS:
                    if isinstance(details := usage.get(name), dict):
                        self._take(details)
                        drawn = name in _OUTPUT_DETAILS and details.get("image_tokens")
                        self._has_media |= bool(details.get("audio_tokens") or drawn)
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

    def details(self) -> dict[str, Any]:
        """Returns what is known beside the two totals, under the names of the log's columns."""
        read, written = (self._part(names) for names in (_CACHE_READ, _CACHE_WRITE))
        cache = shares_of(self.input_tokens, cache_read_tokens=read, cache_write_tokens=written)
        other_models = {as_name(step.get("model")) for step in self._iterations} - {None, self._model}
        found = {
            **cache,
            **shares_of(
                cache.get("cache_write_tokens"), cache_write_1h_tokens=self._counts.get(_FOR_AN_HOUR)
            ),
            **shares_of(self.output_tokens, reasoning_tokens=self._part(_REASONING)),
            "web_searches": self._counts.get(_SEARCHES),
            "reply_model": self._model,
            "service_tier": self._tier not in _USUAL_TIERS and self._tier,
            "self_hosted": self._self_hosted or "eval_count" in self._counts,
            "billing": (self._has_media or other_models) and MIXED,
        }
        return {name: value for name, value in found.items() if value}

    def _part(self, names: tuple[str, ...]) -> int:
        # A proxy may give several spellings, and leave all but one at 0.
        return self._with_iterations(max(self._counts.get(name, 0) for name in names), names[:1])

    def _take(self, counts: dict[str, Any]) -> None:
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
