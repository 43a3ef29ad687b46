"""A loopback upstream that speaks the OpenAI, Anthropic and Ollama formats, and notes what it is sent.

with Spy() as spy:
    spy.script(Answer(status=500), Answer("second"))   # then `spy.answer`, which may be a function
    ...                                                # point a client at spy.url or spy.variables
    assert spy.requests[0].json["model"] == "m"
"""

import gzip
import json
import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 11, 7


@dataclass
class Answer:
    text: str = "hello there"
    status: int = 200
    raw: bytes | None = None  # sent in place of a reply in the request's format
    headers: dict = field(default_factory=dict)
    gzip: bool = False
    # hang: never answer. hang-in-stream, drop-in-stream, end-in-stream: do that before the last event.
    behaviour: str | None = None


@dataclass
class Seen:
    method: str
    path: str
    headers: object
    body: bytes
    client_left: bool = False  # while the spy was hanging

    @property
    def json(self):
        return json.loads(self.body)


def _named(*events):
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]


def _chat(text, model):
    head = {"id": "c1", "created": 1, "model": model}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 18}
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "finish_reason": "stop"}
    chunks = [
        {**head, "choices": [{**choice, "delta": message, "finish_reason": None}], "usage": None},
        {**head, "choices": [{**choice, "delta": {}}], "usage": usage},
    ]
    first, last = (
        f"data: {json.dumps({**chunk, 'object': 'chat.completion.chunk'})}\n\n" for chunk in chunks
    )
    whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}], "usage": usage}
    return whole, [first, last + "data: [DONE]\n\n"]


def _responses(text, model):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"id": "m1", "type": "message", "role": "assistant", "status": "completed", "content": content}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 18}
    whole = {"id": "r1", "object": "response", "model": model, "output": [item], "usage": usage}
    delta = {"type": "response.output_text.delta", "delta": text}
    return whole, _named(delta, {"type": "response.completed", "response": whole})


def _messages(text, model):
    usage = {"input_tokens": INPUT_TOKENS - 4, "cache_read_input_tokens": 4, "output_tokens": OUTPUT_TOKENS}
    head = {"id": "m1", "type": "message", "role": "assistant", "model": model}
    whole = {**head, "content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage}
    opening = _named(
        {"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
    )
    closing = _named(
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        },
        {"type": "message_stop"},
    )
    return whole, ["".join(opening), "".join(closing)]


def _ollama(text, model):
    def line(text, **more):
        return {"model": model, "message": {"role": "assistant", "content": text}, **more}

    end = {
        "done": True,
        "done_reason": "stop",
        "prompt_eval_count": INPUT_TOKENS,
        "eval_count": OUTPUT_TOKENS,
    }
    return line(text, **end), [json.dumps(each) + "\n" for each in (line(text, done=False), line("", **end))]


def as_openai(seen):
    """Streams a chat as OpenAI does: the usage comes only on request, in a chunk with no choices."""
    choices = [{"delta": {"role": "assistant", "content": "hello there"}}, {"finish_reason": "stop"}]
    chunks = [{"choices": [{"index": 0, "delta": {}, "finish_reason": None, **each}]} for each in choices]
    if seen.json.get("stream_options", {}).get("include_usage"):
        chunks.append({"choices": [], "usage": _chat("", "m")[0]["usage"]})
    head = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    events = [*(json.dumps({**head, **chunk}) for chunk in chunks), "[DONE]"]
    raw = "".join(f"data: {event}\n\n" for event in events).encode()
    return Answer(raw=raw, headers={"Content-Type": "text/event-stream"})


FORMATS = {"/chat/completions": _chat, "/responses": _responses, "/messages": _messages, "/api/chat": _ollama}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(OSError):
            super().handle()

    def serve(self):
        seen = Seen(
            self.command, self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))
        )
        answer = self.server.spy._answer_to(seen)
        path = self.path.partition("?")[0]
        spell = next((spell for end, spell in FORMATS.items() if path.endswith(end)), None)
        if answer.behaviour == "hang":
            return self.hang(seen)
        if answer.raw is not None:
            return self.send_whole(answer, answer.raw)
        if answer.status != 200:
            return self.send_whole(answer, json.dumps({"error": {"message": answer.text}}).encode())
        if spell is None:
            return self.send_whole(answer, b'{"object": "list", "data": [], "models": []}')
        whole, (opening, closing) = spell(answer.text, seen.json.get("model"))
        if not seen.json.get("stream", spell is _ollama):
            return self.send_whole(answer, json.dumps(whole).encode())
        kind = "application/x-ndjson" if spell is _ollama else "text/event-stream"
        self.send_head(answer, {"Content-Type": kind, "Transfer-Encoding": "chunked"})
        self.send_chunk(opening)
        if answer.behaviour == "hang-in-stream":
            return self.hang(seen)
        if answer.behaviour == "drop-in-stream":
            self.close_connection = True
            return None
        if answer.behaviour != "end-in-stream":
            self.send_chunk(closing)
        return self.send_chunk("")

    do_GET = do_POST = do_DELETE = do_HEAD = do_CONNECT = serve

    def send_head(self, answer, headers):
        self.send_response(answer.status)
        for name, value in {**headers, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_whole(self, answer, body):
        body, encoding = (gzip.compress(body), {"Content-Encoding": "gzip"}) if answer.gzip else (body, {})
        self.send_head(answer, {"Content-Type": "application/json", "Content-Length": len(body), **encoding})
        if self.command != "HEAD":
            self.wfile.write(body)

    def send_chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))

    def hang(self, seen):
        self.close_connection = True
        while not (seen.client_left or self.server.spy._closed):
            seen.client_left = bool(select.select([self.connection], [], [], 0.02)[0])


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the base class's DNS look-up

    def verify_request(self, *_):
        self.spy.connections += 1
        return True


class Spy:
    def __init__(self, answer=None, tls=None):
        self.answer = answer or Answer()  # or a function from a Seen to an Answer
        self.requests = []
        self.connections = 0
        self._script = []
        self._lock = threading.Lock()
        self._closed = False
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.spy = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._server.socket.getsockname()[1]}"
        self.variables = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "OLLAMA_HOST": self.url,
        }

    def script(self, *answers):
        """Answers for the next requests, in turn."""
        self._script += answers

    def _answer_to(self, seen):
        with self._lock:
            self.requests.append(seen)
            if self._script:
                return self._script.pop(0)
        return self.answer(seen) if callable(self.answer) else self.answer

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed = True
        self._server.shutdown()
        self._server.server_close()


class DeadEnd:
    """A loopback port that is held, so that nothing else gets it, and refuses every connection."""

    def __enter__(self):
        self._socket = socket.socket()
        self._socket.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    def __exit__(self, *_):
        self._socket.close()
