"""The names and the token formats that mark a secret. llmtui-hook imports this, so it compiles nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

# `sure`: any value is a secret, as under DB_PASSWORD. `maybe`: only a long one is, as under SORT_KEY.
Strength = Literal["sure", "maybe"]

# Every secret's name holds one of these, so text without them needs no search for names.
NAME_HINTS = [
    "key",
    "token",
    "pass",
    "pwd",
    "secret",
    "auth",
    "credential",
    "cookie",
    "dsn",
    "pat",
    "sig",
    "webhook",
]

_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "storepass", "keypass", "sshpass", "dbpass")
_KINDS_OF_KEY = [
    "api",
    "auth",
    "private",
    "priv",
    "secret",
    "access",
    "account",
    "license",
    "master",
    "signing",
    "encryption",
]
_KEY_ENDINGS = tuple(f"{kind}key" for kind in _KINDS_OF_KEY)
_MAYBE_PARTS = ("secret", "password", "passwd", "passphrase", "credential", *_KEY_ENDINGS)
_MAYBE_WORDS = ["key", "token", "pass", "pat", "auth", "authorization", "cookie", "dsn", "webhook"]
# A name that ends in one of these describes a secret, and does not hold it.
_ABOUT = [
    "file",
    "path",
    "dir",
    "sock",
    "url",
    "uri",
    "id",
    "helper",
    "name",
    "length",
    "count",
    "limit",
    "budget",
    "mode",
    "type",
    "policy",
    "env",
    "host",
    "port",
    "ttl",
    "timeout",
    "stdin",
]

# Each format is the prefixes that a token starts with, and a pattern for the rest.
_RANDOM_REST = r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,}|[a-z]{16,}"
TOKEN_FORMATS = (
    ("sk-ant- sk-proj- sk-live- sk_live_ rk_live_ xoxa- xoxb- xoxe- xoxp- xoxr- xoxs-", r"\w[\w-]*"),
    ("sk-", r"(?=[\w-]{0,200}(?:[A-Z]|\d\w{5}|[a-z]\d[a-z]))[\w-]{16,}|\w{16,}"),
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk_test_ rk_test_ whsec_ AIza ya29.", _RANDOM_REST),
    ("pypi-AgE xapp-1- tskey- hvs. lin_api_ dckr_pat_ sntrys_ GOCSPX- AGE-SECRET-KEY-", _RANDOM_REST),
    ("hf_ npm_ gsk_ xai- pplx- r8_ dop_v1_ shpat_ sbp_", r"[A-Za-z0-9]{30,}"),
    ("AKIA ASIA", r"(?:(?<=AKIA)|(?=[A-Z0-9]{16}))[A-Z0-9]{12,}"),
    ("SG.", r"[\w-]{16,40}\.[\w-]{30,}"),
    ("eyJ", r"(?<![-_]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
)
_REST_AFTER = {prefix: rest for prefixes, rest in TOKEN_FORMATS for prefix in prefixes.split()}
# A token starts a word, also after an escape such as \n or %20.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))"
_TELEGRAM_TOKEN = r"(?<!\d)\d{8,12}:AA[\w-]{30,}"
TOKEN_HINTS = (*map(str.lower, _REST_AFTER), ":aa")
PRIVATE_KEY = "PRIVATE KEY"


def words_of(name: str) -> list[str]:
    """Returns the lower-case words of a name such as `test:unit`, `assembleDebug` or `API_KEY`."""
    letters = []
    for before, letter in zip(" " + name, name, strict=False):
        if letter.isupper() and before.islower():
            letters.append(" ")
        letters.append(letter if letter.isalpha() else " ")
    return "".join(letters).lower().split()


@lru_cache(maxsize=4096)
def is_password_name(name: str) -> bool:
    words = words_of(name)
    if len(words) > 1 and words[-1] in ("pass", "pwd"):
        return True
    return any(word.endswith(_PASSWORD_ENDINGS) for word in words) and words[-1] not in _ABOUT


@lru_cache(maxsize=4096)
def strength_of(name: str) -> Strength | None:
    """Returns how surely a variable, an option or a key of this name holds a secret, or None for not."""
    lower = name.lower()
    if not any(hint in lower for hint in NAME_HINTS) or lower == "nopasswd":  # a word of sudoers
        return None
    words = words_of(name)
    joined = "".join(words)
    # A webhook's address is its credential, and so is the secret id of a Vault role.
    if joined.endswith(("webhookurl", "webhookuri", "secreturl")) or lower.endswith("secret_id"):
        return "maybe"
    if words[-1] in _ABOUT:
        return None
    if is_password_name(name) or joined.endswith(("token", "secret", "authorization", *_KEY_ENDINGS)):
        return "sure"
    maybe = any(part in joined for part in _MAYBE_PARTS) or any(
        word.removesuffix("s") in _MAYBE_WORDS or word.endswith("token") for word in words
    )
    return "maybe" if maybe else None


def tokens_in(text: str) -> Iterator[re.Match[str]]:
    """Yields each token of a well-known format. A pattern is compiled only once its prefix is seen."""
    for prefix, rest in _REST_AFTER.items():
        if prefix in text:
            yield from re.finditer(f"{_WORD_START}{re.escape(prefix)}(?:{rest})", text)
    if ":AA" in text:
        yield from re.finditer(_TELEGRAM_TOKEN, text)
