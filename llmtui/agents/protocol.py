"""The types that the runner and the agents' modules share."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.core.text import suggestion

Decision = Literal["allow", "deny", "ask", "defer", "none", "error"]

# no_start: it could not be started or reached. flood: it wrote more than is kept, and was stopped.
# held_open: it exited, but a child of its own kept stdout or stderr open.
Failure = Literal["no_start", "timeout", "flood", "held_open"]


class Scene(NamedTuple):
    """The facts in a payload that do not describe the tool call, such as the folder and the session."""

    event: str
    cwd: str
    """An absolute path with no symbolic links. The hook's process starts here too."""
    home: str
    session_id: str
    transcript_path: str
    call_id: str
    mode: str = "default"
    """The session's permission mode. A case's own mode wins over it."""
    moment: int = 0
    """When the call is made, in microseconds since the epoch."""


class HookOutput(NamedTuple):
    """The raw output of a hook, before an agent interprets it."""

    stdout: str = ""
    stderr: str = ""
    exit_code: int | None = 0
    """Negative after a signal. None for an http hook, or if the hook did not end by itself."""
    failure: Failure | None = None
    http_status: int | None = None
    """The status of an http hook's response, whose body is in `stdout`."""


class Verdict(NamedTuple):
    """What the agent would do with an answer."""

    decision: Decision
    reason: str = ""
    error: str | None = None
    """The cause and its fix, if the decision is `error`."""
    meant: Decision | None = None
    """The decision that the hook tried to give, where the agent would not take it."""
    fails_closed: bool = False
    """True if the decision is `error` and the agent refuses the call all the same."""
    rewritten_input: Mapping[str, Any] | None = None
    """The input that the agent would use instead of the call's own, if the hook gave one."""
    acts_as: Decision | None = None
    """The decision that takes effect although the answer is an `error`."""


# What a hook's silence leads to: the call runs, the user is asked, or the agent's own rules decide.
Silence = Literal["runs", "prompts", "rules"]

_AFTER_A_DECISION = {
    "allow": "the agent runs the call without asking",
    "deny": "the agent refuses the call",
    "ask": "the agent asks the user",
    "defer": "the agent parks the call for later",
    "error": "the agent goes on as if there were no hook",
}
_AFTER_SILENCE: dict[Silence, str] = {
    "runs": "the agent lets the call go on, since silence is how its hooks allow",
    "prompts": "the agent asks the user",
    "rules": "the agent's usual permission flow decides",
}


class Event(NamedTuple):
    """One moment at which an agent calls hooks, with its own payload and its own reading of the answer."""

    name: str
    payload: Callable[[Case, Scene], dict[str, Any]]
    """Builds the payload. Raises InputError for a call that the agent never sends for this event."""
    read: Callable[[HookOutput], Verdict]
    """Turns a hook's output into a verdict. It never raises."""
    silence: Silence = "rules"
    flaw_in_rewrite: Callable[[Mapping[str, Any], Mapping[str, Any]], str | None] = lambda payload, new: None
    """Given the payload and a hook's new input, returns why the agent would refuse that input."""

    def verdict(self, payload: Mapping[str, Any], output: HookOutput) -> Verdict:
        return self.checked(payload, self.read(output))

    def checked(self, payload: Mapping[str, Any], verdict: Verdict) -> Verdict:
        """Returns an error for a rewrite that the payload's tool does not take, and otherwise the verdict."""
        new = verdict.rewritten_input
        if new is None or not (flaw := self.flaw_in_rewrite(payload, new)):
            return verdict
        meant = verdict.meant if verdict.decision in ("none", "error") else verdict.decision
        cause = f"The agent refuses the hook's new input: {flaw}. Give the tool's whole input, as an object."
        return Verdict("error", verdict.reason, cause, meant, fails_closed=True)

    def consequence(self, decision: Decision, *, fails_closed: bool) -> str:
        """Says in words what the agent does after this decision."""
        if fails_closed:
            return "the agent refuses the call all the same"
        if decision == "allow" and self.silence == "runs":
            return "the agent lets the call go on, though its own rules still apply"
        return _AFTER_SILENCE[self.silence] if decision == "none" else _AFTER_A_DECISION[decision]


class Agent(NamedTuple):
    name: str
    events: tuple[Event, ...]
    """The first is the default."""
    shell: Callable[[], tuple[str, ...]]
    """Returns the words that a hook's command line is appended to."""
    environment: Callable[[Mapping[str, str], str], dict[str, str]]
    """Returns a hook's variables, given the inherited ones and the project's folder."""
    observed: str | None = None
    """The version that was run to see what it does. None if only its documentation was read."""
    waits_for_pipes: bool = False
    """True if it reads on until the timeout while a child of the hook holds stdout or stderr."""
    timeout: float = 600.0
    """The seconds that it gives a hook whose settings name no timeout."""
    session_variables: Callable[[Mapping[str, Any]], dict[str, str]] = lambda payload: {}
    """Returns the hook's further variables that repeat something in this payload."""

    def event_named(self, name: str | None) -> Event:
        """Returns the event of this name, or the default one for None."""
        for event in self.events:
            if name in (None, event.name):
                return event
        names = [event.name for event in self.events]
        raise InputError(f"{self.name} has no event {name!r}. {suggestion(str(name), names)}")
