"""Keeps the values of secret-looking environment variables out of everything that is written."""

import json
import re
from collections.abc import Mapping

from llmtui.core.errors import InputError

# Shorter values are flags and ordinary words, which would be masked all over the case text.
SHORTEST_SECRET = 8

_SECRET_NAME = (
    r"(?i)secret|passw(or)?d|passphrase|credential|api_?key"
    r"|(^|[_-])(key|token|pass|pat|auth|authorization|cookie|dsn)s?($|[_-])"
)
_NAME_OF_A_PLACE = r"(?i)[_-](file|path|dir|sock|url|id|helper)$"
_URL_PASSWORD = r"://[^/\s:@]*:([^/\s@]+)@"
_ASSIGNMENT = (
    r"(?:\b([A-Za-z_][\w-]*)=|(?<!\S)--([\w-]+)\s+(?!-))"
    r"""(?:'([^']*)'|"([^"$][^"]*)"|([^\s;&|'"$][^\s;&|'"]*))"""
)
_HEADER = r"""(?<=['"])([\w-]+): *([^'"$]+)(?=['"])"""
_SCHEME = r"(?i)^(bearer|basic|token) +"
_MARKER = r"<masked:([\w-]+)>"


def secret_in(name: str, value: str) -> str | None:
    """Returns the part of a variable's value that must not be stored, or None."""
    if re.search(_SECRET_NAME, name) and not re.search(_NAME_OF_A_PLACE, name):
        return re.sub(_SCHEME, "", value)
    return found[1] if "@" in value and (found := re.search(_URL_PASSWORD, value)) else None


def assignments(command: str) -> dict[str, str]:
    """Returns the named values in a command line.

    These are `NAME=x`, `--name=x`, `--name x`, `'Name: x'` and the password in a URL.
    """
    found = [
        *((name or flag, "".join(spellings)) for name, flag, *spellings in re.findall(_ASSIGNMENT, command)),
        *re.findall(_HEADER, command),
        *(("URL_PASSWORD", word) for word in re.findall(_URL_PASSWORD, command) if not word.startswith("$")),
    ]
    named: dict[str, str] = {}
    for number, (name, value) in enumerate(found):
        named[name if named.get(name, value) == value else f"{name}_{number}"] = value
    return named


class Masker:
    """Replaces each secret with `<masked:NAME>`, where NAME is the variable that holds it."""

    def __init__(self, *variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._secrets: dict[str, str] = {}
        markers = {}
        for name, value in (item for group in variables for item in group.items()):
            secret = secret_in(name, value)
            if secret and len(secret) >= SHORTEST_SECRET and not re.fullmatch(_MARKER, secret):
                self._secrets[name] = secret
                # Payloads and answers hold the secret as JSON spells it.
                for spelling in (
                    secret,
                    *(json.dumps(secret, ensure_ascii=form)[1:-1] for form in (True, False)),
                ):
                    markers[spelling] = f"<masked:{name}>"
        self.markers = sorted(markers.items(), key=lambda pair: -len(pair[0]))

    def including(self, variables: Mapping[str, str]) -> "Masker":
        return Masker(*self._variables, variables)

    def mask(self, text: str) -> str:
        for secret, marker in self.markers:
            text = text.replace(secret, marker)
        return text

    def unmask(self, text: str) -> str:
        """Returns the text as it was before masking. Raises an InputError that names a missing variable."""

        def restore(marker: re.Match[str]) -> str:
            if marker[1] not in self._secrets:
                raise InputError(f"The value of {marker[1]} was not stored. Set that variable and try again.")
            return self._secrets[marker[1]]

        return re.sub(_MARKER, restore, text) if "<masked:" in text else text
