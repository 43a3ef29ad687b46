"""Keeps secrets out of what is stored and shown. docs/secrets.md says what is masked where."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from llmtui.core.errors import InputError
from llmtui.core.secret_positions import MARKER
from llmtui.core.secret_search import (
    SCHEME,
    SHORTEST_SECRET,
    Found,
    may_hold_secrets,
    replaced,
    secrets_in,
    without_secrets,
)
from llmtui.core.secret_words import strength_of

_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
# A shorter line of a secret, such as a brace, could be anyone's.
_SHORTEST_LINE = 24


def _marker(name: str) -> str:
    return f"<masked:{re.sub(r'[^A-Za-z0-9_-]', '_', name).lstrip('-')}>"


def _spellings(text: str) -> dict[str, None]:
    """Returns the text as it is, and as JSON spells it."""
    return dict.fromkeys([text, *(json.dumps(text, ensure_ascii=form)[1:-1] for form in (True, False))])


def _replacer(replacements: Mapping[str, str]) -> Callable[[str], str]:
    """Returns a function that makes the replacements in one pass, longest first, and leaves markers alone."""
    texts = sorted(replacements, key=len, reverse=True)

    def replace(text: str) -> str:
        if present := [re.escape(one) for one in texts if one in text]:
            return re.sub("|".join([*present, MARKER]), lambda one: replacements.get(one[0], one[0]), text)
        return text

    return replace


class Masker:
    """Replaces secrets with `<masked:NAME>`.

    `mask` replaces only the secrets that it was given, so `unmask` can undo it. `redact` also replaces
    whatever looks like one, and is for text that is never run or compared again.
    """

    def __init__(self, *sources: Mapping[str, str] | str) -> None:
        """Each source is a set of variables or a command line."""
        self._sources = sources
        self._secrets: dict[str, str] = {}
        """The secret that each marker stands for."""
        self._whole: dict[str, str] = {}
        """The secret of each variable that holds nothing else."""
        self._holders: dict[str, dict[Found, str]] = {}
        """Each command or value that has secrets inside, with their markers."""
        for source in sources:
            for name, value in [("", source)] if isinstance(source, str) else source.items():
                self._learn(name, value)

    def including(self, *sources: Mapping[str, str] | str) -> "Masker":
        return Masker(*self._sources, *sources)

    @cached_property
    def markers(self) -> list[tuple[str, str]]:
        """Each text that `mask` replaces and its replacement, longest first."""
        long = {
            spelling: marker
            for marker, secret in self._secrets.items()
            if len(secret) >= SHORTEST_SECRET
            for spelling in _spellings(secret)
        }
        # A short secret is replaced only as part of the command or the value that holds it.
        holders = {
            holder: _replacer(long)(replaced(holder, markers, markers.__getitem__))
            for holder, markers in self._holders.items()
        }
        return sorted((holders | long).items(), key=lambda pair: -len(pair[0]))

    @cached_property
    def mask(self) -> Callable[[str], str]:
        return _replacer(dict(self.markers))

    def mask_json(self, text: str) -> str:
        """Masks inside the strings of JSON text, so that it stays valid."""
        if not any(spelling in text for spelling in self._json_spellings):
            return text

        def masked(literal: re.Match[str]) -> str:
            new = self.mask(old := json.loads(literal[0]))
            return literal[0] if new == old else json.dumps(new, ensure_ascii=False)

        return re.sub(_JSON_STRING, masked, text)

    def unmask(self, text: str) -> str:
        """Returns the text as it was before `mask`. Raises an InputError that names a missing variable."""

        def restore(marker: re.Match[str]) -> str:
            if marker[0] not in self._secrets:
                raise InputError(
                    f"The value of {marker[1]} was not stored. "
                    "Set that variable, or give --hook again if it stood in the hook's command."
                )
            return self._secrets[marker[0]]

        return re.sub(MARKER, restore, text) if "<masked:" in text else text

    def redact(self, text: str) -> str:
        """Masks every secret that can be recognised. It cannot be undone."""
        if not text:
            return text
        text = self._mask_printed(self.mask(text))
        if not may_hold_secrets(text):
            return text
        # The strings of JSON hide their quotes and line breaks behind escapes.
        if text.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                return self.redact_json(text)
        return replaced(text, secrets_in(text, printed=True), lambda found: _marker(found.name))

    def redact_json(self, text: str) -> str:
        """Redacts JSON text, which stays valid. Text that holds no secret keeps its layout."""
        data = json.loads(text := self.mask_json(text))
        clean = without_secrets(data, lambda found: _marker(found.name), printed=True)
        return text if clean == data else json.dumps(clean, ensure_ascii=False) + text[len(text.rstrip()) :]

    @cached_property
    def _json_spellings(self) -> set[str]:
        return {spelling for text, _ in self.markers for spelling in _spellings(text)}

    @cached_property
    def _mask_printed(self) -> Callable[[str], str]:
        """Masks a short secret after its variable's name, and each line of a secret that has several."""
        replacements = {}
        for name, secret in self._whole.items():
            if strength_of(name) == "sure" and len(secret) < SHORTEST_SECRET:
                replacements[f"{name}={secret}\n"] = f"{name}={_marker(name)}\n"
            elif "\n" in secret:
                lines = (line.strip() for line in secret.splitlines())
                replacements |= {line: _marker(name) for line in lines if len(line) >= _SHORTEST_LINE}
        return _replacer(replacements)

    def _learn(self, name: str, value: str) -> None:
        if strength_of(name):
            if (secret := re.sub(SCHEME, "", value)) and not re.fullmatch(MARKER, secret):
                self._whole[name] = secret
                self._remember(name, secret)
        elif found := list(self._unknown_in(value)):
            self._holders[value] = {
                one: self._remember(name or one.name, value[one.start : one.end]) for one in found
            }

    def _unknown_in(self, text: str) -> Iterator[Found]:
        """Yields the secrets in `text`, except a piece of one that is known whole."""
        known = [secret for secret in self._whole.values() if len(secret) >= SHORTEST_SECRET]
        for one in secrets_in(text):
            piece = text[one.start : one.end]
            if not any(piece in secret != piece and secret in text for secret in known):
                yield one

    def _remember(self, name: str, secret: str) -> str:
        """Returns the secret's marker. It is numbered if another secret has that name."""
        marker, number = _marker(name), 0
        while self._secrets.setdefault(marker, secret) != secret:
            marker = _marker(f"{name}_{(number := number + 1)}")
        return marker
