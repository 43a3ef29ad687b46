"""A scripted model on loopback. Each agent's module supplies the replies, in its own wire format."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

# From a request's path and JSON body to its reply: a JSON object, or the text of an event stream.
Replier = Callable[[str, Any], Mapping[str, Any] | str]


def event_stream(events: Iterable[Mapping[str, Any]], *, named: bool = True) -> str:
    """With `named`, each event also gets its `type` as its name."""
    return "".join(
        (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n" for event in events
    )


@contextmanager
def scripted_model(reply_to: Replier) -> Iterator[str]:
    """Serves until the block ends, and yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = reply_to(self.path, json.loads(body) if body else None)
            data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            self.send_response(200)
            self.send_header(
                "Content-Type", "text/event-stream" if isinstance(reply, str) else "application/json"
            )
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
