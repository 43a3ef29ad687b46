"""A plain HTTP client, and a look at the log."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from llmtui.core import clock
from llmtui.gate.counting.counters import CounterView
from llmtui.gate.counting.history import History
from llmtui.gate.counting.pruning import find_old_events, prune_events
from llmtui.gate.events import event_stream
from llmtui.gate.vendors import VENDORS

# Each wire format: the variable with its base URL, and its path.
ROUTES = {
    "chat": ("OPENAI_BASE_URL", "/chat/completions"),
    "responses": ("OPENAI_BASE_URL", "/responses"),
    "messages": ("ANTHROPIC_BASE_URL", "/v1/messages"),
    "ollama": ("OLLAMA_HOST", "/api/chat"),
}


def begin(url, body=None, headers=None, method=None):
    """A connection on which the request has been sent."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=20)
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    target = url.partition(parts.netloc)[2]
    connection.request(method or ("GET" if body is None else "POST"), target, data, headers or {})
    return connection


def send(url, body=None, headers=None, method=None):
    """The reply, with its body in `.data`."""
    connection = begin(url, body, headers, method)
    reply = connection.getresponse()
    reply.data = reply.read()
    connection.close()
    return reply


def url_of(variables, route="chat"):
    variable, path = ROUTES[route]
    return variables[variable] + path


def ask(variables, route="chat", **body):
    return send(url_of(variables, route), {"model": "m", "stream": False, **body})


def stand_in_for_openai(monkeypatch, spy):
    """Makes the spy the vendor's own address."""
    monkeypatch.setitem(VENDORS, "openai", VENDORS["openai"]._replace(default_url=f"{spy.url}/v1"))


def counted(store, folders, scope="since_reset"):
    view = CounterView(store)
    view.refresh()
    return view.counters(scope)


def write(store, *rows):
    event_stream(store).journal().extend({"time": clock.now(), **row} for row in rows)


def prune(store, before):
    history = History(store)
    if found := find_old_events(history, before):
        prune_events(history, before, found)


def logged(store, *columns, drill=False):
    return event_stream(store, drill=drill).read(columns).rows()


def configure(folders, text):
    folders.config.mkdir(parents=True, exist_ok=True)
    (folders.config / "gate.toml").write_text(text)


def everything_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
