"""Refused connections as they are reported, and the words for them."""

import shlex
from collections.abc import Mapping, Sequence
from typing import TypedDict

from llmtui.core.text import one_line, plural
from llmtui.gate.seal.allowances import Allowances, Place, parse_place

MOST_NAMED = 20

NOT_REPLAYED = (
    "A connection was refused, so a model may have been asked outside the recording. "
    "Send its calls through the gate, or give --allow if the host is no model."
)


class Refusal(TypedDict):
    host: str
    port: int | None
    """None for a name that was only looked up."""
    count: int


def refusals_of(counts: Mapping[Place, int]) -> list[Refusal]:
    ordered = sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))
    return [Refusal(host=place.host, port=place.port, count=count) for place, count in ordered]


def named(refusals: Sequence[Refusal]) -> str:
    """Returns a phrase such as "3 connections: a.test:443 (2 times), b.test:80"."""
    names = [
        one_line(str(Place(each["host"], each["port"])))
        + (f" ({each['count']:,} times)" * (each["count"] > 1))
        for each in refusals[:MOST_NAMED]
    ]
    more = f", and {len(refusals) - MOST_NAMED:,} more" if len(refusals) > MOST_NAMED else ""
    return f"{plural(sum(each['count'] for each in refusals), 'connection')}: {', '.join(names)}{more}"


def advice(refusals: Sequence[Refusal], allowances: Allowances) -> str | None:
    """Returns a sentence with the flags that would let these through, if any can."""
    places = dict.fromkeys(Place(each["host"], each["port"]).usual() for each in refusals[:MOST_NAMED])
    flags = [
        f"--allow {shlex.quote(str(place))}"
        for place in places
        if parse_place(str(place)) and not allowances.barrier(place)
    ]
    which = "it is" if len(places) == 1 else "they are"
    return f"If {which} no model and no way to one, add: {' '.join(flags)}" if flags else None


def all_was_seen(ways_out: Sequence[str]) -> str:
    """Returns the claim for a sealed program. `ways_out` are its allowances and the Unix sockets it used."""
    exceptions = f", except through {', '.join(map(one_line, ways_out))}" if ways_out else ""
    return f"Coverage: all_connections. Nothing went out{exceptions}."
