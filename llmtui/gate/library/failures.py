"""Reads a provider's error reply. Its message can quote the prompt or the key, so only names are taken."""

import json
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from email.message import Message
from email.utils import mktime_tz, parsedate_tz

from llmtui.gate.ports import ProviderError

# The fields of a request whose names are not ordinary words, so that finding one in a message means it.
_FIELD = re.compile(r"\b(temperature|max_tokens|max_completion_tokens|response_format|output_config)\b")
_CODE = re.compile(r"[A-Za-z_.]{1,64}")
_UNSUPPORTED = re.compile(
    r"unsupported|n[o']t support|not permitted|not allowed|extra_forbidden"
    r"|unrecogni[sz]ed|unknown|deprecated",
    re.IGNORECASE,
)
_HINTS = {
    **dict.fromkeys((301, 302, 303, 307, 308), "a redirect is not followed, so name the new endpoint"),
    401: "check the key",
    402: "check the account's credit",
    403: "check the key",
    404: "check the model's name and the endpoint",
}
# Anthropic and Ollama give these causes no code.
_CAUSES = {
    "credit balance": _HINTS[402],
    "prompt is too long": "the prompt is too long for the model",
    "context length": "the prompt and max_tokens are too long for the model",
    "more system memory": "the model does not fit in memory",
}


class Rejection(ProviderError):
    """An error reply. `field` is the field of the request that it blames, if any."""

    def __init__(self, origin: str, status: int, headers: Message, body: bytes, sent: Collection[str]):
        try:
            said = list(_texts(json.loads(body)))
        except (ValueError, RecursionError):
            said = []
        words = " ".join(text for _, text in said)
        named = [re.split(r"[.\[]", text)[0] for key, text in said if key in ("param", "loc")]
        self.field = next((name for name in (*named, *_FIELD.findall(words)) if name in sent), None)
        self.unsupported = bool(_UNSUPPORTED.search(words))
        codes = (text for name in ("error_code", "code", "type") for key, text in said if key == name)
        code = next((text for text in codes if text != "error" and _CODE.fullmatch(text)), None)
        hint = next((cause for phrase, cause in _CAUSES.items() if phrase in words), _HINTS.get(status))
        wait = retry_after(headers)
        facts = (code, self.field and f"about {self.field}", hint, wait and f"try again in {wait:.3g} s")
        message = ", ".join([f"HTTP {status} from {origin}", *(fact for fact in facts if fact)])
        super().__init__(message, status=status, retry_after=wait)


def retry_after(headers: Message) -> float | None:
    """Returns the seconds for which a reply asks its client to wait."""
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if (seconds := float(headers.get(name, "")) / in_a_second) >= 0:
                return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0)
    return None


def _texts(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Yields each string in decoded JSON with its key, except under `input`, which repeats the request."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name != "input":
                yield from _texts(item, name)
