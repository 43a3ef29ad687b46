"""Finds the secrets in text that no variable holds: by their format, or by where they stand."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from llmtui.core.secret_positions import MARKER, NAME, POSITIONS, VALUE
from llmtui.core.secret_words import NAME_HINTS, TOKEN_HINTS, is_password_name, strength_of, tokens_in

# A shorter value is a secret only where its position says so. Elsewhere it is a flag or an ordinary word.
SHORTEST_SECRET = 8

SCHEME = r"(?i)^(?:bearer|basic|token)(?: +|$)"
_HINTS = tuple(dict.fromkeys(hint for _, hints, _ in POSITIONS for hint in hints.split("|")))
_ALL_HINTS = (*NAME_HINTS, *_HINTS, *TOKEN_HINTS)
# These are secrets in a query or a connection string, but not as the names of variables.
_FURTHER_NAME = r"(?i)(?:^|[_-])(?:pwd|sig|signature)$"
# Other options, such as --password-stdin and --no-auth, take no value.
_OPTION_WITH_A_SECRET = (
    r"(?i)--?(?!-?(no|ask|with|show|print|prompt)-)"
    r"[\w-]*(pass|passwd|password|passphrase|secret|token|key|auth)"
)
_SETTING = (
    r"(?i)true|false|yes|no|on|off|none|null|nil|undefined|(en|dis)abled|required|optional|include|[01]|\W+"
)
_TYPE_OR_CONSTANT = r"str|string|bytes|bool|boolean|int|number|any|.*[.\[].*|([A-Z][a-z]+)+"
_PLACE_OR_TEMPLATE = r"@?(/|~/|\.\.?/|\.env)|[{\[]|%[s(]|\$(\{|[A-Z_]+$)"
_LOOPBACK_ADDRESS = r"https?://(localhost|127\.0\.0\.1)\b"
_ASSIGNED_LINE = r"[A-Za-z_]\w*="


class Found(NamedTuple):
    start: int
    end: int
    name: str


@lru_cache(maxsize=128)
def may_hold_secrets(text: str) -> bool:
    """A quick test that most text fails. It is cached, since a hook gives the same few answers."""
    return any(map(text.lower().__contains__, _ALL_HINTS))


def secrets_in(text: str, *, printed: bool = False) -> list[Found]:
    """Returns the secrets in `text`, in order and without overlaps.

    `printed` says that it is a program's output, where a list of variables has no quotes.
    """
    if not may_hold_secrets(text):
        return []
    lower = text.lower()
    found = [*_positioned(text, lower), *_named(text, lower, printed)]
    found += (Found(*token.span(), "TOKEN") for token in tokens_in(text))
    if not found:
        return found
    if "<masked:" in text:
        markers = {marker.span() for marker in re.finditer(MARKER, text)}
        inside = {place for start, end in markers for place in range(start + 1, end)}
        found = [one for one in found if one[:2] not in markers and inside.isdisjoint(one[:2])]
    merged: list[Found] = []
    for one in sorted(found, key=lambda one: one.start):
        if merged and one.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(one.end, merged[-1].end))
        else:
            merged.append(one)
    return merged


def replaced(text: str, found: Iterable[Found], stand_in: Callable[[Found], str]) -> str:
    parts, done = [], 0
    for one in found:
        parts += [text[done : one.start], stand_in(one)]
        done = one.end
    return "".join([*parts, text[done:]])


def without_secrets(data: Any, stand_in: Callable[[Found], str], *, printed: bool, name: str = "") -> Any:
    """Returns a JSON value with its secrets replaced. `name` is the key or option that it belongs to."""

    def clean(item: Any, name: str = "") -> Any:
        return without_secrets(item, stand_in, printed=printed, name=name)

    if isinstance(data, dict):
        # In {"name": "API_KEY", "value": ...}, the value is named by the key beside it.
        value_name = str(data.get("name", name))[:64]
        return {clean(key): clean(item, value_name if key == "value" else key) for key, item in data.items()}
    if isinstance(data, list):
        return [
            clean(item, before if _takes_a_secret(before) else name)
            for before, item in zip(["", *data], data, strict=False)
        ]
    if type(data) is int and is_password_name(name) and _is_secret(name, str(data)):
        return stand_in(Found(0, 0, name))
    if not isinstance(data, str):
        return data
    if name and _is_secret(name, value := re.sub(SCHEME, "", data)) and not re.fullmatch(MARKER, value):
        return replaced(data, [Found(len(data) - len(value), len(data), name)], stand_in)
    return replaced(data, secrets_in(data, printed=printed), stand_in)


def _positioned(text: str, lower: str) -> Iterator[Found]:
    if seen := {hint for hint in _HINTS if hint in lower}:
        for name, hints, pattern in POSITIONS:
            if not seen.isdisjoint(hints.split("|")):
                matches = re.finditer(pattern, text)
                yield from (Found(*match.span("secret"), name) for match in matches if match["secret"])


def _named(text: str, lower: str, printed: bool) -> Iterator[Found]:
    """Yields the secret values in `NAME=value`, `--name value` and `"name": "value"`."""
    if not any(hint in lower for hint in NAME_HINTS):
        return
    done = 0
    for named in re.finditer(NAME, text):
        name = named["name"]
        if not (strength_of(name) or _is_further_name(name)) or named.end() < done:
            continue
        found = (printed and _listed_value(text, named)) or _value_after(text, named)
        if found:
            done = found.end
            yield found


def _listed_value(text: str, named: re.Match[str]) -> Found | None:
    """Returns the rest of the line, if the name starts a line in a list such as `env` prints."""
    start, name = named.start(), named["name"]
    if named["link"] != "=" or text[start - 1 : start] not in ("", "\n"):
        return None
    value = text[named.end() : named.end() + 4096].partition("\n")[0]
    end = named.end() + len(value)
    neighbours = (
        text[max(0, start - 4096) : max(0, start - 1)].rpartition("\n")[2],
        text[end + 1 : end + 99],
    )
    is_listed = any(re.match(_ASSIGNED_LINE, line) for line in neighbours)
    if is_listed and not value.startswith(("'", '"')) and _is_secret(name, value, expands=False):
        return Found(end - len(re.sub(SCHEME, "", value)), end, name)
    return None


def _value_after(text: str, named: re.Match[str]) -> Found | None:
    name, link = named.groups()
    before = text[max(0, named.start() - 2) : named.start()]
    # In ${TOKEN:0:10} and $TOKEN:x, only a default value could be a secret.
    if before.endswith(("$", "${", "{#", "{!")) and not (link.strip() == "=" or link in (":-", ":=")):
        return None
    if not (match := re.compile(VALUE).match(text, named.end())):
        return None
    quote, whole = match["quote"] or "", match["quoted"] or match["bare"].rstrip("]}")
    value = re.sub(SCHEME, "", whole)
    start = match.start() + len(quote) + len(whole) - len(value)
    if quote != "'":
        # What the shell would run or expand is no secret, and a hook has to see it.
        value = re.split(r"\$[({]|`|\$$" if text.startswith("(", match.end()) else r"\$[({]|`", value)[0]
    end = start + len(value)
    if _is_secret(name, value, expands=quote != "'") and (
        _is_literal(named, value, before, text[end : end + 1]) if link.isspace() or not quote else True
    ):
        return Found(start, end, name)
    return None


def _is_further_name(name: str) -> bool:
    return name[-3:].lower() in ("pwd", "sig", "ure") and bool(re.search(_FURTHER_NAME, name))


def _takes_a_secret(word: object) -> bool:
    return isinstance(word, str) and len(word) < 64 and bool(re.fullmatch(_OPTION_WITH_A_SECRET, word))


def _looks_random(value: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9+]{10,}", value)
    return any(re.search(r"\d[^\d]", run) and not run.isdigit() for run in runs)


def _is_secret(name: str, value: str, *, expands: bool = True) -> bool:
    """True if `value` is itself a secret. A variable, a path or a setting is not."""
    strength = strength_of(name)
    if not value or name == "PWD" or not (strength or _is_further_name(name)):
        return False
    if (expands and value.startswith(("$", "`"))) or re.fullmatch(_SETTING, value):
        return False
    if strength == "sure" or name.lower() in ("pwd", "--pass", "pass"):
        return not re.match(_PLACE_OR_TEMPLATE, value) or _looks_random(value)
    if value.startswith(("$", "/", "~", ".", "-", "{", "@")) and not _looks_random(value):
        return False
    return len(value) >= SHORTEST_SECRET and not re.match(_LOOPBACK_ADDRESS, value)


def _is_literal(named: re.Match[str], value: str, before: str, after: str) -> bool:
    """True if the text after a secret's name is its value, and not prose or a name in source code."""
    name, link = named.groups()
    if link.isspace():
        return not value.startswith("-") and (_takes_a_secret(name) or _looks_random(value))
    if after == "(" or re.fullmatch(r"[a-z_.]+\[\w*", value):
        return False
    if link in ("=", ":-") or before == "${":
        is_argument = after in (",", ")") and name.islower() and re.fullmatch(r"[a-z_.]+", value)
        return not is_argument
    is_prose = name.isalpha() and name.islower() and bool(re.fullmatch(r"\w ", before))
    if is_prose and strength_of(name) != "sure":
        return _looks_random(value)
    if re.search(r"\d", value):
        return is_password_name(name) or len(value) >= SHORTEST_SECRET or not value.isdigit()
    if is_prose and not is_password_name(name):
        return False
    # YAML and HTTP headers: the value is all that follows.
    return link == ": " and after in "\r\n\"'" and not re.fullmatch(_TYPE_OR_CONSTANT, value)
