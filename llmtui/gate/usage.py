"""Token counts in a provider's reply. What a reply leaves out stays unknown."""

# In order, the names that Anthropic and OpenAI's Responses API, OpenAI's chat API, and Ollama use.
_INPUT = ("input_tokens", "prompt_tokens", "prompt_eval_count")
_OUTPUT = ("output_tokens", "completion_tokens", "eval_count")
# Anthropic counts these apart from `input_tokens`; the others include them.
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")
# Far above any model's context, and low enough that sums of them fit the store's integers.
MAX_TOKENS = 1 << 31


def as_count(value: object) -> int | None:
    """Returns `value` if it is a count that the store can hold, or else None."""
    return value if type(value) is int and 0 <= value < MAX_TOKENS else None


class Usage:
    """Reads a whole reply, or a stream's events in turn. A later count replaces an earlier one."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def read(self, message: object) -> None:
        if not isinstance(message, dict):
            return
        holders = (message, message.get("message"), message.get("response"))
        for counts in (message, *(holder.get("usage") for holder in holders if isinstance(holder, dict))):
            if isinstance(counts, dict):
                for name in counts.keys() & {*_INPUT, *_OUTPUT, *_CACHED}:
                    if as_count(counts[name]) is not None:
                        self._counts[name] = counts[name]

    @property
    def input_tokens(self) -> int | None:
        fresh = self._first(_INPUT)
        return None if fresh is None else fresh + sum(self._counts.get(name, 0) for name in _CACHED)

    @property
    def output_tokens(self) -> int | None:
        return self._first(_OUTPUT)

    def _first(self, names: tuple[str, ...]) -> int | None:
        return next((self._counts[name] for name in names if name in self._counts), None)
