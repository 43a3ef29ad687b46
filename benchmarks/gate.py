"""What the gate costs, through each door, and how fast its counters are read.

Gateway: a mock provider, `llmtui gateway` and the load each have a process. The same kept-alive clients call
the mock directly and through the gateway, in turns. The figures for LiteLLM's proxy (1.108.22, one worker:
13.0 ms added, 79 requests/s, with a mock that served 8,400) are stated, not measured here.
Library: calls in one process, with the switch off, and with a provider that answers at once.
Sealing: the same commands with the switch off, and with a gateway that relays, in turns.
Counters: whole processes and a live view, over ten million events that start as unsealed journals, which is
how llmtui 0.1 left a log that nobody read. They take 2.3 GB of disk. Names of parts, such as `counters`, run
only those.
"""

import asyncio
import json
import multiprocessing
import operator
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.harness import LLMTUI, heading, row, run, scratch, side_by_side, timed
from llmtui.core import clock
from llmtui.core.folders import Folders
from llmtui.gate import Gate, Port, Provider, Reply, Request
from llmtui.gate.counting.counters import CounterView
from llmtui.gate.events import event_stream
from llmtui.gate.processes.session import Session
from llmtui.gate.switch import Switch
from llmtui.store import Store
from tests.ui.terminal import Terminal

LITELLM_REQUESTS_PER_SECOND = 79
EVENTS = 10_000_000
STREAM_CHUNKS = 500


def serve_mock(listening: socket.socket) -> None:
    from aiohttp import web

    usage = {"prompt_tokens": 11, "completion_tokens": 7}
    whole = json.dumps({"choices": [{"message": {"content": "word " * 50}}], "usage": usage}).encode()
    chunk = b'data: {"choices":[{"delta":{"content":"word "},"finish_reason":null}],"usage":null}\n\n'

    async def answer(request: web.Request) -> web.StreamResponse:
        await request.read()
        if not request.query_string:
            return web.Response(body=whole, content_type="application/json")
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await stream.prepare(request)
        for _ in range(STREAM_CHUNKS):
            await stream.write(chunk)
        await stream.write(b"data: [DONE]\n\n")
        return stream

    application = web.Application(client_max_size=1 << 24)
    application.router.add_post("/v1/chat/completions", answer)
    web.run_app(application, sock=listening, print=None, access_log=None)


@contextmanager
def mock_and_gateway() -> Iterator[dict[str, str]]:
    """The base URL of each."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        direct = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
        mock = multiprocessing.get_context("spawn").Process(target=serve_mock, args=(listening,), daemon=True)
        mock.start()
    command = [LLMTUI, "gateway", "--upstream", f"openai={direct}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as gateway:
        try:
            assert gateway.stdout
            yield {"direct": direct, "gateway": gateway.stdout.readline().strip().partition("=")[2]}
        finally:
            gateway.terminate()
            mock.terminate()


def seconds_per_call(base: str, clients: int, calls: int, prompt_bytes: int, stream: bool) -> float:
    url = urlsplit(base)
    turn = {"role": "user", "content": 'a "quoted" café\n' * 9}  # about 250 bytes, escapes and all
    body = json.dumps({"messages": [turn] * (prompt_bytes // 250), "model": "m"})
    request = (
        f"POST {url.path}/chat/completions{'?stream' * stream} HTTP/1.1\r\nHost: {url.netloc}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    ).encode()

    async def client() -> None:
        reader, writer = await asyncio.open_connection(url.hostname, url.port, limit=1 << 20)
        for _ in range(calls // clients):
            writer.write(request)
            reply = await reader.readuntil(b"\r\n0\r\n\r\n" if stream else b"7}}")
            assert reply.startswith(b"HTTP/1.1 200"), reply[:300]
        writer.close()

    async def load() -> None:
        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(clients))), 60)

    return timed(lambda: asyncio.run(load())) / calls


def gateway_door() -> None:
    with mock_and_gateway() as urls:

        def compare(clients: int, calls: int, size: int = 1000, stream: bool = False) -> tuple[float, float]:
            figures = side_by_side(
                {
                    name: partial(seconds_per_call, url, clients, calls, size, stream)
                    for name, url in urls.items()
                }
            )
            return figures["direct"], figures["gateway"]

        def added(direct: float, gated: float) -> str:
            return f"{(gated - direct) * 1000:.2f} ms (the mock alone: {direct * 1000:.2f} ms)"

        direct, gated = compare(1, 1000)
        row("Gateway, added to a call", added(direct, gated), "1 ms", gated - direct <= 0.001)
        row("The same with a 400 kB conversation", added(*compare(1, 100, size=400_000)))
        row(f"The same with a stream of {STREAM_CHUNKS} chunks", added(*compare(1, 50, stream=True)))
        direct, gated = compare(32, 6400)
        row(
            "Gateway, requests/s with 32 clients",
            f"{1 / gated:,.0f} ({direct / gated:.0%} of the mock alone; "
            f"{1 / gated / LITELLM_REQUESTS_PER_SECOND:.0f}x LiteLLM's stated figure)",
            "2,000, or 25% of the mock",
            1 / gated >= 2000 or direct / gated >= 0.25,
        )


class Instant(Provider):
    def complete(self, request: Request) -> Reply:
        return Reply("answer")


def library_door() -> None:
    gate, port, switch = Gate([Instant()]), Port("title", str), Switch(Folders.locate())

    def per_call(calls: int) -> float:
        return timed(lambda: all(gate.call(port, "x" * 1000) for _ in range(calls))) / calls * 1e6

    def with_switch_off() -> float:
        switch.change("off")
        figure = per_call(10_000)
        switch.change("on")
        return figure

    figures = side_by_side({"off": with_switch_off, "on": lambda: per_call(1000)})
    row("Library, a suppressed call", f"{figures['off']:.0f} µs", "50 µs", figures["off"] < 50)
    row("Library, added to a call", f"{figures['on']:.0f} µs", "1 ms", figures["on"] < 1000)


def milliseconds(command: list[str]) -> float:
    return run(command).seconds * 1000


def children() -> None:
    with Session(Store(Folders.locate()), llm_off=True) as session:
        seconds = timed(lambda: [(session.environment(str(n)), session.calls(str(n))) for n in range(10_000)])
    row("A child that makes no call", f"{seconds * 100:.0f} µs")
    commands = {
        "python": [sys.executable, "-c", ""],
        "exec": [LLMTUI, "exec", "--llm", "off", "--", "true"],
        "help": [LLMTUI, "exec", "--help"],
        "status": [LLMTUI, "llm", "status"],
    }
    ms = side_by_side({name: partial(milliseconds, command) for name, command in commands.items()})
    row("`llmtui exec -- true`", f"{ms['exec']:.0f} ms (Python alone: {ms['python']:.0f} ms)")
    row("`llmtui llm status`", f"{ms['status']:.0f} ms")
    row("`llmtui exec --help`", f"{ms['help']:.0f} ms", "100 ms", ms["help"] < 100)


_CONNECTIONS = """if True:
    import socket, time
    server = socket.create_server(("127.0.0.1", 0))
    start = time.perf_counter()
    for _ in range(1000):
        with socket.socket() as line:
            line.connect(server.getsockname())
            server.accept()[0].close()
    open("ms", "w").write(str(time.perf_counter() - start))"""


def seal() -> None:
    def median_of(
        compare: Callable[[float, float], float], measure: Callable[..., float], rounds: int
    ) -> float:
        # The difference is small beside the machine's changes of pace, so each pair is compared by itself.
        pairs = ((measure("--llm", "off"), measure("--upstream", "ollama")) for _ in range(rounds))
        return statistics.median(compare(*pair) for pair in pairs)

    def start(*flags: str) -> float:
        return milliseconds([LLMTUI, "exec", *flags, "--", "true"])

    def connection(*flags: str) -> float:
        run([LLMTUI, "exec", *flags, "--", sys.executable, "-c", _CONNECTIONS])
        return float(Path("ms").read_text())

    def hook_run(*flags: str) -> float:
        cases = ["--sample", "60", "--seed", "1", "--min-accuracy", "0"]
        return milliseconds([LLMTUI, "run", "--hook", f"{LLMTUI}-hook", *cases, *flags])

    added = median_of(operator.sub, start, 61)
    row("Sealing, added to a start", f"{added:.1f} ms", "10 ms", added < 10)
    added = median_of(operator.sub, connection, 5)
    row("Sealing, added to a connection", f"{added:.2f} ms", "0.3 ms", added < 0.3)
    added = median_of(operator.truediv, hook_run, 11) - 1
    row("Sealing, added to a run of llmtui-hook", f"{added:.0%}", "10%", added < 0.1)


PRICED_MODELS = (
    ("openai", "api.openai.com", "gpt-5.4"),
    ("openai", "api.openai.com", "gpt-4o-mini"),
    ("openai", "api.deepseek.com", "deepseek-chat"),
    ("anthropic", "api.anthropic.com", "claude-opus-4-6"),
    ("anthropic", "api.anthropic.com", "claude-sonnet-4-5"),
    ("ollama", "127.0.0.1:11434", "llama3.2:3b"),
)


def history(count: int) -> Iterator[dict[str, object]]:
    chance, start = random.Random(1), clock.now() - count * clock.SECOND
    for number in range(0, count, 2):
        call = {"time": start + number * clock.SECOND, "call": os.urandom(8).hex(), "door": "library"}
        call.update(port=f"port-{chance.randrange(20)}", input_hash=os.urandom(16).hex())
        if chance.random() < 0.3:
            yield from (
                {**call, "event": kind, "reason": "llm_disabled"} for kind in ("suppressed", "fallback_only")
            )
            continue
        name, server, model = chance.choice(PRICED_MODELS)
        call.update(provider=name, model=model)
        yield {**call, "event": "provider_attempt"}
        ending = {"outcome": "ok", "status": 200, "duration_ms": round(chance.expovariate(0.001), 3)}
        ending.update(billing="stated", server=server, reply_model=model)
        size = chance.randrange(4000 if chance.random() < 0.9 else 300_000)
        tokens = {
            "input_tokens": size,
            "cache_read_tokens": size // 2,
            "output_tokens": chance.randrange(400),
        }
        yield {**call, "event": "execution", **ending, **tokens}


def write_history(count: int) -> None:
    journal, events = event_stream(Store(Folders.locate())).journal(), history(count)
    while batch := list(islice(events, 1000)):
        journal.extend(batch)


def cost_row(what: str, command: list[str]) -> None:
    seconds, megabytes = sorted(run(command) for _ in range(5))[2]
    row(what, f"{seconds:.2f} s, {megabytes:.0f} MB", "0.5 s, 250 MB", seconds < 0.5 and megabytes < 250)


def once_row(what: str, command: list[str]) -> None:
    seconds, megabytes = run(command)
    row(what, f"{seconds:.2f} s, {megabytes:.0f} MB")


def app_row(what: str) -> None:
    with Terminal([LLMTUI], (160, 48)) as terminal:
        terminal.sees("cases through")
        terminal.send("3")
        terminal.sees("provider_attempt")
        for _ in range(3):  # each scope
            terminal.send("s")
            terminal.drain(1.5)
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024
    row(what, f"{peak:.0f} MB", "300 MB", peak < 300)


def counters() -> None:
    command = [LLMTUI, "counters", "--format", "json"]
    cost_row("`llmtui counters`, no events", command)
    write_history(EVENTS)
    once_row("The one read that converts and counts ten million events", command)
    cost_row("`llmtui counters`, ten million events", command)
    app_row("The app with its Counters tab, ten million events")
    run([LLMTUI, "counters", "reset", "--yes"])
    cost_row("`llmtui counters`, all of them before the reset", command)
    cost_row("`llmtui counters --lifetime`", [*command, "--lifetime"])
    write_history(30_000)
    once_row("`llmtui counters`, after 30,000 more events", command)
    once_row("`llmtui counters audit`", [LLMTUI, "counters", "audit"])
    live_view()
    once_row("`llmtui prune`, nearly all of them", [LLMTUI, "prune", "--older-than", "1d", "--yes"])


def live_view() -> None:
    view = CounterView(Store(Folders.locate()))

    def redraw() -> object:
        return view.refresh(), view.counters("lifetime"), view.timeline("lifetime"), view.audit()

    row("Live view, first look", f"{timed(redraw) * 1000:.0f} ms")
    write_history(1000)
    row("Live view, after 1,000 more events", f"{timed(redraw) * 1000:.0f} ms")
    time.sleep(3)  # a file that has just been written is checked again on each look
    view.refresh()
    start = time.process_time()
    assert not any(view.refresh() for _ in range(100))
    row("Live view, a look with nothing new", f"{(time.process_time() - start) * 10:.1f} ms of CPU")


def main(names: Sequence[str] = ()) -> None:
    heading("The gate")
    for part in (gateway_door, library_door, children, seal, counters):
        if not names or part.__name__ in names:
            with scratch():
                part()


if __name__ == "__main__":
    main(sys.argv[1:])
