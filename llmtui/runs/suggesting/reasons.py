"""Says why the prompts that are left got no rule."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from llmtui.agents.claude_permissions.ruling import no_rule_for
from llmtui.agents.claude_permissions.subjects import LAUNCHERS, command_subject
from llmtui.agents.effects import Cause, prompt_wording
from llmtui.cases.tools import SHELLS
from llmtui.core.text import one_line
from llmtui.runs.suggesting.calls import Call, Traffic
from llmtui.runs.suggesting.candidates import Candidates
from llmtui.runs.suggesting.choosing import Chooser, Refusal
from llmtui.runs.suggesting.known_safe import ALSO_ADMITS
from llmtui.runs.suggesting.vetting import Vetting

_MOST_EXPLAINED = 6

_HELD_BY = {
    "rule": "An ask rule comes before any allow rule.",
    "hook": "A hook that asks comes before any allow rule.",
}
_NEVER_APPROVED = "Claude Code asks about this, whatever rule allows it."
_OUTSIDE = "It may hold secrets. If you trust the folder, add it to additionalDirectories."
_ANY_EDIT = no_rule_for("editing the project's files")
_EDITS = "A test could run any code that is written unasked. To accept that, use acceptEdits."


class Unspared(NamedTuple):
    cause: str
    """As a run would word it once the rules are pasted, except that all edits are one cause."""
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
                cause = call.ruling.because
                # All edits have one reason, and would crowd out the others.
                cause = _ANY_EDIT if cause.name.startswith(no_rule_for("editing ").name) else cause
                counts[cause] += call.prompts
                if call.prompts > examples.setdefault(cause, call).prompts:
                    examples[cause] = call
        return [
            Unspared(
                prompt_wording(cause._replace(name=self.redact(cause.name))),
                prompts,
                self._for(examples[cause], cause, prompts)
                if cause in examples
                else _HELD_BY.get(cause.kind, _NEVER_APPROVED),
            )
            for cause, prompts in counts.most_common(_MOST_EXPLAINED)
        ]

    def _for(self, call: Call, cause: Cause, prompts: int) -> str:
        """Explains a cause by its most frequent call."""
        gap, choices = call.ruling.gap, self.candidates.needed_by(call)
        for candidate in choices[0]:
            if refusal := self.chooser.refusal_of(candidate):
                if refusal.call is call and not call.forbidden:
                    break
                return f"Not {self._shown(candidate.rule)}: {self._worded(refusal)}"
        if cause == _ANY_EDIT:
            return _EDITS
        if cause.kind == "mode" or (gap and gap.obstacle == cause and not cause.name.startswith("outside")):
            return _NEVER_APPROVED
        if cause.name.startswith("outside"):
            return _OUTSIDE
        if gap and not gap.commands:
            return "No wildcard approves such a line. Ask for plainer ones in CLAUDE.md."
        if not self.vetting.allows(call):
            return f"llmtui-hook does not allow {self._text_of(call)}"
        if gap and gap.obstacle:
            return f"With a rule it would still prompt: {self._shown(gap.obstacle.name)}"
        is_usual = 2 * call.prompts >= prompts
        useful = (one for one in choices[0] if is_usual or not one.exactly)
        if any(self.chooser.is_worthwhile(one, call.prompts) for one in useful):
            if choices[1:]:
                return f"It comes with a command that got no rule: {self._text_of(call)}"
            return "Its rule is past the limit on their number. Paste these, and ask again."
        if not gap:
            return "No narrow rule can name it."
        rare = "No exact rule fits" if not choices[0] else "It is rare" if is_usual else "Its spelling varies"
        return f"{rare}, and a wildcard {_danger_of(command_subject(gap.commands[0]))}."

    def _worded(self, refusal: Refusal) -> str:
        return f"{refusal.why}: {self._text_of(refusal.call)}" if refusal.call else f"{refusal.why}."

    def _text_of(self, call: Call) -> str:
        case = call.case
        value = str(call.tool_input.get("command") or case.value)
        return self._shown(value if case.tool_name in SHELLS else f"{case.tool_name} {value}")

    def _shown(self, text: str) -> str:
        return one_line(self.redact(text), 120)


def _danger_of(subject: str) -> str:
    subject = re.sub(f"^(?!sudo|xargs|env)({LAUNCHERS.pattern}) ", "", subject)
    known = (what for start, what in ALSO_ADMITS.items() if re.match(f"({start})( |$)", subject))
    return next((f"would also admit {what}" for what in known), "is not known to be safe")
