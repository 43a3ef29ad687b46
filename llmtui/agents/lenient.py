"""The lenient agent sends Claude Code's payload, and accepts a decision in any known shape.

It is for hooks that no real agent reads directly.
"""

from functools import partial

from llmtui.agents import claude
from llmtui.agents.answers import strictest_in, unfinished
from llmtui.agents.protocol import Event, HookOutput, Verdict


def _read(strict: Event, answer: HookOutput) -> Verdict:
    if lost := unfinished(answer):
        return lost
    strictest = strictest_in(answer.stdout)
    if answer.exit_code == 2:
        reason = strictest.reason if strictest and strictest.decision == "deny" else ""
        return Verdict("deny", reason or answer.stderr.strip())
    verdict = strict.read(answer)
    return Verdict(*strictest, rewritten_input=verdict.rewritten_input) if strictest else verdict


AGENT = claude.AGENT._replace(
    name="lenient",
    observed=None,
    events=tuple(event._replace(read=partial(_read, event)) for event in claude.AGENT.events),
)
