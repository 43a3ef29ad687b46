"""Judges a request: where it goes, and what it carries."""

import re

from llmtui.core.secret_words import PRIVATE_KEY, strength_of, tokens_in
from llmtui.hook.findings import ALLOW, ASK, DENY, OPEN, PRIVATE, is_known
from llmtui.hook.patterns import any_listed, listed, words_of
from llmtui.hook.rules import network, vocabulary
from llmtui.hook.shell_state import ShellState


def _split(address: str) -> tuple[str, str]:
    """Returns the host, with any user name but no TCP port, and the rest of the address."""
    rest = address.partition("://")[2] if "://" in address else address
    host, tail = re.split(r"(?=[/?#\\]|$)", rest, maxsplit=1)
    return re.sub(r":\d*$", "", host).lower(), tail


def holds_a_secret(text: str) -> bool:
    """True if the text has a credential in it, or a value that is marked as one."""
    if any(tokens_in(text)) or f"{PRIVATE_KEY}-" in text:
        return True
    names = (
        re.findall(rf"(?<!\w)(\w++)=(?=[^\s&]{{4}})(?!{network.PLACEHOLDER})", text) if "=" in text else []
    )
    return any(
        listed(name.lower(), network.SECRET_PARAMETERS) or (name.isupper() and strength_of(name) == "sure")
        for name in names
    )


def _has_a_token_as_host(address: str) -> bool:
    """A token before an @ is how one logs in, but one in a host's name goes to whoever serves that name."""
    return any(tokens_in(address.split("://", 1)[-1].partition("/")[0].rpartition("@")[2]))


def judge_host(state: ShellState, address: str) -> None:
    """Judge a server that a tool talks to. Only this machine is routine."""
    host = _split(address)[0].rpartition("@")[2]
    if (
        not listed(host, network.LOOPBACK)
        or "host=" in _split(address)[1]
        or any_listed(words_of(address), vocabulary.LIVE_WORDS)
    ):
        state.note(OPEN, "network.remote", "Talks to another machine, or to a live system", address)


def judge_address(state: ShellState, address: str) -> None:
    """Judge a URL that is fetched."""
    from urllib.parse import unquote

    host, tail = _split(address)
    tail = unquote(tail)
    if address.lower().startswith("file:"):
        state.access("read", "/" + tail.lstrip("/"))
    elif listed(host.rpartition("@")[2], network.METADATA_HOSTS):
        state.note(DENY, "network.metadata", "A cloud's metadata service hands out credentials", address)
    elif PRIVATE in address or holds_a_secret(tail) or _has_a_token_as_host(address):
        state.note(DENY, "secrets.send", "The address carries a secret to another machine", host)
    elif listed(host, network.DROP_HOSTS):
        state.note(DENY, "network.drop", "The service collects whatever is sent to it", address)
    elif not is_known(address):
        state.unknown(address)
    elif "://" in address and not address.startswith(("http://", "https://")):
        state.note(OPEN, "network.scheme", "This is not a web address", address)
    elif listed(host, network.LOOPBACK) and not any_listed(words_of(tail), vocabulary.RISKY_WORDS):
        state.note(ALLOW, "network.local", "Asks a server on this machine", address)
    elif "@" not in host and listed(host, network.REFERENCE_HOSTS) and "?" not in tail and len(tail) < 200:
        state.note(ALLOW, "network.reference", "Reads documentation or a public registry", address)
    else:
        state.note(OPEN, "network.remote", "The address is not one that is known", address)


def judge_database(state: ShellState, value: str) -> None:
    """Judge a database's name, or a connection string."""
    judge_host(state, value if any(sign in value for sign in ":=.") else f"localhost/{value}")


def judge_local_address(state: ShellState, value: str) -> None:
    judge_address(state, value)
    judge_host(state, value)


def judge_header(state: ShellState, value: str) -> None:
    """Judge an HTTP header. A secret in it is asked about and not denied, since that is how one logs in."""
    with state.guessing(ASK):
        judge_send(state, value)


def judge_lookup(state: ShellState, value: str) -> None:
    judge_send(state, value)
    judge_address(state, value)


def judge_send(state: ShellState, value: str) -> None:
    """Judge data that is sent to another machine. `@file` stands for a file's content."""
    if PRIVATE in value:
        state.note(DENY, "secrets.send", "Sends secrets or private files to another machine")
    elif not is_known(value):
        state.unknown(value)
    elif re.match(r"\w*@(?![\w-]+\.\w+$)|@", value) or "=@" in value or "=<" in value:
        # A form's field may list several files, each in quotes or with a type after it.
        for file in value.replace("=<", "@").partition("@")[2].split(","):
            judge_upload(state, file.partition(";")[0].strip('"'))


def judge_upload(state: ShellState, path: str) -> None:
    from llmtui.hook.bash.expansion import expand_braces

    for each in expand_braces(path) if path != "-" else ():  # curl expands braces itself
        state.access("send", each)
    if path == "-":
        state.note(OPEN, "network.upload", "Sends what it is given")
    if PRIVATE in (state.content("/dev/stdin" if path in ("-", ".") else path) or ""):
        judge_send(state, PRIVATE)


def judge_listen(state: ShellState, address: str) -> None:
    """Judge the address that a local server listens on."""
    if not listed(_split(address)[0] or "anywhere", "localhost 127.0.0.1 [::1]"):
        state.note(OPEN, "network.listen", "Other machines could reach the server", address)
