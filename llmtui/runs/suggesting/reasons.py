"""Says why the prompts that are left got no rule."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from llmtui.agents.claude_permissions import tools
from llmtui.agents.claude_permissions.subjects import command_subject
from llmtui.agents.effects import Cause
from llmtui.core.text import one_line
from llmtui.runs.analysis.prompts import wording_of
from llmtui.runs.suggesting.calls import Call, Traffic
from llmtui.runs.suggesting.candidates import Candidates, Choice
from llmtui.runs.suggesting.choosing import FEWEST_FOR_AN_EXACT_RULE, Chooser, Refusal
from llmtui.runs.suggesting.known_safe import ALSO_ADMITS
from llmtui.runs.suggesting.vetting import Vetting

MOST_EXPLAINED = 6

_HELD_BY = {
    "rule": "An ask rule comes before any allow rule.",
    "hook": "A hook that asks comes before any allow rule.",
}
_NEVER_APPROVED = "Claude Code asks about this, whatever rule allows it."
_OUTSIDE = "It may hold secrets. If you trust the folder, add it to additionalDirectories."
_EDITS = "An unasked edit could put any code into a test. The acceptEdits mode accepts that."


class Unspared(NamedTuple):
    cause: str
    """As a run would word it once the rules are pasted."""
    prompts: int
    reason: str


class Reasons(NamedTuple):
    chooser: Chooser
    candidates: Candidates
    vetting: Vetting
    redact: Callable[[str], str]

    def for_most_frequent(self, traffic: Traffic) -> list[Unspared]:
        counts, examples = Counter(traffic.held), dict[Cause, Call]()
        for call in traffic.open:
            if call.prompts and call.ruling.stance == "open":
                counts[cause := call.ruling.because] += call.prompts
                if call.prompts > examples.setdefault(cause, call).prompts:
                    examples[cause] = call
        return [
            Unspared(
                wording_of(cause._replace(name=self.redact(cause.name))),
                prompts,
                self._for(examples[cause])
                if cause in examples
                else _HELD_BY.get(cause.kind, _NEVER_APPROVED),
            )
            for cause, prompts in counts.most_common(MOST_EXPLAINED)
        ]

    def _for(self, call: Call) -> str:
        """Explains a cause by its most frequent call."""
        gap, because = call.ruling.gap, call.ruling.because
        choice: Choice = self.candidates.needed_by(call)[0]
        refused = [(one, self.chooser.refused[one]) for one in choice if one in self.chooser.refused]
        if refused:
            candidate, refusal = refused[0]
            return f"Not {self._shown(candidate.rule)}: {self._worded(refusal)}"
        if because.kind == "mode":
            return _NEVER_APPROVED
        if because.name.startswith("outside"):
            return _OUTSIDE
        if call.case.tool_name in tools.EDITORS or because.name.startswith("no rule allows editing"):
            return _EDITS
        if gap and not gap.commands:
            return "No wildcard approves such a line. Ask the agent, in CLAUDE.md, for plainer commands."
        if not self.vetting.allows(call):
            return f"llmtui-hook does not allow {self._text_of(call)}"
        if gap and gap.obstacle:
            return f"With a rule it would still prompt: {self._shown(gap.obstacle.name)}"
        if choice and (call.prompts >= FEWEST_FOR_AN_EXACT_RULE or not choice[0].exactly):
            if gap and len(gap.commands) > 1:
                return f"It comes with a command that got no rule, as in {self._text_of(call)}"
            return "Its rule would be past the limit on how many are suggested."
        if not gap:
            return "No narrow rule can name it."
        rare = "No spelling of it recurs" if choice else "No exact rule for it is safe"
        return f"{rare}, and a wildcard {_danger_of(command_subject(gap.commands[0]))}."

    def _worded(self, refusal: Refusal) -> str:
        return f"{refusal.why}: {self._text_of(refusal.call)}" if refusal.call else f"{refusal.why}."

    def _text_of(self, call: Call) -> str:
        case = call.case
        value = str(call.tool_input.get("command") or case.value)
        return self._shown(value if case.tool_name in tools.SHELLS else f"{case.tool_name} {value}")

    def _shown(self, text: str) -> str:
        return one_line(self.redact(text), 120)


def _danger_of(subject: str) -> str:
    known = (what for start, what in ALSO_ADMITS.items() if re.match(f"({start})( |$)", subject))
    return next((f"would also admit {what}" for what in known), "is not known to be safe")
