"""For hooks that no agent reads directly: Claude Code's payload, and a decision in any known shape."""

from llmtui.agents import claude
from llmtui.agents.answers import STRICTEST_FIRST, intent_of, objects_in, unfinished
from llmtui.agents.protocol import Answer, Verdict


def read(answer: Answer, event: str) -> Verdict:
    if lost := unfinished(answer):
        return lost
    intents = [intent for data in objects_in(answer.stdout) if (intent := intent_of(data))]
    strictest = min(intents, key=lambda intent: STRICTEST_FIRST.index(intent.decision), default=None)
    if answer.exit_code == 2:
        reason = strictest.reason if strictest and strictest.decision == "deny" else ""
        return Verdict("deny", reason or answer.stderr.strip())
    return Verdict(*strictest) if strictest else claude.read(answer, event)


AGENT = claude.AGENT._replace(name="lenient", read=read)
