"""A small client for the Language Server Protocol."""

import json
import queue
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_CAPABILITIES = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
_PATIENCE_SECONDS = 600
_LANGUAGE_IDS = {".py": "python", ".ts": "typescript", ".tsx": "typescriptreact", ".go": "go"}


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._number = 0
        # A thread reads, since a server that cannot write its diagnostics stops reading too.
        self._messages: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._read_all, daemon=True).start()

    def ask(self, method: str, **params: Any) -> Any:
        self._number += 1
        self._send(id=self._number, method=method, params=params)
        while True:
            message = self._messages.get(timeout=_PATIENCE_SECONDS)
            if "method" not in message:
                return message.get("result")
            if "id" in message:
                self._send(id=message["id"], result=None)

    def tell(self, method: str, **params: Any) -> None:
        self._send(method=method, params=params)

    def open(self, path: Path) -> dict[str, str]:
        """Opens a file, and returns the value by which requests name it."""
        document = {"uri": path.as_uri()}
        about = {"languageId": _LANGUAGE_IDS[path.suffix], "version": 1}
        self.tell("textDocument/didOpen", textDocument=document | about | {"text": read(path)})
        return document

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def _read_all(self) -> None:
        pipe = self._process.stdout
        with suppress(ValueError):  # the pipe was closed
            while headers := dict(line.split(b": ") for line in iter(lambda: pipe.readline().strip(), b"")):
                self._messages.put(json.loads(pipe.read(int(headers[b"Content-Length"]))))


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


@contextmanager
def serving(command: list[str], root: Path, options: dict[str, Any]) -> Iterator[Server]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=root, **pipes) as process:
        try:
            server = Server(process)
            server.ask(
                "initialize",
                processId=None,
                rootUri=root.as_uri(),
                workspaceFolders=[{"uri": root.as_uri(), "name": root.name}],
                capabilities=_CAPABILITIES,
                initializationOptions=options,
            )
            server.tell("initialized")
            yield server
            server.ask("shutdown")
        finally:
            process.terminate()
