"""Runs the gateway at an address that survives restarts, for programs whose endpoint is set once."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from llmtui.core.errors import InputError
from llmtui.core.files import write_atomic
from llmtui.gate.checkpoint import Checkpoint
from llmtui.gate.gateway.clients import Client
from llmtui.gate.gateway.listener import Listener
from llmtui.gate.process_tree import ProcessTree
from llmtui.gate.settings import load_settings
from llmtui.gate.upstreams import base_urls, named_upstreams, url_variables
from llmtui.gate.vendors import REDIRECTED
from llmtui.store import Store


class Serving(NamedTuple):
    port: int
    variables: dict[str, str]  # each base URL, by the variable that an SDK reads it from
    upstreams: dict[str, str]  # where each provider is relayed to, without any secret of its URL
    llm_enabled: bool  # whether the switch was on when the gateway started


@contextmanager
def standalone_gateway(store: Store, flags: Iterable[str], port: int | None) -> Iterator[Serving]:
    """Serve until the block ends. `port`, if given, replaces the remembered TCP port."""
    folders = store.folders
    path = folders.data / "gateway.json"
    remembered_port, token = _remembered(path)
    # Anthropic's SDK quotes the path in its errors, so its URL has a token that opens nothing else.
    quoted = blake2b(b"anthropic", key=token.encode(), digest_size=16).hexdigest()
    own = re.compile(f"{token}|{quoted}")
    settings = load_settings(folders)
    # A shell that already points at this gateway must not make it relay to itself.
    inherited = {name: value for name, value in os.environ.items() if not own.search(value)}
    upstreams = named_upstreams(flags, inherited, settings.upstreams)
    if any(own.search(endpoint.path) for endpoint in upstreams.values()):
        raise InputError("An upstream is this gateway's own address. Name the provider's URL.")
    port = remembered_port if port is None else port
    checkpoint = Checkpoint(store, folders, settings)
    try:
        listener = Listener(checkpoint, upstreams, port)
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Stop the gateway or program that holds it, or choose another with --port."
        ) from error
    # Any process may call this gateway, so its own ancestors say nothing of the caller.
    listener.clients[token] = Client(ProcessTree.inherited()._replace(lineage=None))
    listener.clients[quoted] = listener.clients[token]._replace(only="anthropic")
    with listener:
        if listener.tcp_port != remembered_port:
            write_atomic(path, json.dumps({"port": listener.tcp_port, "token": token}).encode(), private=True)
        listener.start()
        origins = {name: endpoint.origin for name, endpoint in upstreams.items()}
        variables = base_urls(listener.tcp_port, token, url_variables(REDIRECTED))
        variables |= base_urls(listener.tcp_port, quoted, url_variables(["anthropic"]))
        yield Serving(listener.tcp_port, variables, origins, checkpoint.switch.state().enabled)


def _remembered(path: Path) -> tuple[int, str]:
    try:
        saved = json.loads(path.read_bytes())
        if (
            type(saved["port"]) is int
            and 0 < saved["port"] < 65536
            and re.fullmatch("[0-9a-f]{32}", saved["token"])
        ):
            return saved["port"], saved["token"]
    except FileNotFoundError:
        return 0, os.urandom(16).hex()
    except (ValueError, LookupError, TypeError):
        pass
    raise InputError(f"{path} is damaged. Delete it, and the gateway gets a new address.")
