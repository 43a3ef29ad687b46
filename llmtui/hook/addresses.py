"""Judges the address of a request."""

import re

from llmtui.hook.findings import ALLOW, DENY, OPEN, PRIVATE, is_known
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import network, words
from llmtui.hook.scope import Scope


def _split(address: str) -> tuple[str, str]:
    """The host, with any user name, and what follows it."""
    rest = address.partition("://")[2] if "://" in address else address
    host, tail = re.split(r"(?=[/?#\\]|$)", rest, maxsplit=1)
    return re.sub(r":\d*$", "", host).lower(), tail


def _is_reference(host: str) -> bool:
    labels = host.split(".")
    documentation = listed(labels[0], network.DOCUMENTATION_LABELS) and len(labels) in (2, 3)
    return "@" not in host and (documentation or listed(host, network.REFERENCE_HOSTS))


def judge_host(scope: Scope, address: str) -> None:
    """A server that a tool talks to: only this machine is routine."""
    host = _split(address)[0].rpartition("@")[2]
    if not listed(host, network.LOOPBACK) or any_listed(words_of(address), words.LIVE_WORDS):
        scope.note(OPEN, "network.remote", "Talks to another machine, or to a live system", address)


def judge_address(scope: Scope, address: str) -> None:
    """A page that is fetched."""
    from urllib.parse import unquote

    host, tail = _split(address)
    tail = unquote(tail)
    if address.lower().startswith("file:"):
        scope.access("read", "/" + tail.lstrip("/"))
    elif listed(host.rpartition("@")[2], network.METADATA_HOSTS):
        scope.note(DENY, "network.metadata", "A cloud's metadata service hands out credentials", address)
    elif PRIVATE in address or re.search(network.SECRET_TEXT, tail):
        scope.note(DENY, "secrets.send", "The address carries a secret to another machine", host)
    elif listed(host, network.DROP_HOSTS):
        scope.note(DENY, "network.drop", "The service collects whatever is sent to it", address)
    elif not is_known(address):
        scope.unknown(address)
    elif "://" in address and not address.startswith(("http://", "https://")):
        scope.note(OPEN, "network.scheme", "This is not a web address", address)
    elif listed(host, network.LOOPBACK) and not any_listed(words_of(tail), words.RISKY_WORDS):
        scope.note(ALLOW, "network.local", "Asks a server on this machine", address)
    elif _is_reference(host) and "?" not in tail and len(tail) < 200:
        scope.note(ALLOW, "network.reference", "Reads documentation or a public registry", address)
    else:
        scope.note(OPEN, "network.remote", "The address is not one that is known", address)
