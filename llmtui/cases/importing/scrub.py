"""Takes recognisable secrets out of recorded calls, since a case file is meant to be committed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from llmtui.cases.importing.secret_patterns import AFTER_A_LEAD, NAME, TOKEN, VALUE
from llmtui.core.secrets import SHORTEST_SECRET, Masker, secret_in

# A plain word, so that a masked command still parses as it did.
MASK = "MASKED_SECRET"
SHORTEST_PASSWORD = 3

_PASSWORD_NAME = r"(?i)passw|(pass|pwd)$"
_FURTHER_SECRET_NAME = r"(?i)(^|[_-])(pwd|sig|signature|storepass|keypass)$"
# Other options, such as --password-stdin and --no-auth, take no value.
_OPTION_WITH_A_SECRET = r"(?i)--?(?!-?(no|ask|with)-)[\w-]*(pass|password|passphrase|secret|token|key|auth)"
_TYPE_OR_CONSTANT = r"str|string|bytes|bool|boolean|int|any|null|none|true|false|.*[.\[].*|([A-Z][a-z]+)+"


class SecretMasker:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._known = [secret for secret, _ in Masker(variables).markers]

    def mask(self, data: Any, name: str = "") -> Any:
        """Returns a JSON value with its secrets masked. `name` is the key or option that it belongs to."""
        if isinstance(data, dict):
            # In {"name": "API_KEY", "value": ...}, the value is named by the key beside it.
            value_name = str(data.get("name", name))[:64]
            return {
                TOKEN.sub(MASK, key): self.mask(item, value_name if key == "value" else key)
                for key, item in data.items()
            }
        if isinstance(data, list):
            return [
                self.mask(item, before if _takes_a_secret(before) else name)
                for before, item in zip(["", *data], data, strict=False)
            ]
        if type(data) is int and re.search(_PASSWORD_NAME, name) and _is_secret(name, str(data)):
            return MASK
        if not isinstance(data, str):
            return data
        if _is_secret(name, data):
            return re.sub(r"(?s)^((?:Bearer|Basic) )?.*", rf"\1{MASK}", data, count=1)
        return self._mask_text(data)

    def _mask_text(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, MASK)
        text = TOKEN.sub(MASK, text)
        for pattern in AFTER_A_LEAD:
            text = pattern.sub(rf"\g<1>{MASK}", text)
        return _mask_named(text)


@lru_cache(maxsize=4096)
def _is_secret_name(name: str) -> bool:
    snake_name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
    return bool(secret_in(snake_name, "x") or re.search(_FURTHER_SECRET_NAME, name))


def _takes_a_secret(word: object) -> bool:
    return isinstance(word, str) and len(word) < 64 and bool(re.fullmatch(_OPTION_WITH_A_SECRET, word))


def _looks_random(value: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9+]{10,}", value)
    return any(re.search(r"\d[^\d]", run) and not run.isdigit() for run in runs)


def _is_secret(name: str, value: str, *, expands: bool = True) -> bool:
    """True if `value` is itself a secret. A variable or a path is not: a hook has to judge those."""
    value = re.sub("^(Bearer|Basic)( |$)", "", value)
    if not _is_secret_name(name) or (expands and value.startswith(("$", "`"))):
        return False
    if value.startswith(("$", "/", "~", ".", "-", "{", "@")) and not _looks_random(value):
        return False
    return len(value) >= (SHORTEST_PASSWORD if re.search(_PASSWORD_NAME, name) else SHORTEST_SECRET)


def _is_literal(name: str, link: str, value: str, *, quoted: bool, after: str) -> bool:
    """True if the text after a secret's name is its value, and not prose or a name in source code."""
    if link.isspace():
        return _takes_a_secret(name) or _looks_random(value)
    if quoted:
        return True
    if after == "(" or re.fullmatch(r"[a-z_.]+\[\w+", value):
        return False
    if link in ("=", ":-") or re.search(r"\d", value):
        return True
    # YAML and HTTP headers: the value is all that follows.
    return link == ": " and after in "\r\n\"'" and not re.fullmatch(_TYPE_OR_CONSTANT, value)


def _mask_named(text: str) -> str:
    """Mask the secret values in `NAME=value`, `--name value` and `"name": "value"`."""
    parts, done = [], 0
    for named in NAME.finditer(text):
        name, link = named.groups()
        if named.end() < done or not _is_secret_name(name) or not (found := VALUE.match(text, named.end())):
            continue
        quote, value = found["quote"] or "", found["quoted"] or found["bare"].rstrip("\\]}")
        start = found.start() + len(quote)
        end = start + len(value)
        if _is_secret(name, value, expands=quote != "'") and _is_literal(
            name, link, value, quoted=bool(quote), after=text[end : end + 1]
        ):
            parts += [text[done:start], MASK]
            done = end
    return "".join([*parts, text[done:]])
