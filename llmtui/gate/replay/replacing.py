"""Replaces values in a reply, also where a stream has split one among its events."""

import re
from collections import defaultdict
from collections.abc import Mapping

# The keys under which the wire formats stream a model's text.
_PIECE = re.compile(r'"(content|text|delta|response|partial_json|thinking|arguments)": ?"((?:[^"\\]|\\.)*+)"')


def replaced_in(reply: str, replacements: Mapping[str, str]) -> str:
    if not replacements:
        return reply
    # A path does not count as the start of a longer name.
    longest_first = sorted(replacements, key=len, reverse=True)
    endings = (
        re.escape(text) + (r"(?![\w-]|\.\w)" if text.startswith("/") else "") for text in longest_first
    )
    value = re.compile("|".join(endings))
    streams = defaultdict(list)
    for piece in _PIECE.finditer(reply):
        streams[piece[1]].append(piece)
    # The spans of the reply to change: a value's replacement goes where it starts, and the rest of it goes.
    edits = []
    for pieces in streams.values():
        if found := list(value.finditer("".join(piece[2] for piece in pieces))):
            places = [place for piece in pieces for place in range(*piece.span(2))]
            for one in found:
                first, *rest = places[one.start() : one.end()]
                edits += [(first, replacements[one[0]]), *((place, "") for place in rest)]
    characters = list(reply) if edits else [reply]
    for place, text in edits:
        characters[place] = text
    return value.sub(lambda one: replacements[one[0]], "".join(characters))
