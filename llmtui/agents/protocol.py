"""What the runner and an agent's module say to each other."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from llmtui.cases.model import Case

Decision = Literal["allow", "deny", "ask", "defer", "none", "error"]

# no_start: it could not be started or reached. flood: it wrote more than is kept, and was stopped.
# held_open: it exited, but a child of its own kept stdout or stderr open.
Failure = Literal["no_start", "timeout", "flood", "held_open"]


class Scene(NamedTuple):
    """The surroundings of one call."""

    event: str
    cwd: str
    """Absolute and real. The hook's process starts here too."""
    home: str
    session_id: str
    transcript_path: str
    call_id: str


class HookOutput(NamedTuple):
    """What a hook did, before any agent's reading of it."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int | None = 0
    """Negative after a signal. None where the hook did not end by itself."""
    failure: Failure | None = None
    http_status: int | None = None
    """For an http hook, whose body is in `stdout`."""


class Verdict(NamedTuple):
    """What the agent would do with an answer."""

    decision: Decision
    reason: str = ""
    error: str | None = None
    """With the decision `error`: the cause, and its fix."""
    meant: Decision | None = None
    """The decision that the hook tried to give, where the agent would not take it."""
    fails_closed: bool = False
    """With the decision `error`: the agent refuses the call all the same."""


class Agent(NamedTuple):
    name: str
    events: tuple[str, ...]
    """The first is the default."""
    allows_by_silence: bool
    shell: tuple[str, ...]
    """The words that a hook's command line is appended to."""
    environment: Callable[[Mapping[str, str], str], dict[str, str]]
    """From the inherited variables and the project folder, the variables that a hook gets."""
    payload: Callable[[Case, Scene], dict[str, Any]]
    """Raises InputError for a call that this agent would never send for the event."""
    read: Callable[[HookOutput, str], Verdict]
    """From an answer and the event. Never raises."""
    prompting_events: tuple[str, ...] = ()
    """Events on which silence leads to a prompt, although the agent otherwise allows by silence."""

    def silence_allows(self, event: str) -> bool:
        return self.allows_by_silence and event not in self.prompting_events
