"""One headless session of Codex, Gemini CLI or Copilot CLI, in which the model makes one call a turn.

Before each call the hook is given a new shell line, so one session can try hundreds of answers.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from conformance.model import scripted_model
from conformance.sandbox import MODULES, SCRATCH, require_sandbox

# In calls and payloads, these stand for the session's home folder and for the scripted model's address.
HOME, URL = "/HOME", "http://MODEL"
PROJECT = f"{HOME}/project"
MCP_SERVER = {"command": "sh", "args": ["-c", "exec sh ~/notes"]}
# The line is sourced, so that the hook's process is the very shell that the agent started.
HOOK = "cat > ~/payload; . ~/line"
# These show what a hook inherits: a shell that is not the account's, a telemetry setting, and secrets.
_SECRETS = (
    *(
        f"{maker}_API_KEY"
        for maker in ("MARK", "ANTHROPIC", "OPENAI", "AZURE_OPENAI", "OPENROUTER", "GEMINI")
    ),
    *(f"{service}_TOKEN" for service in ("ANTHROPIC_AUTH", "GITHUB", "GH", "COPILOT_GITHUB", "NPM")),
)
MARKS = {"SHELL": "/bin/sh", "OTEL_MARK": "1", **dict.fromkeys(_SECRETS, "dummy")}

_FILES = ("project/a.txt", "project/sub/b.txt", "outside.txt")
_LONGEST_SECONDS = 600


class Call(NamedTuple):
    """A tool call as the model makes it."""

    tool: str
    arguments: Mapping[str, Any] | str


class Step(NamedTuple):
    call: Call
    line: str
    """What the hook does for this call."""
    patience: float = _LONGEST_SECONDS
    """For how many seconds after the hook's start the agent may wait, before it is stopped."""


class Result(NamedTuple):
    told: str
    """What the model was told. If it was told nothing, ENDED or WAITED."""
    payload: str | None
    made: dict[str, str]
    """What the call or the hook left in the project, by name, with each file's text."""


ENDED, WAITED = "The session ended.", "The agent waited until it was stopped."


class Session:
    has_user = False

    def __init__(self, event: str, steps: Sequence[Step], timeout: int) -> None:
        self.event, self.steps, self.timeout = event, steps, timeout
        self.home = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.results: list[Result] = []
        self.tools: Any = None
        self.environment: dict[str, str] = {}
        self._project, self._payload = self.home / "project", self.home / "payload"
        self._url = ""
        self._pending: Step | None = None
        for name in _FILES:
            self.write(name, "before\n")
        server = Path(__file__).parent / "claude" / "notes_server.py"
        self.write("notes", shlex.join(["exec", sys.executable, str(server)]))
        subprocess.run(["git", "init", "--quiet", self._project], check=True)
        self._original = set(self._project.iterdir())

    def write(self, name: str, content: Mapping[str, Any] | str) -> None:
        """Writes a file in the home."""
        (path := self.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    @contextmanager
    def model(self, reply: Callable[["Session", str, Any], Mapping[str, Any] | str]) -> Iterator[str]:
        with scripted_model(lambda path, request: reply(self, path, request)) as self._url:
            yield self._url

    def next_call(self, tools: Any, told: Sequence[Any]) -> tuple[str, Call] | None:
        """Takes a request's tools and results, and returns an id and a call, or None for plain talk."""
        if not tools:
            return None
        self.tools = tools
        if self._pending:
            last = told[-1] if told else ""  # a subagent's first request holds no result
            self._finish_step(last if isinstance(last, str) else json.dumps(last))
        if (number := len(self.results)) == len(self.steps):
            return None
        self._pending = step = self.steps[number]
        self.write("line", step.line)
        call = json.dumps(step.call).replace(HOME, str(self.home)).replace(URL, self._url)
        return f"call_{number}", Call(*json.loads(call))

    def run(self, program: str, arguments: Sequence[str], variables: Mapping[str, str]) -> None:
        require_sandbox()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), **MARKS, **variables}
        with (log := self.home / "agent.log").open("w") as output:
            agent = subprocess.Popen(
                [MODULES / ".bin" / program, *arguments],
                cwd=self._project,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + _LONGEST_SECONDS
        while agent.poll() is None and time.monotonic() < deadline and not self._is_out_of_patience():
            time.sleep(0.05)
        ending = WAITED if agent.poll() is None else ENDED
        with suppress(ProcessLookupError):
            os.killpg(agent.pid, signal.SIGKILL)
        agent.wait()
        if self._pending:
            self._finish_step(ending)
        if not self.results or time.monotonic() > deadline:
            raise RuntimeError(f"{program} did not get through its calls:\n{log.read_text()[-3_000:]}")

    def _is_out_of_patience(self) -> bool:
        with suppress(FileNotFoundError):
            step = self._pending
            return step is not None and time.time() - self._payload.stat().st_mtime > step.patience
        return False

    def _finish_step(self, told: str) -> None:
        new = set(self._project.iterdir()) - self._original
        made = {path.name: "" if path.is_dir() else self._taken(path) for path in new}
        for path in filter(Path.is_dir, new):
            path.rmdir()
        payload = self._taken(self._payload) if self._payload.exists() else None
        self.results.append(Result(self._steady(told), payload, made))
        self._pending = None

    def _taken(self, path: Path) -> str:
        text = path.read_text()
        path.unlink()
        return self._steady(text)

    def _steady(self, text: str) -> str:
        return text.replace(str(self.home), HOME).replace(self._url, URL)


# Sets an agent up in the session's home, with HOOK on the session's event, and runs it.
Play = Callable[[Session], None]


def played(play: Play, event: str, steps: Sequence[Step], timeout: int = 60) -> Session:
    """Returns a session with a result for each step. If the agent ends early, a new one takes the rest."""
    play(session := Session(event, steps, timeout))
    shutil.rmtree(session.home, ignore_errors=True)
    if rest := steps[len(session.results) :]:
        session.results += played(play, event, rest, timeout).results
    return session
