"""Takes recognisable secrets out of recorded calls, since a case file is meant to be committed."""

import re
from collections.abc import Mapping
from typing import Any

from llmtui.core.secrets import SHORTEST_SECRET, secret_in

# A plain word, so that a masked command still parses as it did.
MASK = "MASKED_SECRET"

_TOKENS = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-|AIza|ya29\.|whsec_)"
    r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,}"
    r"|(?:hf|npm|gsk|dop_v1)_[A-Za-z0-9]{30,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|(?<![-_])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"
    r")"
)
# Each keeps its first group and masks the rest.
_AFTER_A_LEAD = [
    re.compile(pattern)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)++)(?:[\w+/=\s\\:,]|-(?!-))*[\w+/=]",
        r"(?i)((?:\bBearer|Authorization: *(?:Basic|Token)) +)[\w.~+/=-]{8,}",
        r"(://[^/\s:@]{0,200}:)(?!\$)[^/\s@]{1,500}(?=@)",
        r"(\bcurl\b[^\n|;&]{0,500}?\s(?:-u|--user)[ =]?['\"]?[^\s:'\"]{0,200}:)(?!\$)[^\s'\"]+",
        r"(\b(?:mysql\w{0,10}|mariadb)\b[^\n|;&]{0,500}?\s-p['\"]?|\bsshpass +-p *['\"]?)(?!\$)[^\s'\"]+",
        r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]+",
    )
]
_NAMED = re.compile(
    r"""(?<![\w-])(?P<name>--[\w-]{1,64}+(?= )|[\w-]{1,64}+(?=["']? ?[=:]))"""
    r"""(?P<link>["']? ?[=:] ?| )"""
    r"""(?=(?P<quote>["']?)(?P<value>(?<=["'])[^"'\n]{1,4096}+|[^\s"';&|,<>()]{1,4096}+))"""
)


class SecretMasker:
    def __init__(self, variables: Mapping[str, str]) -> None:
        found = (secret_in(name, value) or "" for name, value in variables.items())
        self._known = sorted(
            (secret for secret in found if len(secret) >= SHORTEST_SECRET), key=len, reverse=True
        )

    def mask(self, data: Any, name: str = "") -> Any:
        """The same JSON value without its secrets. `name` is the key that it stands under."""
        if isinstance(data, dict):
            return {key: self.mask(value, key) for key, value in data.items()}
        if isinstance(data, list):
            return [self.mask(item, name) for item in data]
        if not isinstance(data, str):
            return data
        return MASK if _is_secret(name, data) else self._mask_text(data)

    def _mask_text(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, MASK)
        text = _TOKENS.sub(MASK, text)
        for pattern in _AFTER_A_LEAD:
            text = pattern.sub(rf"\g<1>{MASK}", text)
        return _mask_named(text)


def _is_secret(name: str, value: str) -> bool:
    snake_name = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
    if (
        value.startswith(("$", "/", "~", ".", "-", "{", "`", "Bearer", "Basic"))
        or secret_in(snake_name, "x") is None
    ):
        return False  # a reference to a secret, or its place, is what a hook has to judge
    return len(value) >= (3 if "passw" in name.lower() else SHORTEST_SECRET)


def _mask_named(text: str) -> str:
    """The values in `NAME=value`, `--name value` and `"name": "value"`."""
    parts, done = [], 0
    for found in _NAMED.finditer(text):
        name, link, quote, value = found.group("name", "link", "quote", "value")
        start, end = found.span("value")
        if start < done or not _is_secret(name, value) or text[end : end + 1] == "(":
            continue
        if link == " " and not re.search(r"(?i)(password|passphrase|secret|token|key)$", name):
            continue  # a switch such as --password-stdin takes no value
        # In source code, an unquoted word after `token = ` or `password: ` is a name or a type.
        if not quote and link not in ("=", " ") and not re.search(r"\d", value):
            continue
        parts += [text[done:start], MASK]
        done = end
    return "".join([*parts, text[done:]])
